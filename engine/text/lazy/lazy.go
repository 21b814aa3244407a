// Package lazy puts off work that would otherwise slow every start of the program.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a function that compiles pattern on its first call. Package variables use it in place of
// regexp.MustCompile. Under test it compiles at once, so that a bad pattern cannot go unnoticed.
func Regexp(pattern string) func() *regexp.Regexp {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compile()
	}
	return compile
}
