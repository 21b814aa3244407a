package probe

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/clients"
	"mcpe2e/engine/run/runner"
)

// checkKey is the thread's local value that holds its *runningCheck.
const checkKey = "probe.check"

// runningCheck is a check whose findings go to the table of clients.
type runningCheck struct {
	evidence  *clients.Evidence
	name, era string
	// explained is the latest failure that has been noted under a rule.
	explained error
}

func (k *runningCheck) note(rule, message string, fails bool) {
	k.evidence.Add(clients.Finding{Rule: rule, Message: message, Check: k.name, Era: k.era, Fails: fails})
}

// defaultRule is the check's name without its era or tool.
func (k *runningCheck) defaultRule() string {
	rule, _, _ := strings.Cut(k.name, "@")
	return rule
}

func forClients(c *api.Call) (starlark.Value, error) {
	s, fn := c.Scope, c.Arg("fn").Callable()
	check := &runningCheck{evidence: runner.Value[clients.Evidence](&s.Run.Values), name: c.Arg("check").Text(), era: c.Arg("era").Text()}
	check.evidence.Checked(check.era)
	defer c.Thread.SetLocal(checkKey, c.Thread.Local(checkKey))
	c.Thread.SetLocal(checkKey, check)
	value, err := s.Call(fn)
	if err != nil && !runner.EndsTest(err) && !errors.Is(err, check.explained) {
		check.note(clients.Unexplained+"/"+check.defaultRule(), s.Explain(err).Message, true)
	}
	return value, err
}

// noteRules adds the rule argument to the running check, if there is one. failure is nil for a warning.
func noteRules(c *api.Call, problem string, failure error) {
	argument, problems := c.Arg("rule"), map[string]string{}
	if _, isDict := argument.Value.(*starlark.Dict); isDict {
		problems = argument.WordMap()
	} else if argument.Given() {
		problems[argument.Text()] = problem
	}
	for rule := range problems {
		if !clients.HasRule(rule) {
			argument.Fail("no rule covers %q", rule)
		}
	}
	check, _ := c.Thread.Local(checkKey).(*runningCheck)
	if check == nil {
		return
	}
	if len(problems) == 0 {
		problems[check.defaultRule()] = problem
	}
	for _, rule := range slices.Sorted(maps.Keys(problems)) {
		check.note(rule, problems[rule], failure != nil)
	}
	if failure != nil {
		check.explained = failure
	}
}

func note(c *api.Call) (starlark.Value, error) {
	noteRules(c, c.Arg("problem").Text(), nil)
	return nil, nil
}
