package main

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"mcpe2e/engine/web/app"
)

func TestTwoPeopleEditAFileAtOnce(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	editor := admin.AddUser(app.Editor)
	const path, excel = "/suites/s/file?file=a.csv", "\xef\xbb\xbfsku,note\r\n1,\"two\nlines\"\r\n2,b\r\n3,c\r\n"
	saveScript(admin, "s", 0, "", app.File{Path: "a.csv", Text: excel})
	replace := func(form url.Values, pairs ...string) url.Values {
		return typeIn(form, "text", strings.NewReplacer(pairs...).Replace(form.Get("text")))
	}
	wantFile := func(version string, pairs ...string) {
		t.Helper()
		wantValues(t, admin.Want(200, "GET /suites/s", nil), "version", version)
		if got, want := admin.Page("/suites/s/download?file=a.csv").Body, strings.NewReplacer(pairs...).Replace(excel); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	wantPage(t, admin.Post(path, admin.Page(path).Form("")), 303)
	wantFile("1")

	mine, theirs := admin.Page(path).Form(""), editor.Page(path).Form("")
	wantPage(t, editor.Post(path, replace(theirs, "2,b", "2,B")), 303)
	wantPage(t, admin.Post(path, replace(mine, "two", "TWO")), 303)
	wantFile("3", "2,b", "2,B", "two", "TWO")

	mine, theirs = admin.Page(path).Form(""), editor.Page(path).Form("")
	wantPage(t, editor.Post(path, replace(theirs, "3,c", "3,theirs", "sku", "SKU")), 303)
	page := wantPage(t, admin.Post(path, replace(mine, "3,c", "3,mine", "TWO", "two")), 409, "in 1 place", "3,theirs\n</pre>", "3,mine\n</pre>")
	choice := regexp.MustCompile(`keep-\w+`)
	// A choice does not settle a conflict with a still later change.
	wantPage(t, editor.Post(path, replace(editor.Page(path).Form(""), "3,theirs", "3,later")), 303)
	page = wantPage(t, admin.Post(path, typeIn(page.Form(""), choice.FindString(page.Body), "mine")), 409, "3,later")
	wantPage(t, admin.Post(path, typeIn(page.Form(""), choice.FindString(page.Body), "both")), 303)
	wantFile("6", "2,b", "2,B", "sku", "SKU", "3,c", "3,later\r\n3,mine")

	mine = admin.Page(path).Form("")
	submit(t, editor, 303, "/suites/s/remove?file=a.csv")
	page = wantPage(t, admin.Post(path, mine), 409, "removed or renamed")
	wantPage(t, admin.Post(path, page.Form("")), 303)
	wantValues(t, admin.Want(200, "GET /suites/s/versions/latest", nil), `files.#(path=="a.csv").text`, "~3,mine")
}

func TestAStaleUploadShowsTheOtherChangeAndKeepsItsFiles(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	editor := admin.AddUser(app.Editor)
	saveScript(admin, "s", 0, "")
	const path = "/suites/s/upload"
	mine := admin.Page("/suites/s").Form(path)
	wantPage(t, editor.Post(path, editor.Page("/suites/s").Form(path), app.FileOf("names.csv", []byte("name\r\nM\xfcller\r\n"))), 303)
	page := wantPage(t, admin.Post(path, mine, app.FileOf("names.csv", []byte("name\r\nM\xf6ller\r\n"))), 409, "editor@example.com", "Upload names.csv")
	wantPage(t, admin.Post(path, page.Form(path)), 303)
	wantPage(t, admin.Page("/suites/s/diff"), 200, "-Müller", "+Möller")
}

func TestADeletedSuiteCanBeFoundAndRestored(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	admin.Want(201, "POST /suites/s/versions", app.SuiteInput{Description: "Before each release", Files: []app.File{{Path: "rows.csv", Text: "a\n1\n"}}})
	wantPage(t, admin.Page("/build/test?suite=s"), 200, "rows.csv")
	submit(t, admin, 303, "/suites/s/delete")
	if strings.Contains(admin.Page("/build/test?suite=s").Body, "rows.csv") {
		t.Error("the builder offers a file of a deleted suite")
	}
	wantValues(t, admin.Want(200, "GET /suites", nil), "#", "0")
	const restore = "/suites/s/restore/1"
	wantPage(t, admin.Post(restore, wantPage(t, admin.Page("/suites"), 200, "Deleted suites").Form(restore)), 303)
	wantValues(t, admin.Want(200, "GET /suites/s", nil), "description", "Before each release")
}

func TestFilesWithOrdinaryNamesAreKeptAndRun(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	names := []string{"Prices & stock", "Ann's rows", "Ann’s #2 [final] {100%}; a=b!", "(old) €", "ราคาสินค้า", "a\u202fPM", "می\u200cروم"}
	var files []app.File
	for _, name := range names {
		script := "rows = csv.read(\"" + name + ".csv\")\ndef test_a(client):\n    assert.eq(len(rows), 1)\n"
		files = append(files, app.File{Path: name + ".csv", Text: "a\n1\n"}, app.File{Path: name + "_test.star", Text: script})
	}
	wantPage(t, admin.Post("/new/suite", url.Values{"name": {"s"}}, files...), 303)
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo"}))
	if got := run.Get("report.summary.passed").Int(); got != int64(len(names)) {
		t.Errorf("%d tests passed: %s", got, run.Get("report.errors"))
	}
	for _, file := range files {
		if got := admin.Page("/suites/s/download?file=" + url.QueryEscape(file.Path)).Body; got != file.Text {
			t.Errorf("%s: got %q", file.Path, got)
		}
	}
}

func TestADraftWhoseNameIsTakenMeanwhileGetsAnother(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	// A target takes one job at a time, so this run holds the draft in the queue.
	saveScript(admin, "slow", 0, "def test_a(client):\n    sleep(600)\n")
	slow := startRun(admin, app.RunRequest{Suite: "slow", Target: "demo"})
	path := submit(t, admin, 303, "/suites/draft/new", "start", "on", "suite", "d", "target", "demo").Header.Get("Location")
	saveScript(admin, "d", 0, "def test_theirs(): pass\n")
	submit(t, admin, 303, "/runs/"+slow+"/stop")
	admin.Want(200, "GET "+path+"/events", nil)
	wantPage(t, admin.Page(path), 200, `href="/suites/d-2">Read the draft`, "d was taken meanwhile")
	wantValues(t, admin.Want(200, "GET /suites/d", nil), "version", "1")
	wantValues(t, admin.Want(200, "GET /suites/d-2/versions/latest", nil), `files.#(path=="draft_test.star").text`, "~def test_")
}

func TestBuiltTestsKeepTheirNamesInAnyScript(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	fields := []string{
		"suite", "s", "target", "demo", "save", "only", "steps", "1", "steps.1.tool", "echo", "steps.1.arg.message", "hi",
		"groups", "1", "groups.1.steps", "1", "groups.1.steps.1.tool", "echo", "groups.1.steps.1.arg.message", "hi", "vus", "1", "duration", "1", "think", "200",
		"pairs", "1", "pairs.1.query", "q", "pairs.1.expected", "e",
	}
	// The first two differ only in a tone mark.
	cases := []struct{ kind, title, name string }{
		{"test", "ข้าว ๑", "ข้าว_๑"}, {"test", "ข่าว ๑", "ข่าว_๑"}, {"test", "\u2714\ufe0f Cafe\u0301", "café"},
		{"load", "ค้นหาสินค้า", "ค้นหาสินค้า"}, {"benchmark", "कीमत जाँच", "कीमत_जाँच"},
	}
	for _, c := range cases {
		submit(t, admin, 303, "/build/"+c.kind, append([]string{"title", c.title}, fields...)...)
	}
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "demo"}))
	wantValues(t, run, "report.tests.#", "5", "report.summary.passed", "4")
	for _, c := range cases {
		wantValues(t, run, `report.tests.#(file=="`+c.name+`_test.star").id`, "~::test_"+c.name)
	}
}

func TestASuiteOfYAMLAloneIsRun(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", guardedTarget(t))
	cases := app.File{Path: "shop_test.yaml", Text: "test_cases:\n  - {name: price, query: How much?, expected_tools: search}\n"}
	admin.Want(201, "POST /suites/s/versions", app.SuiteInput{Files: []app.File{cases}})
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "shop"})), "report.tests.#.name", `["price"]`)
}
