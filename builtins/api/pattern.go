package api

import (
	"regexp"
	"sync"
	"sync/atomic"
)

// mostPatterns bounds the cache, since a script may build a pattern for every row.
const mostPatterns = 1000

var (
	patterns     sync.Map
	patternCount atomic.Int64
)

// Pattern reads a regular expression.
func (a Arg) Pattern() *regexp.Regexp {
	if !a.Given() {
		return nil
	}
	return a.CompilePattern(a.Text())
}

// CompilePattern compiles a regular expression made from the argument, once for all iterations.
func (a Arg) CompilePattern(text string) *regexp.Regexp {
	if known, ok := patterns.Load(text); ok {
		return known.(*regexp.Regexp)
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		a.Abort(a.call.Errorf("%s: %v", a.name, err).
			WithHint("regular expressions use RE2 syntax, which has no look-around or back-references; to match text literally, use re.escape(text)"))
	}
	if patternCount.Add(1) <= mostPatterns {
		patterns.Store(text, pattern)
	}
	return pattern
}
