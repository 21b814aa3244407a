// Package result holds the document that describes a run, the events it is folded from,
// and the masking of secrets in both. Its JSON field names are a public contract.
package result

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// Format is the version of the report and of the event stream.
const Format = 1

// Status is the verdict on a test or a run.
type Status string

// A test has one of the first four. A run is never Skipped: with nothing run it is Errored.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	Errored     Status = "error"
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
)

// Header is what is known of a run when it starts.
type Header struct {
	ID string `json:"id"`
	// Version is that of mcpe2e.
	Version   string    `json:"version"`
	Seed      int64     `json:"seed"`
	StartedAt time.Time `json:"started_at"`
	// Files are the test scripts, relative to the project's root or else the working directory, in report order.
	Files     []string  `json:"files"`
	Selection Selection `json:"selection,omitzero"`
	// Paths are the files and folders that were asked for, spelt as Files are.
	Paths []string `json:"paths,omitempty"`
	// Suite and Target name what ran, and against what, in the history.
	Suite  string `json:"suite,omitempty"`
	Target string `json:"target,omitempty"`
	// Environment is that of the project file, and ReadOnly says that it refused writes and loads.
	Environment string `json:"environment,omitempty"`
	ReadOnly    bool   `json:"read_only,omitempty"`
	// Setup is a digest of the flags that chose the servers and models, where Target is not set.
	Setup string `json:"setup,omitempty"`
	// Label is the name that --label gave the run.
	Label string `json:"label,omitempty"`
	// Commit is that of the working directory's git checkout, and Dirty says that it had changes.
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	// ScriptHashes holds the SHA-256 of each of Files.
	ScriptHashes map[string]string `json:"script_hashes,omitempty"`
	// Strict is set where warnings fail.
	Strict bool `json:"strict,omitempty"`
}

// Selection records the filters of a run. The zero value selects every test.
type Selection struct {
	Run      string   `json:"run,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	SkipTags []string `json:"skip_tags,omitempty"`
	Shard    Shard    `json:"shard,omitzero"`
}

// Shard is part Index, from 1, of Count parts. The zero value is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Run is the JSON report, from which every other format is drawn.
type Run struct {
	Format int `json:"format"`
	Header
	Status Status `json:"status"`
	// Reason explains a status that the tests do not, such as "no test was selected".
	Reason     string  `json:"reason,omitempty"`
	DurationMs float64 `json:"duration_ms"`
	Summary    Summary `json:"summary"`
	// Unfinished is set where the run stopped with tests left.
	Unfinished *Unfinished `json:"unfinished,omitempty"`
	// Errors are the scripts that did not compile. No test runs when there is one.
	Errors []*Failure `json:"errors,omitempty"`
	// Warnings are those that belong to no one test.
	Warnings []Warning `json:"warnings,omitempty"`
	// Gates must all pass. Any that is not Additional decides the run in place of "any failure fails it".
	Gates      []Gate      `json:"gates,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
	Trend      *Trend      `json:"trend,omitempty"`
	// Clients is set in a run of check.
	Clients *Clients `json:"clients,omitempty"`
	// Mutation is set in a run with --mutate.
	Mutation *Mutation `json:"mutation,omitempty"`
	// Scores is set where the run had trials, conversations or evaluations.
	Scores *Scores `json:"scores,omitempty"`
	// Coverage is derived from Servers.
	Coverage []Coverage `json:"coverage,omitempty"`
	// Plan is set in a shard, and lists the tests of all the shards.
	Plan    []FilePlan `json:"plan,omitempty"`
	Servers []Server   `json:"servers"`
	// Unreached lists the servers that the run tried, and that never answered.
	Unreached []Address `json:"unreached,omitempty"`
	Tests     []*Test   `json:"tests"`
}

// Unfinished describes the tests of an interrupted run that have no result.
type Unfinished struct {
	// Running are the ids of those that had started.
	Running []string `json:"running,omitempty"`
	// NotStarted counts the others, in the files that had been read.
	NotStarted int `json:"not_started,omitempty"`
}

// Count returns how many tests there are, and 0 for nil.
func (u *Unfinished) Count() int {
	if u == nil {
		return 0
	}
	return len(u.Running) + u.NotStarted
}

