package main

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcpe2e/engine/run"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

// builderForm is the builder's page as a browser without scripts has it.
type builderForm struct {
	t      *testing.T
	client *webtest.Client
	action string
	page   webtest.Answer
	values url.Values
}

func openBuilder(t *testing.T, c *webtest.Client, address string) *builderForm {
	t.Helper()
	b := &builderForm{t: t, client: c, page: wantPage(t, c.Page(address), http.StatusOK)}
	b.action, _, _ = strings.Cut(address, "?")
	b.values = b.page.Form(b.action)
	return b
}

// press fills in fields, given as names and values in turn, and presses a button.
func (b *builderForm) press(button, value string, pairs ...string) *builderForm {
	b.t.Helper()
	b.page = b.client.Post(b.action, typeIn(b.values, append(pairs, button, value)...))
	b.values = b.page.Form(b.action)
	return b
}

// check presses the button that adds a check of a field in a tried step's answer.
func (b *builderForm) check(step, path string) *builderForm {
	b.t.Helper()
	found := regexp.MustCompile(`value="(` + step + `\d+)" formnovalidate aria-label="Check ` + regexp.QuoteMeta(path) + `"`).FindStringSubmatch(html.UnescapeString(b.page.Body))
	if found == nil {
		b.t.Fatalf("no answer has the field %s: %s", path, b.page.Body)
	}
	return b.press("pick", found[1])
}

func (b *builderForm) want(pairs ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := b.values.Get(pair[0]); got != pair[1] {
			b.t.Errorf("%s: got %q, want %q", pair[0], got, pair[1])
		}
	}
}

// run saves and runs the test, and returns the run and its page.
func (b *builderForm) run(pairs ...string) (run, page webtest.Answer) {
	b.t.Helper()
	path := wantPage(b.t, b.press("save", "run", pairs...).page, http.StatusSeeOther).Header.Get("Location")
	return b.client.Finish(strings.TrimPrefix(path, "/runs/")), b.client.Page(path)
}

func TestATestIsBuiltFromTriedStepsAndChangedAgain(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	saveScript(admin, "shop", 0, "def test_other():\n    fail('this must not run')\n")

	b := openBuilder(t, admin, "/build/test?suite=shop").press("preview", "", "title", "Buy", "steps.1.tool", "add_to_cart")
	wantPage(t, b.press("try", "steps.1.").page, 200, "fill in the argument sku of step 1")
	b.press("try", "steps.1.", "steps.1.arg.sku", "00742").press("add", "steps").press("preview", "", "steps.2.tool", "checkout")
	b.press("use", "steps.2.", "steps.2.source", "${step1.id}", "steps.2.destination", "arg.cart")
	b.press("try", "steps.2.").check("steps.2.", "status") // the cart of step 1 is there
	b.want("steps.2.arg.cart", "${step1.id}", "steps.2.checks.1.path", "status", "steps.2.checks.1.value", "paid")

	b.press("insert", "steps.2.").press("preview", "", "steps.2.tool", "search").press("move", "steps.2.up", "steps.2.arg.query", "blue kettle")
	b.want("steps.1.tool", "search", "steps.2.tool", "add_to_cart", "steps.3.arg.cart", "${step2.id}", "steps.3.checks.1.value", "paid")
	b.press("try", "steps.1.").check("steps.1.", "items").check("steps.1.", "items[0].price")
	b.want("steps.1.checks.1.is", "len", "steps.1.checks.1.value", "1", "steps.1.checks.2.value", "34.5")

	run, page := b.run("steps.1.checks.2.path", "items[0].prise")
	wantValues(t, run, "report.tests.#.status", `["failed"]`)
	const address = "/build/test?file=buy_test.star&suite=shop"
	wantPage(t, page, 200, "step 1's answer has no field items[0].prise; did you mean price?", address, "only the tests of buy_test.star")
	wantPage(t, admin.Page("/suites/shop"), 200, address)

	b = openBuilder(t, admin, address)
	b.want("title", "Buy", "steps.1.arg.query", "blue kettle", "steps.3.arg.cart", "${step2.id}", "steps.1.answer", "")
	run, _ = b.run("steps.1.checks.2.path", "items[0].price", "title", "Buy a kettle")
	wantValues(t, run, "report.tests.#.status", `["passed"]`, "report.tests.0.checks", "3")
	wantValues(t, admin.Want(200, "GET /suites/shop/versions/latest", nil), "files.#.path", `["a_test.star","buy_a_kettle_test.star"]`)

	b = openBuilder(t, admin, "/build/test?suite=shop&file=buy_a_kettle_test.star").press("remove", "steps.2.")
	wantPage(t, b.press("save", "only").page, 400, "this value came from a step that has been removed")
	wantPage(t, b.press("try", "steps.2.", "steps.2.arg.cart", "none").page, 200, "The tool answered with an error")
	run, _ = b.press("pick", "steps.2.error").press("remove", "steps.2.checks.1.").run()
	wantValues(t, run, "report.tests.#.status", `["passed"]`)
}

