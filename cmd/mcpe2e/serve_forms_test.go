package main

import (
	"cmp"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcpe2e/engine/web"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui"
	"mcpe2e/engine/web/webtest"
)

// wantPage demands a page's status, and texts that it holds.
func wantPage(t *testing.T, page webtest.Answer, status int, texts ...string) webtest.Answer {
	t.Helper()
	_, content, _ := strings.Cut(html.UnescapeString(page.Body), "<main")
	if page.Status != status {
		t.Fatalf("got status %d, want %d: %.1500s", page.Status, status, content)
	}
	for _, text := range texts {
		if !strings.Contains(content, text) {
			t.Errorf("%q is not in %.3000s", text, content)
		}
	}
	return page
}

// typeIn sets fields of a form, given as names and values in turn.
func typeIn(form url.Values, pairs ...string) url.Values {
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	return form
}

// saveOneOfEach stores a target, a suite, a schedule and a channel, all named 1, as examplePath names them.
func saveOneOfEach(admin *webtest.Client) {
	admin.Want(200, "PUT /targets/1", demoTarget)
	admin.Want(200, "POST /targets/1/inspection", nil)
	admin.Want(200, "PUT /models/openai/1", app.Model{APIKey: "not-a-real-key"})
	admin.Want(200, "PUT /channels/1", app.Channel{Kind: "webhook", URL: admin.Server().URL + "/nowhere"})
	saveScript(admin, "1", 0, "def test_a(): pass\n")
	saveScript(admin, "1", 1, "def test_b(): pass\n")
	admin.Want(200, "PUT /schedules/1", app.Schedule{Cron: "@yearly", Run: app.RunRequest{Suite: "1", Target: "1"}})
}

// everyForm collects every form of every page, as a browser would send it.
func everyForm(t *testing.T, admin *webtest.Client) map[string]url.Values {
	forms := map[string]url.Values{}
	links := regexp.MustCompile(`href="(/[^"]*)"`)
	for paths, i := []string{"/"}, 0; i < len(paths); i++ {
		page := admin.Page(paths[i])
		for action, form := range page.Forms() {
			if action == "" {
				action = paths[i]
			}
			if forms[action] = form; !form.Has(ui.SeenField) || form.Get(ui.SeenField) == "0" {
				t.Errorf("the form for %s on %s sends no version", action, paths[i])
			}
		}
		for _, link := range links.FindAllStringSubmatch(page.Body, -1) {
			if path := html.UnescapeString(link[1]); !slices.Contains(paths, path) && !strings.HasPrefix(path, kernel.APIPrefix) && !strings.HasPrefix(path, kernel.SignInPath) {
				paths = append(paths, path)
			}
		}
	}
	return forms
}

