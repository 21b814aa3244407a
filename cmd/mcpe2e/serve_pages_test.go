package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui"
	"mcpe2e/engine/web/webtest"
)

// awkwardText would break a page, a script or a URL that did not quote it.
const awkwardText = `<i x="'>") + fail("x") # \n {{.}} %s é`

// submit posts a form, given as names and values in turn, as if its page had just been opened, and demands a status.
// That is 303 for a form that leads on to another page, and otherwise the status of the page that answers it.
func submit(t *testing.T, c *webtest.Client, status int, path string, pairs ...string) webtest.Answer {
	t.Helper()
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Add(pair[0], pair[1])
	}
	if !values.Has(ui.SeenField) {
		values.Set(ui.SeenField, c.Page("/account").Form("/signout").Get(ui.SeenField))
	}
	answer := c.Post(path, values)
	if answer.Status != status {
		t.Fatalf("POST %s: got status %d, want %d: %q", path, answer.Status, status, regexp.MustCompile(`role="alert">[^<]*`).FindString(answer.Body))
	}
	return answer
}

func TestPagesBuildScriptsThatCanPassAndFail(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	submit(t, admin, 400, "/new/demo")
	saveScript(admin, "built", 0, "", app.File{Path: "rows.csv", Text: "sku;price;count;blank\n00742;34,50;2;\n"})
	build := func(kind, title string, fields ...string) {
		submit(t, admin, 303, "/build/"+kind, append(fields, "title", title, "suite", "built", "target", "demo", "save", "only")...)
	}
	want := map[string]string{}
	for _, check := range []struct{ is, path, holds, breaks string }{
		{"eq", "items[0].sku", "00742", "742"}, {"contains", "", "Kettle", "Teapot"}, {"not_contains", "items", "Teapot", "Kettle"},
		{"matches", "items.0.name", `^Blue\b`, `^Red`}, {"ge", "total", "1", "2"}, {"le", "items[-1].price", "34.5", "34"},
		{"len", "items", "1", "0"}, {"time", "", "60000", "0"}, {"number", "items[0].price", "34.50", "34"},
	} {
		for status, value := range map[string]string{"passed": check.holds, "failed": check.breaks} {
			build("test", check.is+" "+status, "steps", "1", "steps.1.tool", "search", "steps.1.arg.query", "blue kettle",
				"steps.1.checks", "1", "steps.1.checks.1.path", check.path, "steps.1.checks.1.is", check.is, "steps.1.checks.1.value", value)
			want[check.is+"_"+status] = status
		}
	}
	build("test", "quoted", "steps", "1", "steps.1.tool", "echo", "steps.1.arg.message", awkwardText+"${unique}$${",
		"steps.1.checks", "1", "steps.1.checks.1.path", "message", "steps.1.checks.1.is", "contains", "steps.1.checks.1.value", awkwardText)
	build("test", "chained", "data", "rows.csv", "steps", "1", "steps", "3", "steps", "4",
		"steps.1.tool", "add_to_cart", "steps.1.arg.sku", "${row.sku}", "steps.1.arg.quantity", "${row.count}",
		"steps.3.tool", "checkout", "steps.3.arg.cart", "${step1.id}",
		"steps.3.checks", "1", "steps.3.checks.1.path", "total", "steps.3.checks.1.is", "eq", "steps.3.checks.1.value", "${step1.total}",
		"steps.4.tool", "add_to_cart", "steps.4.arg.sku", "01377", "steps.4.error", "sold out")
	// Each of these could pass for the wrong reason.
	for name, check := range map[string][4]string{
		"blank":    {"failed", "contains", "", "${row.blank}"},
		"pattern":  {"failed", "matches", "", "${row.blank}"},
		"json":     {"failed", "not_contains", "items", `"quantity":2`},
		"comma":    {"passed", "number", "items[0].price", "${row.price}"},
		"code":     {"passed", "eq", "items[0].sku", "${row.sku}"},
		"count":    {"passed", "eq", "items[0].quantity", "${row.count}"},
		"referred": {"passed", "matches", "items[0].sku", "^${row.sku}$"},
	} {
		build("test", name, "data", "rows.csv", "steps", "1", "steps.1.tool", "add_to_cart", "steps.1.arg.sku", "${row.sku}", "steps.1.arg.quantity", "${row.count}",
			"steps.1.arg.cart", "${row.blank}", "steps.1.checks", "1", "steps.1.checks.1.is", check[1], "steps.1.checks.1.path", check[2], "steps.1.checks.1.value", check[3])
		want[name] = check[0]
	}
	build("test", "structured", "steps", "1", "steps.1.tool", "echo", "steps.1.arg.message", "hi",
		"steps.1.checks", "1", "steps.1.checks.1.is", "not_contains", "steps.1.checks.1.value", "message")
	want["structured"] = "failed"
	for status, p95 := range map[string]string{"passed": "60000", "failed": "0"} {
		build("load", "load "+status, "groups", "1", "groups.1.name", "look around", "groups.1.steps", "1", "groups.1.steps.1.tool", "search", "groups.1.steps.1.arg.query", "kettle",
			"vus", "2", "duration", "1", "think", "20", "limits", "1", "limits.1.tool", "search", "limits.1.p95", p95, "limits.1.errors", "0")
		want["load_"+status] = status
	}
	build("benchmark", "agent", "pairs", "1", "pairs.1.query", awkwardText, "pairs.1.expected", "x", "trials", "2", "pass_percent", "50")
	want["quoted"], want["chained"], want["agent"] = "passed", "passed", "skipped"

	started := submit(t, admin, 303, "/new/run", "suite", "built", "target", "demo")
	run := admin.Finish(strings.TrimPrefix(started.Header.Get("Location"), "/runs/"))
	for name, status := range want {
		test := run.Get(`report.tests.#(file=="` + name + `_test.star")`)
		if kind := test.Get("error.kind").Str; test.Get("status").Str != status || status == "failed" && kind != "assertion" && kind != "threshold" {
			t.Errorf("%s: got %q, want %s: %s %s", name, test.Get("status"), status, test.Get("error"), run.Get("report.errors"))
		}
	}
}

