package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// The verdicts on a criterion. Only Met counts towards the score.
const (
	Met     = "met"
	Unmet   = "unmet"
	Unknown = "unknown"
)

const mostCriteria = 50

var (
	importantSpan = lazy.Regexp(`(?is)<important>(.*?)</important>`)
	importantTag  = lazy.Regexp(`(?i)<\s*/?\s*important\s*>`)
	anyWord       = lazy.Regexp(`[\pL\pN]`)
)

// Rubric is what must hold.
type Rubric struct {
	// Criteria have no verdicts.
	Criteria []result.Criterion
	// Threshold is the share of them that must be met, beside every important one.
	Threshold float64
}

// NewRubric makes a criterion of each <important> span, and of each expectation that says more than those.
func NewRubric(expected []string, threshold float64) (Rubric, error) {
	rubric := Rubric{Threshold: threshold}
	for _, text := range expected {
		spans, rest := importantSpan().FindAllStringSubmatch(text, -1), importantSpan().ReplaceAllString(text, "")
		if len(importantTag().FindAllString(text, -1)) != 2*len(spans) {
			return rubric, errors.New("each <important> needs one </important> after it")
		}
		for _, span := range spans {
			rubric.Criteria = append(rubric.Criteria, result.Criterion{Text: oneLine(span[1]), Important: true})
		}
		if spans == nil || anyWord().MatchString(rest) {
			rubric.Criteria = append(rubric.Criteria, result.Criterion{Text: oneLine(importantSpan().ReplaceAllString(text, "$1"))})
		}
	}
	switch count := len(rubric.Criteria); {
	case count == 0 || slices.ContainsFunc(rubric.Criteria, func(c result.Criterion) bool { return c.Text == "" }):
		return rubric, errors.New("an expectation is empty")
	case count > mostCriteria:
		return rubric, fmt.Errorf("there are %d criteria, and the limit is %d", count, mostCriteria)
	case !(threshold >= 0 && threshold <= 1):
		return rubric, errors.New("the threshold must be from 0 to 1")
	case threshold == 0 && !slices.ContainsFunc(rubric.Criteria, func(c result.Criterion) bool { return c.Important }):
		return rubric, errors.New("with a threshold of 0 and nothing <important>, anything would pass")
	}
	return rubric, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Score computes the verdict from the decisions on the criteria.
func (r Rubric) Score(decided []result.Criterion) result.Evaluation {
	evaluation := result.Evaluation{Kind: result.Judged, Criteria: decided, Passed: true}
	var met float64
	var names, missed []string
	for _, criterion := range decided {
		if names = append(names, criterion.Text); criterion.Verdict == Met {
			met++
			continue
		}
		evaluation.Passed = evaluation.Passed && !criterion.Important
		missed = append(missed, fmt.Sprintf("%q is %s: %s", criterion.Text, criterion.Verdict, criterion.Reason))
	}
	evaluation.Name, evaluation.Score = result.Shorten(strings.Join(names, "; "), 200), met/float64(len(decided))
	evaluation.Passed = evaluation.Passed && evaluation.Score >= r.Threshold-1e-9
	if evaluation.Reason = strings.Join(missed, "\n"); missed == nil {
		evaluation.Reason = "every criterion is met"
	}
	return evaluation
}
