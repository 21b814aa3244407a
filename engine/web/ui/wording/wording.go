// Package wording puts failures into the words of the web app's pages. The engine's advice names flags and arguments of
// builtins, which a user of the app either lacks or never sees. Stored reports and the API keep the engine's words.
package wording

import (
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// rule replaces one of the engine's phrases.
type rule struct {
	phrase func() *regexp.Regexp
	with   string
}

func rules(pairs ...string) (all []rule) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, rule{lazy.Regexp(pairs[i]), pairs[i+1]})
	}
	return all
}

func apply(all []rule, text string) string {
	for _, rule := range all {
		text = rule.phrase().ReplaceAllString(text, rule.with)
	}
	return text
}

// flagRules name the app's control for each flag that has one.
var flagRules = rules(
	`(, and| that) --max-(?:vus|duration) allows`, `$1 the target allows`,
	`^raise --max-duration, or`, `an admin can let the target take longer loads; or`,
	`is past its --max-(?:vus|duration) of`, `is past the worker's limit of`,
	`; name one with --model$`, `; tick one under "Models for agent tests" when you start the run`,
	`; name one with --judge-model$`, `; choose one under "Judge" when you start the run`,
	`^a stronger model may do better: --judge-model$`, `a stronger model may do better: choose it under "Judge" when you start the run`,
	`^run with --var (\S+=VALUE).*`, `add $1 under "Variables" when you start the run`,
	`^--strict (makes|stopped)`, `"Strict" $1`,
	`^no script read --var `, `no script read the variable `,
	`^run this load without --workers$`, `leave "Workers" blank when you start the run`,
	`^(?:if the new value is right, )?run with --update-snapshots.*`, `snapshots are stored on the command line; upload their file with the script`,
)

// builtRules are for the advice on a test whose author saw only the builder's form.
var builtRules = rules(
	`; a CSV cell stays text unless csv\.read has .*`, `. A number is typed as 42, and a text of digits as "42"`,
	`^to allow more time, write .*`, `all the steps of a test must end within 2 minutes`,
	`^give the call a plan, .*`, `this tool asks its user a question, which only a script can answer`,
	`^key = names a column .*`, ``,
	`^in csv\.read, `, ``,
	`^choose one in csv\.read: `, `choose one: `,
	`\b(?:pass )?delimiter = ";"`, `the Delimiter "Semicolon"`,
	`\bdelimiter = ","`, `the Delimiter "Comma"`,
	`\bdelimiter = "\\t"`, `the Delimiter "Tab"`,
	`\bdelimiter = "\|"`, `the Delimiter "Pipe"`,
	`\bdecimal = "\."`, `the Decimal mark "Point"`,
	`\bdecimal = ","`, `the Decimal mark "Comma"`,
	`\btotals = "skip"`, `"Skip it"`,
	`\btotals = "keep"`, `"Keep it as data"`,
	`\bheader_row =`, `Header row`,
	`\bheader_row\b`, `Header row`,
	`\bencoding = `, `the Encoding `,
)

var (
	flag      = lazy.Regexp(`(^|[\s(])--[a-z]`)
	csvOption = lazy.Regexp(`\b(delimiter|decimal|totals|encoding) =|\bheader_row\b`)
)

// Failure returns a copy in the app's words. built says that the builder wrote the script that failed.
func Failure(original *result.Failure, built bool) *result.Failure {
	if original == nil {
		return nil
	}
	failure := *original
	missingField(&failure)
	if failure.Kind != result.KindToolError && failure.Kind != result.KindRPCError { // those are the server's words
		failure.Message = apply(flagRules, failure.Message)
	}
	if failure.Hint = apply(flagRules, failure.Hint); flag().MatchString(failure.Hint) {
		failure.Hint = "" // the app has nothing in that flag's place
	}
	if !built {
		return &failure
	}
	if failure.Kind == result.KindData && csvOption().MatchString(failure.Hint) {
		failure.Hint += `. The builder has that under "How the file is read"`
	}
	if failure.Kind == result.KindAssertion { // the message starts with the field's name
		failure.Message = strings.Replace(failure.Message, ": the values differ: ", ": ", 1)
	}
	failure.Hint, failure.Stack = apply(builtRules, failure.Hint), nil
	if strings.HasSuffix(failure.File, ".star") {
		failure.Position = result.Position{}
	}
	return &failure
}

// OneFile returns the pattern that selects the tests of a file.
func OneFile(path string) string { return "^" + regexp.QuoteMeta(path) + "::" }

// Selection says which tests a run took, or returns "" if it had no filter.
func Selection(run *result.Run) string {
	var parts []string
	s := run.Selection
	if i := slices.IndexFunc(run.Files, func(file string) bool { return s.Run == OneFile(file) }); i >= 0 {
		parts = append(parts, "of "+run.Files[i])
	} else if s.Run != "" {
		parts = append(parts, "whose names match "+s.Run)
	}
	if len(s.Tags) > 0 {
		parts = append(parts, "with the tag "+strings.Join(s.Tags, " or "))
	}
	if len(s.SkipTags) > 0 {
		parts = append(parts, "without the tag "+strings.Join(s.SkipTags, " or "))
	}
	if parts == nil {
		return ""
	}
	return "This run took only the tests " + strings.Join(parts, ", ") + "."
}

// Run returns a copy whose failures, warnings and reasons are in the app's words, and which leaves its filters to Selection.
// built reports whether the builder wrote a file.
func Run(original *result.Run, built func(file string) bool) *result.Run {
	run := *original
	run.Selection = result.Selection{Shard: run.Selection.Shard}
	run.Reason, run.Strict = apply(flagRules, run.Reason), false // the counts would name the flag, and the reason says the same
	run.Errors, run.Warnings = failures(run.Errors, false), warnings(run.Warnings)
	run.Tests = each(run.Tests, func(original *result.Test) *result.Test {
		test := *original
		reword := func(o result.Outcome) result.Outcome { return outcome(o, built(test.File)) }
		test.Outcome, test.Attempts = reword(test.Outcome), each(test.Attempts, reword)
		if test.Trials != nil {
			test.Trials = new(*test.Trials)
			test.Trials.Outcomes = each(test.Trials.Outcomes, reword)
		}
		return &test
	})
	return &run
}

func outcome(o result.Outcome, built bool) result.Outcome {
	o.Error, o.MoreErrors = Failure(o.Error, built), failures(o.MoreErrors, built)
	o.SkipReason, o.Warnings = apply(flagRules, o.SkipReason), warnings(o.Warnings)
	o.Loads = each(o.Loads, func(original *result.Load) *result.Load {
		load := *original
		load.ErrorSamples = each(load.ErrorSamples, func(sample result.ErrorSample) result.ErrorSample {
			sample.Failures = failures(sample.Failures, built)
			return sample
		})
		return &load
	})
	return o
}

func failures(all []*result.Failure, built bool) []*result.Failure {
	return each(all, func(failure *result.Failure) *result.Failure { return Failure(failure, built) })
}

func warnings(all []result.Warning) []result.Warning {
	return each(all, func(warning result.Warning) result.Warning {
		warning.Message = apply(flagRules, warning.Message)
		return warning
	})
}

// each returns a new slice, since a run that is going on shares its results with the pages that show it.
func each[T any](all []T, change func(T) T) (changed []T) {
	for _, one := range all {
		changed = append(changed, change(one))
	}
	return changed
}
