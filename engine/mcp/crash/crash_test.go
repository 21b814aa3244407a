package crash

import (
	"strings"
	"testing"
)

func TestCrashesAreFound(t *testing.T) {
	for _, c := range []struct {
		kind           Kind
		language, text string
	}{
		{StackTrace, "Python", "Traceback (most recent call last):\n  File \"/app/s.py\", line 3, in get\nValueError: no"},
		{StackTrace, "JavaScript", "Error: no\n    at get (/app/index.js:10:5)\n    at run (node:internal/x:1:1)"},
		{StackTrace, "JavaScript", `{"error":"no","stack":"Error: no\n    at file:///app/index.js:10:5\n    at x"}`},
		{StackTrace, "JavaScript", "Error: no\r\n    at get (C:\\app\\index.js:10:5)\r\n"},
		{StackTrace, "Go", "panic: no\n\ngoroutine 7 [running]:\nmain.get()"},
		{StackTrace, "Java", "java.io.IOException: no\n\tat com.shop.Tools.get(Tools.java:41)"},
		{StackTrace, ".NET", "no\n   at Shop.Tools.Get(String id) in /src/Tools.cs:line 12"},
		{StackTrace, "Rust", "thread 'main' panicked at src/main.rs:4:5"},
		{StackTrace, "Ruby", "/app/tools.rb:12:in 'get'"},
		{StackTrace, "PHP", "Stack trace:\n#0 /app/Tools.php(12): get()"},
		{StackTrace, "Python", strings.Repeat("log line\n", 100_000) + "Traceback (most recent call last):"},
		{RuntimeError, "Python", "Error executing tool mean: division by zero"},
		{RuntimeError, "Python", "Error executing tool get: 'price'"},
		{RuntimeError, "Python", "Error calling tool 'first': list index out of range"},
		{RuntimeError, "Python", "'NoneType' object has no attribute 'lower'"},
		{RuntimeError, "JavaScript", "Cannot read properties of undefined (reading 'id')"},
		{RuntimeError, "JavaScript", "this.branches[input.branchId].push is not a function"},
		{RuntimeError, "JavaScript", "Invalid time value"},
		{RuntimeError, "Go", "runtime error: index out of range [0] with length 0"},
		{RuntimeError, "Java", `Cannot invoke "String.length()" because "name" is null`},
		{RuntimeError, ".NET", "Object reference not set to an instance of an object."},
		{RuntimeError, "Rust", "called `Option::unwrap()` on a `None` value"},
		{RuntimeError, "Ruby", "undefined method 'size' for nil"},
		{RuntimeError, "PHP", "Call to a member function id() on null"},
		{Masked, "Python", "Error executing tool mean"},
		{Masked, "Python", "Error calling tool 'mean'"},
	} {
		sign, found := Find(c.text, `{"id":"price"}`)
		if !found || sign.Kind != c.kind || sign.Language != c.language || sign.Excerpt == "" || strings.Contains(sign.Excerpt, "\n") {
			t.Errorf("%.80q: got %+v, want %s of %s", c.text, sign, c.kind, c.language)
		}
	}
}

func TestRefusalsAreNoCrashes(t *testing.T) {
	for _, text := range []string{
		"",
		"Error executing tool add: 1 validation error for addArguments\na\n  Input should be a valid integer [type=int_parsing, input_value='x', input_type=str]",
		"Error executing tool get: there is no product 'x'",
		"MCP error -32602: Invalid arguments for tool echo: Expected string, received number",
		"Input validation error: 7 is not of type 'string'",
		"Unexpected token 'x', \"x\" is not valid JSON",
		`near "x": syntax error`,
		"Command failed with exit code 128",
		"Cannot divide: division by zero is not allowed",
		"The page index is out of range",
		"the symbol foo is not a function",
		"Invalid time value given; use ISO 8601",
		"The shop opens\n  at 10:30:00",
		"ENOENT: no such file or directory, open '/tmp/x'",
	} {
		if sign, found := Find(text, ""); found {
			t.Errorf("%q: got %+v", text, sign)
		}
	}
}

func TestAnEchoIsNoCrash(t *testing.T) {
	const sent = `{"text":"Traceback (most recent call last):\n  File \"a.py\", line 1, in f"}`
	if sign, found := Find("too long: Traceback (most recent call last):\n  File \"a.py\", line 1, in f", sent); found {
		t.Errorf("got %+v", sign)
	}
}

func TestAMaskedTextIsACrashOnlyIfItsOwnTracebackShowsARuntimeError(t *testing.T) {
	traceback := func(exception, tool string) string {
		return "Traceback (most recent call last):\n  File \"s.py\", line 3, in get\n" + exception +
			"\nThe above exception was the direct cause of the following exception:\nTraceback (most recent call last):\n" +
			"mcp.server.mcpserver.exceptions.UnexpectedToolError: Error executing tool " + tool
	}
	const fault, refusal = "NameError: name 'totl' is not defined", "ValueError: no such book"
	for log, want := range map[string]bool{
		traceback(fault, "get"): true,
		traceback("    raise KeyError(\n        title)\nKeyError: 'Emma'", "get"): false,
		"    raise error\n" + traceback("    return totl\n"+fault, "get"):         true,
		traceback(refusal, "get") + "\n" + traceback(fault, "get"):                true,
		traceback(fault, "get") + "\n" + traceback(refusal, "get"):                false,
		traceback(fault, "get_all"):                                               false,
		fault:                                                                     false,
	} {
		if sign, found := Unmask("Error executing tool get", strings.Split(log, "\n"), "{}"); found != want || found && sign.Excerpt != fault {
			t.Errorf("got %v and %+v, want %v, for:\n%s", found, sign, want, log)
		}
	}
}