func TestEveryFormRedirectsAndAStaleOneChangesNothing(t *testing.T) {
	t.Parallel()
	server, admin, _ := serveForTest(t)
	admin.AddUser(app.Viewer)
	saveOneOfEach(admin)
	admin.Finish(startRun(admin, app.RunRequest{Suite: "1", Target: "1"}))

	forms := everyForm(t, admin)
	if delete(forms, "/signout"); len(forms) < 25 {
		t.Fatalf("only %d forms were found", len(forms))
	}

	// Then everything changes, and no form from before may undo that.
	admin.Want(200, "PUT /users/viewer@example.com", app.UserInput{Role: app.Viewer, Disabled: true})
	admin.Want(200, "PUT /targets/1", app.Target{Connection: demoTarget.Connection, Description: "theirs"})
	admin.Want(200, "PUT /models/openai/1", app.Model{BaseURL: server.URL})
	admin.Want(200, "PUT /channels/1", app.Channel{Kind: "slack"})
	admin.Want(200, "PUT /schedules/1", app.Schedule{Cron: "0 0 2 1 *", Run: app.RunRequest{Suite: "1", Target: "1"}})
	saveScript(admin, "1", 2, "def test_theirs(): pass\n")
	stored := func() (all string) {
		for _, call := range []string{"/users", "/targets", "/models", "/channels", "/suites/1/versions/latest", "/suites/1"} {
			all += admin.Want(200, "GET "+call, nil).Body
		}
		return all + admin.Want(200, "GET /schedules", nil).Get("#.[name,cron,paused]").Raw
	}
	before := stored()
	for action, form := range forms {
		if strings.Contains(action, "/file?") {
			continue // the editor merges instead
		}
		admin.Post(action, form, app.File{Path: "new.csv", Text: "a\n"})
		if after := stored(); after != before {
			t.Fatalf("the stale form for %s changed\n%s to\n%s", action, before, after)
		}
	}

	for _, route := range web.Routes(web.Options{}) {
		if route.Method == http.MethodGet || strings.HasPrefix(route.Path, kernel.APIPrefix) {
			continue
		}
		c := admin
		if route.Path == "/signout" {
			c = server.SignIn("admin@example.com")
		}
		for _, body := range []string{"add=rows", "name=x&preview="} {
			answer := c.Do(route.Method, examplePath(route), []byte(body), "Content-Type", "application/x-www-form-urlencoded")
			if answer.Status != http.StatusSeeOther {
				t.Errorf("%s %s with %s: got status %d, want a redirect", route.Method, route.Path, body, answer.Status)
			} else if next := c.Page(answer.Header.Get("Location")); next.Status == http.StatusInternalServerError || strings.Contains(next.Body, "no longer kept") || strings.Contains(next.Body, "nothing to GET") {
				t.Errorf("%s %s with %s leads to status %d: %.3000s", route.Method, route.Path, body, next.Status, next.Body)
			}
		}
	}
}

func TestTwoPeopleEditATargetAtOnce(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	other := admin.Server().Welcome(admin.Want(201, "POST /users", app.UserInput{Email: "other@example.com", Role: app.Admin}).Get("url").Str, "")
	submit(t, admin, 303, "/new/demo")
	const path = "/targets/demo/edit"
	mine, theirs := admin.Page(path).Form(""), other.Page(path).Form("")
	other.Want(200, "POST /targets/demo/inspection", nil) // which changes nothing that a form holds
	theirs.Del("allow_load")
	wantPage(t, other.Post(path, typeIn(theirs, "environment", "production")), 303)

	// Adding a row must not make the form look current.
	mine = wantPage(t, admin.Post(path, typeIn(mine, "description", "mine", "environment", "staging", "add", "env")), 200).Form("")
	refused := wantPage(t, admin.Post(path, mine), 409, "<b>other@example.com</b> changed it",
		"Allow load tests</b>: on → off.\n<span", "Environment</b>: demo → production.\n<b class=\"warn\">You changed this too")
	wantValues(t, admin.Want(200, "GET /targets/demo", nil), "environment", "production")
	wantPage(t, admin.Post(path, refused.Form("")), 303)
	wantValues(t, admin.Want(200, "GET /targets/demo", nil), "description", "mine", "environment", "staging", "allow_load", "")

	mine = admin.Page(path).Form("")
	other.Want(204, "DELETE /targets/demo", nil)
	wantPage(t, admin.Post(path, typeIn(mine, "description", "still here")), 409, "</b> deleted it", "still here")
	admin.Want(404, "GET /targets/demo", nil)
}

func TestAStaleUsersPageShowsTheOtherChange(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.AddUser(app.Viewer)
	const path = "/users/viewer@example.com"
	form := admin.Page("/users").Form(path)
	admin.Want(200, "PUT "+path, app.UserInput{Role: app.Viewer, Disabled: true})
	form = wantPage(t, admin.Post(path, typeIn(form, "new_role", "editor")), 409, "disabled: false → true").Form(path)
	wantPage(t, admin.Post(path, typeIn(form, "new_role", "editor")), 303)
	wantValues(t, admin.Want(200, "GET /users", nil), "1.role", "editor", "1.disabled", "true")
}

