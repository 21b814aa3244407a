package report

import (
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

func (c *Console) printMutation(run *result.Run) {
	limit := summaryRows
	if c.options.Verbose {
		limit = view.TableRows
	}
	mutation := view.MutationOf(run, limit)
	if mutation == nil {
		return
	}
	c.space()
	c.print(0, view.Line{plain(mutation.Score)})
	for _, survivor := range mutation.Survivors {
		c.print(2, view.Line{plain(survivor.Sentence)})
		c.print(4, view.Line{muted(survivor.Where + "  "), plain(survivor.Check)})
	}
	c.printMore(mutation.More, "more field")
	for _, note := range mutation.Notes {
		c.print(2, view.Line{note})
	}
}

func markdownMutation(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Mutation", noun: "block", room: markdownSmallRoom}
	mutation := view.MutationOf(run, uncalledShown)
	if mutation == nil {
		return part
	}
	notes := []view.Span{plain(mutation.Score)}
	for _, survivor := range mutation.Survivors {
		notes = append(notes, plain(survivor.Where+": "+survivor.Sentence))
	}
	if mutation.More > 0 {
		notes = append(notes, plain("and "+view.Plural(mutation.More, "more field")))
	}
	return part.withNotes(append(notes, mutation.Notes...))
}
