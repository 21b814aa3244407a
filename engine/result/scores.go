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
	Count     int     `json:"count"`
	Passed    int     `json:"passed"`
	MeanScore float64 `json:"mean_score"`
}

func (t *EvaluationTotal) add(evaluation Evaluation) {
	t.Count++
	t.MeanScore += (evaluation.Score - t.MeanScore) / float64(t.Count)
	if evaluation.Passed {
		t.Passed++
	}
}

func (s *Score) addTest(test *Test) {
	s.add(test.Tally())
	for _, outcome := range test.Outcomes() {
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
	for _, test := range tests {
		model, scored := test.scored()
		if !scored {
			continue
		}
		if scores == nil {
			scores = &Scores{}
		}
		scores.addTest(test)
		if model == "" {
			continue
		}
		i := slices.IndexFunc(scores.Models, func(known ModelScore) bool { return known.Model == model })
		if i < 0 {
			i, scores.Models = len(scores.Models), append(scores.Models, ModelScore{Model: model})
		}
		scores.Models[i].addTest(test)
	}
	return scores
}
