//go:build browser

package main

import (
	"os"
	"path/filepath"
	"testing"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

// warnsOnLeaving is true while the page would ask before it is left.
const warnsOnLeaving = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`

// lookInBothThemes is look, in the light theme and then the dark.
func (b *tab) lookInBothThemes(name string) {
	b.t.Helper()
	for _, theme := range []string{"light", "dark"} {
		b.await(`document.documentElement.dataset.theme = "` + theme + `"`)
		b.look(name + "-" + theme)
	}
}

func TestBrowserLosesNoWork(t *testing.T) {
	server, other, _ := serveForTest(t)
	submit(t, other, 303, "/new/demo")
	saveScript(other, "shop", 0, "", app.File{Path: "prices.csv", Text: "sku,price\n00742,34.50\n01377,12.00\n"})
	b := newTab(t, server.URL)
	signIn := func() {
		b.fill("email", "admin@example.com", "password", webtest.Password)
		b.press("Sign in")
	}
	b.open("/targets/demo/edit")
	signIn()
	b.heading("Edit demo")
	b.await(`!(` + warnsOnLeaving + `)`)
	b.fill("description", "Mine", "environment", "staging")
	submit(t, other, 303, "/targets/demo/edit", "kind", "demo", "environment", "production", "description", "A small shop that is built into mcpe2e.")
	b.press("Save and test the connection")
	b.see("has changed since you opened the page")
	b.await(`!field("allow_load").checked && field("description").value === "Mine" && ` + warnsOnLeaving)
	b.lookInBothThemes("stale-target")
	b.fill("protocol", "yesterday")
	b.press("Save and test the connection")
	b.see("yesterday")
	b.lookInBothThemes("demo-error")
	b.fill("protocol", "")
	b.press("Save and test the connection")
	b.see("The target is saved")

	b.open("/suites/shop/file?file=prices.csv")
	b.fill("text", "sku,price\n00742,29.50\n01377,12.00\n")
	submit(t, other, 303, "/suites/shop/file?file=prices.csv", "version", "1", "path", "prices.csv", "text", "sku,price\n00742,36.00\n01377,12.00\n02001,5.00\n")
	b.press("Save a version")
	b.see("Both changed line 2")
	b.await(warnsOnLeaving)
	b.lookInBothThemes("conflict")
	b.press("Yours")
	b.press("Save a version")
	b.see("merged with the changes up to version 2")
	b.await(`field("text").value === "sku,price\n00742,29.50\n01377,12.00\n02001,5.00\n" && !(` + warnsOnLeaving + `)`)

	upload := filepath.Join(t.TempDir(), "Prices & stock.csv")
	if err := os.WriteFile(upload, []byte("sku\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.open("/new/suite")
	b.fill("name", "shop", "description", "Last year's prices")
	b.upload("files", upload)
	b.press("Create the suite")
	b.see("already")
	b.lookInBothThemes("kept-files")
	b.fill("name", "old")
	b.press("Create the suite")
	b.see("Prices & stock.csv")
	saveScript(other, "old", 1, "")
	b.press("Remove")
	b.see("see the versions")
	b.lookInBothThemes("stale-suite")
	b.press("Delete this suite")
	b.see("This suite is deleted")
	b.lookInBothThemes("deleted-versions")
	b.open("/suites")
	b.lookInBothThemes("deleted-suites")

	other.Want(200, "PUT /models/openai/m", app.Model{APIKey: "not-a-real-key"})
	b.open("/models?name=openai/m")
	b.fill("base_url", server.URL)
	b.press("Save the model")
	b.see("Enter the key again")
	b.lookInBothThemes("secret-again")

	b.open("/channels")
	b.press("Email")
	b.lookInBothThemes("email-channel")

	b.open("/users")
	other.Want(200, "PUT /users/admin@example.com", app.UserInput{Role: app.Admin, Name: "Admin"})
	b.press("Save")
	b.see("has changed since you opened the page")
	b.lookInBothThemes("stale-user")

	b.open("/account")
	b.fill("name", "nightly CI")
	b.await(`(window.ending ??= fetch("/signout", {method: "POST", body: new URLSearchParams({csrf: document.querySelector("[name=csrf]").value})}).then(() => window.ended = true)) && window.ended`)
	b.press("Make a token")
	b.see("your form comes back")
	b.lookInBothThemes("held-form")
	signIn()
	b.see("Your session had ended")
	b.press("Make a token")
	b.see("mcpe2e_token_")
	b.await(`location.reload(), true`)
	b.see("no longer kept")
	wantValues(t, other.Want(200, "GET /tokens", nil), "#.name", `["nightly CI"]`)

	b.open("/build/test")
	b.fill("title", "Kettle", "suite", "shop")
	b.await(`window.typed = true, field("title").focus(), true`)
	b.keys("\r")
	b.await(`!window.typed && field("title").value === "Kettle" && ` + warnsOnLeaving)
}
