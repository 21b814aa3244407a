package result

// Test is the outcome of one test on one case, server and model.
type Test struct {
	// ID is the same in every run: "dir/a_test.star::name[case]@server+variant~model".
	ID   string `json:"id"`
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Description is the function's docstring.
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Case        *Case    `json:"case,omitempty"`
	// Server and Model are set where the test runs on several.
	Server string `json:"server,omitempty"`
	Model  string `json:"model,omitempty"`
	// Variant names the other wording that the test's agents were shown.
	Variant string `json:"variant,omitempty"`
	// Quarantine is the reason why the test's verdict does not count towards the run's.
	Quarantine string `json:"quarantine,omitempty"`
	// BlockedTests is set for a file's top level that failed, so that the file's tests did not run.
	BlockedTests bool `json:"blocked_tests,omitempty"`
	// Outcome is that of the last attempt. With Trials it holds only the verdict, the times, the
	// warnings and the counts of them all.
	Outcome
	// Attempts are the failed ones before the last. Flaky is set where the last then passed.
	Attempts []Outcome `json:"attempts,omitempty"`
	Flaky    bool      `json:"flaky,omitempty"`
	Trials   *Trials   `json:"trials,omitempty"`
	// Evaluates lists the kinds of evaluation that the test's code can make. It is set only where an execution did not pass.
	Evaluates []EvaluationKind `json:"evaluates,omitempty"`
}

// Outcome is what one execution of a test's function gave.
type Outcome struct {
	Status Status `json:"status"`
	// StartMs is the time since the run began. Times within the outcome count from it.
	StartMs    float64  `json:"start_ms"`
	DurationMs float64  `json:"duration_ms"`
	Error      *Failure `json:"error,omitempty"`
	// MoreErrors are the failures that followed Error, in a test that went on after a soft check.
	MoreErrors []*Failure `json:"more_errors,omitempty"`
	SkipReason string     `json:"skip_reason,omitempty"`
	Warnings   []Warning  `json:"warnings"`
	// Calls and Checks count requests and assertions outside loads.
	Calls  int        `json:"calls"`
	Checks int        `json:"checks"`
	Steps  []Step     `json:"steps,omitempty"`
	Trace  []Exchange `json:"trace"`
	// TraceDropped counts the exchanges that the limits on stored trace left out.
	TraceDropped int `json:"trace_dropped,omitempty"`
	// TraceID is the id of its OpenTelemetry trace, where spans were exported.
	TraceID string `json:"trace_id,omitempty"`
	// Output holds the lines that the script printed.
	Output []string `json:"output,omitempty"`
	Loads  []*Load  `json:"loads"`

	Conversations []*Conversation `json:"conversations,omitempty"`
	Evaluations   []Evaluation    `json:"evaluations,omitempty"`
	// UndecidedUsage counts the tokens of judges that gave no verdict, and so no evaluation.
	UndecidedUsage Tokens `json:"undecided_usage,omitzero"`
	// Replayed is set where a model's side came from a recording.
	Replayed bool `json:"replayed,omitempty"`
}

// Label names a test within its file: the ID without the path.
func (t *Test) Label() string {
	label := t.Name
	if t.Case != nil {
		label += "[" + t.Case.Key + "]"
	}
	if t.Server != "" {
		label += "@" + t.Server
	}
	if t.Variant != "" {
		label += "+" + t.Variant
	}
	if t.Model != "" {
		label += "~" + t.Model
	}
	return label
}

// Outcomes gives each execution that counts: the trials, or else the last attempt.
func (t *Test) Outcomes() []Outcome {
	if t.Trials != nil {
		return t.Trials.Outcomes
	}
	return []Outcome{t.Outcome}
}

// Case is the row that a test ran on.
type Case struct {
	// Key is the key column's value, else a hash of the row.
	Key string `json:"key"`
	// File and Line say where a CSV row came from.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Row shows the cells, as a JSON object unless Shorten cut it.
	Row string `json:"row"`
}

// Step is a span that the script named with step().
type Step struct {
	Name       string  `json:"name"`
	StartMs    float64 `json:"start_ms"`
	DurationMs float64 `json:"duration_ms"`
}

// Exchange is a request with its response, or a notification, as it crossed the wire.
type Exchange struct {
	StartMs    float64 `json:"start_ms"`
	DurationMs float64 `json:"duration_ms"`
	Server     string  `json:"server"`
	// FromServer is set where the server sent the request or notification.
	FromServer bool   `json:"from_server,omitempty"`
	Method     string `json:"method"`
	// Name is the tool, prompt or resource.
	Name string `json:"name,omitempty"`
	// Request and Response are whole JSON-RPC messages, unless Shorten cut them.
	Request  string `json:"request"`
	Response string `json:"response,omitempty"`
	// Error is set where the exchange ended badly, even if the script expected that.
	Error Kind `json:"error,omitempty"`
}
