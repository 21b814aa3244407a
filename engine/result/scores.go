package result

import "slices"

// Scores sum up the tests that had trials, conversations or evaluations.
type Scores struct {
	Score
	// Models holds the same for each model, in order of first use.
	Models []ModelScore `json:"models,omitempty"`
	// Variants compares each variant with the unchanged server. The other figures count only the tokens of tests on a variant.
	Variants []VariantScore `json:"variants,omitempty"`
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
	// Missed counts the evaluations that executions failed too early to make, going by the test's code and its other cases,
	// trials and models. Each is a 0 in MeanScore, which would otherwise rise as more cases fail early.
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

// AddNamed adds a test's evaluations of one name. An execution that failed without one has missed it.
func (t *EvaluationTotal) AddNamed(test *Test, name string) {
	for _, outcome := range test.Outcomes() {
		before := t.Count
		for _, evaluation := range outcome.Evaluations {
			if evaluation.Name == name {
				t.add(evaluation)
			}
		}
		if t.Count == before && outcome.Status == Failed {
			t.miss()
		}
	}
}

// testFunction is what the cases of a test have in common.
type testFunction struct{ file, name string }

func functionOf(test *Test) testFunction { return testFunction{test.File, test.Name} }

// evaluationCounts counts evaluations of each kind.
type evaluationCounts struct{ judged, deterministic int }

// withOne returns the counts with at least one evaluation of a kind.
func (c evaluationCounts) withOne(kind EvaluationKind) evaluationCounts {
	if kind == Judged {
		return evaluationCounts{max(c.judged, 1), c.deterministic}
	}
	return evaluationCounts{c.judged, max(c.deterministic, 1)}
}

func countEvaluations(outcome Outcome) (counts evaluationCounts) {
	for _, evaluation := range outcome.Evaluations {
		if evaluation.Kind == Judged {
			counts.judged++
		} else {
			counts.deterministic++
		}
	}
	return counts
}

// expectedEvaluations returns how many evaluations an execution of each function should make: as many as
// the fewest of one that passed, and at least one of each kind that any execution made or that its code can make.
func expectedEvaluations(tests []*Test) map[testFunction]evaluationCounts {
	expected, fewest := map[testFunction]evaluationCounts{}, map[testFunction]evaluationCounts{}
	for _, test := range tests {
		function := functionOf(test)
		for _, kind := range test.Evaluates {
			expected[function] = expected[function].withOne(kind)
		}
		for _, outcome := range test.Outcomes() {
			for _, evaluation := range outcome.Evaluations {
				expected[function] = expected[function].withOne(evaluation.Kind)
			}
			made := countEvaluations(outcome)
			if outcome.Status != Passed {
				continue
			}
			if least, known := fewest[function]; known {
				made = evaluationCounts{min(least.judged, made.judged), min(least.deterministic, made.deterministic)}
			}
			fewest[function] = made
		}
	}
	for function, least := range fewest {
		expected[function] = evaluationCounts{max(expected[function].judged, least.judged), max(expected[function].deterministic, least.deterministic)}
	}
	return expected
}

func (s *Score) addTest(test *Test, usual evaluationCounts) {
	s.addUsage(test)
	if test.Variant != "" {
		return
	}
	s.add(test.Tally())
	for _, outcome := range test.Outcomes() {
		if made := countEvaluations(outcome); outcome.Status == Failed {
			for range usual.judged - made.judged {
				s.Judged.miss()
			}
			for range usual.deterministic - made.deterministic {
				s.Deterministic.miss()
			}
		}
		if outcome.Replayed {
			s.Replayed++
		}
		for _, evaluation := range outcome.Evaluations {
			if evaluation.Kind == Judged {
				s.Judged.add(evaluation)
			} else {
				s.Deterministic.add(evaluation)
			}
		}
	}
}

func (s *Score) addUsage(test *Test) {
	for _, outcome := range test.Outcomes() {
		s.JudgeUsage.Add(outcome.UndecidedUsage)
		for _, conversation := range outcome.Conversations {
			s.Usage.Add(conversation.Usage)
		}
		for _, evaluation := range outcome.Evaluations {
			s.JudgeUsage.Add(evaluation.Usage)
		}
	}
}

// scored says whether a test belongs in the scores, and on which model it ran.
// One that broke before the evaluations that its other cases made belongs there too.
func (t *Test) scored(usual evaluationCounts) (model string, scored bool) {
	model, scored = t.Model, t.Trials != nil || t.Model != "" || t.Variant != "" || t.Broken() && usual != evaluationCounts{}
	for _, outcome := range t.Outcomes() {
		scored = scored || len(outcome.Conversations)+len(outcome.Evaluations) > 0 || outcome.UndecidedUsage.Total() > 0
		if i := slices.IndexFunc(outcome.Conversations, func(c *Conversation) bool { return !c.SimulatedUser }); model == "" && i >= 0 {
			model = outcome.Conversations[i].Model
		}
	}
	return model, scored && t.Status != Skipped
}

func scoresOf(tests []*Test) (scores *Scores) {
	expected := expectedEvaluations(tests)
	for _, test := range tests {
		usual := expected[functionOf(test)]
		model, scored := test.scored(usual)
		if !scored {
			continue
		}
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
	if scores != nil {
		scores.Variants = variantScores(tests)
	}
	return scores
}
