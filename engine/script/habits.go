package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

const (
	hintLoadForms = `to import, write load("lib.star", "name"); to run a load test, pass every argument by name: load(name = "smoke", vus = 5, mix = fn)`
	hintImport    = `import with load("lib.star", "name"); json, re, math and time need no import`
	hintTry       = "Starlark has no exceptions: expect a failure with assert.fails(fn), or catch a tool's error with client.call(..., check = False)"
	hintGlobal    = "a function cannot assign to an outer variable: return the value, or keep it in a dict such as ctx.state"
	hintAsync     = "Starlark has no async or await, and every call waits for its answer; parallel(fn, items) runs several at once"
	hintPytest    = `there is no pytest module: for raises write client.call(..., expect_error = "text"), for approx assert.close(got, want, 0.01), ` +
		`for parametrize test(fn, cases = rows), for fixture name = fixture(fn), and for skip skip("why")`
	hintAnnotation = "Starlark has no type annotations: leave them out"
)

// reservedHints covers every word that Starlark reserves and does not use.
var reservedHints = map[string]string{
	"try": hintTry, "except": hintTry,
	"import": hintImport, "from": hintImport, "as": hintImport,
	"global": hintGlobal, "nonlocal": hintGlobal,
	"async": hintAsync, "await": hintAsync,
	"finally": "cleanup(fn) runs fn when the test ends, however it ends",
	"raise":   `write fail("message")`,
	"class":   "Starlark has no classes: use functions with a dict or struct(name = value)",
	"with":    "Starlark has no with statement: clients close automatically, and cleanup(fn) runs fn when the test ends",
	"del":     "remove an entry with d.pop(key) or xs.pop(index)",
	"is":      "Starlark has no \"is\" operator: write == None or != None",
	"yield":   "Starlark has no generators: return a list",
}

var usedKeywords = strings.Fields("and break continue def elif else for if in lambda not or pass return while")

var symbolHints = map[string]string{
	"**": "Starlark has no ** operator: write math.pow(x, y), which returns a float, or write the number out",
	"&&": "write and", "||": "write or", "!": "write not",
	"//": "a comment starts with #",
	"->": hintAnnotation,
	":=": "Starlark has no := operator: assign on a separate line",
	"@":  "Starlark has no decorators: set a test's options with test(fn, ...)",
	"“":  `use straight quotes: "text"`, "‘": `use straight quotes: 'text'`,
	"\u00a0": "this is a non-breaking space: type an ordinary one",
}

// explainSyntax places a parse error on the token at fault, and looks for the habit behind it.
func explainSyntax(src *source, ts tokens, err error) *result.Failure {
	bad, ok := errors.AsType[syntax.Error](err)
	if !ok {
		return src.failf(span{}, "%v", err)
	}
	i := ts.atFault(bad)
	at := ts.get(i).span()
	failure := src.failf(at, "%s", result.Shorten(bad.Msg, longestMessage))
	if failure.Hint = syntaxHint(ts, i, bad.Msg); failure.Hint == "" && len(ts.unclosed) > 0 {
		if open := ts.unclosed[len(ts.unclosed)-1]; open.at.compare(at.start) <= 0 && ts.get(i).kind != tokenString {
			failure.Hint = fmt.Sprintf("the %s on line %d is never closed", open.text, open.at.line)
		}
	}
	return failure
}

// firstFrom gives the index of the first token that starts at or after a place.
func (ts tokens) firstFrom(at place) int {
	i, _ := slices.BinarySearchFunc(ts.list, at, func(t token, at place) int { return t.at.compare(at) })
	return i
}

// pointAtStart lists parts of the messages whose position is where their token starts.
// The others point just past it.
var pointAtStart = []string{
	"want primary expression", "in string", "escape", "unexpected input character", "unexpected '",
	"without else", "at least 1 symbol", "invalid hex literal", "invalid int literal",
}

func (ts tokens) atFault(bad syntax.Error) int {
	at := placeOf(bad.Pos)
	if strings.Contains(bad.Msg, "indent") {
		return min(ts.firstFrom(place{at.line, 1}), len(ts.list)-1)
	}
	if slices.ContainsFunc(pointAtStart, func(part string) bool { return strings.Contains(bad.Msg, part) }) {
		at.column++
	}
	return max(ts.firstFrom(at)-1, 0)
}

// syntaxHint goes by tokens where it can, because different habits share a message.
func syntaxHint(ts tokens, i int, message string) string {
	first := i
	for first > 0 && !ts.get(first).opens {
		first--
	}
	if hint := messageHint(message); hint != "" {
		return hint
	}
	if ts.opensImport(first) {
		return hintLoadForms
	}
	for _, at := range []int{first, i - 1} { // The second finds `if x: assert y`.
		if next := ts.get(at + 1); ts.get(at).text == "assert" && !slices.Contains([]string{"(", ".", "="}, next.text) {
			return "assert is a function: write assert.eq(got, want) or assert(condition)"
		}
	}
	if hint := tokenHint(ts, i, message); hint != "" {
		return hint
	}
	return statementHint(ts.get(first).text, ts.get(i), message)
}

func messageHint(message string) string {
	switch {
	case strings.Contains(message, "does not associate"):
		return "comparisons do not chain: write a < x and x < b"
	case strings.Contains(message, "escape"):
		return `write a raw string, as in r"\d+", or double the backslash`
	case strings.Contains(message, "indent"):
		return "indent all the lines of a block equally, and further than the line that opens it"
	}
	return ""
}

