package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
)

// Clients is the table of verdicts on clients. Its rows refer to the numbered Notes.
type Clients struct {
	Table Table
	Notes []Span
}

var supportTones = map[result.Support]Tone{result.Works: Good, result.Degraded: Warn, result.Breaks: Bad}

// ClientsOf returns the table of a run of check, or nil for any other run.
func ClientsOf(run *result.Run) *Clients {
	if run.Clients == nil {
		return nil
	}
	clients := &Clients{Table: Table{Columns: []Column{{Title: "client"}, {Title: "version"}, {Title: "verdict"}, {Title: "findings"}}}}
	var findings []string
	for _, verdict := range run.Clients.Verdicts[:min(len(run.Clients.Verdicts), TableRows)] {
		var numbers []string
		for _, finding := range DecidingFindings(verdict) {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
				clients.Notes = append(clients.Notes, plain(fmt.Sprintf("[%d] %s", len(findings), finding)))
			}
			numbers = append(numbers, "["+strconv.Itoa(slices.Index(findings, finding)+1)+"]")
		}
		clients.Table.add(name(verdict.Name), name(verdict.Version), Span{Brief(string(verdict.Verdict), 20), supportTones[verdict.Verdict]}, plain(strings.Join(numbers, " ")))
	}
	clients.Table = clients.Table.withoutEmptyColumns()
	if !run.Clients.Called {
		clients.Notes = append(clients.Notes, Span{"No tool was called, so the verdicts say nothing of answers: name tools with --call.", Muted})
	}
	return clients
}

// DecidingFindings words the first few findings behind a verdict. For a client that breaks, those are the ones that break it.
func DecidingFindings(verdict result.ClientVerdict) (texts []string) {
	const shown = 4
	for _, finding := range verdict.Findings[:min(len(verdict.Findings), shown)] {
		if verdict.Verdict == result.Breaks && finding.Effect != result.Breaks {
			continue
		}
		text := Brief(finding.Message, 240)
		if finding.Check != "" {
			text = Brief(finding.Check, 80) + ": " + text
		}
		if len(finding.Also) > 0 {
			text += " (also reported for " + Brief(strings.Join(finding.Also, ", "), 80) + ")"
		}
		texts = append(texts, text)
	}
	return texts
}
