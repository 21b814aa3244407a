package page

import (
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

type problemsSection struct {
	CompileErrors []*result.Failure
	Warnings      []view.Warning
	MoreWarnings  int
}

func newProblemsSection(run *result.Run) problemsSection {
	warnings, more := view.Warnings(run, 50)
	return problemsSection{run.Errors, warnings, more}
}
