package api

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script/jsonvalue"
)

// Call is one call of a builtin, valid until it returns. The methods that read an argument
// give the zero value for None where that is the default, and end the builtin with a script
// error, by a panic that its caller recovers, where the argument is of the wrong kind.
type Call struct {
	Scope  *runner.Scope
	Thread *starlark.Thread
	// Rest and RestKeywords are what "*rest" and "**rest" took.
	Rest         starlark.Tuple
	RestKeywords []starlark.Tuple

	signature *signature
	params    *parameters
	// values holds nil for an argument that was left out.
	values []starlark.Value
}

// Arg is an argument, or a part of one, with the name by which errors call it.
type Arg struct {
	// Value is nil where an optional argument is absent.
	Value starlark.Value
	name  string
	call  *Call
}

// Arg gives the argument of a declared parameter, or its default.
func (c *Call) Arg(name string) Arg {
	i := slices.Index(c.params.names, name)
	value, fallback := c.values[i], c.params.defaults[i]
	if value == nil {
		value = fallback
	}
	if value == starlark.None && fallback == starlark.None {
		value = nil
	}
	return Arg{Value: value, name: name, call: c}
}

// Passed says whether the script itself gave the argument, even as None.
func (c *Call) Passed(name string) bool { return c.values[slices.Index(c.params.names, name)] != nil }

// Errorf gives a script error that starts with the builtin's name.
func (c *Call) Errorf(format string, args ...any) *result.Failure {
	return result.Failf(result.KindScript, "%s: %s", c.signature.name, fmt.Sprintf(format, args...))
}

// Call gives the call that the argument belongs to.
func (a Arg) Call() *Call { return a.call }

// Given says whether the argument has a value.
func (a Arg) Given() bool { return a.Value != nil }

// Part gives an element of the argument, to be read in turn.
func (a Arg) Part(value starlark.Value) Arg { return Arg{Value: value, name: a.name, call: a.call} }

// Reject ends the builtin, saying what the argument should have been.
func (a Arg) Reject(want string) { a.Fail("got %s, want %s", Describe(a.Value), want) }

// Fail ends the builtin with a script error about the argument.
func (a Arg) Fail(format string, args ...any) {
	a.Abort(a.call.Errorf("%s: %s", a.name, fmt.Sprintf(format, args...)))
}

// Abort ends the builtin with err, unless that is nil.
func (a Arg) Abort(err error) {
	if err != nil {
		panic(argumentError{result.AsFailure(err, result.KindScript)})
	}
}

// Describe names a value in a message: a scalar with its value, anything else by its type.
func Describe(value starlark.Value) string {
	switch value := value.(type) {
	case nil, starlark.NoneType:
		return "None"
	case starlark.String, starlark.Int, starlark.Float, starlark.Bool:
		return value.Type() + " " + result.Shorten(value.String(), 80)
	default:
		return value.Type()
	}
}

// As reads an argument that must be of one Go type.
func As[T starlark.Value](a Arg, want string) T {
	value, ok := a.Value.(T)
	if !ok && a.Given() {
		a.Reject(want)
	}
	return value
}

// Text reads a string.
func (a Arg) Text() string { return string(As[starlark.String](a, "a string")) }

// Bool reads True or False.
func (a Arg) Bool() bool { return bool(As[starlark.Bool](a, "True or False")) }

// Function reads a function that a script defined.
func (a Arg) Function() *starlark.Function { return As[*starlark.Function](a, "a function") }

// Callable reads anything that can be called.
func (a Arg) Callable() starlark.Callable {
	return As[starlark.Callable](a, "a function, such as lambda: ...")
}

// Int reads a whole number.
func (a Arg) Int() (n int) {
	if a.Given() && starlark.AsInt(a.Value, &n) != nil {
		a.Reject("a whole number")
	}
	return n
}

// Count reads a whole number above zero.
func (a Arg) Count() int {
	n := a.Int()
	if a.Given() && n < 1 {
		a.Reject("1 or more")
	}
	return n
}

// Float reads a finite number.
func (a Arg) Float() float64 {
	number, ok := starlark.AsFloat(a.Value)
	if a.Given() && (!ok || math.IsNaN(number) || math.IsInf(number, 0)) {
		a.Reject("a number")
	}
	return number
}