func TestABuiltTestIsNeverOverwrittenUnseen(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	submit(t, admin, 303, "/build/load", "title", "l", "suite", "s", "target", "demo", "save", "only", "vus", "2", "duration", "5",
		"groups", "1", "groups.1.steps", "1", "groups.1.steps.1.tool", "search", "groups.1.steps.1.arg.query", "kettle")
	const address = "/build/load?suite=s&file=l_test.star"
	first, second, third := openBuilder(t, admin, address), openBuilder(t, admin, address), openBuilder(t, admin, address)

	submit(t, admin, 303, "/suites/s/file", "version", "1", "path", "notes.txt", "text", "another file")
	wantPage(t, first.press("save", "only", "vus", "7", "groups.1.steps.1.arg.query", "teapot").page, 303)
	wantPage(t, second.press("save", "only", "duration", "9").page, 409, "has changed since you opened the page")
	wantPage(t, second.press("save", "only").page, 303)
	openBuilder(t, admin, address).want("vus", "7", "duration", "9", "groups.1.steps.1.arg.query", "teapot")

	editor := admin.Page("/suites/s/file?file=l_test.star")
	wantPage(t, editor, 200, "/build/load?file=l_test.star&suite=s")
	form := editor.Form("")
	wantPage(t, admin.Post("/suites/s/file?file=l_test.star", typeIn(form, "text", strings.Replace(form.Get("text"), "vus = 7", "vus = 8", 1))), 303)
	wantPage(t, admin.Page(address), 409, "changed by hand")
	wantPage(t, third.press("save", "only").page, 400, "changed by hand since you opened it")
	wantPage(t, third.press("save", "only").page, 400, "has a file l_test.star already")
	wantPage(t, third.press("save", "only", "title", "mine").page, 303)
	wantValues(t, admin.Want(200, "GET /suites/s/versions/latest", nil), `files.#(path=="l_test.star").text`, "~vus = 8")
}

// builtByTheRelease returns a test with a misspelt field, as the last release's builder wrote it.
func builtByTheRelease(query string) app.File {
	return app.File{Path: query + "_test.star", Text: "def test_a(client):\n    step1 = client.call(\"search\", {\"query\": \"" + query + "\"})\n" +
		`    assert.eq(step1.data["items"][0]["prise"], 34.5)` + "\n"}
}

