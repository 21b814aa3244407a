package api

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/mutation"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/suggest"
)

// signature binds arguments to declared parameters.
type signature struct {
	name   string
	params string
	// parsed is lazy because a run uses few of the builtins, and start-up time counts.
	parsed func() *parameters
}

type parameters struct {
	names []string
	// defaults holds nil for a parameter that must be given.
	defaults []starlark.Value
	// positional counts the parameters before the "*".
	positional int
	// variadic says that "*rest" or "**rest" takes what is left over.
	restArgs, restKeywords bool
}

func newSignature(name, params string) *signature {
	return &signature{name: name, params: params, parsed: sync.OnceValue(func() *parameters { return parseParameters(params) })}
}

// parseParameters lets Starlark read the list. It panics on a mistake, which a test would show.
func parseParameters(params string) *parameters {
	value, err := starlark.EvalOptions(&syntax.FileOptions{}, new(starlark.Thread), "params", "(lambda "+params+": None)", nil)
	if err != nil {
		panic(fmt.Sprintf("parameters %q: %v", params, err))
	}
	fn := value.(*starlark.Function)
	fn.Freeze()
	parsed, named := &parameters{restArgs: fn.HasVarargs(), restKeywords: fn.HasKwargs()}, fn.NumParams()
	for _, rest := range []bool{parsed.restArgs, parsed.restKeywords} {
		if rest {
			named--
		}
	}
	parsed.positional = named - fn.NumKwonlyParams()
	for i := range named {
		name, _ := fn.Param(i)
		parsed.names, parsed.defaults = append(parsed.names, name), append(parsed.defaults, fn.ParamDefault(i))
	}
	return parsed
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// argumentError is the panic by which an accessor of Call reports a bad argument.
type argumentError struct{ failure *result.Failure }

func (s *signature) invoke(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple, run func(*Call) (starlark.Value, error)) (value starlark.Value, err error) {
	c := calls.Get().(*Call)
	c.Scope, c.Thread, c.signature, c.params = runner.ScopeOf(thread), thread, s, s.parsed()
	defer func() {
		clear(c.values)
		*c = Call{values: c.values[:0]}
		calls.Put(c)
		if recovered := recover(); recovered != nil {
			bad, ok := recovered.(argumentError)
			if !ok {
				panic(recovered)
			}
			value, err = nil, bad.failure
		}
	}()
	if err := c.bind(args, kwargs); err != nil {
		return nil, err
	}
	if tape := mutation.TapeOf(c.Scope); tape != nil {
		value, err = c.onTape(tape, run)
	} else {
		value, err = run(c)
	}
	if value == nil && err == nil {
		value = starlark.None
	}
	return value, err
}

func (c *Call) bind(args starlark.Tuple, kwargs []starlark.Tuple) error {
	params := c.params
	c.values = slices.Grow(c.values, len(params.names))[:len(params.names)]
	if len(args) > params.positional {
		if !params.restArgs {
			return c.usage("got %d arguments without a name, want at most %d", len(args), params.positional)
		}
		args, c.Rest = args[:params.positional], args[params.positional:]
	}
	copy(c.values, args)
	for _, keyword := range kwargs {
		name := string(keyword[0].(starlark.String))
		switch i := slices.Index(params.names, name); {
		case i < 0 && params.restKeywords:
			c.RestKeywords = append(c.RestKeywords, keyword)
		case i < 0:
			return c.Errorf("unexpected keyword %q", name).WithHint(keywordHint(name, params.names))
		case c.values[i] != nil:
			return c.usage("got %s twice", name)
		default:
			c.values[i] = keyword[1]
		}
	}
	for i, value := range c.values {
		if value == nil && params.defaults[i] == nil {
			return c.usage("missing argument %s", params.names[i])
		}
	}
	return nil
}

// k6Keywords maps the options of k6 to the keywords that do the same here.
var k6Keywords = map[string]string{"stages": "ramp", "maxVUs": "vus", "preAllocatedVUs": "vus", "startTime": "start", "exec": "mix"}

func keywordHint(name string, keywords []string) string {
	if own := k6Keywords[name]; slices.Contains(keywords, own) {
		return fmt.Sprintf("did you mean %q?", own)
	}
	if slices.Contains(keywords, "args") && slices.Contains(keywords, "expect_error") && suggest.Nearest(name, keywords) == "" {
		return fmt.Sprintf("pass the server's arguments in a dict, as in {%q: value}; %s", name, suggest.Hint(name, keywords, "keywords"))
	}
	return suggest.Hint(name, keywords, "keywords")
}

func (c *Call) usage(format string, args ...any) error {
	return c.Errorf(format, args...).WithHint(c.signature.name + "(" + ShownParams(c.signature.params) + ")")
}

// ShownParams gives a list of parameters as users should read it: on one line, and without a
// "*_" that takes positional arguments only to explain that there are none.
func ShownParams(params string) string {
	return strings.Replace(strings.Join(strings.Fields(params), " "), "*_,", "*,", 1)
}
