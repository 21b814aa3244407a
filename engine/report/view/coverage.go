package view

import (
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// coveredKind is one row of a server's coverage.
type coveredKind struct {
	result.Share
	noun, verb string
}

// coveredKinds returns the kinds of thing that a server has.
func coveredKinds(c result.Coverage) []coveredKind {
	return slices.DeleteFunc([]coveredKind{
		{c.Tools, "tool", "called"}, {c.Succeeded, "called tool", "succeeded"}, {c.Refused, "called tool", "refused a call"},
		{c.Arguments, "argument", "sent"}, {c.EnumValues, "enum value", "sent"},
		{c.Prompts, "prompt", "used"}, {c.Resources, "resource", "read"}, {c.Templates, "template", "read"},
	}, func(kind coveredKind) bool { return kind.Empty() })
}

// CoverageLines returns a sentence for each server whose tools, prompts or resources were listed.
// It names at most limit tools that no test called.
func CoverageLines(servers []result.Server, limit int) (lines []string) {
	all := result.CoverageOf(servers)
	for _, coverage := range all[:min(len(all), TableRows)] {
		var parts []string
		for _, kind := range coveredKinds(coverage) {
			if kind.Total == nil || kind.noun == "called tool" {
				continue
			}
			parts = append(parts, Count(kind.Used)+" of "+Plural(*kind.Total, kind.noun)+" "+kind.verb)
		}
		if len(parts) == 0 {
			continue
		}
		line := Brief(coverage.Name(), 120) + ": " + strings.Join(parts, ", ")
		if missing := coverage.Tools.Missing; len(missing) > 0 {
			line += "; no test called " + SomeNames(missing, limit)
		}
		lines = append(lines, line)
	}
	return lines
}

// CoverageTables returns the table of what a run used of its servers, if they offer anything.
// Each row names at most limit of the things that were not used.
func CoverageTables(servers []result.Server, limit int) []Table {
	table := Table{Columns: slices.Concat([]Column{{Title: "coverage"}, {Title: "server"}}, numeric("count", "share"), []Column{{Title: "missing"}})}
	all := result.CoverageOf(servers)
	for _, coverage := range all {
		where := Span{}
		if len(all) > 1 {
			where = name(coverage.Name())
		}
		for _, kind := range coveredKinds(coverage) {
			title := plain(kind.noun + "s " + kind.verb)
			if kind.noun == "called tool" {
				title = plain("called tools that " + kind.verb)
			}
			if kind.Total == nil {
				table.add(title, where, plain(Count(kind.Used)), plain(None), Span{"unknown: no test listed them", Muted})
				continue
			}
			share := Span{Count(100*kind.Used / *kind.Total) + "%", Good}
			if len(kind.Missing) > 0 {
				share.Tone = Warn
			}
			table.add(title, where, plain(Count(kind.Used)+" of "+Count(*kind.Total)), share, plain(SomeNames(kind.Missing, limit)))
		}
	}
	return filled(table)
}

// SomeNames joins at most limit names, and counts the others.
func SomeNames(names []string, limit int) string {
	var shown []string
	for _, name := range names[:min(len(names), limit)] {
		shown = append(shown, Brief(name, 60))
	}
	text := strings.Join(shown, ", ")
	if more := len(names) - limit; more > 0 {
		text += " and " + Count(more) + " more"
	}
	return text
}
