package probe_test

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcpe2e/builtins"
	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/proc"
)

const flawVariable = "PROBE_TEST_FLAW"

func TestMain(m *testing.M) {
	proc.Init()
	if flaw, isServer := os.LookupEnv(flawVariable); isServer {
		(&server{flaw: flaw}).serveStdio()
		return
	}
	_ = flag.Set("test.parallel", "6") // Most of these tests wait rather than work.
	os.Exit(m.Run())
}

// start gives the Starlark for a server that lasts until the test ends.
func start(t *testing.T, transport string, s *server) string {
	switch transport {
	case "stdio":
		return fmt.Sprintf("mcp.server(command = [%q], env = {%q: %q})", os.Args[0], flawVariable, s.flaw)
	case "sse":
		web := httptest.NewServer(demo.Handler())
		t.Cleanup(web.Close)
		return fmt.Sprintf("mcp.server(%q)", web.URL+"/sse")
	default:
		web := httptest.NewServer(oauthtest.Flawed(oauthtest.Flaw(s.flaw), s))
		t.Cleanup(web.Close)
		return fmt.Sprintf(`mcp.server(%q, headers = {"Authorization": "Bearer let-me-in"})`, web.URL+"/mcp")
	}
}

func runScript(t *testing.T, text, only string) *result.Run {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.star")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run, err := runner.New(runner.Options{
		Language: builtins.Language(), Policy: host.AllowAll, Masker: new(result.Masker), Jobs: 4,
		Header: result.Header{Files: []string{filepath.ToSlash(path)}, Selection: result.Selection{Run: only}},
	})
	if err != nil {
		t.Fatal(err)
	}
	document := run.Execute(t.Context())
	if len(document.Errors) > 0 {
		t.Fatal(document.Errors[0])
	}
	return document
}

func runSuite(t *testing.T, transport string, s *server, only, options string) *result.Run {
	t.Helper()
	return runScript(t, "load('@std/conformance.star', 'suite')\nsuite("+start(t, transport, s)+", call = ['add'], "+options+")", only)
}

// verdict is "passed", "skipped", "warns" or "fails", with what was said.
func verdict(test *result.Test) (word, said string) {
	switch {
	case test.Error != nil && test.Error.Kind != result.KindScript && test.Error.Hint != "":
		return "fails", test.Error.Message
	case test.Error != nil:
		return "breaks down", test.Error.Message
	case len(test.Warnings) > 0:
		return "warns", fmt.Sprint(test.Warnings)
	default:
		return string(test.Status), test.SkipReason
	}
}

func tool(name, schema string) string {
	return fmt.Sprintf(`{"name":%q,"description":"Does.","inputSchema":{"type":"object"%s}}`, name, schema)
}

const (
	noProperties = `,"properties":{}`
	tuple        = `,"properties":{"a":{"type":"array","items":[{"type":"number"}]}}`
)

type flawCase struct{ check, transport, flaw, tool, verdict, mention string }

