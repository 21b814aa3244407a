package matrix

import (
	"mcpe2e/engine/compat"
	"mcpe2e/engine/result"
)

// Check is what mcpe2e check found on a result. It has no part in the result's status.
type Check struct {
	// Problem says why check could not be run, in which case the other fields are empty.
	Problem  string          `json:"problem,omitempty"`
	Summary  result.Summary  `json:"summary"`
	Findings []Finding       `json:"findings"`
	Clients  *result.Clients `json:"clients,omitempty"`
}

// Finding is a check that failed or warned.
type Finding struct {
	Check string `json:"check"`
	// Level is "failed", "error" or "warning".
	Level   string `json:"level"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Warning is the level of a finding that failed no check.
const Warning = "warning"

// Started reports whether the server answered the handshake in the result of a cell.
func (m *Matrix) Started(cell compat.Cell) bool {
	for _, r := range m.Results {
		if r.Cell == cell {
			return r.Started()
		}
	}
	return false
}

// AddChecks gives each result that was checked its findings, the failures first.
func (m *Matrix) AddChecks(checks map[compat.Cell]compat.Checked) {
	for _, r := range m.Results {
		checked, found := checks[r.Cell]
		if !found {
			continue
		}
		if r.Check = (&Check{Problem: checked.Problem, Findings: []Finding{}}); checked.Report == nil {
			continue
		}
		r.Check.Summary, r.Check.Clients = checked.Report.Summary, checked.Report.Clients
		var warnings []Finding
		for _, test := range checked.Report.Tests {
			if test.Error != nil {
				r.Check.Findings = append(r.Check.Findings, Finding{test.Name, string(test.Status), test.Error.Message, test.Error.Hint})
			}
			for _, warning := range test.Warnings {
				warnings = append(warnings, Finding{Check: test.Name, Level: Warning, Message: warning.Message})
			}
		}
		r.Check.Findings = append(r.Check.Findings, warnings...)
	}
}