// Duration reads "250ms", "1m30s", or a number of seconds.
func (a Arg) Duration() (d time.Duration) {
	const want = `a duration such as "250ms" or "1m30s", or a number of seconds`
	seconds, isNumber := starlark.AsFloat(a.Value)
	switch value := a.Value.(type) {
	case nil:
		return 0
	case startime.Duration:
		d = time.Duration(value)
	case starlark.String:
		var err error
		if d, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(value), " ", ""))); err != nil {
			// env() and var() give numbers as text.
			seconds, err = strconv.ParseFloat(string(value), 64)
			if isNumber = err == nil; !isNumber {
				a.Reject(want)
			}
		}
	default:
		if !isNumber {
			a.Reject(want)
		}
	}
	if isNumber {
		if !(math.Abs(seconds) < time.Duration(math.MaxInt64).Seconds()) {
			a.Reject(want)
		}
		d = time.Duration(seconds * float64(time.Second))
	}
	if d < 0 {
		a.Reject("a duration that is not negative")
	}
	return d
}

// Timeout reads a duration above zero.
func (a Arg) Timeout() time.Duration {
	d := a.Duration()
	if a.Given() && d == 0 {
		a.Reject("a duration above zero")
	}
	return d
}

// List reads a list, tuple, set or range. It gives nil only where the argument is absent.
func (a Arg) List() []starlark.Value {
	if !a.Given() {
		return nil
	}
	if _, isDict := a.Value.(starlark.Mapping); isDict {
		a.Reject("a list")
	}
	return slices.AppendSeq([]starlark.Value{}, starlark.Elements(As[starlark.Iterable](a, "a list")))
}

// Texts reads a list of strings, or one string.
func (a Arg) Texts() (texts []string) {
	if text, ok := a.Value.(starlark.String); ok {
		return []string{string(text)}
	}
	for _, element := range a.List() {
		texts = append(texts, a.Part(element).Text())
	}
	return texts
}

// Word reads a string, or a number as its text: a value for a command line or a header.
func (a Arg) Word() string {
	switch a.Value.(type) {
	case starlark.Int, starlark.Float:
		return a.Value.String()
	default:
		return a.Text()
	}
}

// Words reads a list of Word.
func (a Arg) Words() (words []string) {
	for _, element := range a.List() {
		words = append(words, a.Part(element).Word())
	}
	return words
}

// Items reads a dict.
func (a Arg) Items() []starlark.Tuple {
	if !a.Given() {
		return nil
	}
	return As[starlark.IterableMapping](a, "a dict").Items()
}

// WordMap reads a dict from strings to Word.
func (a Arg) WordMap() map[string]string {
	if !a.Given() {
		return nil
	}
	words := map[string]string{}
	for _, item := range a.Items() {
		words[a.Part(item[0]).Text()] = a.Part(item[1]).Word()
	}
	return words
}

// Rows reads a list of dicts or CSV rows.
func (a Arg) Rows() []starlark.Value {
	rows := a.List()
	for _, row := range rows {
		if _, ok := row.(starlark.IterableMapping); !ok {
			a.Fail("got a list that holds %s, want dicts or CSV rows", Describe(row))
		}
	}
	return rows
}

// JSON appends the argument to dst as JSON, or nothing where it is absent.
func (a Arg) JSON(dst []byte) []byte {
	if !a.Given() {
		return dst
	}
	encoded, err := jsonvalue.Append(dst, a.Value)
	if err != nil {
		a.Fail("%v", err)
	}
	return encoded
}

// Path reads a path, which is relative to the file that spells it.
func (a Arg) Path() string { return runner.PathFrom(a.call.Thread, a.Text()) }

// Folder is that of the file whose code made the call.
func (c *Call) Folder() string { return runner.PathFrom(c.Thread, ".") }

// File reads the file that the argument names. kind is that of the failure where it cannot.
func (a Arg) File(kind result.Kind) []byte {
	if !a.Given() {
		return nil
	}
	content, err := a.call.Scope.File.Gate.ReadContext(a.call.Scope.Ctx, a.Path())
	if err != nil {
		a.Abort(result.AsFailure(err, kind))
	}
	return content
}
