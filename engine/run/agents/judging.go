package agents

import (
	"cmp"

	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// Judging is a question for a judge.
type Judging struct {
	// Run is nil where Text alone is judged.
	Run  *Run
	Text string
	// Model is nil for the run's judge.
	Model    *Model
	Rubric   judge.Rubric
	Votes    int
	Required bool
}

// Judge has a model decide, and reports the evaluation. One that is required and did not pass is also an error.
func Judge(s *runner.Scope, asked Judging) (evaluation result.Evaluation, err error) {
	if err := s.Exercise("a judge"); err != nil {
		return evaluation, err
	}
	s.Latest.Connection = nil
	trace, model := judge.TraceOfText(asked.Text), judgeModel(s, asked.Model, nil)
	if asked.Run != nil {
		trace, model = judge.TraceOf(&asked.Run.Transcript), judgeModel(s, asked.Model, asked.Run.model)
	}
	rubric, trace := asked.Rubric.Shown(trace, s.Run.Masker)
	if trace.TooLong() {
		s.Warn(result.Warnf(result.WarnScript, "a text was too long for the judge, which read only parts of it"))
	}
	question := recording.Question{Identity: model.identity(), Votes: asked.Votes, Rubric: rubric, Trace: trace}
	decision, source, err := decide(s, model, &question)
	if err != nil {
		s.Test().Edit(func(o *result.Outcome) { o.UndecidedUsage.Add(decision.Usage) })
		return evaluation, err
	}
	evaluation = rubric.Score(decision.Criteria)
	evaluation.Required, evaluation.Model, evaluation.Source, evaluation.Usage = asked.Required, question.Model, source, decision.Usage
	if Evaluated(s, evaluation); evaluation.Passed || !asked.Required {
		return evaluation, nil
	}
	failure := result.Failf(result.KindJudge, "the judge scored %.2g: %s", evaluation.Score, evaluation.Reason)
	if failure.Got = asked.Text; asked.Run != nil {
		failure.Got = asked.Run.Text()
	}
	return evaluation, failure
}

// decide asks a script, a recording or a provider's model. A recording also fills in the question's model.
func decide(s *runner.Scope, model *Model, question *recording.Question) (decision judge.Decision, _ result.Source, err error) {
	if model.isScripted() {
		decision, err = question.Rubric.Decide(s.Ctx, model.Script, question.Trace, question.Votes)
		return decision, result.SourceScripted, err
	}
	tape, err := tapeOf(s)
	if err != nil {
		return decision, "", err
	}
	if OptionsOf(s).Rejudge {
		tape = rejudgedTape(s)
	} else if OptionsOf(s).Replay {
		decision, question.Model, err = tape.ReplayDecision(*question)
		return decision, result.SourceReplayed, err
	}
	opened, err := openModel(s, model, judgeRole)
	if err != nil {
		return decision, "", err
	}
	if decision, err = question.Rubric.Decide(s.Ctx, opened, question.Trace, question.Votes); err == nil && tape != nil {
		tape.RecordDecision(*question, decision)
	}
	return decision, result.SourceLive, err
}

// Evaluated adds an evaluation to the test's report.
func Evaluated(s *runner.Scope, evaluation result.Evaluation) {
	s.Check()
	evaluation.Name, evaluation.Reason = result.Shorten(evaluation.Name, result.LongestValue), result.Shorten(evaluation.Reason, result.LongestMessage)
	var full bool
	s.Test().Edit(func(o *result.Outcome) {
		o.Replayed = cmp.Or(o.Replayed, evaluation.Source == result.SourceReplayed)
		if full = len(o.Evaluations) == maxModelEntries; !full {
			o.Evaluations = append(o.Evaluations, evaluation)
		}
	})
	if full {
		s.Warn(result.Warnf(result.WarnScript, "the report and its scores hold only the test's first %d evaluations", maxModelEntries))
	}
}
