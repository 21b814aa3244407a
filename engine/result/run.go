// Package result holds the document that describes a run, the events it is folded from,
// and the masking of secrets in both. Its JSON field names are a public contract.
package result

import (
	"cmp"
	"time"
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
	// Files are the test scripts, relative to the working directory, in report order.
	Files     []string  `json:"files"`
	Selection Selection `json:"selection,omitzero"`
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
	// Errors are the scripts that did not compile. No test runs when there is one.
	Errors []*Failure `json:"errors,omitempty"`
	// Warnings are those that belong to no one test.
	Warnings []Warning `json:"warnings,omitempty"`
	Servers  []Server  `json:"servers"`
	Tests    []*Test   `json:"tests"`
}

// Summary counts tests by status.
type Summary struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Skipped int `json:"skipped"`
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
}

func (s Server) compare(other Server) int {
	return cmp.Or(cmp.Compare(s.Name, other.Name), cmp.Compare(s.Transport, other.Transport),
		cmp.Compare(s.Protocol, other.Protocol), cmp.Compare(s.Target, other.Target))
}

// Ms gives a duration as reports do: in milliseconds, to the microsecond.
func Ms(d time.Duration) float64 {
	return float64(d.Microseconds()) / 1000
}
