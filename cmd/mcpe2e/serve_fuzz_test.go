package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpe2e/engine/author/fuzz/fuzztest"
	"mcpe2e/engine/web/app"
)

func TestPagesFuzzATargetAndKeepItsFaultsAsASuite(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(fuzztest.Memos("empty_heading"))
	defer server.Close()
	_, admin, _ := serveForTest(t)
	submit(t, admin, 303, "/new/target", "name", "memos", "url", server.URL)
	if page := admin.Do(http.MethodGet, "/targets/memos", nil).Body; !strings.Contains(page, "kind=fuzz") {
		t.Errorf("the target's page does not offer fuzzing: %s", page)
	}
	admin.Want(400, "POST /drafts", app.DraftRequest{Suite: "found", Target: "memos", Kind: app.Fuzzing, Seconds: 601})

	path := submit(t, admin, 303, "/suites/draft/new", "start", "on", "suite", "found", "target", "memos", "kind", "fuzz", "seconds", "8",
		"allow_tools", "jot").Header.Get("Location")
	wantValues(t, admin.Finish(strings.TrimPrefix(path, "/runs/")), "report.status", "failed", "job.draft.findings", "~crash@jot")
	if page := admin.Do(http.MethodGet, path, nil).Body; !strings.Contains(page, "Faults that fuzzing found") {
		t.Errorf("got %s", page)
	}
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "found", Target: "memos"})), "report.status", "failed", "report.tests.0.name", "~jot")
}
