//go:build browser

package main

import (
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/chromedp/chromedp"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

const twoFaultsScript = `
def echo(client):
    client.call("echo", {"message": "hi"})

def test_the_price_of_a_kettle_in_the_spring_catalogue():
    assert.eq(43.5, 34.5, "the price of the blue kettle, with tax and without delivery")

def test_busy_hour():
    load(vus = 1, iterations = 20, mix = echo, thresholds = ["p50 < 0.001ms", "max < 0.002ms"])
`

// lookOnAPhone is look in both themes. It also demands that a phone's width cuts no text and hides no control.
func (b *tab) lookOnAPhone(name string, texts ...string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 760))
	for _, text := range texts {
		b.see(text)
	}
	b.await(`[...document.querySelectorAll("main :is(.note, td, button, select)")].every(e => !e.checkVisibility() || e.closest("section .scroll") ||
		e.scrollWidth <= e.clientWidth + 1 && e.getBoundingClientRect().right <= innerWidth)`)
	for _, theme := range []string{"dark", "light"} {
		b.await(`document.documentElement.dataset.theme = "` + theme + `"`)
		b.look(name + "-" + theme)
	}
}

func TestBrowserShowsOneStateOnEveryPage(t *testing.T) {
	server, admin, _ := serveForTest(t)
	shop := registerChangingShop(t, admin)
	hook := httptest.NewServer(http.NotFoundHandler())
	defer hook.Close()
	admin.Want(200, "PUT /channels/team", app.Channel{Kind: "webhook", URL: hook.URL})
	admin.Want(200, "PUT /schedules/nightly", app.Schedule{Cron: "@yearly", Run: app.RunRequest{Suite: "smoke", Target: "shop"}, Channels: []string{"team"}})
	admin.AddUser(app.Editor)
	baseline := runNightly(admin).Get("id").Str
	admin.Want(204, "PUT /runs/"+baseline+"/baseline", nil)

	b := newTab(t, server.URL)
	b.open("/")
	b.fill("email", "admin@example.com", "password", webtest.Password)
	b.press("Sign in")
	b.see("1 of 1 target ready")
	shop.RemoveTools("spare")
	regressed := runNightly(admin).Get("id").Str
	b.see("0 of 1 target ready") // The page was not loaded again.
	b.open("/runs/" + regressed)
	b.lookOnAPhone("regressed", "Not ready", "spare")
	b.open("/runs/" + baseline + "/compare?with=" + regressed)
	b.lookOnAPhone("compared", "1 regression")

	shop.offer("spare")
	other := app.RunRequest{Suite: "smoke", Target: "shop"}
	other.Vars = map[string]string{"want": "Müller"}
	failed := admin.Finish(startRun(admin, other)).Get("id").Str
	runNightly(admin)
	other.Vars, other.Match = nil, "echo"
	admin.Finish(startRun(admin, other))
	b.open("/runs?suite=smoke&target=shop")
	b.lookOnAPhone("history", "filtered", "baseline", "want=Müller")
	b.await(`[...document.querySelectorAll(".bar.bad")].some(bar => bar.getBBox().height > 0)`)
	b.await(`[...document.querySelectorAll("time")].every(time => time.textContent.endsWith("UTC"))`)
	b.open("/runs/" + failed)
	b.press("Set that run aside")
	b.see("1 of 1 target ready")

	loadable := demoTarget
	loadable.AllowLoad = true
	admin.Want(200, "PUT /targets/demo", loadable)
	saveScript(admin, "prices", 0, twoFaultsScript)
	b.open("/runs/" + admin.Finish(startRun(admin, app.RunRequest{Suite: "prices", Target: "demo"})).Get("id").Str)
	b.lookOnAPhone("failures")
	b.await(`["got 43.5, want 34.5", "prices", "demo", "p50 <", "max <"].every(text => document.querySelector(".verdict").innerText.includes(text))`)
	b.open("/")
	b.lookOnAPhone("states", "Not ready")
	b.press("Choose suites")
	b.lookOnAPhone("counted", "Suites that count for demo")
	b.press("Leave it out")
	b.see("no suite counts for it")

	saveScript(admin, "slow", 0, slowScript)
	stopped := startRun(admin, app.RunRequest{Suite: "slow", Target: "demo"})
	awaitEvent(t, admin, stopped, `"type":"test_end"`)
	admin.Want(202, "POST /runs/"+stopped+"/stop", nil)
	admin.Finish(stopped)
	b.open("/runs/" + stopped)
	b.lookOnAPhone("unfinished", "Interrupted")

	admin.Want(502, "POST /channels/team/test", nil)
	loadable.MaxVUs = 7
	admin.Want(200, "PUT /targets/demo", loadable)
	for page, text := range map[string]string{"schedules": "Not delivered", "users": "Disabled", "audit": "max_vus: 50 → 7", "targets": "shop", "channels": "Send a test", "new/run": "Start the run"} {
		b.open("/" + page)
		b.lookOnAPhone(path.Base(page), text)
	}
}
