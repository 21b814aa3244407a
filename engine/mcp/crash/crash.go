// Package crash recognizes an unhandled error in the text of a server's answer: a stack trace, or the
// message of a language's runtime. SDKs catch whatever a tool throws and send its text as an ordinary
// error, so only that text tells a crash from a refusal.
//
// The messages of parsers and validators, and exit codes of commands, are ordinary errors and are not matched.
package crash

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// Kind says what the text gave away.
type Kind string

// The kinds, worded to follow "answers with".
const (
	StackTrace   Kind = "a stack trace"
	RuntimeError Kind = "a runtime error"
	// Masked is the fixed text that an SDK sends in place of an exception that it caught.
	Masked Kind = "the SDK's text for an unhandled exception"
)

// Sign is the evidence of a crash.
type Sign struct {
	Kind Kind
	// Language is that of the server, such as "Python".
	Language string
	// Excerpt is the line that matched, shortened.
	Excerpt string
}

const (
	longestExcerpt = 160
	// searchedBytes bounds the work for a huge answer. A trace stands near the start or the end of one.
	searchedBytes = 32 << 10
)

type pattern struct {
	kind     Kind
	language string
	*regexp.Regexp
}

// patterns lists stack traces first, since they are the stronger evidence.
var patterns = sync.OnceValue(func() (all []pattern) {
	add := func(kind Kind, language string, alternatives ...string) {
		all = append(all, pattern{kind, language, regexp.MustCompile("(?m)" + strings.Join(alternatives, "|"))})
	}
	add(StackTrace, "Python", `Traceback \(most recent call last\)`, `File "[^"\n]+", line \d+, in \S+`)
	add(StackTrace, "JavaScript", `^\s+at (?:.+ \()?(?:file://|node:|webpack|/|[A-Za-z]:\\)[^\n()]*:\d+:\d+\)?\s*$`)
	add(StackTrace, "Go", `goroutine \d+ \[running\]`, `\.go:\d+ \+0x[0-9a-f]+`)
	add(StackTrace, "Java", `^\s+at [\w$./<>]+\(\w+\.(?:java|kt|scala):\d+\)`)
	add(StackTrace, ".NET", `^\s+at [\w.<>+\[\]]+\(.*\) in .+:line \d+`, `^\s+at (?:System|Microsoft)\.[\w.<>+]+\(.*\)\s*$`)
	add(StackTrace, "Rust", `panicked at .*\.rs:\d+`)
	add(StackTrace, "Ruby", "\\.rb:\\d+:in [`']")
	add(StackTrace, "PHP", `^#\d+ .+\.php\(\d+\): `)

	add(RuntimeError, "Python",
		`'\w+' object (?:has no attribute|is not (?:subscriptable|iterable|callable)|does not support item|cannot be interpreted as)`,
		`\b(?:list|tuple|string|range object)(?: assignment)? index out of range`, `\b(?:list|tuple|string) indices must be integers`,
		`unsupported operand type\(s\) for`, `not supported between instances of '`, `can only concatenate \w+ \(not `,
		`object of type '\w+' has no len\(\)`, `unhashable type: '`, `argument of type '\w+' is not (?:a container or )?iterable`,
		`module '[\w.]+' has no attribute`, `name '\w+' is not defined`, `cannot access local variable '`, `local variable '\w+' referenced before assignment`,
		`maximum recursion depth exceeded`, `(?:not enough|too many) values to unpack`, `pop from (?:an )?empty (?:list|set|deque)`,
		`(?:min|max)\(\) (?:arg is an empty sequence|iterable argument is empty)`, `Object of type \w+ is not JSON serializable`,
		`\(\) missing \d+ required (?:positional|keyword-only) argument`, `\(\) got an unexpected keyword argument`,
		`int too large to convert to`, `\b(?:KeyError|IndexError|AttributeError|ZeroDivisionError|UnboundLocalError|RecursionError)[:(]`,
		// Alone, these could be a calculator's own words. After an SDK's prefix they are the text of an exception,
		// and the text of a KeyError is just its key.
		`^Error (?:executing|calling) tool \S+: (?:(?:float |integer )?(?:floor )?(?:division|modulo|division or modulo) by zero|'[^'\n]*')$`)
	add(RuntimeError, "JavaScript",
		`Cannot (?:read|set) propert(?:y '[^'\n]*'|ies) of (?:undefined|null)`, `Cannot destructure property '`,
		`Cannot convert undefined or null to object`, `Cannot use 'in' operator to search`, `Maximum call stack size exceeded`,
		`(?:[\w$\])]\.[\w$]+|TypeError: [\w$]+) is not (?:a function|iterable|a constructor)\b`, `\b(?:undefined|null|object) is not (?:iterable|an object \()`,
		`ReferenceError: [\w$]+ is not defined`, `Cannot access '[\w$]+' before initialization`, `Assignment to constant variable`,
		`Converting circular structure to JSON`, `Do not know how to serialize a BigInt`, `Reduce of empty array with no initial value`,
		`(?:^|: )Invalid (?:array length|string length|time value|count value: \S+)$`)
	add(RuntimeError, "Go",
		`runtime error: (?:invalid memory address|index out of range|slice bounds out of range|integer divide by zero|makeslice)`,
		`assignment to entry in nil map`, `interface conversion: .+ is .+, not `)
	add(RuntimeError, "Java",
		`\b(?:NullPointer|(?:Array|String)?IndexOutOfBounds|ClassCast|Arithmetic)Exception\b`, `Cannot invoke "[^"\n]+" because .+ is null`,
		`Index -?\d+ out of bounds for length \d+`)
	add(RuntimeError, ".NET",
		`\b(?:NullReference|IndexOutOfRange|InvalidCast|DivideByZero)Exception\b`, `Object reference not set to an instance of an object`,
		`Index was outside the bounds of the array`)
	add(RuntimeError, "Rust", "called `(?:Option|Result)::unwrap\\(\\)` on an? `(?:None|Err)` value", `index out of bounds: the len is \d+`)
	add(RuntimeError, "Ruby", "undefined method [`'][^'\\n]+' for ")
	add(RuntimeError, "PHP", `Call to a member function \w+\(\) on null`, `Call to undefined (?:method|function) `)

	add(Masked, "Python", masked().String())
	return all
})

