package page

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// allowance bounds the detail of one sort of test. Broken tests have their own,
// so that no number of passes crowds out a failure.
type allowance struct {
	// tests and bytes are what is left for the page, and perTest is for the cases of one test.
	tests, bytes, perTest int
}

const (
	// openPerTest is how many failing cases of one test start open.
	openPerTest = 3
	// fewCases is how many cases a test may have for all of them to get detail.
	fewCases = 20
)

type testsSection struct {
	Total int
	// Statuses are those that occur, best first.
	Statuses []statusCount
	Tags     []string
	// Files with a broken test come first.
	Files []testFile
	// Brief counts the tests that have one line and no detail.
	Brief int
}

type statusCount struct {
	Status result.Status
	Label  string
	Count  int
}

type testFile struct {
	Name, Counts string
	Status       result.Status
	Groups       []*testGroup
}

// testGroup is the cases of one test or, without a Name, tests in a row that have no cases.
type testGroup struct {
	Name, Counts string
	Status       result.Status
	Rows         []*testRow
	// Rest is data from which the page's script makes rows on demand, broken tests first.
	Rest []briefRow
}

// briefRow is a test's label, status, duration and note, then its tags.
type briefRow []string

// testRow is a test with its detail.
type testRow struct {
	*result.Test
	Anchor, Note        string
	Open                bool
	Last                *execution
	Earlier, SideBySide []*execution
	// LeftOut counts the attempts or trials that have no detail.
	LeftOut int
}

func newTestsSection(run *result.Run, loads loadsSection) testsSection {
	section := testsSection{Total: len(run.Tests)}
	section.Statuses = slices.DeleteFunc([]statusCount{
		{result.Passed, "Passed", run.Summary.Passed}, {result.Skipped, "Skipped", run.Summary.Skipped},
		{result.Errored, "Error", run.Summary.Errors}, {result.Failed, "Failed", run.Summary.Failed},
	}, func(status statusCount) bool { return status.Count == 0 })

	tags := map[string]bool{}
	for _, test := range run.Tests {
		for _, tag := range tagsOf(test) {
			tags[tag] = true
		}
	}
	section.Tags = slices.Sorted(maps.Keys(tags))

	rows := rowMaker{
		broken: allowance{tests: 300, bytes: 5 << 20, perTest: 25},
		others: allowance{tests: 500, bytes: 3 << 20, perTest: 5},
		loads:  loads,
	}
	together := func(first, next *result.Test) bool {
		return first.Case == nil && next.Case == nil || view.SameTest(first, next)
	}
	var sound []testFile
	for tests := range view.Files(run.Tests) {
		counts := view.Summarize(tests)
		file := testFile{Name: tests[0].File, Counts: view.Counts(counts, "test"), Status: view.Worst(counts)}
		for members := range view.Runs(tests, together) {
			group := rows.group(members)
			file.Groups = append(file.Groups, group)
			section.Brief += len(group.Rest)
		}
		if counts.Failed+counts.Errors > 0 {
			section.Files = append(section.Files, file)
		} else {
			sound = append(sound, file)
		}
	}
	section.Files = append(section.Files, sound...)
	return section
}

type rowMaker struct {
	broken, others allowance
	loads          loadsSection
	made           int
}

func (m *rowMaker) group(tests []*result.Test) *testGroup {
	group := &testGroup{}
	cases := tests[0].Case != nil
	if cases {
		counts := view.Summarize(tests)
		group.Name, group.Counts, group.Status = tests[0].Name, view.Counts(counts, "case"), view.Worst(counts)
	}
	for _, broken := range []bool{true, false} {
		left, shown := &m.others, 0
		if broken {
			left = &m.broken
		}
		for _, test := range tests {
			if test.Broken() != broken {
				continue
			}
			if left.tests == 0 || cases && len(tests) > fewCases && shown == left.perTest {
				brief := briefRow{view.Brief(view.Title(test), 200), string(test.Status), view.Duration(test.DurationMs), briefNote(test)}
				group.Rest = append(group.Rest, append(brief, tagsOf(test)...))
				continue
			}
			row := m.row(test, left)
			row.Open = broken && (!cases || shown < openPerTest)
			group.Rows = append(group.Rows, row)
			shown++
		}
	}
	return group
}

func (m *rowMaker) row(test *result.Test, left *allowance) *testRow {
	m.made++
	left.tests--
	row := &testRow{Test: test, Anchor: "test-" + strconv.Itoa(m.made), Note: note(test)}
	row.Last, row.Earlier = m.execution("", &test.Outcome, &left.bytes), m.attempts(test, &left.bytes)
	row.LeftOut = len(test.Attempts) - len(row.Earlier)
	if test.Trials != nil {
		row.SideBySide = m.trials(test.Trials, &left.bytes)
		row.LeftOut += len(test.Trials.Outcomes) - len(row.SideBySide)
	}
	return row
}

// note is what a test's one line says beside its name.
func note(test *result.Test) string {
	switch {
	case test.Error != nil:
		return view.Headline(test.Error, 160)
	case test.Case != nil:
		return view.Brief(cmp.Or(test.SkipReason, test.Case.Row), 100)
	}
	return view.Brief(cmp.Or(test.SkipReason, test.Description), 160)
}

// briefNote is the note of a test that has no other place for its remarks.
func briefNote(test *result.Test) string {
	text := ""
	for _, remark := range view.Remarks(test) {
		text += remark.Text + " · "
	}
	return text + note(test)
}

func tagsOf(test *result.Test) []string {
	tags := make([]string, len(test.Tags))
	for i, tag := range test.Tags {
		tags[i] = view.Brief(tag, 500)
	}
	return tags
}