func TestAFormAsksAgainForASecretThatItCannotKeep(t *testing.T) {
	t.Parallel()
	server, admin, _ := serveForTest(t)
	// Nothing connects to these mail servers.
	mail := app.Channel{Kind: "email", Server: "smtp://mail.invalid:25", User: "qa", Password: "not-a-real-password", From: "a@example.com", To: []string{"b@example.com"}}
	target := app.Target{Connection: app.Connection{Address: app.Address{URL: server.URL}, Headers: []app.Setting{{Name: "X-Tenant", Value: "not-a-real-tenant"}}}}
	for _, c := range []struct {
		api          string
		thing        any
		page, action string
		change       []string
		secret       string
	}{
		{"/models/openai/m", app.Model{APIKey: "not-a-real-key"}, "/models?name=openai/m", "/models", []string{"base_url", server.URL}, "api_key"},
		{"/channels/c", mail, "/channels?name=c", "/channels", []string{"server", "smtp://mail.invalid:587"}, "password"},
		{"/targets/t", target, "/targets/t/edit", "", []string{"headers.1.plain", "on"}, "headers.1.value"},
	} {
		admin.Want(200, "PUT "+c.api, c.thing)
		path := cmp.Or(c.action, c.page)
		wantPage(t, admin.Post(path, admin.Page(c.page).Form(c.action)), 303)
		refused := wantPage(t, admin.Post(path, typeIn(admin.Page(c.page).Form(c.action), c.change...)), 400, " again")
		wantPage(t, admin.Post(path, typeIn(refused.Form(c.action), c.secret, "another")), 303)
	}
	wantPage(t, admin.Post("/models", typeIn(wantPage(t, admin.Page("/models?name=openai/m"), 200, "Remove the stored key").Form("/models"), "drop_key", "on")), 303)
	wantValues(t, admin.Want(200, "GET /models", nil), "0.has_key", "")

	// A program that sends no key to a new address still drops it.
	wantValues(t, admin.Want(200, "PUT /models/openai/m", app.Model{APIKey: "not-a-real-key"}), "has_key", "true")
	wantValues(t, admin.Want(200, "PUT /models/openai/m", app.Model{BaseURL: server.URL}), "has_key", "")
}

func TestReloadingRepeatsNothingAndAnswersStayPrivate(t *testing.T) {
	t.Parallel()
	server, admin, _ := serveForTest(t)
	made := wantPage(t, submit(t, admin, 200, "/account/tokens", "name", "ci"), 200, "mcpe2e_token_")
	if again := wantPage(t, admin.Page(made.Header.Get("Content-Location")), 200, "no longer kept"); strings.Contains(again.Body, "mcpe2e_token_") {
		t.Error("the token was shown twice")
	}
	wantValues(t, admin.Want(200, "GET /tokens", nil), "#", "1")

	submit(t, admin, 303, "/new/demo")
	answer := submit(t, admin, 200, "/targets/demo/tool?name=search", "steps.1.arg.query", "kettle").Header.Get("Content-Location")
	wantPage(t, admin.Page(answer), 200, "00742")
	wantValues(t, admin.Want(200, "GET /audit?action=target.call", nil), "#", "1")
	if page := server.SignIn("admin@example.com").Page(answer); strings.Contains(page.Body, "Blue Kettle") {
		t.Error("another browser was shown the answer")
	}
	admin.AddUser(app.Viewer)
	admin.Want(200, "POST /session", app.Login{Email: "viewer@example.com", Password: webtest.Password})
	if page := admin.Page(answer); strings.Contains(page.Body, "Blue Kettle") {
		t.Error("the next user of the browser was shown the answer")
	}
}

