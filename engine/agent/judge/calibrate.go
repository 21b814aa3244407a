package judge

import (
	"context"

	"golang.org/x/sync/errgroup"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// Example is a trace with the verdict that a judge should give.
type Example struct {
	Name   string
	Trace  Trace
	Rubric Rubric
	Passed bool
}

// Calibration counts a judge's verdicts against their labels. A false pass is a pass of a labelled failure.
type Calibration struct {
	TruePasses, TrueFails, FalsePasses, FalseFails int
	// Misses are the examples that got the wrong verdict or none, in order.
	Misses []Miss
}

// Miss is an example that the judge got wrong. Kind is "false pass", "false fail" or "no verdict".
type Miss struct{ Kind, Example, Reason string }

func (c *Calibration) add(example Example, verdict result.Evaluation, err error) {
	switch {
	case err != nil:
		c.Misses = append(c.Misses, Miss{"no verdict", example.Name, err.Error()})
	case example.Passed && verdict.Passed:
		c.TruePasses++
	case example.Passed:
		c.FalseFails++
		c.Misses = append(c.Misses, Miss{"false fail", example.Name, verdict.Reason})
	case verdict.Passed:
		c.FalsePasses++
		c.Misses = append(c.Misses, Miss{"false pass", example.Name, verdict.Reason})
	default:
		c.TrueFails++
	}
}

// Total counts the verdicts.
func (c Calibration) Total() int { return c.TruePasses + c.TrueFails + c.FalsePasses + c.FalseFails }

// Kappa is Cohen's: the agreement beyond chance, from -1 to 1. There is none where chance alone would always agree.
func (c Calibration) Kappa() (kappa float64, defined bool) {
	total := c.Total()
	byChance := (c.TruePasses+c.FalseFails)*(c.TruePasses+c.FalsePasses) + (c.TrueFails+c.FalsePasses)*(c.TrueFails+c.FalseFails)
	if byChance == total*total {
		return 0, false
	}
	return float64((c.TruePasses+c.TrueFails)*total-byChance) / float64(total*total-byChance), true
}

// Calibrate has a model judge the examples, at most jobs at once, and compares its verdicts with their labels.
func Calibrate(ctx context.Context, model agent.Model, examples []Example, votes, jobs int, masker *result.Masker, warn func(result.Warning)) (c Calibration) {
	verdicts, errs := make([]result.Evaluation, len(examples)), make([]error, len(examples))
	var judging errgroup.Group
	judging.SetLimit(jobs)
	for i, example := range examples {
		judging.Go(func() error {
			rubric, trace := example.Rubric.Shown(example.Trace, masker)
			if trace.TooLong() {
				warn(result.Warnf(result.WarnConfig, "%s: a text is too long for the judge, which reads only parts of it", example.Name))
			}
			decision, err := rubric.Decide(ctx, model, trace, votes)
			if errs[i] = err; err == nil {
				verdicts[i] = rubric.Score(decision.Criteria)
			}
			return nil
		})
	}
	_ = judging.Wait() // each error is kept beside its trace
	for i, example := range examples {
		c.add(example, verdicts[i], errs[i])
	}
	return c
}
