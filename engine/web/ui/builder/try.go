package builder

import (
	"encoding/json"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/text/data"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/ui/form"
	"mcpe2e/engine/web/ui/wording"
)

// Try calls the steps of a list up to this one, without their checks, and keeps their answers in the form.
// The steps become a script that run executes, so they share a connection and mean just what they will in the test.
// Whatever the user can put right is shown in place of an answer. Only other errors are returned.
func Try(f *form.Form, last form.Row, tools Tools, files []app.File, run func(tools []string, files []app.File) (*result.Run, error)) error {
	steps := f.Rows(last.List)
	steps = steps[:slices.Index(steps, last)+1]
	var called []string
	for _, step := range steps {
		called = append(called, f.Get(step.Name("tool")))
	}
	var report *result.Run
	needed, err := scriptToTry(f, steps, tools, files)
	if err == nil {
		report, err = run(called, needed)
	}
	switch {
	case fault.Is(err, fault.Internal):
		return err
	case err != nil:
		return keep(f, last, Answer{Problem: err.Error()})
	case len(report.Errors) > 0:
		return keep(f, last, Answer{Problem: report.Errors[0].Message})
	case len(report.Tests) == 0:
		return keep(f, last, Answer{Problem: report.Reason})
	}
	return keepAnswers(f, steps, report.Tests[0])
}

// scriptToTry returns a script that shows the answers of some steps, and its data file if it has one.
func scriptToTry(f *form.Form, steps []form.Row, tools Tools, files []app.File) (needed []app.File, err error) {
	w := &writer{Form: f, tools: tools, helpers: map[string]bool{}, trying: true}
	if w.data, err = openData(f, files); err != nil {
		return nil, err
	}
	if err := w.workflow("test_steps", steps[0].List, steps); err != nil {
		return nil, err
	}
	if w.data != nil && len(w.data.used) == 0 {
		w.data = nil
		w.printf("test(test_steps, cases = [{}])\n")
	} else if w.data != nil {
		needed = append(needed, w.data.File)
		w.printf("test(test_steps, cases = rows[%d:][:1])\n", w.firstGoodRow(steps))
	}
	source, err := w.source()
	return append(needed, app.File{Path: "steps" + testfiles.Suffix, Text: source}), err
}

// firstGoodRow returns the index of the first row that expects no error of these steps, or else 0.
func (w *writer) firstGoodRow(steps []form.Row) int {
	return max(0, slices.IndexFunc(w.data.table.Rows, func(row data.Row) bool {
		return !slices.ContainsFunc(steps, func(step form.Row) bool {
			column, found := w.errorColumn(step)
			return found && !isBlank(row.Cells[column])
		})
	}))
}

// keepAnswers reads what the helper "show" printed: two lines for each step that was answered.
func keepAnswers(f *form.Form, steps []form.Row, test *result.Test) error {
	answered := len(test.Output) / 2
	for i, step := range steps {
		var answer Answer
		switch {
		case i < answered:
			answer = answerOf(test.Output[2*i], test.Output[2*i+1])
		case i == answered && test.Error != nil:
			answer = failedAnswer(test.Error)
		default:
			answer.Problem = "it was not reached, because an earlier step failed"
		}
		if err := keep(f, step, answer); err != nil {
			return err
		}
	}
	return nil
}

func failedAnswer(failure *result.Failure) Answer {
	failure = wording.Failure(failure, true)
	answer := Answer{Problem: failure.Message, Hint: failure.Hint}
	if failure.Kind == result.KindToolError || failure.Kind == result.KindRPCError {
		answer.Refusal = wordsOf(failure.Message)
	}
	return answer
}

func keep(f *form.Form, step form.Row, answer Answer) error {
	encoded, err := json.Marshal(answer)
	f.Set(step.Name(answerField), string(encoded))
	return err
}
