//go:build browser

package main

import (
	"os"
	"path/filepath"
	"testing"

	"mcpe2e/engine/web/webtest"
)

// TestBrowserWalksANewUsersWay saves screenshots of its pages if $MCPE2E_SCREENSHOTS names a folder.
func TestBrowserWalksANewUsersWay(t *testing.T) {
	server := webtest.Serve(t, "mcpe2e", filepath.Join(t.TempDir(), "data"))
	b := newTab(t, server.URL)
	for _, stage := range []func(*tab){
		func(b *tab) { walkIn(b, server.Link) }, walkTargets, walkTest, walkSuite, walkLoad, walkSchedule, walkBenchmark, walkLapse, walkAdmin,
	} {
		stage(b)
	}
}

func walkIn(b *tab, link string) {
	b.open(link[len(b.base):])
	b.fill("email", "admin@example.com", "name", "Admin", "password", webtest.Password, "repeated", "another password")
	b.press("Save and sign in")
	b.see("The two passwords differ")
	b.look("welcome")
	b.fill("password", webtest.Password, "repeated", webtest.Password)
	b.press("Save and sign in")
	b.see("Three steps lead to the first answer")
	b.press("Sign out")
	b.see("Forgot your password?")
	b.open("/suites")
	b.look("signin")
	b.keys("\t\t\tadmin@example.com\t" + webtest.Password + "\r")
	b.see("No suite yet")
	for _, name := range []string{"targets", "suites", "runs", "schedules", "models", "channels", ""} {
		b.open("/" + name)
		b.look("empty-" + name)
	}
}

func walkTargets(b *tab) {
	b.press("Add the demo server")
	b.see("Connected")
	b.see("shop://catalog")
	b.look("target")

	b.open("/new/target")
	b.fill("name", "staging", "environment", "staging", "url", "ftp://127.0.0.1")
	b.press("Add a header")
	b.fill("headers.1.name", "Authorization", "headers.1.value", "Bearer not-a-real-token")
	b.press("Save and test the connection")
	b.await(`document.activeElement.id === "url" && document.activeElement.ariaInvalid && field("headers.1.name").value === "Authorization"`)
	b.look("target-form")
	b.press("The demo server")
	b.press("Save and test the connection")
	b.see("Connected")

	b.open("/targets/demo")
	b.press("search")
	b.fill("steps.1.arg.query", "blue kettle")
	b.press("Call the tool")
	b.see("00742")
	b.look("tool")
}

func walkTest(b *tab) {
	b.press("Make this a test")
	b.fill("title", "A kettle goes in the cart")
	b.press("Add a check")
	b.fill("steps.1.checks.1.path", "items[0].price", "steps.1.checks.1.value", "34.5")
	b.press("Add a step")
	b.await(`document.activeElement.id === "steps.2.tool"`)
	b.fill("steps.2.tool", "add_to_cart", "steps.2.arg.sku", "${step1.items[0].sku}", "steps.2.arg.quantity", "2", "suite", "smoke")
	b.see(`"sku": text_at(1, step1, "items", 0, "sku"), "quantity": 2`)
	b.look("build-test")
	b.press("Save and run")
	b.heading("Passed")
	b.press("Make it the baseline")
	b.see("Clear the baseline")
}