func tokenHint(ts tokens, i int, message string) string {
	before, t, after := ts.get(i-1), ts.get(i), ts.get(i+1)
	isKeyword := reservedHints[t.text] != "" || slices.Contains(usedKeywords, t.text)
	switch {
	case isKeyword && (before.text == "." || after.text == "="):
		return fmt.Sprintf(`%s is a reserved word, so it cannot be a name; as a key, quote it: {"%[1]s": value}`, t.text)
	case after.text == "pytest":
		return hintPytest
	case reservedHints[t.text] != "":
		return reservedHints[t.text]
	case symbolHints[t.text] != "":
		return symbolHints[t.text]
	case t.kind == tokenString && before.end() == t.offset && slices.Contains([]string{"f", "fr", "rf"}, strings.ToLower(before.text)):
		return `Starlark has no f-strings: write "total: {}".format(x)`
	case t.kind == tokenString && before.kind == tokenString:
		return "Starlark does not join adjacent strings: put + or a comma between them"
	case t.kind == tokenNumber && strings.Contains(t.text, "_"):
		return "write the number without underscores: " + strings.ReplaceAll(t.text, "_", "")
	case t.bracket == '{' && strings.HasSuffix(message, "want ':'") && slices.Contains([]string{",", "}", "for"}, t.text):
		return "braces make a dict; for a set, write set([1, 2])"
	case t.bracket == '{' && t.text == "=":
		return `write an entry of a dict as "key": value`
	case t.bracket == '(' && t.text == "for":
		return "Starlark has no generator expressions: add brackets, as in any([x > 0 for x in xs])"
	case t.text == "if" && before.text == "else":
		return "write elif"
	}
	return ""
}

// statementHint goes by the word that opens the statement.
func statementHint(opener string, t token, message string) string {
	switch {
	case t.text == ":" && (opener == "def" && t.bracket == '(' || strings.HasSuffix(message, "want newline")):
		return hintAnnotation
	case t.text == "=" && strings.HasSuffix(message, "want ':'"):
		return "compare with =="
	case t.kind == tokenNewline && strings.HasSuffix(message, "want ':'"):
		return "end the line with a colon"
	case opener == "print" && strings.HasSuffix(message, "want newline"):
		return "print is a function: write print(x)"
	}
	return ""
}

// undefinedHints covers names from other languages. It is asked only about names that are undefined.
var undefinedHints = map[string]string{
	"true": "write True", "false": "write False", "null": "write None", "nil": "write None", "none": "write None",
	"isinstance": `compare the type's name: type(x) == "string", "int", "float", "list" or "dict"`,
	"pytest":     hintPytest,
	"map":        "write [f(x) for x in xs]",
	"filter":     "write [x for x in xs if f(x)]",
	"pow":        "write math.pow(x, y)",
	"format":     `write "{}".format(x)`,
	"open":       "use read_file(path) or write_file(path, text)",
	"os":         "read a variable with env(name), and run a program with exec(argv)",
	"random":     "use ctx.randint(a, b) or ctx.choice(xs), which repeat when the run has the same seed",
	"__VU":       "write ctx.vu, and name ctx as a parameter of the function",
	"__ITER":     "write ctx.iteration, and name ctx as a parameter of the function",
	"__ENV":      `write env("NAME")`,
	"__name__":   "a script needs no main block: code outside functions always runs, and every def test_* is a test",
	"client":     "a test gets its client by naming it as a parameter: def test_it(client)",
	"row":        "a test gets its row by naming it as a parameter: def check(client, row)",
	"ctx":        "a test gets ctx by naming it as a parameter: def test_it(client, ctx)",
}

// explainResolve reports the first error about names. known lists those that every file has.
func explainResolve(src *source, ts tokens, err error, known []string) *result.Failure {
	list, ok := errors.AsType[resolve.ErrorList](err)
	if !ok {
		return src.failf(span{}, "%v", err)
	}
	bad := slices.MinFunc(list, func(a, b resolve.Error) int { return placeOf(a.Pos).compare(placeOf(b.Pos)) })
	at := placeOf(bad.Pos)
	at.column++ // An imported name starts inside its string's token.
	message, ownGuess, _ := strings.Cut(bad.Msg, " (did you mean ")
	failure := src.failf(ts.get(ts.firstFrom(at)-1).span(), "%s", message)
	if name, ok := strings.CutPrefix(message, "undefined: "); ok {
		failure.Hint = undefinedHint(src.tree, name, append(known, strings.TrimSuffix(ownGuess, "?)")))
	} else if strings.HasPrefix(message, "load statement within") {
		failure.Hint = "move the import out of the function or block; to run a load test, pass every argument by name: load(vus = 5, mix = fn)"
	}
	return failure
}

func undefinedHint(tree *syntax.File, name string, known []string) string {
	for _, global := range tree.Module.(*resolve.Module).Globals {
		if global.First.Name == name {
			return fmt.Sprintf("a script runs from top to bottom, and %s is not defined until line %d", name, global.First.NamePos.Line)
		}
		known = append(known, global.First.Name)
	}
	if hint := undefinedHints[name]; hint != "" {
		return hint
	}
	if nearest := suggest.Nearest(name, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	hint := k6Hints[name]
	walkAll(tree, func(node syntax.Node) {
		if entry, ok := node.(*syntax.DictEntry); ok && isNamed(entry.Key, name) {
			hint = fmt.Sprintf("put a dict's key in quotes: {%q: value}", name)
		}
	})
	return hint
}

// k6Hints covers the functions of k6 whose names a script may also use, so a near match in the script comes first.
var k6Hints = map[string]string{
	"check": "in place of k6's check, write an assertion such as assert.eq(got, want)",
	"group": `in place of k6's group, write step("name"), which lasts until the next step`,
}
