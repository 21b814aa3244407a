package fuzz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
)

// Report is what a run found, and what it did not reach.
type Report struct {
	// Findings are sorted by name. Several of one name have different causes.
	Findings []*Finding
	Tools    []ToolReport
	// Notes say what was not checked, and why.
	Notes            []string
	Calls, Sequences int
	Took             time.Duration
}

// Summary returns a line of figures, and the notes.
func (r *Report) Summary() []string {
	reached := len(filter(r.Tools, func(t ToolReport) bool { return t.Successes > 0 }))
	figures := fmt.Sprintf("%s calls in %s sequences and %s reached %d of %d tools", humanize.Comma(int64(r.Calls)),
		humanize.Comma(int64(r.Sequences)), r.Took.Round(100*time.Millisecond), reached, len(r.Tools))
	return append([]string{figures}, r.Notes...)
}

// Finding is a fault.
type Finding struct {
	Kind Kind
	Tool string
	// Problem completes a sentence that starts with the tool's name. Evidence is what the server answered.
	Problem, Evidence string
	// Proven is false for a finding that rests on wording or a guess. Known is set if the user expects it.
	Proven, Known bool
	// Also names the other tools in which the same cause was found.
	Also []string
	// Statements is Starlark that shows the fault.
	Statements string
	// Remark says, if need be, why it was not confirmed.
	Remark string
	Stderr []string

	cause        string
	usesStranger bool
	// merged are the findings of the tools in Also.
	merged []*Finding
}

// Name returns "KIND@TOOL".
func (f *Finding) Name() string { return string(f.Kind) + "@" + f.Tool }

// Message returns the finding as a sentence without its full stop.
func (f *Finding) Message() string { return f.Tool + " " + f.Problem }

// longestEvidence bounds what a report repeats of a server's answer.
const longestEvidence = 600

// summary returns the message with all that qualifies it.
func (f *Finding) summary() string {
	text := f.Message()
	if len(f.Also) > 0 {
		text += "; the same was found in " + strings.Join(f.Also, ", ")
	}
	return strings.TrimSuffix(text+". "+f.Remark, ". ")
}

// Warning returns the finding as a warning.
func (f *Finding) Warning() string {
	const longest = 200
	return f.summary() + ": " + result.Shorten(strings.Join(strings.Fields(f.Evidence), " "), longest) + "; " + hints[f.Kind]
}

// Failure returns findings, of which there must be one at least, as a test's failure.
// A baseline knows each by its name and its cause, whatever calls showed it.
func Failure(findings []*Finding) *result.Failure {
	var parts, identities, evidence []string
	for _, f := range findings {
		parts, identities = append(parts, f.summary()+"\n"+emit.Indent(f.Statements)), append(identities, strings.TrimSuffix(f.Name()+": "+f.cause, ": "))
		evidence = append(evidence, result.Shorten(f.Evidence, longestEvidence))
	}
	failure := result.Failf(result.KindAssertion, "%s", strings.Join(parts, "\n"))
	failure.Got, failure.Hint, failure.Stderr = strings.Join(evidence, "\n"), hints[findings[0].Kind], findings[0].Stderr
	return failure.WithFindings(identities...)
}

var hints = map[Kind]string{
	Crash:          "handle this input, or refuse it with isError and a message that says what to send instead",
	StackTrace:     "log the trace, and answer with a message only",
	OutputSchema:   "make the answer fit the schema, or correct the schema; strict clients refuse the whole result",
	AcceptsInvalid: "validate the arguments against the input schema, or loosen the schema",
	ErrorAsSuccess: "set isError, or clients and models will take the call for a success",
	LostWrite:      "hold a lock or a transaction from reading to writing, and give each thing an id of its own",
	RoundTrip:      "store the text whole, or refuse it and declare a maxLength",
	FailedWrite:    "check everything before changing anything",
	ReadOnly:       "change nothing, or drop readOnlyHint; clients call such tools without asking",
	Idempotent:     "make the second call change nothing, or drop idempotentHint; clients may retry such calls",
	AfterDelete:    "remove it from every index and cache",
	Paging:         "start each page just after the last item of the page before, in a stable order",
	Isolation:      "check that the caller owns what it asks for",
	Invariant:      "the calls above lead to a state that the invariant forbids",
	Cancel:         "update the server's SDK, and let a cancellation end its own request only",
}

// ToolReport says how far the run came with one tool.
type ToolReport struct {
	Name             string
	Calls, Successes int
	// Unreached says why no call succeeded, and what would help. It is "" for a tool that was reached.
	Unreached string
}

// add makes a counterexample a finding, in place of the guesses about the same tool if it is proven.
func (f *fuzzer) add(s counterexample, remark string) {
	b := s.violation
	if !b.unproven {
		f.findings = slices.DeleteFunc(f.findings, func(found *Finding) bool { return found.Name() == b.name() && !found.Proven })
	}
	f.findings = append(f.findings, &Finding{
		Kind: b.kind, Tool: b.tool, Problem: b.problem, Evidence: b.evidence, Stderr: b.stderr, Proven: !b.unproven, Remark: remark, cause: b.cause,
		Known:      slices.Contains(f.Known, b.name()) || slices.Contains(f.Known, string(b.kind)),
		Statements: statements(s), usesStranger: slices.ContainsFunc(s.steps, func(s *step) bool { return s.byStranger }),
	})
}

