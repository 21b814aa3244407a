package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Skipped    int             `xml:"skipped,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []*junitCase    `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// junitCase is a test that takes its XML form only while it is being written.
type junitCase result.Test

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each file. Gates, and what went wrong outside any test, become cases
// of a suite named "mcpe2e", so that the XML alone never makes a bad run look green.
// A failure in quarantine is written as a skip, so that it turns no job red.
func JUnit(w io.Writer, run *result.Run) error {
	tests := slices.Concat(runCases(run), run.Tests)
	for i, test := range tests {
		if test.Broken() && !view.Gating(test) {
			skipped := *test
			skipped.Status, skipped.SkipReason = result.Skipped, "in quarantine, and did not pass: "+test.Quarantine
			tests[i] = &skipped
		}
	}
	properties := slices.DeleteFunc([]junitProperty{
		{"run", view.OneLine(run.ID)}, {"seed", strconv.FormatInt(run.Seed, 10)},
		{"label", view.OneLine(run.Label)}, {"commit", view.OneLine(run.Commit)}, {"environment", view.OneLine(run.Environment)},
	}, func(property junitProperty) bool { return property.Value == "" })
	properties = append(properties, clientProperties(run)...)
	document := junitReport{junitTotals: totals("mcpe2e", view.Summarize(tests), run.DurationMs)}
	for file := range view.Files(tests) {
		counts := view.Summarize(file)
		suite := junitSuite{
			Skipped:    counts.Skipped,
			Timestamp:  run.StartedAt.UTC().Format("2006-01-02T15:04:05"),
			Properties: properties,
		}
		var ms float64
		for _, test := range file {
			ms += test.DurationMs
			suite.Cases = append(suite.Cases, (*junitCase)(test))
		}
		suite.junitTotals = totals(file[0].File, counts, ms)
		document.Suites = append(document.Suites, suite)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// clientProperties returns the table of clients. They are no test cases, since a verdict alone fails nothing.
func clientProperties(run *result.Run) (properties []junitProperty) {
	for _, verdict := range cmp.Or(run.Clients, &result.Clients{}).Verdicts {
		name := "client." + view.OneLine(verdict.Client)
		properties = append(properties, junitProperty{name, view.OneLine(string(verdict.Verdict))})
		if findings := view.DecidingFindings(verdict); len(findings) > 0 {
			properties = append(properties, junitProperty{name + ".findings", strings.Join(findings, "; ")})
		}
	}
	return properties
}

// runCases gives, as tests, the scripts that did not compile, the gates, and a verdict that none of them and no test explains.
func runCases(run *result.Run) []*result.Test {
	var cases []*result.Test
	add := func(name string, status result.Status, failure *result.Failure) {
		cases = append(cases, &result.Test{File: "mcpe2e", Name: name, Outcome: result.Outcome{Status: status, Error: failure}})
	}
	for i, failure := range run.Errors {
		add("compile error "+strconv.Itoa(i+1)+": "+failure.String(), result.Errored, failure)
	}
	for _, gate := range run.Gates {
		var failure *result.Failure
		if !gate.Passed {
			failure = &result.Failure{Kind: "gate", Message: gate.Message}
		}
		add("gate --"+gate.Name, view.StatusOf(gate.Passed), failure)
	}
	explained := len(run.Errors) > 0 || run.Status != result.Interrupted && view.Reason(run) == "" &&
		(slices.ContainsFunc(cases, view.Gating) || slices.ContainsFunc(run.Tests, view.Gating))
	if run.Status != result.Passed && !explained {
		status := result.Errored
		if run.Status == result.Failed {
			status = result.Failed
		}
		add("run", status, &result.Failure{Kind: "run", Message: cmp.Or(run.Reason, view.Verdict(run.Status).Text)})
	}
	return cases
}

func totals(name string, counts result.Summary, ms float64) junitTotals {
	return junitTotals{view.OneLine(name), counts.Total, counts.Failed, counts.Errors, seconds(ms)}
}

func seconds(ms float64) string { return strconv.FormatFloat(ms/1000, 'f', 3, 64) }

// noAttachments breaks the marker with which output asks Jenkins and GitLab to publish a file.
var noAttachments = strings.NewReplacer("[[ATTACHMENT|", "[[ATTACHMENT |")

// MarshalXML writes the testcase element.
func (c *junitCase) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	test := (*result.Test)(c)
	text := func(lines []view.Line) string { return noAttachments.Replace(view.Text(lines)) }
	file := view.OneLine(test.File)
	element := struct {
		Name      string        `xml:"name,attr"`
		Classname string        `xml:"classname,attr"`
		File      string        `xml:"file,attr"`
		Time      string        `xml:"time,attr"`
		Failure   *junitProblem `xml:"failure"`
		Error     *junitProblem `xml:"error"`
		Skipped   *junitProblem `xml:"skipped"`
		Output    string        `xml:"system-out,omitempty"`
	}{Name: view.OneLine(test.Label()), Classname: strings.TrimSuffix(file, ".star"), File: file, Time: seconds(test.DurationMs)}

	problem := &junitProblem{Message: view.OneLine(string(test.Status))}
	if test.Error != nil {
		problem = &junitProblem{view.Brief(test.Error.Message, 1000), view.OneLine(string(test.Error.Kind)), text(view.TestLines(test))}
	}
	switch test.Status {
	case result.Passed:
	case result.Skipped:
		element.Skipped = &junitProblem{Message: view.Brief(test.SkipReason, 1000)}
	case result.Failed:
		element.Failure = problem
	default:
		element.Error = problem
	}

	var output []view.Line
	for _, remark := range view.Remarks(test) {
		output = append(output, view.Line{remark})
	}
	if test.Flaky || test.Status == result.Passed && test.Trials != nil || test.Status == result.Skipped && test.Error != nil {
		output = append(output, view.TestLines(test)...)
	}
	output = append(output, view.Gutter("output", view.Output(test), outputLines)...)
	for _, warning := range test.Warnings {
		output = append(output, view.Line{{Text: "warning: " + view.Brief(warning.Message, 1000)}})
	}
	for _, load := range view.TestLoads(test) {
		output = append(output, view.LoadLines(load, 0)...)
	}
	element.Output = text(output)
	return encoder.EncodeElement(element, start)
}
