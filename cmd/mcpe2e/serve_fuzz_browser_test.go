//go:build browser

package main

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"mcpe2e/engine/author/fuzz/fuzztest"
	"mcpe2e/engine/web/webtest"
)

func TestBrowserFuzzesATarget(t *testing.T) {
	target := httptest.NewServer(fuzztest.Depot("trace"))
	defer target.Close()
	server := webtest.Serve(t, "mcpe2e", filepath.Join(t.TempDir(), "data"))
	b := newTab(t, server.URL)
	b.open(server.Link[len(b.base):])
	b.fill("email", "admin@example.com", "name", "Admin", "password", webtest.Password, "repeated", webtest.Password)
	b.press("Save and sign in")
	b.see("Three steps lead to the first answer")
	b.open("/new/target")
	b.fill("name", "depot", "url", target.URL)
	b.press("Save and test the connection")
	b.see("Connected")

	b.press("Fuzz it")
	b.await(`field("kind").value === "fuzz"`)
	b.fill("suite", "found", "seconds", "5")
	b.look("fuzz-form")
	b.press("Draft it")
	b.see("Faults that fuzzing found")
	b.see("stack_trace@fetchCrate")
	b.look("fuzz-found")
}