var flaws = []flawCase{
	{"missing_token", "http", string(oauthtest.Refuses403), "", "fails", "HTTP 403"},
	{"missing_token", "http", string(oauthtest.Refuses400), "", "fails", "HTTP 400"},
	{"missing_token", "http", string(oauthtest.LoginPage), "", "fails", "no JSON-RPC reply"},
	{"wrong_token", "http", string(oauthtest.AnyToken), "", "fails", "made-up token"},
	{"wrong_token", "http", string(oauthtest.WrongToken500), "", "fails", "HTTP 500"},
	{"resource_metadata", "http", string(oauthtest.APIKey), "", "warns", "neither WWW-Authenticate"},
	{"resource_metadata", "http", string(oauthtest.OwnIssuer), "", "warns", "2025-03-26"},
	{"resource_metadata", "http", string(oauthtest.NoChallenge), "", "warns", "no WWW-Authenticate header"},
	{"resource_metadata", "http", string(oauthtest.NoMetadata), "", "fails", "answers HTTP 404"},
	{"resource_metadata", "http", string(oauthtest.DeadLink), "", "fails", "/gone"},
	{"resource_metadata", "http", string(oauthtest.OtherResource), "", "fails", "/other"},
	{"resource_metadata", "http", string(oauthtest.ParentResource), "", "warns", "letter for letter"},
	{"resource_metadata", "http", string(oauthtest.NoIssuer), "", "fails", "authorization_servers is []"},
	{"issuer_metadata", "http", string(oauthtest.SilentIssuer), "", "fails", "publishes no metadata"},
	{"issuer_metadata", "http", string(oauthtest.OtherIssuer), "", "fails", "calls it"},
	{"issuer_metadata", "http", string(oauthtest.IssuerSlash), "", "warns", "same text"},
	{"issuer_metadata", "http", string(oauthtest.NoEndpoint), "", "fails", "token_endpoint"},
	{"issuer_metadata", "http", string(oauthtest.PKCEUnlisted), "", "fails", "is missing"},
	{"issuer_metadata", "http", string(oauthtest.PlainPKCE), "", "fails", "plain"},
	{"issuer_metadata", "http", string(oauthtest.NoRegistration), "", "warns", "no way to register"},
	{"handshake@legacy", "http", "nameless", "", "fails", "serverInfo"},
	{"handshake@modern", "http", "nameless", "", "warns", "its name and version"},
	{"revisions@legacy", "http", "revisions slide", "", "fails", "offered 2025-06-18"},
	{"unknown_revision@legacy", "stdio", "takes any revision", "", "fails", "does not exist"},
	{"unknown_revision@modern", "stdio", "takes any revision", "", "fails", "unknown revision"},
	{"unknown_revision@modern", "http", "errors get 200", "", "fails", "HTTP 200"},
	{"request_metadata@modern", "stdio", "needs no metadata", "", "fails", "capabilities"},
	{"request_metadata@modern", "http", "errors get 200", "", "fails", "HTTP 200"},
	{"ping@legacy", "http", "no ping", "", "fails", "ping gets"},
	{"replies@legacy", "http", "ids become numbers", "", "fails", `the id "12"`},
	{"replies@modern", "stdio", "ids become numbers", "", "fails", `the id "12"`},
	{"replies@modern", "stdio", "null error", "", "fails", "either a result or an error"},
	{"unknown_method@legacy", "http", "knows every method", "", "fails", "unknown method"},
	{"unknown_method@legacy", "http", "wrong method code", "", "warns", "-32603"},
	{"unknown_method@modern", "http", "errors get 200", "", "fails", "HTTP 200"},
	{"notifications@modern", "stdio", "answers notifications", "", "fails", "answers a notification"},
	{"malformed_json@legacy", "stdio", "dies on garbage", "", "warns", "exited"},
	{"clean_stdout@legacy", "stdio", "banner", "", "fails", "Server started"},
	{"exit_on_eof@modern", "stdio", "lingers", "", "warns", "still runs"},
	{"capabilities@legacy", "http", "tools undeclared", "", "fails", "does not declare tools"},
	{"capabilities@modern", "http", "prompts missing", "", "fails", "prompts/list fails"},
	{"capabilities@legacy", "http", "logging declared", "", "warns", "stop declaring logging"},
	{"pagination@legacy", "http", "endless pages", "", "fails", "never end"},
	{"pagination@modern", "http", "takes any cursor", "", "warns", "never gave"},
	{"pagination@modern", "http", "", goodTool, "warns", "repeat"},
	{"result_fields@modern", "http", "no ttl", "", "fails", "ttlMs"},
	{"unknown_tool@modern", "http", "runs any tool", "", "fails", "a success"},
	{"unknown_tool@legacy", "http", "unknown tool is a result", "", "warns", "isError"},
	{"unknown_prompt@legacy", "http", "gives any prompt", "", "warns", "a success"},
	{"unknown_resource@legacy", "http", "reads anything", "", "warns", "-32002"},
	{"unknown_resource@modern", "http", "reads anything", "", "fails", "a success"},
	{"header_marks@modern", "http", "", tool("t", `,"properties":{"a":{"type":"number","x-mcp-header":"A"}}`), "fails", `"t"`},
	{"origin@modern", "http", "any origin", "", "fails", "HTTP 200"},
	{"origin@legacy", "http", "origin gets 400", "", "fails", "HTTP 400"},
	{"content_type@legacy", "http", "plain text", "", "fails", "text/plain"},
	{"accepted@legacy", "http", "notifications get 200", "", "fails", "HTTP 200"},
	{"listening_stream@legacy", "http", "GET gets 404", "", "fails", "HTTP 404"},
	{"session_id@legacy", "http", "space in session", "", "fails", "ASCII"},
	{"missing_session@legacy", "http", "no session gets 500", "", "warns", "HTTP 500"},
	{"sticky_session@legacy", "http", "needs its cookie", "", "warns", "cookies"},
	{"ended_session@legacy", "http", "old session gets 400", "", "fails", "HTTP 400"},
	{"revision_header@legacy", "http", "ignores headers", "", "fails", "HTTP 200"},
	{"header_mismatch@modern", "http", "ignores headers", "", "fails", "HTTP 200"},
	{"current_transport@legacy", "sse", "", "", "warns", "deprecated"},
	{"definitions", "http", "bad uri", "", "fails", "not a URI"},
	{"definitions", "http", "", `{"description":null}`, "fails", "name in the result of tools/list is missing"},
	{"tool_schemas", "http", "", tool("t", `,"required":"a"`), "fails", `of "t"`},
	{"tool_schemas", "http", "", `{"name":"t"}`, "fails", "is not of"},
	{"tool_schemas", "http", "", tool("t", `,"properties":{"a":{"$ref":"#/$defs/gone"}}`), "fails", `of "t"`},
	{"tool_schemas", "http", "", tool("t", `,"properties":{"a":{"$ref":"https://example.invalid/s"}}`), "warns", "fetch no schema"},
	{"tool_names", "http", "", tool("my tool", noProperties), "warns", "my tool"},
	{"tool_names", "http", "", goodTool, "warns", "share a name"},
	{"descriptions", "http", "", `{"name":"t","description":" "}`, "warns", "tools have no description"},
	{"descriptions", "http", "", tool("t", `,"properties":{"a":true}`), "warns", "t.a"},
	{"providers", "http", "", tool("t", noProperties+`,"anyOf":[{}]`), "warns", "Anthropic"},
	{"providers", "http", "", tool("a.b", noProperties), "warns", "refuse the name"},
	{"providers", "http", "", tool("t", ""), "warns", "without properties"},
	{"providers", "http", "", tool("t", `,"properties":{"a":{"type":"array"}}`), "warns", "without items"},
	{"tool_list_size", "http", "", strings.Repeat(goodTool+",", 127) + goodTool, "warns", "129 tools"},
	{"tool_list_size", "http", "", tool(strings.Repeat("x", 60_000), ""), "warns", "60 kB"},
	{"go_client", "stdio", "dies on discover", "", "warns", "Go client"},
	{"handshake@legacy", "http", "null instructions", "", "fails", "instructions in the result of initialize is null"},
	{"handshake@modern", "http", "null instructions", "", "fails", "instructions in the result of server/discover is null"},
	{"replies@legacy", "http", "extra member", "", "warns", `"took"`},
	{"reply_types@legacy", "http", "null cursor", "", "fails", "nextCursor"},
	{"reply_types@modern", "http", "", `{"name":"t","annotations":{"readOnlyHint":null}}`, "fails", `tools["t"].annotations.readOnlyHint`},
	{"reply_types@legacy", "http", "speaks 2025-06-18", `{"name":"t","icons":null}`, "warns", "this revision allows that"},
	{"unknown_prompt@legacy", "http", "code 0", "", "warns", "gets error 0"},
	{"unknown_resource@modern", "http", "code 0", "", "fails", "gets error 0"},
	{"cancellation@legacy", "http", "breaks on a cancellation", "", "fails", "never sent"},
	{"cancellation@modern", "stdio", "breaks on a cancellation", "", "fails", "never sent"},
	{"cancelled_calls@add", "stdio", "breaks on a cancellation", "", "fails", "calls of add were cancelled"},
	{"tool_schemas", "http", "", tool("t", tuple), "fails", "properties.a.items"},
	{"providers", "http", "", tool("t", tuple), "warns", "list of schemas"},
	{"providers", "http", "", tool("t", `,"properties":{"$filter":{},"ids[]":{}}`), "warns", `"$filter" of "t", "ids[]" of "t"`},
	{"providers", "http", "", tool("t", noProperties+`,"not":{}`), "warns", "a not or an enum"},
	{"providers", "http", "", tool("t", noProperties+`,"enum":[{}]`), "warns", "a not or an enum"},
	{"boundaries@add", "http", "crashes", "", "warns", "a runtime error: Error executing tool add: division by zero"},
	{"boundaries@add@legacy", "http", "crashes", "", "warns", "a runtime error: KeyError"},
	{"cancelled_calls@add@legacy", "stdio", "breaks on a cancellation", "", "fails", "calls of add were cancelled"},
	{"boundaries@add", "http", "code 0", "", "warns", "gets error 0"},
	{"go_client", "http", "plain text", "", "fails", "Go client"},
	{"boundaries@add", "http", "off by one", "", "fails", `a: above the greatest, {"a":10}`},
	{"boundaries@add", "http", "chokes on zero", "", "warns", "a: zero"},
	{"boundaries@add", "http", "refuses all", "", "warns", "every valid case"},
}

