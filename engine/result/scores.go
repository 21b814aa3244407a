package result

import "slices"

// Scores sum up the tests that had trials, conversations or evaluations.
type Scores struct {
	Score
	// Models holds the same for each model, in order of first use.
	Models []ModelScore `json:"models,omitempty"`
}

// Score is the figures of some tests.
type Score struct {
	Tally
	// Judged and Deterministic total the two kinds of evaluation apart.
	Judged        EvaluationTotal `json:"judged"`
	Deterministic EvaluationTotal `json:"deterministic"`
	// Usage is the agents', and JudgeUsage the judge's.
	Usage      Tokens `json:"usage"`
	JudgeUsage Tokens `json:"judge_usage"`
	// Replayed counts the executions whose model came from a recording, and so says nothing new of it.
	Replayed int `json:"replayed,omitempty"`
}

// ModelScore is the Score of the tests that ran on one model.
type ModelScore struct {
	Model string `json:"model"`
	Score
}

// EvaluationTotal counts evaluations.
type EvaluationTotal struct {
	Count  int `json:"count"`
	Passed int `json:"passed"`
	// Missed counts the executions that failed before any evaluation, in tests whose other cases, trials or models
	// had one of this kind. Each is a 0 in MeanScore, which would otherwise rise as more cases fail early.
	Missed    int     `json:"missed,omitempty"`
	MeanScore float64 `json:"mean_score"`
}

// Scored returns how many scores MeanScore is the mean of.
func (t *EvaluationTotal) Scored() int { return t.Count + t.Missed }

func (t *EvaluationTotal) add(evaluation Evaluation) {
	t.Count++
	t.MeanScore += (evaluation.Score - t.MeanScore) / float64(t.Scored())
	if evaluation.Passed {
		t.Passed++
	}
}

func (t *EvaluationTotal) miss() {
	t.Missed++
	t.MeanScore -= t.MeanScore / float64(t.Scored())
}

// testFunction is what the cases of a test have in common.
type testFunction struct{ file, name string }

// evaluationKinds says which kinds of evaluation a test function made.
type evaluationKinds struct{ judged, deterministic bool }

func kindsByFunction(tests []*Test) map[testFunction]evaluationKinds {
	all := map[testFunction]evaluationKinds{}
	for _, test := range tests {
		function := testFunction{test.File, test.Name}
		for _, outcome := range test.Outcomes() {
			for _, evaluation := range outcome.Evaluations {
				kinds := all[function]
				all[function] = evaluationKinds{kinds.judged || evaluation.Kind == Judged, kinds.deterministic || evaluation.Kind != Judged}
			}
		}
	}
	return all
}

func (s *Score) addTest(test *Test, usual evaluationKinds) {
	s.add(test.Tally())
	for _, outcome := range test.Outcomes() {
		if outcome.Status == Failed && len(outcome.Evaluations) == 0 {
			if usual.judged {
				s.Judged.miss()
			}
			if usual.deterministic {
				s.Deterministic.miss()
			}
		}
		if outcome.Replayed {
			s.Replayed++
		}
		for _, conversation := range outcome.Conversations {
			s.Usage.Add(conversation.Usage)
		}
		for _, evaluation := range outcome.Evaluations {
			s.JudgeUsage.Add(evaluation.Usage)
			if evaluation.Kind == Judged {
				s.Judged.add(evaluation)
			} else {
				s.Deterministic.add(evaluation)
			}
		}
	}
}

// scored says whether a test belongs in the scores, and on which model it ran.
func (t *Test) scored() (model string, scored bool) {
	model, scored = t.Model, t.Trials != nil || t.Model != ""
	for _, outcome := range t.Outcomes() {
		scored = scored || len(outcome.Conversations)+len(outcome.Evaluations) > 0
		if model == "" && len(outcome.Conversations) > 0 {
			model = outcome.Conversations[0].Model
		}
	}
	return model, scored && t.Status != Skipped
}

func scoresOf(tests []*Test) (scores *Scores) {
	kinds := kindsByFunction(tests)
	for _, test := range tests {
		model, scored := test.scored()
		if !scored {
			continue
		}
		usual := kinds[testFunction{test.File, test.Name}]
		if scores == nil {
			scores = &Scores{}
		}
		scores.addTest(test, usual)
		if model == "" {
			continue
		}
		i := slices.IndexFunc(scores.Models, func(known ModelScore) bool { return known.Model == model })
		if i < 0 {
			i, scores.Models = len(scores.Models), append(scores.Models, ModelScore{Model: model})
		}
		scores.Models[i].addTest(test, usual)
	}
	return scores
}
