package result

import "cmp"

// EventType says which fields of an Event are set.
type EventType string

// The types of event. Readers ignore a type that they do not know.
const (
	// RunStarted comes first, with Header.
	RunStarted EventType = "run_start"
	// CompileFailed carries Error.
	CompileFailed EventType = "compile_error"
	// FilePlanned carries Slot.File and Planned, and in a shard Plan, once the file's top level has ended.
	FilePlanned EventType = "file_planned"
	// TestStarted carries Slot and TestID.
	TestStarted EventType = "test_start"
	// TestEnded carries Slot and Test. A skipped test ends without having started.
	TestEnded EventType = "test_end"
	// FileEnded carries Slot.File, Inputs and Outputs. It comes for every file of the Header.
	FileEnded EventType = "file_end"
	// ServerSeen carries Server when it first answers, and again at the end with its tools.
	ServerSeen EventType = "server"
	// ServerUnreached carries Address the first time that a handshake with it fails.
	ServerUnreached EventType = "server_unreached"
	// LoadProgressed carries Slot, TestID and Progress, about once a second.
	LoadProgressed EventType = "load_progress"
	// AgentProgressed carries Slot, TestID and Agent, as a conversation goes on. None comes from a load.
	AgentProgressed EventType = "agent_progress"
	// Progressed carries Slot, TestID and, as Output, a line that says how far long work has come.
	Progressed EventType = "progress"
	// Printed carries Slot.File and the Output of a top level that is not a test.
	Printed EventType = "output"
	// Updated carries Slot.File and, as Output, what --update-snapshots changed in the file's snapshots and contracts.
	Updated EventType = "updated"
	// Warned carries a Warning that belongs to no one test.
	Warned EventType = "warning"
	// GateJudged carries Gate, Compared a Comparison and TrendDrawn a Trend, after the last test.
	GateJudged EventType = "gate"
	Compared   EventType = "comparison"
	TrendDrawn EventType = "trend"
	// ClientsJudged carries Clients, after the last test of a run of check.
	ClientsJudged EventType = "clients"
	// Mutated carries Mutation, after the last test of a run with --mutate.
	Mutated EventType = "mutation"
	// RunEnded comes last, with End. A stream without it is never a pass.
	RunEnded EventType = "run_end"
)

// Event is one line of the event stream.
type Event struct {
	Format int       `json:"format"`
	Type   EventType `json:"type"`
	// AtMs is the time since the run began.
	AtMs   float64 `json:"at_ms"`
	Header *Header `json:"header,omitempty"`
	Slot   *Slot   `json:"slot,omitempty"`
	// Planned is how many tests the file has beside its top level: they take slots 1 to Planned.
	Planned int `json:"planned,omitempty"`
	// Plan is set in a shard, unless the file's top level did not run to its end.
	Plan   *FilePlan `json:"plan,omitempty"`
	TestID string    `json:"test_id,omitempty"`
	Test   *Test     `json:"test,omitempty"`
	// Inputs are the files that the script read, or tried to: itself, its imports and its data.
	Inputs []string `json:"inputs,omitempty"`
	// Outputs are the files that the script wrote.
	Outputs    []string       `json:"outputs,omitempty"`
	Agent      *AgentProgress `json:"agent,omitempty"`
	Server     *Server        `json:"server,omitempty"`
	Address    *Address       `json:"address,omitempty"`
	Progress   *LoadProgress  `json:"progress,omitempty"`
	Output     []string       `json:"output,omitempty"`
	Warning    *Warning       `json:"warning,omitempty"`
	Error      *Failure       `json:"error,omitempty"`
	Gate       *Gate          `json:"gate,omitempty"`
	Comparison *Comparison    `json:"comparison,omitempty"`
	Trend      *Trend         `json:"trend,omitempty"`
	Clients    *Clients       `json:"clients,omitempty"`
	Mutation   *Mutation      `json:"mutation,omitempty"`
	End        *End           `json:"end,omitempty"`
}

// Slot is a test's place in the report, whenever it ends. File indexes Header.Files.
// Test 0 is the file's top level. That is reported only where it is a test, and ends
// last of its file, because the file's clean-up counts towards it.
type Slot struct {
	File int `json:"file"`
	Test int `json:"test"`
}

// Compare orders slots as the report does.
func (s Slot) Compare(other Slot) int {
	return cmp.Or(cmp.Compare(s.File, other.File), cmp.Compare(s.Test, other.Test))
}

// LoadProgress is the latest interval of a running load, with its totals so far.
type LoadProgress struct {
	Name     string    `json:"name"`
	Shape    LoadShape `json:"shape"`
	Interval Interval  `json:"interval"`

	Calls      int64 `json:"calls"`
	Iterations int64 `json:"iterations"`
	Errors     int64 `json:"errors"`
	Dropped    int64 `json:"dropped"`
	// Concurrent is set on one of several scenarios, whose progress events interleave.
	Concurrent bool `json:"concurrent,omitempty"`
	// Last is set once the load has ended.
	Last bool `json:"last,omitempty"`
}

// AgentProgress previews a message of a conversation, with its texts cut short. It replaces any earlier one
// of the same Conversation and Index. The test's end has the conversation whole.
type AgentProgress struct {
	// Conversation tells it from the run's others, and Index is the message's place in it, from 0.
	Conversation int64   `json:"conversation"`
	Index        int     `json:"index"`
	Model        string  `json:"model"`
	Message      Message `json:"message"`
	// Calling is set while the message's calls are under way, and so have no outcome.
	Calling bool `json:"calling,omitempty"`
}

// End closes a run. Status and Summary are there for readers that do not fold the stream.
type End struct {
	Interrupted bool    `json:"interrupted,omitempty"`
	Status      Status  `json:"status"`
	Summary     Summary `json:"summary"`
}
