package fuzz

import "mcpe2e/engine/result"

// checkRules refuses an invariant that is broken at the start, since every sequence would seem to break it.
func checkRules(rules []Rule) error {
	for _, rule := range rules {
		problem, err := rule.Broken()
		if err != nil {
			return err
		}
		if problem != "" {
			return result.Failf(result.KindAssertion, "the invariant %s does not hold before any call: %s", rule.Name, problem)
		}
	}
	return nil
}

// holdsRule requires that one of the user's invariants holds after a sequence.
type holdsRule struct{ Rule }

func (c holdsRule) violation(t *trial) *violation {
	if t.f.over() {
		return nil
	}
	t.f.checked[Invariant] = true
	problem, err := c.Broken()
	if err != nil {
		t.f.err = err
	}
	if problem == "" {
		return nil
	}
	return &violation{kind: Invariant, tool: c.Name, problem: "does not hold", evidence: problem}
}

func (c holdsRule) write(w *writer) { w.assert("ne", c.Name+"(client)", "False") }