func TestARefusedFormKeepsItsTextAndFiles(t *testing.T) {
	t.Parallel()
	server, admin, _ := serveForTest(t)
	rows := app.FileOf("rows.csv", []byte("name\r\nM\xfcller\r\n"))
	refused := wantPage(t, admin.Post("/new/suite", typeIn(admin.Page("/new/suite").Form(""), "name", "no spaces"), rows), 400, "rows.csv", "data-posted")
	wantPage(t, admin.Post("/new/suite", typeIn(refused.Form(""), "name", "s")), 303)
	wantValues(t, admin.Want(200, "GET /suites/s/versions/latest", nil), "files.#.path", `["rows.csv"]`)
	if got := admin.Page("/suites/s/download?file=rows.csv").Body; got != string(rows.Content()) {
		t.Errorf("got %q", got)
	}
	for _, kind := range []string{"demo", "command"} {
		page := submit(t, admin, 400, "/new/target", "name", "t", "kind", kind, "command", "node", "protocol", "yesterday")
		if !strings.Contains(page.Body, `<p class="banner bad" role="alert">`) || regexp.MustCompile(`id="url"[^>]*aria-invalid`).MatchString(page.Body) {
			t.Errorf("the error of a %s target is hidden", kind)
		}
	}

	// A browser sends its token in the form alone.
	browser := server.SignIn("admin@example.com")
	browser.CSRF = ""
	form := typeIn(browser.Page("/suites/s/file").Form(""), "path", "notes.txt", "text", "an hour's work")
	wantPage(t, browser.Post("/signout", browser.Page("/").Form("/signout")), 303)
	signIn := browser.Page(browser.Post("/suites/s/file", form).Header.Get("Location")).Form("/signin")
	back := wantPage(t, browser.Post("/signin", typeIn(signIn, "email", "admin@example.com", "password", webtest.Password)), 200, "session had ended", "an hour's work")
	// The token of the earlier session is no better now that there is a new one.
	wantPage(t, browser.Post("/suites/s/file", form), 200, "session had ended", "an hour's work")
	wantValues(t, admin.Want(200, "GET /suites/s", nil), "version", "1")
	wantPage(t, browser.Post("/suites/s/file", back.Form("")), 303)
	wantValues(t, admin.Want(200, "GET /suites/s/versions/latest", nil), "files.0.text", "an hour's work")
}

func TestAFormSentAfterItsSessionIsShownOnlyToItsRole(t *testing.T) {
	t.Parallel()
	_, browser, _ := serveForTest(t)
	browser.AddUser(app.Viewer)
	browser.CSRF = ""
	const secret = "not-for-the-next-user"
	form := typeIn(browser.Page("/new/target").Form(""), "name", "t", "client_secret", secret)
	wantPage(t, browser.Post("/signout", browser.Page("/").Form("/signout")), 303)
	_, id, _ := strings.Cut(browser.Post("/new/target", form).Header.Get("Location"), "sent%3D")
	for _, email := range []string{"", "viewer@example.com", "admin@example.com"} {
		if email != "" {
			browser.Want(200, "POST /session", app.Login{Email: email, Password: webtest.Password})
		}
		if shown := strings.Contains(browser.Page("/signin?sent="+id).Body, secret); shown != (email == "admin@example.com") {
			t.Errorf("signed in as %q: the secret was shown: %t", email, shown)
		}
	}
}

func TestAnOldPageDoesNotReplaceANewerBaseline(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/demo")
	saveScript(admin, "s", 0, "def test_a(client):\n    client.tools()\n")
	mine, theirs := startRun(admin, app.RunRequest{Suite: "s", Target: "demo"}), startRun(admin, app.RunRequest{Suite: "s", Target: "demo"})
	admin.Finish(mine)
	admin.Finish(theirs)
	action := "/runs/" + mine + "/baseline"
	form := admin.Page("/runs/" + mine).Form(action)
	admin.Want(204, "PUT /runs/"+theirs+"/baseline", nil)

	refused := wantPage(t, admin.Post(action, form), 409, "The baseline has changed since you opened the page")
	wantValues(t, admin.Want(200, "GET /runs/"+theirs, nil), "is_baseline", "true")
	wantPage(t, admin.Post(action, refused.Form(action)), 303)
	wantValues(t, admin.Want(200, "GET /runs/"+mine, nil), "is_baseline", "true")
}
