//go:build browser

package report_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser starts the Chromium or Chrome that is on PATH.
func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(run *result.Run) {
	b.t.Helper()
	page := render(b.t, report.HTML, run)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page) }))
	b.t.Cleanup(server.Close)
	b.do(chromedp.Navigate(server.URL))
}

func (b browser) want(expression, want string) {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil || got != want {
		b.t.Errorf("%s\ngot %q (%v), want %q", expression, got, err, want)
	}
}

const (
	visibleTests = `[...document.querySelectorAll(".test > .row .name, .brief .name")].filter(e => e.checkVisibility()).map(e => e.textContent)`
	matchCount   = `document.querySelector("output").value`
)

func chooseStatus(status result.Status) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(`label:has([value="` + status + `"])`))
}

func TestBrowserFiltersAndSearches(t *testing.T) {
	b := newBrowser(t)
	b.open(sampleRun())
	b.want(`document.querySelector("h1").textContent`, "Failed")
	b.want(`document.querySelectorAll(".test[open]").length`, "4")

	b.do(chooseStatus(result.Failed))
	b.want(visibleTests, "test_launch_day,browse[SKU-999],test_checkout")
	b.do(chromedp.SendKeys(chromedp.CSS(`select[name="tag"]`), "money"))
	b.want(visibleTests, "test_checkout")

	b.do(chromedp.Click(chromedp.CSS(`.broken li:last-child a`)))
	b.want(`document.querySelector(":target .detail").checkVisibility()`, "true")

	// KeyEvent types its character even where the page cancels the key, so the slash comes as a bare event.
	b.want(`(document.dispatchEvent(new KeyboardEvent("keydown", {key: "/"})), document.activeElement.name)`, "search")
	b.do(chromedp.KeyEvent("GATEWAY slow"))
	b.want(visibleTests, "test_checkout")

	b.do(chromedp.EmulateViewport(360, 800))
	b.want(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
}

func TestBrowserSetsTrialsSideBySide(t *testing.T) {
	b := newBrowser(t)
	b.open(gatedRun())
	const rows = `new Set([...document.querySelectorAll(".test[open] .execution[open]")].map(e => e.offsetTop)).size`
	b.do(chromedp.EmulateViewport(1200, 800))
	b.want(rows, "1")
	b.do(chromedp.EmulateViewport(360, 800))
	b.want(rows, "2")
	b.want(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	b.do(chromedp.SendKeys(chromedp.CSS(`input[name="search"]`), "on its way"))
	b.want(matchCount, "2 tests match")
}

func TestBrowserFindsOneOf100000Cases(t *testing.T) {
	b := newBrowser(t)
	b.open(runOf(result.Failed, casesOf(100_000, 1000)...))
	b.want(`document.querySelectorAll("*").length < 3000`, "true")
	b.do(chooseStatus(result.Failed), chromedp.Click(chromedp.CSS(".rest button")))
	b.want(visibleTests+".length", "100")
	b.do(chooseStatus(""), chromedp.SendKeys(chromedp.CSS(`input[name="search"]`), "kettle 87654"))
	b.want(visibleTests, "browse[SKU-87654]")
	b.want(matchCount, "1 test matches")
}

func TestBrowserRunsNothingFromServerText(t *testing.T) {
	b := newBrowser(t)
	for _, text := range hostileTexts {
		b.open(hostileRun(text))
		b.do(chromedp.SendKeys(chromedp.CSS(`input[name="search"]`), "evil"))
		b.want(matchCount, "30 tests match")
		b.want(`[window.evil, document.images.length, document.querySelectorAll("h1").length]`, ",0,1")
	}
	// Should escaping ever fail, the page's policy still refuses the script.
	b.want(`(document.body.appendChild(Object.assign(document.createElement("script"), {text: "window.evil = 1"})), window.evil)`, "undefined")
}
