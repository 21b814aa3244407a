package agent

import (
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
)

var evaluators = []*api.Func{{
	Name: "judge", Returns: "evaluation", Params: "run_or_text, expected, *, model = None, required = True, threshold = 1, votes = 1", Run: judgeRun,
	Doc: "Asks a judge model whether the run or text meets `expected`, which is a sentence or a list of criteria, and returns the evaluation. " +
		"It passes if at least the fraction `threshold` of the criteria is met, including everything inside `<important>…</important>`. " +
		"With several `votes`, a criterion needs a majority. If it does not pass, the test fails, unless `required = False`.",
	Example: `judge(run, "The answer gives the price that the search returned.")`,
}, {
	Name: "evaluate", Returns: "evaluation", Params: "name, passed, *, score = None, required = True, reason = None", Run: evaluate,
	Doc:     "Records an evaluation that your own code made, with a `score` from 0 to 1. Reports total these separately from a judge's. If it does not pass, the test fails, unless `required = False`.",
	Example: `evaluate("few calls", len(run.calls) <= 3, required = False)`,
}}

type evaluation = result.Evaluation

var evaluationType = &api.Type[evaluation]{
	Name: "evaluation",
	Doc:  "The result of `judge` and `evaluate`. It is true if `.passed` is true.",
	Fields: []api.Field[evaluation]{
		api.Plain("passed", "The verdict.", func(e evaluation) starlark.Bool { return starlark.Bool(e.Passed) }),
		api.Plain("score", "From 0 to 1: for a judge, the share of the criteria that are met.", func(e evaluation) starlark.Float { return starlark.Float(e.Score) }),
		api.Plain("reason", "The reason for the verdict.", func(e evaluation) starlark.String { return starlark.String(e.Reason) }),
		api.Plain("criteria", "Structs of `text`, `important`, `verdict` (`\"met\"`, `\"unmet\"` or `\"unknown\"`), `reason` and `evidence` (a list of quotes).",
			func(e evaluation) *starlark.List { return api.List(e.Criteria, criterionOf) }),
	},
	Truth: func(e evaluation) bool { return e.Passed },
}

func criterionOf(c result.Criterion) starlark.Value {
	return api.Struct(starlark.StringDict{
		"text": starlark.String(c.Text), "important": starlark.Bool(c.Important), "verdict": starlark.String(c.Verdict),
		"reason": starlark.String(c.Reason), "evidence": api.Strings(c.Evidence),
	})
}

func judgeRun(c *api.Call) (_ starlark.Value, err error) {
	asked := agents.Judging{Model: modelOf(c.Arg("model")), Votes: c.Arg("votes").Count(), Required: c.Arg("required").Bool()}
	if asked.Votes > judge.MostVotes {
		c.Arg("votes").Fail("the limit is %d", judge.MostVotes)
	}
	subject := c.Arg("run_or_text")
	if asked.Run, _ = api.Unwrap[run](subject.Value); asked.Run == nil {
		asked.Text = string(api.As[starlark.String](subject, "a run or a string"))
	}
	if asked.Rubric, err = judge.NewRubric(c.Arg("expected").Texts(), c.Arg("threshold").Float()); err != nil {
		return nil, c.Errorf("%v", err)
	}
	made, err := agents.Judge(c.Scope, asked)
	return evaluationType.New(made), err
}

func evaluate(c *api.Call) (starlark.Value, error) {
	made := evaluation{
		Kind: result.Deterministic, Name: c.Arg("name").Text(), Passed: c.Arg("passed").Bool(),
		Required: c.Arg("required").Bool(), Reason: c.Arg("reason").Text(),
	}
	if score := c.Arg("score"); score.Given() {
		if made.Score = score.Float(); made.Score < 0 || made.Score > 1 {
			score.Reject("a number from 0 to 1")
		}
	} else if made.Passed {
		made.Score = 1
	}
	if agents.Evaluated(c.Scope, made); made.Required && !made.Passed {
		return nil, result.Failf(result.KindAssertion, "%s", strings.TrimSuffix("the evaluation "+c.Arg("name").Value.String()+" did not pass: "+made.Reason, ": "))
	}
	return evaluationType.New(made), nil
}
