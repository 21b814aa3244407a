//go:build browser

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"mcpe2e/engine/web/webtest"
)

func TestBrowserBuildsReopensAndChangesTests(t *testing.T) {
	server := webtest.Serve(t, "mcpe2e", filepath.Join(t.TempDir(), "data"))
	submit(t, server.FirstAdmin(), 303, "/new/demo")
	b := newTab(t, server.URL)
	b.open("/signin")
	b.fill("email", "admin@example.com", "password", webtest.Password)
	b.press("Sign in")
	b.see("Targets")
	for _, stage := range []func(*tab){buildByTrying, mendInTheBuilder, buildFromRows, changeALoad, changeABenchmark, editByHand} {
		stage(b)
	}
}

// click presses the control that a selector finds.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%q).click(), true`, selector))
}

func (b *tab) holds(id, value string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`field(%q).value === %q`, id, value))
}

func buildByTrying(b *tab) {
	b.open("/build/test?suite=shop")
	b.fill("title", "Buy a kettle", "steps.1.tool", "add_to_cart", "steps.1.arg.sku", "00742")
	b.press("Try this step")
	b.see("The answer, when last tried")
	b.press("Add a step")
	b.fill("steps.2.tool", "checkout")
	b.await(`field("steps.2.arg.cart")`)
	b.fill("steps.2.source", "${step1.id}", "steps.2.destination", "arg.cart")
	b.click(`[name=use][value="steps.2."]`)
	b.holds("steps.2.arg.cart", "${step1.id}")
	// What is typed while a step is tried is kept, and the step is not tried twice.
	b.await(`field("steps.2.try").click(), setTimeout(() => {
		field("title").value = "Buy a blue kettle";
		field("title").dispatchEvent(new Event("input", {bubbles: true}));
	}), true`)
	b.click(`[aria-label="Check status"]`)
	b.holds("steps.2.checks.1.value", "paid")
	b.holds("title", "Buy a blue kettle")

	b.click(`[name=insert][value="steps.2."]`)
	b.await(`document.activeElement.id === "steps.2.tool" && field("steps.3.tool").value === "checkout"`)
	b.fill("steps.2.tool", "search", "steps.2.arg.query", "blue kettle")
	b.click(`[aria-label="Move step 2 up"]`)
	b.holds("steps.3.arg.cart", "${step2.id}")
	b.press("Try this step")
	b.click(`[id="steps.1.tried"] [aria-label="Check items[0].price"]`)
	b.holds("steps.1.checks.1.value", "34.5")
	b.fill("steps.1.checks.1.path", "items[0].prise")
	b.see(`"prise"`)
	b.lookInBothThemes("builder-tried")
	b.press("Save and run")
	b.heading("Failed")
	b.see("step 1's answer has no field items[0].prise; did you mean price?")
	b.lookInBothThemes("builder-failed")

	b.open("/audit?q=target.call")
	b.await(`document.querySelectorAll("tbody tr").length === 3`)
}

func mendInTheBuilder(b *tab) {
	b.open("/suites/shop")
	b.see("The scripts compile")
	b.lookInBothThemes("builder-suite")
	b.press("Open in the builder")
	b.heading("Change a test")
	b.holds("steps.3.arg.cart", "${step2.id}")
	b.fill("steps.1.checks.1.path", "items[0].price")
	b.lookInBothThemes("builder-reopened")
	b.press("Save and run")
	b.heading("Passed")
}

func buildFromRows(b *tab) {
	b.open("/suites/shop")
	upload := filepath.Join(b.t.TempDir(), "stock.csv")
	if err := os.WriteFile(upload, []byte("sku,error\r\n01377,sold out\r\n00742,\r\n"), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.upload("files", upload)
	b.press("Upload")
	b.see("stock.csv")
	b.press("Build a test")
	b.fill("title", "Stock", "data", "stock.csv")
	b.see("Its columns are sku, error")
	b.fill("steps.1.tool", "add_to_cart", "steps.1.arg.sku", "01377")
	b.press("Try this step")
	b.see("The tool answered with an error")
	b.lookInBothThemes("builder-refused")
	b.press("Expect this error")
	b.await(`field("steps.1.error").value.includes("sold out")`)
	b.fill("steps.1.arg.sku", "${row.sku}", "steps.1.error", "${row.error}")
	b.press("Save and run")
	b.heading("Passed")
	b.see("2 tests passed")
}

func changeALoad(b *tab) {
	b.open("/build/load?suite=load")
	b.fill("title", "Busy", "groups.1.steps.1.tool", "search", "groups.1.steps.1.arg.query", "kettle")
	b.press("Save")
	b.press("Open in the builder")
	b.holds("groups.1.steps.1.arg.query", "kettle")
	b.press("Try this step")
	b.see("The answer, when last tried")
	b.fill("vus", "3")
	b.see("vus = 3")
	b.lookInBothThemes("builder-load")
	b.press("Save")
	b.press("busy_test.star")
	b.await(`field("text").value.includes("vus = 3")`)
}

func changeABenchmark(b *tab) {
	b.open("/build/benchmark?suite=agent")
	b.fill("title", "Prices", "pairs.1.query", "How much is\nthe blue kettle?", "pairs.1.expected", "34.50")
	b.press("Save")
	b.press("Open in the builder")
	b.holds("pairs.1.query", "How much is\nthe blue kettle?")
	b.fill("pairs.1.tool", "search")
	b.see(`"tool": "search"`)
	b.lookInBothThemes("builder-benchmark")
	b.press("Save")
	b.see("version 2")
}

func editByHand(b *tab) {
	const editor = `field("editor").shadowRoot`
	b.open("/suites/shop/file?file=buy_a_blue_kettle_test.star")
	b.see("No problem found")
	// The styles apply, so the content security policy has let them through.
	b.await(`[...` + editor + `.querySelectorAll(".cm-lineNumbers *")].some(e => e.textContent === "3")`)
	b.await(`new Set([...` + editor + `.querySelectorAll(".cm-line span")].map(e => getComputedStyle(e).color)).size > 3`)
	b.await(editor + `.querySelector(".cm-content").focus(), true`)
	b.keys("oops\r")
	b.see("Line 1: undefined: oops")
	b.await(editor + `.querySelector(".cm-lintRange-error").textContent === "oops"`)
	b.press("Save a version")
	b.await(`field("problems").getBoundingClientRect().bottom < innerHeight && !document.querySelector(".banner.good")`)
	b.see("Line 1: undefined: oops")
	b.lookInBothThemes("editor")
	b.await(`!document.body.innerText.includes("Open in the builder")`)

	b.open("/suites/load/file")
	b.see("Name the file")
	b.fill("path", "empty_test.star")
	b.see("No problem found")

	b.open("/targets/demo/tool?name=add_to_cart")
	for _, cart := range []string{"cart-1", "cart-2"} {
		b.fill("steps.1.arg.sku", "00742")
		b.press("Call the tool")
		b.see(cart)
	}
	b.lookInBothThemes("builder-tool")
}