// Gate is a verdict on a run as a whole, such as that of --baseline.
type Gate struct {
	// Name is its flag, without the dashes.
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Message is a sentence with the figures.
	Message string `json:"message"`
	// Additional is set for a gate that can fail a run, and excuses no failed test.
	Additional bool `json:"additional,omitempty"`
}

func (g Gate) excuses() bool { return !g.Additional }

// Summary counts tests by status.
type Summary struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Skipped int `json:"skipped"`
	// Flaky counts those of Passed that needed a retry, and Quarantined those of Failed and Errors that do not gate.
	Flaky       int `json:"flaky,omitempty"`
	Quarantined int `json:"quarantined,omitempty"`
}

// Count adds one test.
func (s *Summary) Count(status Status) {
	s.Total++
	switch status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Skipped:
		s.Skipped++
	default:
		s.Errors++
	}
}

// Address is a server's name with its URL or command line.
type Address struct {
	Name   string `json:"name"`
	Target string `json:"target"`
}

// setUnreached keeps one address for each name that is not among the run's Servers.
func (r *Run) setUnreached(tried []Address) {
	tried = slices.DeleteFunc(slices.Clone(tried), func(a Address) bool {
		return slices.ContainsFunc(r.Servers, func(s Server) bool { return s.Name == a.Name })
	})
	slices.SortStableFunc(tried, func(a, b Address) int { return cmp.Compare(a.Name, b.Name) })
	r.Unreached = slices.CompactFunc(tried, func(a, b Address) bool { return a.Name == b.Name })
}

// Server is a server that the run connected to.
type Server struct {
	// Name is the name that the script or config gave it, else the one it gives itself.
	Name string `json:"name"`
	// Product and Version are what the server says of itself.
	Product   string `json:"product"`
	Version   string `json:"version"`
	Transport string `json:"transport"`
	Protocol  string `json:"protocol"`
	// Target is its URL or command line.
	Target string `json:"target"`
	// Tools are those that it listed or was asked to call. It is nil where the run never saw its list.
	Tools []Tool `json:"tools,omitzero"`
	// Capabilities says which of "tools", "prompts" and "resources" it declares. It is nil in older reports.
	Capabilities []string `json:"capabilities,omitzero"`
	// Prompts are by name, and Resources by URI. Templates has only Listed, since a template is used by reading a resource.
	Prompts   Inventory `json:"prompts,omitzero"`
	Resources Inventory `json:"resources,omitzero"`
	Templates Inventory `json:"templates,omitzero"`
}

// Tool is one of a server's tools, and what a run did with it.
type Tool struct {
	Name string `json:"name"`
	// Definition is as the server listed it, or absent where it did not.
	Definition json.RawMessage `json:"definition,omitempty"`
	// Digest stands in for a Definition that the limits on a report's size left out. See ToolDigest.
	Digest string `json:"digest,omitempty"`
	// Calls and Errors count calls outside loads, and the times are of those that succeeded.
	Calls  int64    `json:"calls"`
	Errors int64    `json:"errors"`
	P50Ms  *float64 `json:"p50_ms"`
	P95Ms  *float64 `json:"p95_ms"`
	// LoadCalls counts calls under load, whose times are in each load.
	LoadCalls int64 `json:"load_calls,omitempty"`
	// Refusals counts those of Errors in which the server answered with an error.
	Refusals int64 `json:"refusals,omitempty"`
	// Arguments and EnumValues are set once the tool has been called outside a load.
	Arguments  Inventory `json:"arguments,omitzero"`
	EnumValues Inventory `json:"enum_values,omitzero"`
}

// Listed reports whether the server listed the tool.
func (t Tool) Listed() bool { return t.Definition != nil || t.Digest != "" }

// ToolDigest returns a hash of the parts of a tool's definition that its callers depend on.
// The order of an object's members does not matter.
func ToolDigest(definition []byte) string {
	return Digest(gjson.GetBytes(definition, `{inputSchema,outputSchema,annotations,execution}|@pretty:{"sortKeys":true}|@ugly`).Raw)
}

func (s Server) compare(other Server) int {
	return cmp.Or(cmp.Compare(s.Name, other.Name), cmp.Compare(s.Transport, other.Transport),
		cmp.Compare(s.Protocol, other.Protocol), cmp.Compare(s.Target, other.Target))
}

// Ms gives a duration as reports do: in milliseconds, to the microsecond.
func Ms(d time.Duration) float64 {
	return float64(d.Microseconds()) / 1000
}