func TestBuiltTestsFailInPlainWords(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	saveScript(admin, "s", 0, "def test_snapshot():\n    assert.snapshot(1)\n\ndef test_var():\n    var('shop')\n",
		app.File{Path: "rows.csv", Text: "sku,count,error\n01377,1,sold out\n00742,2,\n00742,3,sold out\n01377,4,\n"},
		app.File{Path: "refused.csv", Text: "sku,error\n01377,sold out\n"}, app.File{Path: "twice.csv", Text: "sku\n00742\n00742\n"},
		app.File{Path: "old.csv", Text: "sku\n00742\n"}, builtByTheRelease("blue"), builtByTheRelease("nothing"))
	build := func(kind, title string, fields ...string) {
		t.Helper()
		submit(t, admin, 303, "/build/"+kind, append(fields, "title", title, "suite", "s", "target", "demo", "save", "only")...)
	}
	check := func(path, is, value string) []string {
		return []string{"steps", "1", "steps.1.checks", "1", "steps.1.checks.1.path", path, "steps.1.checks.1.is", is, "steps.1.checks.1.value", value}
	}
	messages := []string{"the load asks for 500 users, and the target allows 50", `add shop=VALUE under "Variables"`, `tick one under "Models for agent tests"`,
		"step 1's answer has no field items[0].prise; did you mean price?", "step 1's answer has no field items[0]; the list is empty"}
	for _, c := range []struct{ query, path, is, value, message string }{
		{"nothing", "items[0].sku", "eq", "x", "step 1's answer has no field items[0]; items is an empty list"},
		{"blue", "items.sku", "eq", "x", "items is a list, so name one of its items, as in items[0].sku"},
		{"blue", "items[0].price", "eq", "43.5", "step 1's field items[0].price: got 34.5, want 43.5"},
		{"blue", "items[0].sku", "ge", "1", `step 1's field items[0].sku is the text "00742", not a number`},
		{"blue", "items[0].sku", "len", "5", `step 1's field items[0].sku is the text "00742", not a list`},
		{"blue", "items[0].sku", "eq", "742", `A number is typed as 42, and a text of digits as "42"`},
		{"blue", "", "number", "1", "step 1's answer is an object, not a number"},
	} {
		build("test", c.message[len(c.message)-25:], append(check(c.path, c.is, c.value), "steps.1.tool", "search", "steps.1.arg.query", c.query)...)
		messages = append(messages, c.message)
	}
	adding := []string{"steps.1.tool", "add_to_cart", "steps.1.arg.sku", "${row.sku}"}
	build("test", "mixed", slices.Concat(adding, check("items[0].quantity", "eq", "${row.count}"),
		[]string{"data", "rows.csv", "steps.1.arg.quantity", "${row.count}", "steps.1.error", "${row.error}"})...)
	build("test", "refused", slices.Concat(adding, check("", "contains", "a word that it lacks"), []string{"data", "refused.csv", "steps.1.error", "${row.error}"})...)
	build("test", "twice", slices.Concat(adding, check("total", "eq", "0"), []string{"data", "twice.csv"})...)
	build("test", "old", slices.Concat(adding, []string{"steps", "1", "data", "old.csv"})...)
	build("test", "empty", append(check("message", "eq", "${empty}"), "steps.1.tool", "echo", "steps.1.arg.message", "${empty}")...)
	build("load", "crowd", "groups", "1", "groups.1.steps", "1", "groups.1.steps.1.tool", "echo", "groups.1.steps.1.arg.message", "hi", "vus", "500", "duration", "1")
	build("benchmark", "agent", "pairs", "1", "pairs.1.query", "q", "pairs.1.expected", "x")
	upload := admin.Post("/suites/s/upload", admin.Page("/suites/s").Form("/suites/s/upload"), app.FileOf("old.csv", []byte("sku\nGr\xf6\xdfe\n")))
	wantPage(t, upload, 303)

	id := startRun(admin, app.RunRequest{Suite: "s", Target: "demo"})
	wantValues(t, admin.Finish(id),
		`report.tests.#(file=="mixed_test.star")#.status`, `["passed","passed","failed","failed"]`, `report.tests.#(file=="mixed_test.star")#.checks`, "[0,1,0,0]",
		`report.tests.#(file=="mixed_test.star")#.case.key`, `["1","2","3","4"]`, `report.tests.#(file=="refused_test.star").status`, "failed",
		`report.tests.#(file=="empty_test.star").status`, "passed", `report.tests.#(file=="crowd_test.star").error.message`, "~--max-vus")
	page := wantPage(t, admin.Page("/runs/"+id), 200, append(messages, "test_twice[line 2: 00742]", `the Encoding "windows-1252"`)...)
	if code := regexp.MustCompile(`.{40}( --[a-z]|csv\.read|not in dict|out of range|builder\.star).{40}`).FindString(page.Body); code != "" {
		t.Errorf("the page speaks in code: %s", code)
	}

	saveScript(admin, "idle", 0, "def test_idle():\n    pass\n")
	id = startRun(admin, app.RunRequest{Suite: "idle", Target: "demo", Settings: run.Settings{Strict: true}})
	wantValues(t, admin.Finish(id), "report.status", "failed")
	if page := admin.Page("/runs/" + id).Body; strings.Contains(page, "--strict") {
		t.Errorf("the page names a flag: %s", page)
	}
}

