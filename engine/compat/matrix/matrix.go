// Package matrix draws a compatibility run as a table of servers, and holds it to an earlier one.
// Its JSON field names are a public contract.
package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Status says how far a server got.
type Status string

// The statuses.
const (
	// Compatible passed every phase.
	Compatible Status = "compatible"
	// Partial could be listed, and answered its first sample if it has one, but then failed.
	Partial Status = "partial"
	// Incompatible failed before that.
	Incompatible Status = "incompatible"
	// Skipped was not tried, or could not be.
	Skipped Status = "skipped"
)

// Statuses are in order, the best first.
var Statuses = []Status{Compatible, Partial, Incompatible, Skipped}

func (s Status) rank() int { return slices.Index(Statuses, s) }

// Tone is the status's colour.
func (s Status) Tone() view.Tone {
	return map[Status]view.Tone{Compatible: view.Good, Partial: view.Warn, Incompatible: view.Bad, Skipped: view.Muted}[s]
}

// Matrix is a run, server by server.
type Matrix struct {
	// run is what the matrix was drawn from. It is nil in one that was read from a file.
	run *result.Run

	Format      int          `json:"format"`
	Metadata    Metadata     `json:"metadata"`
	Summary     Summary      `json:"summary"`
	Results     []*Result    `json:"results"`
	Regressions []Regression `json:"regressions"`
	Slower      []Slowdown   `json:"slower"`
}

// Metadata says what was run, where and why.
type Metadata struct {
	RunID      string        `json:"run_id"`
	RunStatus  result.Status `json:"run_status"`
	StartedAt  time.Time     `json:"started_at"`
	DurationMs float64       `json:"duration_ms"`
	Versions   Versions      `json:"versions"`
	Commit     string        `json:"commit"`
	Trigger    string        `json:"trigger"`
	// Machine is its system, architecture and number of cores.
	Machine string `json:"machine"`
	Sandbox bool   `json:"sandbox"`
	// WithNetwork names the servers that were allowed this machine's network.
	WithNetwork []string           `json:"with_network,omitempty"`
	BudgetsMs   map[string]float64 `json:"budgets_ms"`
	// OwnBudgetsMs holds, by server, the timeout that replaces every budget.
	OwnBudgetsMs map[string]float64 `json:"own_budgets_ms"`
	Shard        result.Shard       `json:"shard,omitzero"`
	Baseline     *result.RunRef     `json:"baseline,omitempty"`
}

// Versions are those of what did the testing. A gateway's is the name that it was given.
type Versions struct {
	Mcpe2e   string   `json:"mcpe2e"`
	Gateways []string `json:"gateways"`
}

// Summary counts servers, each by its worst result.
type Summary struct {
	TotalServers int `json:"total_servers"`
	Compatible   int `json:"compatible"`
	Partial      int `json:"partial"`
	Incompatible int `json:"incompatible"`
	Skipped      int `json:"skipped"`
	// PassRate, from 0 to 1, is the compatible share of those that were tried. With none it is nil.
	PassRate *float64 `json:"pass_rate"`
	// Called and ListedOnly split Compatible: the latter have no sample, so no tool of theirs was called.
	Called     int `json:"called"`
	ListedOnly int `json:"listed_only"`
	// Flaky counts those of Compatible that passed only on a retry.
	Flaky int `json:"flaky"`
}

// Result is one server, version and transport: direct, or through one gateway.
type Result struct {
	// test is what the result was drawn from. It is nil in a matrix that was read from a file.
	test *result.Test

	compat.Cell
	registry.About
	Status     Status  `json:"status"`
	SkipReason string  `json:"skip_reason,omitempty"`
	Phases     Phases  `json:"phases"`
	DurationMs float64 `json:"duration_ms"`
	// Protocol is the negotiated revision.
	Protocol string `json:"protocol,omitempty"`
	// Calls counts the samples that were answered without an error.
	Calls int `json:"calls"`
	// UnsetSecrets names the entry's secrets that were not set, so that the samples which need them were left out.
	UnsetSecrets []string `json:"unset_secrets,omitempty"`
	// Flaky is set where it passed only on a retry, and FlakyReason says how the first attempt failed.
	Flaky       bool   `json:"flaky,omitempty"`
	FlakyReason string `json:"flaky_reason,omitempty"`
	// Features names the parts of the protocol that its test exercised.
	Features []string `json:"features,omitempty"`
	// Check is set by --check.
	Check    *Check           `json:"check,omitempty"`
	Warnings []result.Warning `json:"warnings,omitempty"`
	Error    *Error           `json:"error"`
}

