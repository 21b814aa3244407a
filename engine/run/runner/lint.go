package runner

import (
	"path"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/script"
)

// lint returns the mistakes that can be found without running anything, in the scripts and in the files that the search for them skipped.
func (r *Run) lint(files []*File) []*result.Failure {
	return distinctByPosition(slices.Concat(
		testfiles.Overlooked(r.Header.Paths, r.Header.Files, r.compiler.ReadFile),
		script.Lint(programsOf(files), func(file string) bool { return testfiles.IsTestFile(path.Base(file)) }),
	))
}

// programsOf returns the programs of the files that compiled.
func programsOf(files []*File) (programs []*script.Program) {
	for _, file := range files {
		if file.program != nil {
			programs = append(programs, file.program)
		}
	}
	return programs
}
