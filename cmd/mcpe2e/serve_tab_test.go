//go:build browser

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// tab does what a user does, and waits as they would.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

// newTab starts the Chromium or Chrome that is on PATH. An exception, or a breach of the content security policy, fails the test.
func newTab(t *testing.T, base string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1360, 860), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || strings.Contains(message.Text, "Content Security Policy") {
				t.Error(message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		<-heard
	})
	return &tab{t, ctx, base}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(path string) { b.do(chromedp.Navigate(b.base + path)) }

func (b *tab) keys(keys string) { b.do(chromedp.KeyEvent(keys)) }

func (b *tab) upload(id, file string) {
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#"+id), []string{file}))
}

// await tries an expression until it is true of a page that has loaded and is not being left. It may use field(id).
func (b *tab) await(expression string) {
	b.t.Helper()
	code := `{ const field = id => document.getElementById(id); window.confirm = () => true;
		Boolean(document.readyState === "complete" && !window.leaving && !document.querySelector("form[aria-busy]") && (` + expression + `)) }`
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](code)); err == nil && holds {
			return
		}
	}
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
	b.t.Fatalf("waited in vain for %s, at %s", expression, text)
}

func (b *tab) see(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
}

func (b *tab) heading(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector("h1").textContent === %q`, text))
}

// press clicks the first button, link or label that says this.
func (b *tab) press(label string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`(() => {
		const found = [...document.querySelectorAll("button, a, label")].find(e => e.textContent.trim() === %q && e.checkVisibility());
		navigation.onnavigate = () => { window.leaving = true };
		document.addEventListener("submit", event => { window.leaving = !event.defaultPrevented }, {once: true});
		found?.click();
		return found;
	})()`, label))
}

// fill sets fields, given as ids and values in turn.
func (b *tab) fill(idsAndValues ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(idsAndValues, 2) {
		b.await(fmt.Sprintf(`(e => {
			e.value = %q;
			return ["input", "change"].map(type => e.dispatchEvent(new Event(type, {bubbles: true})));
		})(field(%q))`, pair[1], pair[0]))
	}
}

// look demands that the page fits a phone and that each control has a label, and saves screenshots if asked to.
func (b *tab) look(name string) {
	b.t.Helper()
	b.await(`[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].every(e => e.labels.length || e.ariaLabel)`)
	b.await(`scrollTo(0, 0), scrollY === 0`)
	for _, width := range []int64{375, 1360} {
		b.do(chromedp.EmulateViewport(width, 760))
		if spare, err := chromedp.Run(b.ctx, chromedp.Evaluate[int](`document.documentElement.clientWidth - document.documentElement.scrollWidth`)); err != nil || spare < 0 {
			b.t.Errorf("%s is %d pixels wider than %d (%v)", name, -spare, width, err)
		}
		if folder := os.Getenv("MCPE2E_SCREENSHOTS"); folder != "" {
			image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)), image, 0o600)
			}
			if err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