func (f *fuzzer) hasFinding(kind Kind, tool string) bool {
	return slices.ContainsFunc(f.findings, func(found *Finding) bool { return found.Kind == kind && found.Tool == tool })
}

// merged returns the findings by name, with those of one cause under the one that was found first.
func merged(findings []*Finding) (kept []*Finding) {
	for _, found := range findings {
		i := slices.IndexFunc(kept, func(other *Finding) bool {
			return found.cause != "" && other.cause == found.cause && other.Kind == found.Kind && other.Proven == found.Proven && !other.Known && !found.Known
		})
		if i < 0 {
			kept = append(kept, found)
		} else {
			kept[i].Also, kept[i].merged = append(kept[i].Also, found.Tool), append(kept[i].merged, found)
			slices.Sort(kept[i].Also)
		}
	}
	slices.SortStableFunc(kept, func(a, b *Finding) int { return cmp.Compare(a.Name(), b.Name()) })
	return kept
}

func (f *fuzzer) report() (*Report, error) {
	report := &Report{Findings: merged(f.findings), Notes: f.notes, Calls: f.calls, Sequences: f.sequences, Took: time.Since(f.started)}
	var reasons []string
	for _, t := range f.tools {
		reach := ToolReport{Name: t.name, Calls: t.calls, Successes: t.successes}
		if t.successes == 0 {
			reach.Unreached = f.whyUnreached(t)
			reasons = append(reasons, t.name+": "+reach.Unreached)
		}
		report.Tools = append(report.Tools, reach)
	}
	if len(reasons) == len(f.tools) && (!f.stopped || len(f.findings) == 0) {
		const most = 10
		slices.SortStableFunc(reasons, func(a, b string) int {
			return cmp.Compare(strings.Index(b, everyCallRefused), strings.Index(a, everyCallRefused))
		})
		return nil, result.Failf(result.KindConfig, "no call succeeded, so there is no verdict\n%s", strings.Join(first(reasons, most), "\n"))
	}
	if f.stopped && !slices.ContainsFunc(f.findings, func(found *Finding) bool { return found.Kind == Crash || found.Kind == Cancel }) {
		return nil, result.Failf(result.KindConnect, "the server stopped answering after %d calls", f.calls)
	}
	if f.stopped {
		report.Notes = append(report.Notes, "the server stopped answering, so the run ended early")
	}
	if unchecked := f.unchecked(); unchecked != "" {
		report.Notes = append(report.Notes, unchecked)
	}
	return report, nil
}

const everyCallRefused = "every call was refused"

func (f *fuzzer) whyUnreached(t *tool) string {
	const longest = 160
	why, remedy := t.skipped, t.remedy
	needed := filter(t.params[1:], func(p *param) bool { return p.needed() && len(p.children) == 0 && !p.hasChoices() && !isGiven(p) })
	if keys := filter(needed, (*param).selects); len(keys) > 0 {
		needed = keys
	}
	if t.blamed != nil {
		needed = []*param{t.blamed}
	}
	if why == "" && len(needed) > 0 {
		remedy = argHint(t, needed[0])
	}
	switch {
	case why != "":
	case t.calls > 0:
		why = everyCallRefused + ", as in: " + result.Shorten(strings.Join(strings.Fields(anyMarker().ReplaceAllLiteralString(t.refusal, "<random word>")), " "), longest)
	case len(t.tried) == 0:
		why, remedy = "the run ended before its turn", "pass a longer --max-time"
	case t.effect == reads || len(needed) > 0 && (needed[0].role == keyRole || chain.IsID(needed[0].name) || chain.IsName(needed[0].name)):
		why = "it needs an id or a name, and the run found none that is its own to use"
	case t.effect == unknown:
		why, remedy = "it may change data that the run did not make", "if it is harmless, pass --allow-tool "+t.name
	default:
		why, remedy = "it may change or delete data that the run did not make", ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(why, ".")+"; "+remedy, "; ")
}

// unchecked returns a note on the kinds of fault that the run had no way to look for.
func (f *fuzzer) unchecked() string {
	var kinds []string
	for _, kind := range Kinds {
		if !f.checked[kind] && kind != Invariant {
			kinds = append(kinds, string(kind))
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	var needs []string
	if !slices.ContainsFunc(f.templates, func(r *template) bool { return len(r.views) > 0 }) {
		needs = append(needs, "most need a tool that writes, and one that reads that back")
	}
	if f.stranger == nil {
		needs = append(needs, "isolation needs --stranger")
	}
	return strings.TrimSuffix(fmt.Sprintf("not looked for: %s (%s)", strings.Join(kinds, ", "), strings.Join(needs, "; ")), " ()")
}
