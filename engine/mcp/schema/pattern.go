package schema

import (
	"fmt"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const patternTimeout = time.Second

// pattern is an ECMAScript regular expression, which unlike Go's may look around and backtrack.
type pattern struct {
	*regexp2.Regexp
}

func compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = patternTimeout
	return pattern{compiled}, nil
}

// MatchString panics on a timeout, for recoverUnchecked to report. The validator takes only yes
// or no, and either could be a pass: "no" is one under "not" and "patternProperties".
func (p pattern) MatchString(text string) bool {
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(fmt.Sprintf("matching took over %s for the pattern %s", patternTimeout, p))
	}
	return matched
}
