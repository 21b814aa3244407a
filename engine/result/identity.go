package result

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/volatile"
)

// A report keeps the text of a failure's first findings, and only the digests of the others.
const (
	mostFindingsShown = 20
	// LongestFinding is the number of bytes that a report keeps of each of a finding's texts.
	LongestFinding = 1000
	// mostFindings bounds the digests. One more stands for all the rest.
	mostFindings = 2000
)

// Identity holds what a baseline needs to tell a failure from another of the same kind.
// It is absent from the reports of releases that did not record it.
type Identity struct {
	// Code is the source text of the failing expression and of each call that led to it, innermost first.
	Code []string `json:"code,omitempty"`
	// InLoop is set if any of those is in a loop, so that Code does not say how far the test got.
	InLoop bool `json:"in_loop,omitempty"`
	// Progress counts the checks and requests up to the failure. Only the last try of eventually() counts.
	Progress int `json:"progress,omitempty"`
	// Random is set if the test drew values that follow the run's seed.
	Random   bool      `json:"random,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// Finding is one thing that a failure found wrong, such as one field that differs.
type Finding struct {
	// Problem says what was expected and not met, and Got is the value that was there instead.
	// Got is empty where the value may vary, as a measurement does.
	Problem string `json:"problem,omitempty"`
	Got     string `json:"got,omitempty"`
	// Digest covers both texts in full, with secrets masked and volatile values replaced.
	Digest string `json:"digest"`
}

// String returns the finding as a part of a sentence.
func (f Finding) String() string {
	if f.Got == "" {
		return f.Problem
	}
	return f.Problem + ", got " + f.Got
}

// WithFindings returns a copy of the failure that has one finding for each problem.
func (f *Failure) WithFindings(problems ...string) *Failure {
	listed := *f
	listed.Findings = make([]Finding, len(problems))
	for i, problem := range problems {
		listed.Findings[i].Problem = problem
	}
	return &listed
}

// AllFindings returns a copy of the failure's findings. One that lists none has its message and value as one.
func (f *Failure) AllFindings() []Finding {
	if len(f.Findings) == 0 {
		return []Finding{{Problem: f.Message, Got: f.Got}}
	}
	return slices.Clone(f.Findings)
}

// Identified returns a copy of the failure whose Identity lists its findings. Call it before
// the failure's texts are shortened, so that the digests cover what a report leaves out.
func (f *Failure) Identified(masker *Masker, runID string) *Failure {
	identified := *f
	findings := f.AllFindings()
	normalize := Normalizer(runID, time.Now())
	for i, finding := range findings {
		findings[i] = Finding{Digest: Digest(normalize(masker.Mask(finding.String())))}
		if i < mostFindingsShown {
			findings[i].Problem, findings[i].Got = Shorten(finding.Problem, LongestFinding), Shorten(finding.Got, LongestFinding)
		}
	}
	if len(findings) > mostFindings {
		var rest []string
		for _, finding := range findings[mostFindings:] {
			rest = append(rest, finding.Digest)
		}
		findings = append(findings[:mostFindings:mostFindings], Finding{Digest: Digest(strings.Join(rest, " "))})
	}
	identified.Findings, identified.Identity.Findings = nil, findings
	return &identified
}

// Digests returns the digests of an identified failure's findings, in the form of Warning.Digests.
func (f *Failure) Digests() string {
	digests := make([]string, len(f.Identity.Findings))
	for i, finding := range f.Identity.Findings {
		digests[i] = finding.Digest
	}
	return strings.Join(digests, " ")
}

// cutWord matches the start of a word that Shorten cut, which may be part of an id or a time.
var cutWord = lazy.Regexp(`[\w:.+-]{1,40}` + regexp.QuoteMeta(cutMark))

// Normalizer returns a function that replaces the volatile values in the texts of one run.
func Normalizer(runID string, at time.Time) func(string) string {
	normalize := volatile.Run{ID: runID, Time: at}.Normalizer()
	return func(text string) string {
		if IsShortened(text) {
			text = cutWord().ReplaceAllLiteralString(text, cutMark)
		}
		return normalize(text)
	}
}

// Digest returns a short hash of a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