func TestEachFlawIsFound(t *testing.T) {
	t.Parallel()
	for _, c := range flaws {
		t.Run(c.check+" "+c.mention, func(t *testing.T) {
			t.Parallel()
			tests := runSuite(t, c.transport, &server{flaw: c.flaw, tool: c.tool}, "::"+regexp.QuoteMeta(c.check)+"$", "").Tests
			if len(tests) != 1 {
				t.Fatalf("%d tests ran", len(tests))
			}
			if word, said := verdict(tests[0]); word != c.verdict || !strings.Contains(said, c.mention) {
				t.Errorf("%s %s: %s", tests[0].Name, word, said)
			}
		})
	}
}

func TestACorrectServerPassesEveryCheck(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		run := runSuite(t, transport, &server{}, "", "")
		for _, test := range run.Tests {
			if word, said := verdict(test); word != "passed" {
				t.Errorf("%s over %s %s: %s", test.Name, transport, word, said)
			}
		}
		if len(run.Tests) < 35 {
			t.Errorf("only %d checks ran over %s", len(run.Tests), transport)
		}
	}
}

func TestEveryCheckHasAFlawAndALineInTheManual(t *testing.T) {
	manual, _ := os.ReadFile("../../docs/check.md")
	names := runScript(t, "load('@std/conformance.star', 'checks')\ndef test_names():\n  for name in dir(checks): print(name)", "").Tests[0].Output
	for _, name := range names {
		if !slices.ContainsFunc(flaws, func(c flawCase) bool { return strings.Split(c.check, "@")[0] == name }) {
			t.Errorf("no flaw turns %s red", name)
		}
		if !strings.Contains(string(manual), "| `"+name+"` |") {
			t.Errorf("docs/check.md lacks %s", name)
		}
	}
	if len(names) == 0 {
		t.Error("there are no checks")
	}
}

func TestKnownFailures(t *testing.T) {
	run := runSuite(t, "http", &server{flaw: "reads anything"}, "unknown_(resource|prompt|tool)", `known = ["unknown_resource", "unknown_tool@modern"]`)
	var got []string
	for _, test := range run.Tests {
		word, _ := verdict(test)
		got = append(got, test.Name+" "+word)
	}
	want := []string{
		"unknown_tool@modern warns", "unknown_prompt@modern passed", "unknown_resource@modern skipped",
		"unknown_tool@legacy passed", "unknown_prompt@legacy passed", "unknown_resource@legacy skipped",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
