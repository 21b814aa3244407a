package selection

import (
	"path"
	"path/filepath"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
)

// Roots normalizes the arguments of testfiles.Discover for Header.Paths, so that it does not matter how they were typed.
func Roots(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	roots := make([]string, len(paths))
	for i, root := range paths {
		roots[i] = testfiles.Relative(root)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// Reach returns a function that reports whether a run's paths and filters would have taken a test, had it existed.
func Reach(header *result.Header) func(*result.Test) bool {
	selector, err := New(header.Selection)
	if err != nil { // no run had such filters, so they excuse nothing
		return func(*result.Test) bool { return true }
	}
	files := map[string]bool{}
	for _, file := range header.Files {
		files[file] = true
	}
	return func(test *result.Test) bool {
		if _, known := files[test.File]; !known {
			files[test.File] = len(header.Paths) == 0 || slices.ContainsFunc(header.Paths, func(root string) bool { return searchFinds(root, test.File) })
		}
		return files[test.File] && selector.Selects(test)
	}
}

func searchFinds(folder, file string) bool {
	below, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(below) && testfiles.MayHoldTests(path.Base(file))
}