func TestBuiltChecksAreNeitherSkippedNorFooledByEscapes(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	saveScript(admin, "s", 0, "", app.File{Path: "rows.csv", Text: "SKU,Expected error\n01377,sold out\n00742,\n"})
	build := func(title, tool, path, is, value string, fields ...string) {
		t.Helper()
		submit(t, admin, 303, "/build/test", append(fields, "title", title, "suite", "s", "target", "demo", "save", "only",
			"steps", "1", "steps.1.tool", tool, "steps.1.checks", "1", "steps.1.checks.1.path", path, "steps.1.checks.1.is", is, "steps.1.checks.1.value", value)...)
	}
	var want []string
	expect := func(title, status string) {
		want = append(want, `report.tests.#(file=="`+title+`_test.star").status`, status)
	}
	for title, c := range map[string]struct{ message, path, is, value, status string }{
		"backslash": {`C:\new`, "", "not_contains", `C:\new`, "failed"},
		"quotes":    {`say "hi"`, "", "contains", `"hi"`, "passed"},
		"accent":    {`["M\u00fcller \ud83d\ude00"]`, "message", "not_contains", "Müller 😀", "failed"},
		"nested":    {`["M\u00fcller"]`, "", "not_contains", "Müller", "failed"},
		"ends":      {`\u00fcb\u00fc`, "message", "contains", "übü", "passed"},
		"absent":    {`["M\u00f6ller \ud83d"]`, "", "not_contains", "Müller", "passed"},
	} {
		build(title, "echo", c.path, c.is, c.value, "steps.1.arg.message", c.message)
		expect(title, c.status)
	}
	build("mixed", "add_to_cart", "total", "eq", "0", "data", "rows.csv", "steps.1.arg.sku", "${row.sku}", "steps.1.error", "${row.expected error}")
	expect("mixed", "failed")
	onlyErrors := app.File{Path: "rows.csv", Text: "SKU,Expected error\n01377,sold out\n"}
	wantPage(t, admin.Post("/suites/s/upload", admin.Page("/suites/s").Form("/suites/s/upload"), onlyErrors), 303)

	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo"}))
	wantValues(t, run, append(want, `report.tests.#(file=="mixed_test.star").error.message`, "~every row of rows.csv expects an error")...)
}

func TestABenchmarksMeanScoreCountsPairsThatMissedTheirTool(t *testing.T) {
	t.Parallel()
	model := httptest.NewServer(http.HandlerFunc(obedientModel))
	defer model.Close()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	admin.Want(200, "PUT /models/openai/obedient", app.Model{BaseURL: model.URL})
	b := openBuilder(t, admin, "/build/benchmark?suite=s").press("add", "pairs", "title", "b", "pairs.1.query", `echo {"message": "a"}`, "pairs.1.expected", "Found", "pairs.1.tool", "echo")
	b.press("save", "only", "pairs.2.query", `echo {"message": "b"}`, "pairs.2.expected", "Found", "pairs.2.tool", "echo")
	openBuilder(t, admin, "/build/benchmark?suite=s&file=b_test.star").press("save", "only", "pairs.2.tool", "search")
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo", Settings: onModels("openai/obedient")})),
		"report.tests.#.status", `["passed","failed"]`, "report.scores.judged", `{"count":1,"passed":1,"missed":1,"mean_score":0.5}`)
}

func TestTheEditorNeverAnnouncesABrokenScriptAsASuccess(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	saveScript(admin, "s", 0, "")
	const address, broken = "/suites/s/file?file=a_test.star", "def test_a():\n    asert.eq(1, 1)\n"
	wantValues(t, submit(t, admin, 200, address, "check", "on", "path", "a_test.star", "text", broken), "problems.0.line", "2", "problems.0.column", "5")
	wantValues(t, admin.Want(200, "GET /suites/s", nil), "version", "1")
	submit(t, admin, 303, address, "version", "1", "path", "a_test.star", "text", broken)
	above, _, _ := strings.Cut(wantPage(t, admin.Page(address), 200, `banner warn" role="status">Saved`).Body, "<textarea")
	if !strings.Contains(above, "undefined: asert") {
		t.Errorf("the error is not above the editor: %s", above)
	}
	submit(t, admin, 303, address, "version", "2", "path", "a_test.star", "text", strings.Replace(broken, "asert", "assert", 1))
	wantPage(t, admin.Page(address), 200, `banner good" role="status">Saved`)
}

func TestCallsTriedOnPagesShareAConnectionForEachUser(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	add := func(c *webtest.Client, wantCart string, more ...string) {
		t.Helper()
		wantPage(t, submit(t, c, 200, "/targets/demo/tool?name=add_to_cart", append(more, "steps.1.arg.sku", "00742")...), 200, `"id": "`+wantCart)
	}
	add(admin, "cart-1")
	add(admin, "cart-2")
	add(admin.AddUser(app.Editor), "cart-1")
	wantValues(t, admin.Want(200, "POST /targets/demo/calls", app.Call{Tool: "add_to_cart", Arguments: []byte(`{"sku": "00742"}`)}), "result.structuredContent.id", "cart-1")
	wantPage(t, submit(t, admin, 200, "/targets/demo/tool?name=checkout", "steps.1.arg.cart", "cart-2"), 200, `"status": "paid"`)
	add(admin, "cart-1", "anew", "on")
	changed := demoTarget
	changed.TimeoutSeconds = 77
	admin.Want(200, "PUT /targets/demo", changed)
	add(admin, "cart-1")
}