func TestPagesBuildABenchmarkFromAFileAsExcelSavesIt(t *testing.T) {
	t.Parallel()
	model := httptest.NewServer(http.HandlerFunc(obedientModel))
	defer model.Close()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	admin.Want(200, "PUT /models/openai/obedient", app.Model{BaseURL: model.URL})
	const query = `"echo {""message"": ""Gr` + "\xf6\xdf" + `e""}"`
	saveScript(admin, "s", 0, "", app.FileOf("pairs.csv", []byte("Query;Expected;Tool\r\n"+query+";gr\xf6\xdfe;echo\r\n"+query+";gr\xf6\xdfe;search\r\n"+query+";;\r\n")))
	fields := []string{"title", "b", "suite", "s", "target", "demo", "save", "only", "data", "pairs.csv", "grading", "contains",
		"pairs", "1", "pairs", "2", "pairs.2.query", `echo {"message": "typed"}`, "pairs.2.expected", "typed"}
	if page := submit(t, admin, 400, "/build/benchmark", fields...); !strings.Contains(page.Body, "line 2 is not UTF-8") {
		t.Errorf("got %s", page.Body)
	}
	submit(t, admin, 303, "/build/benchmark", append(fields, "encoding", "windows-1252")...)
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo", Settings: onModels("openai/obedient")}))
	wantValues(t, run, "report.tests.#.status", `["passed","failed","failed","passed"]`, "report.tests.1.error.message", "~no successful call of search")
}

