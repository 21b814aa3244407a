package page

import (
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

type verdictSection struct {
	Run               *result.Run
	Verdict           view.Span
	Counts, Selection string
	Reason, Commit    string
	Gates             []view.Gate
	// Shares split a bar by status.
	Shares []chart.Box
	// Broken are the first tests that failed or ended in error, one for each test function.
	Broken     []*testRow
	MoreBroken int
	// Loads are the first, failed ones before the others.
	Loads     []*loadCard
	MoreLoads int
}

func newVerdictSection(run *result.Run, tests testsSection, loads loadsSection) verdictSection {
	const brokenShown, loadsSummarised = 6, 3
	section := verdictSection{
		Run: run, Verdict: view.Verdict(run.Status),
		Counts: view.RunCounts(run), Selection: view.Selection(run.Selection),
		Reason: view.Reason(run), Commit: view.Commit(run.Header), Gates: view.Gates(run),
	}
	section.Loads = loads.Cards[:min(len(loads.Cards), loadsSummarised)]
	section.MoreLoads = len(loads.Cards) + loads.LeftOut - len(section.Loads)
	// Each share is drawn over those before it, so that one failure in 100,000 keeps a sliver.
	left, planned := run.Summary.Total, run.Summary.Total
	if run.Status == result.Interrupted {
		// Files that had not been read yet hold an unknown number of tests, so the bar is never full.
		planned += max(run.Unfinished.Count(), planned/10, 1)
		section.Shares = []chart.Box{{Width: 100, Class: "unfinished"}}
	}
	for i, status := range tests.Statuses {
		width := max(chart.Percent(float64(left), float64(planned)), 0.6*float64(len(tests.Statuses)-i))
		section.Shares = append(section.Shares, chart.Box{Width: width, Class: string(view.Mark(status.Status).Tone)})
		left -= status.Count
	}
	for _, file := range tests.Files {
		for _, group := range file.Groups {
			for _, row := range group.Rows {
				if !row.Test.Broken() || len(section.Broken) == brokenShown {
					continue
				}
				section.Broken = append(section.Broken, row)
				if row.Case != nil {
					break
				}
			}
		}
	}
	section.MoreBroken = run.Summary.Failed + run.Summary.Errors - len(section.Broken)
	return section
}
