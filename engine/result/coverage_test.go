package result_test

import (
	"slices"
	"testing"

	"mcpe2e/engine/result"
)

func TestCoverageCombinesOnlyEntriesOfOneServer(t *testing.T) {
	var got []string
	for _, coverage := range result.CoverageOf([]result.Server{
		{Name: "alice", Product: "shop", Target: "http://shop"},
		{Name: "bob", Product: "shop", Target: "./shop"},
		{Name: "bob", Product: "shop", Target: "http://shop"},
		{Name: "index.js", Product: "mail", Target: "node index.js"},
		{Name: "index.js", Product: "notes", Target: "node index.js"},
		{Name: "staging", Product: "shop", Target: "http://staging"},
	}) {
		got = append(got, coverage.Name())
	}
	if want := []string{"alice, bob", "index.js", "index.js", "staging"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATemplateIsUsedByAURIThatItExpandsTo(t *testing.T) {
	for _, c := range []struct {
		template, uri string
		used          int
	}{
		{"a://users/{id}", "a://users/7", 1},
		{"a://users/{id}", "a://users/7/posts", 0},
		{"a://users/{id}", "a://users/me", 0}, // That is a listed resource.
		{"file:///{+path}", "file:///a/b.txt", 1},
		{"a://find{?q,page}", "a://find?q=x", 1},
		{"a://find{?q,page}", "a://finder", 0},
		{"a://(é/{", "a://(é/{", 1},
	} {
		server := result.Server{
			Templates: result.Inventory{Listed: []string{c.template}}, Resources: result.Inventory{Listed: []string{"a://users/me"}, Used: []string{c.uri}},
		}
		if got := result.CoverageOf([]result.Server{server})[0].Templates.Used; got != c.used {
			t.Errorf("%s with %s: got %d used, want %d", c.template, c.uri, got, c.used)
		}
	}
}

func TestAnAdditionalGateExcusesNoFailedShard(t *testing.T) {
	run := &result.Run{
		Tests: []*result.Test{{ID: "a", Outcome: result.Outcome{Status: result.Failed}}},
		Gates: []result.Gate{{Name: "min-pass-rate", Passed: true}, {Name: "shard"}},
	}
	if run.Regate(&result.Gate{Name: "min-coverage", Passed: true, Additional: true}); run.Status != result.Failed {
		t.Errorf("got %s, want failed", run.Status)
	}
}