// Draw gives the results of a run. Without a registry they have no About, and Metadata holds only what the run knows.
func Draw(run *result.Run, from *registry.Registry) *Matrix {
	m := &Matrix{
		run:    run,
		Format: result.Format, Results: []*Result{}, Regressions: []Regression{}, Slower: []Slowdown{},
		Metadata: Metadata{
			RunID: run.ID, RunStatus: run.Status, StartedAt: run.StartedAt, DurationMs: run.DurationMs, Commit: run.Commit,
			Versions: Versions{Mcpe2e: run.Version, Gateways: []string{}}, BudgetsMs: map[string]float64{}, OwnBudgetsMs: map[string]float64{},
			Shard: run.Selection.Shard,
		},
	}
	entries := map[string]registry.Server{}
	if from != nil {
		for _, server := range from.Servers {
			entries[server.Name] = *server
		}
		for name, budget := range from.Budgets {
			m.Metadata.BudgetsMs[name] = result.Ms(budget)
		}
	}
	direct := map[compat.Cell]*Result{}
	for _, test := range run.Tests {
		cell, ok := compat.CellOf(test)
		if !ok {
			continue
		}
		entry := entries[cell.Server]
		if entry.Timeout > 0 {
			m.Metadata.OwnBudgetsMs[cell.Server] = result.Ms(entry.Timeout)
		}
		if entry.Network && !slices.Contains(m.Metadata.WithNetwork, cell.Server) {
			m.Metadata.WithNetwork = append(m.Metadata.WithNetwork, cell.Server)
		}
		drawn := drawResult(cell, entry.About, test)
		drawn.UnsetSecrets, m.Results = entry.UnsetSecrets(), append(m.Results, drawn)
		if cell.Gateway == "" {
			direct[cell] = drawn
			continue
		}
		if gateways := &m.Metadata.Versions.Gateways; !slices.Contains(*gateways, cell.Gateway) {
			*gateways = append(*gateways, cell.Gateway)
		}
		cell.Gateway = ""
		drawn.blameGateway(direct[cell]) // A direct test is defined before those through gateways.
	}
	m.Summary = summarise(m.Servers())
	return m
}

// Server is all the results of one server.
type Server struct {
	Name string
	registry.About
	Results []*Result
	// Status is the worst of those that were tried. It is not Compatible where one of them ended with no verdict.
	Status        Status
	Called, Flaky bool
}

// Standing is the status in words. It never calls a server compatible if none of its tools was called.
func (s *Server) Standing() view.Span { return standing(s.Status, s.Called, s.Flaky) }

// Standing is the status in words. It never calls a result compatible if no tool was called.
func (r *Result) Standing() view.Span { return standing(r.Status, r.Calls > 0, r.Flaky) }

// OnlyListed is the standing of a server that passed without a call.
const OnlyListed = "only listed"

func standing(status Status, called, flaky bool) view.Span {
	words := view.Span{Text: string(status), Tone: status.Tone()}
	if status == Compatible && !called {
		words = view.Span{Text: OnlyListed, Tone: view.Muted}
	}
	if status == Compatible && flaky {
		words = view.Span{Text: words.Text + ", flaky", Tone: view.Warn}
	}
	return words
}

// Route is the gateway's name, or "direct".
func (r *Result) Route() string { return cmp.Or(r.Gateway, "direct") }

// Servers groups the results.
func (m *Matrix) Servers() (servers []*Server) {
	byName := map[string]*Server{}
	for _, r := range m.Results {
		server := byName[r.Server]
		if server == nil {
			server = &Server{Name: r.Server, About: r.About, Status: Skipped}
			byName[r.Server], servers = server, append(servers, server)
		}
		server.Results, server.Called = append(server.Results, r), server.Called || r.Calls > 0
		server.Flaky = server.Flaky || r.Flaky
		if r.Status != Skipped && (server.Status == Skipped || r.Status.rank() > server.Status.rank()) {
			server.Status = r.Status
		}
	}
	for _, server := range servers {
		if server.Status == Compatible && slices.ContainsFunc(server.Results, func(r *Result) bool { return r.Error != nil }) {
			server.Status = Skipped
		}
	}
	return servers
}

func summarise(servers []*Server) Summary {
	counts := map[Status]int{}
	s := Summary{TotalServers: len(servers)}
	for _, server := range servers {
		if counts[server.Status]++; server.Status == Compatible && server.Called {
			s.Called++
		}
		if server.Status == Compatible && server.Flaky {
			s.Flaky++
		}
	}
	s.Compatible, s.Partial, s.Incompatible, s.Skipped = counts[Compatible], counts[Partial], counts[Incompatible], counts[Skipped]
	s.ListedOnly = s.Compatible - s.Called
	if tried := s.TotalServers - s.Skipped; tried > 0 {
		s.PassRate = new(float64(s.Compatible) / float64(tried))
	}
	return s
}

// String words the counts. Only the servers that were called are said to be compatible.
func (s Summary) String() string {
	text := fmt.Sprintf("%s: %d called and compatible, %d only listed, %d partial, %d incompatible, %d skipped",
		view.Plural(s.TotalServers, "server"), s.Called, s.ListedOnly, s.Partial, s.Incompatible, s.Skipped)
	if s.Flaky > 0 {
		text += fmt.Sprintf("; %d flaky", s.Flaky)
	}
	return text
}