var masked = lazy.Regexp(`\AError (?:executing|calling) tool [^\s:]+\z`)

// IsMasked reports whether the text of an error is a sign of the kind Masked. It costs much less than Find.
func IsMasked(text string) bool { return masked().MatchString(text) }

// Unmask returns the runtime error behind a masked text, if the server's log ends with that exception's traceback.
// Other exceptions do not count, nor any from a raise statement, since tools also raise them to refuse a call.
func Unmask(text string, log []string, sent string) (sign Sign, found bool) {
	if len(log) == 0 || !strings.HasSuffix(log[len(log)-1], ": "+text) {
		return Sign{}, false
	}
	// Python prints the tool's own exception just before the SDK's, with this line between them.
	for i := len(log) - 1; i > 0; i-- {
		if strings.HasPrefix(log[i], "The above exception was the direct cause") {
			if !isRaised(log[:i-1]) {
				sign, _ = Find(log[i-1], sent)
			}
			break
		}
	}
	return sign, sign.Kind == RuntimeError
}

var raiseStatement = lazy.Regexp(`(?:^|:)\s*raise\s`)

// isRaised reports whether the innermost of a traceback's frames is at a raise statement.
func isRaised(frames []string) bool {
	for _, line := range slices.Backward(frames) {
		if raiseStatement().MatchString(line) {
			return true
		}
		if strings.HasPrefix(strings.TrimSpace(line), `File "`) {
			break
		}
	}
	return false
}

// Find looks for a crash in the text of an error. sent is the request's arguments as JSON, or "": a server that
// only repeats what it was sent has not crashed. Find is not for successful answers, which may be logs or source code.
func Find(text, sent string) (sign Sign, found bool) {
	if len(text) > 2*searchedBytes {
		text = text[:searchedBytes] + "\n" + text[len(text)-searchedBytes:]
	}
	// An error that is a JSON document has its trace in a string, where these characters are escaped.
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "", `\"`, `"`, "\r", "")
	text, sent = unescape.Replace(strings.TrimSpace(text)), unescape.Replace(sent)
	for _, p := range patterns() {
		for _, at := range p.FindAllStringIndex(text, -1) {
			if match := strings.TrimSpace(text[at[0]:at[1]]); !strings.Contains(sent, match) {
				return Sign{p.kind, p.language, lineAround(text, at[0]+strings.Index(text[at[0]:], match))}, true
			}
		}
	}
	return sign, false
}

func lineAround(text string, at int) string {
	start := strings.LastIndexByte(text[:at], '\n') + 1
	if at-start > longestExcerpt/2 {
		start = at
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	return result.Shorten(strings.TrimSpace(line), longestExcerpt)
}
