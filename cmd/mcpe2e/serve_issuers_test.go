package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/web/app"
)

func TestServeSignsInAtAnIssuerThatRefusesTheResource(t *testing.T) {
	t.Parallel()
	site := oauthtest.Entra.Protect(t, demo.Handler(), 3600)
	_, admin, _ := serveForTest(t)
	fields := []string{"name", "shop", "url", site.URL, "client_id", oauthtest.ClientID, "client_secret", oauthtest.ClientSecret}
	submit(t, admin, 303, "/new/target", fields...)
	saveScript(admin, "s", 0, echoScript)
	if run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "shop"})); !strings.Contains(run.Body, "Send no resource") {
		t.Errorf("the failure does not say what to do: %s", run.Body)
	}

	submit(t, admin, 400, "/targets/shop/edit", append(fields, "omit_resource", "on", "resource", "api://shop")...)
	submit(t, admin, 303, "/targets/shop/edit", append(fields, "omit_resource", "on")...)
	wantConnection(t, admin)
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "shop"})), "report.status", "passed")
	if page := admin.Do(http.MethodGet, "/targets/shop/edit", nil).Body; !regexp.MustCompile(`name="omit_resource"[^>]* checked`).MatchString(page) {
		t.Errorf("the form has lost the setting: %s", page)
	}
}
