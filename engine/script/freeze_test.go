package script

import (
	"strings"
	"sync"
	"testing"

	"go.starlark.net/starlark"
)

type box struct {
	starlark.NoneType
	held   starlark.Value
	frozen bool
}

func (b *box) Held() []starlark.Value { return []starlark.Value{b.held} }
func (b *box) Freeze()                { b.frozen = true }

func TestFreezeReaches(t *testing.T) {
	for name, body := range map[string]string{
		"list":         "freeze([xs])",
		"tuple":        "freeze((1, (xs,)))",
		"dict value":   "freeze({1: xs})",
		"dict key":     "freeze({(lambda: xs): 1})",
		"set":          "freeze(set([lambda: xs]))",
		"struct":       "freeze(struct(a = xs))",
		"bound method": "freeze(xs.append)",
		"default":      "freeze(lambda a, *, b, c = xs: 1)",
		"holder":       "freeze(box(lambda: xs))",
		"cycle":        "xs.append(struct(a = xs)); freeze(xs)",
		"self-naming":  "f = lambda: (f, xs); freeze({1: [f]})",
		"unbound":      "freeze(lambda: (late, xs)); late = 1",
		"global":       "xs = shared; freeze(lambda: 1)",
		"deep":         "d = xs\n    for _ in range(50000): d = [d]\n    freeze(d)",
		"doubling":     "d = xs\n    for _ in range(100): d = (d, d)\n    freeze(d)",
	} {
		c := newCompiler(files{"f": "shared = []\ndef main():\n    xs = []\n    " + body + "\n    xs.append(1)\nmain()"})
		c.Predeclared["box"] = builtin("box", func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
			return &box{held: args[0]}, nil
		})
		_, err := mustCompile(t, c, "f").Exec(newThread(t))
		if got := c.Explain(err); got == nil || got.Source != "    xs.append(1)" || !strings.Contains(got.Message, "frozen list") {
			t.Errorf("%s: got %+v, want the last append refused", name, got)
		}
	}
}

func TestFreezeFindsGlobalsDefinedSinceTheLastTime(t *testing.T) {
	c := newCompiler(files{"f": "mix = [lambda: 1]\nfreeze(mix)\nlate = set()\nlate.add(1)\nfreeze(mix)\nlate.add(2)"})
	_, err := mustCompile(t, c, "f").Exec(newThread(t))
	if got := c.Explain(err); got == nil || got.Line != 6 || got.Hint != hintFrozen {
		t.Errorf("got %+v, want line 6 refused", got)
	}
}

func TestFreezeCallsTheHoldersOwn(t *testing.T) {
	holder := &box{}
	holder.held = holder
	if err := Freeze(nil, starlark.Tuple{holder}); err != nil || !holder.frozen {
		t.Errorf("got %v, frozen %v", err, holder.frozen)
	}
}

// Under -race this shows that freezing and reading frozen values writes nothing.
func TestFrozenValuesAreShared(t *testing.T) {
	_, globals := mustRun(t, `
def make():
    data = struct(list = [1, 2], dict = {3: []}, set = set([4]))
    def total(n):
        if n > 0:
            return total(n - 1)
        for part in data.list, data.dict, data.set:
            for x in part:
                n += x
        return n
    return total
total = make()
def use():
    freeze(total, use)
    return total(3)
`)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			thread := newThread(t)
			for range 200 {
				if got, err := thread.Call(globals["use"].(starlark.Callable), nil, nil); err != nil || got.String() != "10" {
					t.Errorf("got %v, %v, want 10", got, err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestFreezeSkipsAFileThatHasEnded(t *testing.T) {
	_, globals := mustRun(t, "rows = [{'n': n} for n in range(5000)]\ndef f(): pass")
	if allocs := testing.AllocsPerRun(5, func() { _ = Freeze(globals["f"]) }); allocs > 5 {
		t.Errorf("%v allocations: the file's rows were walked again", allocs)
	}
}
