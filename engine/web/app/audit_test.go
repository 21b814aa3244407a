package app

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func lastEntry(t *testing.T, a *App) AuditEntry {
	return must(a.Audit.Search(t.Context(), Operator, AuditFilter{}))[0]
}

func TestAuditSaysHowAnActionOnAnotherServerEnded(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/working" {
			http.Error(w, "down", http.StatusInternalServerError)
		}
	}))
	defer site.Close()
	must(a.Targets.Save(ctx, Operator, Target{Name: "down", Connection: Connection{Address: Address{URL: site.URL}}}))
	for _, name := range []string{"working", "broken"} {
		must(a.Channels.Save(ctx, Operator, Channel{Name: name, Kind: "webhook", URL: site.URL + "/" + name}))
	}
	for _, c := range []struct {
		act             func()
		action, outcome string
	}{
		{func() { must(a.Targets.Inspect(ctx, Operator, "down")) }, "target.inspect", "failed"},
		{func() { must(a.Targets.TryCall(ctx, Operator, "down", Call{Tool: "echo"})) }, "target.call", "failed"},
		{func() { _ = a.Channels.Test(ctx, Operator, "broken") }, "channel.test", "failed"},
		{func() { must(0, a.Channels.Test(ctx, Operator, "working")) }, "channel.test", "done"},
	} {
		before := lastEntry(t, a).Seq
		c.act()
		if got := lastEntry(t, a); got.Seq != before+1 || got.Action != c.action || string(got.Outcome) != c.outcome || strings.Contains(got.Detail, "500") != (got.Outcome == Failed) {
			t.Errorf("got %+v, want one entry of %s that says %s", got, c.action, c.outcome)
		}
	}
}

func TestAuditKeepsAnAttemptThatAKillCutShort(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	must(0, a.Audit.attempt(ctx, &auditedAction{actor: Operator, name: "target.call", object: "shop", detail: "refund"}, func() (string, error) {
		// The next process finds the database as it is at this moment.
		must(0, a.Audit.settleBegun(ctx))
		if got := lastEntry(t, a); got.Outcome != Failed || got.Detail != "refund: the server stopped before the outcome was known" {
			t.Errorf("got %+v", got)
		}
		return "", nil
	}))
}

func TestAuditKeepsEarlierValuesAndNoSecret(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	target := must(a.Targets.Get(ctx, Operator, "shop"))
	target.AllowLoad, target.MaxVUs = true, 7
	schedule := must(a.Schedules.Save(ctx, Operator, Schedule{Name: "nightly", Cron: "@yearly", Run: RunRequest{Suite: "smoke", Target: "shop"}}))
	schedule.Run.Vars = map[string]string{"region": "eu"}
	must(a.Models.Save(ctx, Operator, Model{Name: "openai/x", APIKey: "the-first-key"}))
	for want, act := range map[string]func(){
		`[allow_load: not set → true max_vus: 50 → 7]`: func() { must(a.Targets.Save(ctx, Operator, target)) },
		`[run.vars.region: not set → "eu"]`:            func() { must(a.Schedules.Save(ctx, Operator, schedule)) },
		`[description: not set → "new" version: 1 → 2]`: func() {
			must(a.Suites.Save(ctx, Operator, SuiteInput{Name: "smoke", Base: 1, Description: "new", Files: passing}))
		},
		`[api_key: a secret → another secret]`: func() { must(a.Models.Save(ctx, Operator, Model{Name: "openai/x", APIKey: "the-second-key"})) },
		`[has_key: true → not set name: "openai/y" → not set]`: func() {
			must(a.Models.Save(ctx, Operator, Model{Name: "openai/y", APIKey: "a-third-key"}))
			must(0, a.Models.Delete(ctx, Operator, "openai/y"))
		},
	} {
		act()
		if got := fmt.Sprint(lastEntry(t, a).Changes); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAuditSearchIgnoresWordOrderAndLetterCase(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	target := must(a.Targets.Get(ctx, Operator, "shop"))
	for _, target.Description = range []string{"Émile's Straße", "other"} {
		must(a.Targets.Save(ctx, Operator, target))
	}
	// The second entry has the text as an earlier value.
	for text, want := range map[string]int{"émile": 2, "E\u0301MILE": 2, "STRASSE  shop target.save": 2, "other émile": 1, "émile smoke": 0, "null": 0} {
		if got := must(a.Audit.Search(ctx, Operator, AuditFilter{Text: text})); len(got) != want {
			t.Errorf("%q finds %d entries, want %d", text, len(got), want)
		}
	}
}
