package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// attempt is one of a model's drafts, and how it fared.
type attempt struct {
	// written is the script and data as the model wrote them.
	written string
	script  *Script
	// tests is empty for a draft that was not run.
	tests []*result.Test
	// problems is what the model must answer for. It leaves out the failures that the model blames on the server.
	problems []string
	// usable reports that everything wrong with the draft could be the server's fault.
	usable bool
}

var faultDeclaration = lazy.Regexp(`(?m)^\s*# SERVER FAULT:? +(\w+): *\S`)

// blamesServer reports whether the model has declared that a test fails through the server's fault.
func (a *attempt) blamesServer(test *result.Test) bool {
	return slices.ContainsFunc(faultDeclaration().FindAllStringSubmatch(a.script.Body, -1), func(match []string) bool { return match[1] == test.Name })
}

// answers returns what the failures showed of the server's answers. It leaves out the test's own lines and expected values.
func (a *attempt) answers() (shown string) {
	for _, test := range a.tests {
		if failure := test.Error; failure != nil {
			shown += "\n" + failure.Got + "\n" + cmp.Or(failure.Call, &result.Call{}).Reply
		}
	}
	return shown
}

// conclude returns the attempt's script, with a note on each failure of any attempt that this one does not have.
// A model can make a test pass by weakening it, and the fault that the test had found would otherwise be lost.
func (a *attempt) conclude(all []*attempt) *Script {
	key := func(test *result.Test) string { return test.Label() + "\n" + strings.TrimSpace(test.Error.Source) }
	noted, present := map[string]bool{}, map[string]bool{}
	for _, test := range a.tests {
		if present[test.Label()] = true; test.Error != nil {
			noted[key(test)] = true
		} else {
			a.script.noteCrash(test)
		}
	}
	for i, other := range all {
		for _, test := range other.tests {
			// A call that the guard refused says nothing about the server.
			if test.Error == nil || test.Error.Kind == result.KindConfig || noted[key(test)] {
				continue
			}
			noted[key(test)] = true
			fate := "is not in this script"
			if present[test.Label()] {
				fate = "no longer fails there"
			}
			a.script.notef("REVIEW: %s failed in draft %d, and %s. The server may be at fault: %s", test.Label(), i+1, fate,
				strings.ReplaceAll(describe(test.Error, longestExpected), "\n", "; "))
		}
	}
	return a.script
}

// noteCrash points out a test that passed although the server crashed, as one that expects the text of the crash does.
func (s *Script) noteCrash(test *result.Test) {
	for _, exchange := range test.Trace {
		response := gjson.Parse(exchange.Response)
		message := cmp.Or(response.Get("error.message").Str, textOf(response.Get("result")))
		if sign, found := crash.Find(message, exchange.Request); found && exchange.Method == "tools/call" && exchange.Error != "" {
			s.notef("REVIEW: %s passes, though the server answered it with %s: %s", test.Label(), sign.Kind, sign.Excerpt)
			return
		}
	}
}