func TestPagesShowAnAgentWhileItsTestRuns(t *testing.T) {
	t.Parallel()
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "reasoning_content": "<i x=> must be tracked",
			"tool_calls": [{"id": "1", "type": "function", "function": {"name": "track_delivery", "arguments": "{\"seconds\": 25}"}}]}}]}`)
	}))
	defer model.Close()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	admin.Want(200, "PUT /models/openai/slow", app.Model{BaseURL: model.URL})
	saveScript(admin, "s", 0, "def test_a(client):\n    agent.ask('Where is my parcel?')\n")
	id := startRun(admin, app.RunRequest{Suite: "s", Target: "shop", Settings: onModels("openai/slow")})
	awaitEvent(t, admin, id, `"calling":true`)
	page := admin.Do(http.MethodGet, "/runs/"+id, nil).Body
	for _, want := range []string{"0 of 1 test ended", "Where is my parcel?", "&lt;i x=&gt; must be tracked", ">calling</span><b>track_delivery"} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is not in %s", want, page)
		}
	}
}

func TestPagesKeepTheReportOfADiscovery(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for i, tool := range []string{"fines", "hours", "hours"} {
		reply := fmt.Sprintf(`{"requests": [{"kind": "plain", "prompt": "%s {%*s}", "tools": [%[1]q], "expected": "Found"}]}`, tool, i, "")
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint("reply-", i+1)), []byte(reply), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	model, library := httptest.NewServer(authorModel(folder)), httptest.NewServer(mcp.NewStreamableHTTPHandler(libraryServer(folder), nil))
	defer model.Close()
	defer library.Close()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/target", "name", "library", "url", library.URL)
	admin.Want(200, "PUT /models/openai/author", app.Model{BaseURL: model.URL})
	path := submit(t, admin, 303, "/suites/draft/new", "start", "on", "suite", "found", "target", "library", "kind", "discover", "model", "openai/author").Header.Get("Location")
	wantValues(t, admin.Finish(strings.TrimPrefix(path, "/runs/")), "report.status", "failed", "job.draft.findings", "~server error (1)")
	if page := admin.Do(http.MethodGet, path, nil).Body; !strings.Contains(page, path+"/report/html") || !strings.Contains(page, "Conversation") {
		t.Errorf("got %s", page)
	}
	admin.Want(200, "GET "+path+"/report/junit", nil)
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.suites", "[]")
}

func TestPagesKeepTextAsTextAndOfferOnlyWhatARoleMayOpen(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/target", "name", "demo", "kind", "demo", "description", awkwardText, "environment", `<i x="'>`)
	saveScript(admin, "s", 0, "def test_a(client):\n    \"\"\"<i x=>\"\"\"\n    fail('<i x=>')\n")
	submit(t, admin, 303, "/suites/s/file", "version", "1", "path", "a b+c.csv", "text", "</textarea>"+awkwardText, "message", awkwardText)
	submit(t, admin, 303, "/new/schedule", "name", "n", "cron", "0 0 1 1 *", "suite", "s", "target", "demo", "vars", "A="+awkwardText)
	submit(t, admin, 303, "/channels", "name", "c", "kind", "email", "server", "smtp://127.0.0.1:1", "from", "a@example.com", "to", "b@example.com")
	submit(t, admin, 200, "/account/tokens", "name", "<i x=>")
	for range 2 {
		admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo"}))
	}
	links := regexp.MustCompile(`href="(/[^"]*)"`)
	for _, c := range []*webtest.Client{admin, admin.AddUser(app.Editor), admin.AddUser(app.Viewer)} {
		paths := []string{"/"}
		for i := 0; i < len(paths); i++ {
			page := c.Do(http.MethodGet, paths[i], nil)
			if strings.HasPrefix(page.Header.Get("Content-Disposition"), "attachment") && page.Status == 200 {
				continue
			}
			if page.Status >= 400 || strings.Contains(page.Body, "<i x=") || strings.Contains(page.Body, "ZgotmplZ") {
				t.Errorf("%s: status %d, or text that is not quoted", paths[i], page.Status)
			}
			for _, link := range links.FindAllStringSubmatch(page.Body, -1) {
				if path := html.UnescapeString(link[1]); !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
		if len(paths) < 30 {
			t.Errorf("only these were reached: %q", paths)
		}
	}
}

func TestPagesDraftASuite(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	submit(t, admin, 400, "/suites/draft/new", "start", "on", "suite", "d", "target", "demo", "args", "no value")
	path := submit(t, admin, 303, "/suites/draft/new", "start", "on", "suite", "d", "target", "demo", "args", "sku=00742").Header.Get("Location")
	if early := admin.Do(http.MethodGet, path, nil); early.Status != http.StatusOK {
		t.Errorf("got status %d while it was drafted", early.Status)
	}
	admin.Want(http.StatusOK, "GET "+path+"/events", nil)
	if page := admin.Do(http.MethodGet, path, nil); !strings.Contains(page.Body, `href="/suites/d">Read the draft`) {
		t.Errorf("got %s", page.Body)
	}
}

func TestPagesLoseNobodysEdit(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	saveScript(admin, "s", 0, "", app.File{Path: "a.csv", Text: "a\r\n1\r\n"}, app.File{Path: "b.csv", Text: "b\n1\n"})
	submit(t, admin, 303, "/suites/s/file?file=a.csv", "version", "1", "path", "a.csv", "text", "a\r\n2\r\n")
	submit(t, admin, 303, "/suites/s/file?file=b.csv", "version", "1", "path", "b.csv", "text", "b\r\n2\r\n")
	submit(t, admin, 400, "/suites/s/file?file=b.csv", "version", "3", "path", "a.csv", "text", "over another")
	refused := submit(t, admin, 409, "/suites/s/file?file=a.csv", "version", "1", "path", "a.csv", "text", "what was typed")
	if refused.Form("").Get("text") != "what was typed" {
		t.Error("the refused text cannot be saved again")
	}
	wantValues(t, admin.Want(200, "GET /suites/s/versions/latest", nil), `files.#(path=="a.csv").text`, "a\r\n2\r\n", `files.#(path=="b.csv").text`, "b\n2\n")
}