func walkSuite(b *tab) {
	b.open("/suites/smoke")
	upload := filepath.Join(b.t.TempDir(), "products.csv")
	if err := os.WriteFile(upload, []byte("sku,name\r\n00742,Blue Kettle\r\n"), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.upload("files", upload)
	b.press("Upload")
	b.see("products.csv")
	b.see("The scripts compile")
	b.look("suite")
	b.press("a_kettle_goes_in_the_cart_test.star")
	b.await(`field("text").value = field("text").value.replace("34.5", "29.5")`)
	b.press("Save a version")
	b.see("The scripts compile")
	b.look("file")
	b.open("/suites/smoke/diff")
	b.see(`+    assert.eq(field(1, step1, "items", 0, "price"), 29.5, `)
	b.look("diff")

	b.open("/new/run")
	b.look("run-form")
	b.await(`field("suite").value === "" && field("target").value === ""`)
	b.fill("suite", "smoke", "target", "demo")
	b.press("Start the run")
	b.heading("Failed")
	b.look("run")
	b.press("Compare")
	b.see("newly failing")
	b.look("compare")
	b.open("/")
	b.see("Not ready")
	b.look("home")

	b.open("/suites/smoke/versions")
	b.look("versions")
	b.press("Restore")
	b.see("Version 2 is restored, as version 4")
	b.press("Run")
	b.fill("target", "demo")
	b.press("Start the run")
	b.heading("Passed")
	b.press("History")
	b.see("Pass rate")
	b.look("runs")
}

func walkLoad(b *tab) {
	b.open("/build/load?suite=load")
	b.fill("title", "Busy hour", "groups.1.name", "browse", "groups.1.weight", "3", "groups.1.steps.1.tool", "search", "groups.1.steps.1.arg.query", "kettle")
	b.press("Add a group")
	b.await(`document.activeElement.id === "groups.2.name"`)
	b.keys("buy\t1\t\t\r")
	b.fill("groups.2.steps.1.tool", "add_to_cart", "groups.2.steps.1.arg.sku", "00742")
	b.press("Add a limit")
	b.fill("limits.2.tool", "search", "limits.2.p95", "800", "vus", "500")
	b.see("demo allows at most 50 users")
	b.fill("vus", "4", "rate", "20", "ramp", "2", "duration", "120")
	b.see(`duration = "120s"`)
	b.look("build-load")
	b.press("Save and run")
	b.await(`document.querySelectorAll("#live-load .chart .hover").length > 12`)
	b.look("live")
	b.press("Stop")
	b.heading("Interrupted")
	b.see("stopped by admin@example.com")
	b.look("stopped")
}

func walkSchedule(b *tab) {
	b.open("/suites/smoke")
	b.press("Schedule")
	b.fill("name", "nightly", "target", "demo", "cron", "30 2 * * *", "time_zone", "Asia/Tokyo")
	b.see("02:30 JST")
	b.look("schedule-form")
	b.press("Save the schedule")
	b.press("Pause")
	b.see("The schedule is paused")
	b.press("Run now")
	b.heading("Passed")
	b.see("by the schedule nightly")
	b.open("/schedules")
	b.look("schedules")
}

func walkBenchmark(b *tab) {
	b.open("/build/benchmark?suite=agent")
	b.fill("title", "Prices", "pairs.1.query", "How much is the blue kettle?", "pairs.1.expected", "34.50 dollars", "pairs.1.tool", "search", "trials", "3")
	b.see("trials = 3")
	b.look("build-benchmark")
	b.press("Save")
	b.see("The scripts compile")
}

// walkLapse ends the session under an open page, as another tab or the twelfth hour does.
func walkLapse(b *tab) {
	const signOut = `fetch("/signout", {method: "POST", body: new URLSearchParams({csrf: document.querySelector("[name=csrf]").value})})`
	b.open("/suites/smoke/file")
	b.fill("path", "notes.txt", "text", "an hour's work")
	b.await(signOut + `.then(() => window.signedOut = true)`)
	b.await(`window.signedOut`)
	b.press("Save a version")
	b.see("Your session has ended")
	b.look("lapsed")
	b.await(`fetch("/signin", {method: "POST", body: new URLSearchParams({email: "admin@example.com", password: "` + webtest.Password + `"})}).then(() => window.signedOut = false)`)
	b.await(`!window.signedOut`)
	b.press("Save a version")
	b.see("Saved as a new version")
	b.await(`field("text").value === "an hour's work"`)

	b.open("/new/run?suite=load&target=demo")
	b.press("Start the run")
	b.heading("Running")
	b.await(signOut)
	b.heading("Sign in")
	b.fill("email", "admin@example.com", "password", webtest.Password)
	b.press("Sign in")
	b.press("Stop")
	b.heading("Interrupted")
}

func walkAdmin(b *tab) {
	b.open("/users")
	b.fill("email", "viewer@example.com")
	b.press("Add, and show their link")
	b.see("/welcome?token=")
	b.look("users")
	b.open("/account")
	b.fill("name", "CI")
	b.press("Make a token")
	b.see("mcpe2e_token_")
	b.look("account")
	b.open("/models")
	b.fill("name", "openai/stand-in", "api_key", "not-a-real-key", "base_url", b.base)
	b.press("Save the model")
	b.see("The model is saved")
	b.look("models")
	b.press("Delete")
	b.see("No model yet")
	b.open("/audit")
	b.press("Light / dark")
	b.look("audit")
	b.open("/")
	b.await(`document.documentElement.dataset.theme === "dark"`)
	b.look("home-dark")
}
