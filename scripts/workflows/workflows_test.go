//go:build integration

// Package workflows lints the example GitHub workflows, and runs the steps of those in examples/compat against stand-ins
// for GitHub and npm. Run it with make test-workflows.
package workflows

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

var (
	repository, _ = filepath.Abs("../..")
	// realGH is looked up before the stand-in is put on the PATH.
	realGH, _ = exec.LookPath("gh")
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gh": ghMain}) }

func TestLint(t *testing.T) {
	p := newProject(t)
	p.sh(p.source, `cp "$1"/docs/ci/github-*.yml .github/workflows; actionlint; shellcheck .github/compat/*.sh`, repository)
}

// commit pushes a registry of core servers, each given as NAME@VERSION, and returns the commit's hash.
// testdata/index/npm says what each version does.
func (p *project) commit(branch string, servers ...string) string {
	registry := "budgets: {start: 60s, discovery: 60s, call: 60s}\nservers:\n"
	for _, server := range servers {
		name, version, _ := strings.Cut(server, "@")
		registry += fmt.Sprintf("  - {name: %s, install: npx, package: %[1]s, version: %s, tier: core, maintainer: '@octocat',\n"+
			"     test_config: {sample_tools: [{name: search, args: {query: kettle}, expect: Kettle}]}}\n", name, version)
	}
	p.must(os.WriteFile(filepath.Join(p.source, "registry.yaml"), []byte(registry), 0o666))
	return strings.TrimSpace(p.sh(p.source, `git add -A
		git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m Change
		git push -q "$1" "HEAD:refs/heads/$2"
		git rev-parse HEAD`, p.origin, branch))
}

// night publishes new versions, each given as NAME@VERSION, and runs the nightly workflow.
func (p *project) night(published ...string) *execution {
	for _, server := range published {
		name, version, _ := strings.Cut(server, "@")
		p.must(os.WriteFile(filepath.Join(p.index, name+".latest"), []byte(version), 0o666))
	}
	return p.run("compat-nightly.yml", "schedule", "main", nil)
}

func (p *project) contains(text string, wanted ...string) {
	p.t.Helper()
	for _, want := range wanted {
		if !regexp.MustCompile(want).MatchString(text) {
			p.t.Errorf("nothing matches %q in:\n%s", want, text)
		}
	}
}

// quotesSafely checks that Markdown holds the hostile text, only as code, and that no shell ran it.
func (p *project) quotesSafely(markdown string) {
	p.t.Helper()
	p.contains(markdown, "@octocat.*<img")
	var rendered strings.Builder
	p.must(goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &rendered))
	if outside := regexp.MustCompile(`<code>[^<]*</code>`).ReplaceAllString(rendered.String(), ""); strings.Contains(outside, "octocat") || strings.Contains(outside, "<img") {
		p.t.Errorf("a server's text is live in:\n%s", markdown)
	}
	if _, err := os.Stat(filepath.Join(p.state, "ran")); err == nil {
		p.t.Error("a shell ran a server's text")
	}
}

// hasIssues compares the workflow's issues with a list such as "shop open 1", where the number counts comments.
func (p *project) hasIssues(want ...string) {
	p.t.Helper()
	var got []string
	g := p.github()
	for _, issue := range matching(g.Issues, func(i *issue) bool { return i.User.Login == bot }) {
		got = append(got, fmt.Sprint(strings.Fields(issue.Title)[2], " ", issue.State, " ", len(g.commentsOn(issue.Number))))
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("after run %d the issues are %q, want %q", p.runs, got, want)
	}
}

// withoutCheck removes --check from the nightly run, since it starts each server dozens of times.
func (p *project) withoutCheck() *project {
	p.sh(p.source, `sed -i 's/ --check//' .github/workflows/compat-nightly.yml`)
	return p
}

func TestANightPublishesVerdictsOnClients(t *testing.T) {
	p := newProject(t)
	p.commit("main", "shop@1.0.0")
	p.night().concludes("success")
	p.hasIssues()
	p.contains(p.sh(p.state, "jq '.results[0].check.clients | length > 0' pages/matrix.json"), "true")
}

func TestNightsKeepOneIssueForEachServerAndTheHistory(t *testing.T) {
	p := newProject(t).withoutCheck()
	p.commit("main", "shop@1.0.0", "notes@1.0.0", "old@1.0.0")
	p.github(func(g *github) {
		g.Issues = []*issue{{Number: 1, State: "open", Body: "<!-- mcpe2e-compat: notes --> is what a user wrote", User: user{"someone"}}}
	})

	// Only the newest version is broken, and there is no baseline yet.
	first := p.night("old@1.0.1").concludes("success")
	p.hasIssues("old open 0")
	p.contains(p.github().Issues[1].Body, `old@1\.0\.1/stdio`, "actions/runs/1")
	p.quotesSafely(p.github().Issues[1].Body)
	p.contains(first.log.String(), `(?s)::stop-commands::\w{32}\n.*::error::@octocat.*\n::\w{32}::\n`)

	// A known failure only rewrites its issue, and a package that does not install gets one.
	p.night("notes@1.0.3").concludes("success")
	p.hasIssues("old open 0", "notes open 0")
	p.contains(p.github().Issues[1].Body, "actions/runs/2")
	p.contains(p.github().Issues[2].Body, "could not be installed")

	p.night("notes@1.1.0", "old@1.0.2").concludes("success")
	p.hasIssues("old open 1", "notes closed 1")
	p.contains(p.github().Issues[1].Body, "the database is gone")

	// An issue that someone closed stays closed while the failure is the same.
	p.github(func(g *github) { g.Issues[1].State = "closed" })
	p.night("notes@1.1.1").concludes("success")
	p.hasIssues("old closed 1", "notes open 2")

	pages := filepath.Join(p.state, "pages")
	p.contains(p.sh(pages, "ls history | wc -l; ls"), `^4\n`, "index.html")
	p.contains(p.sh(pages, "cat servers/notes.html"), `https://pages\.example/gateway/badges/notes\.svg`, `1\.0\.3`, `1\.1\.1`)
	p.contains(p.sh(p.origin, "git rev-list --count compat-site; git ls-tree compat-site registry.yaml"), `^4\n$`)
}

// These results depend on chance or on timing, so they are made by editing a real matrix.
func TestOnlyACleanPassClosesAnIssue(t *testing.T) {
	p := newProject(t).withoutCheck()
	p.commit("main", "shop@1.0.0")
	results := p.night().concludes("success").artifact()
	const open = `[{"number": 1, "state": "open", "body": "<!-- mcpe2e-compat: shop -->"}]`
	for _, c := range []struct{ name, edit, issues, want string }{
		{"passed", ".", open, "close"},
		{"flaky", ".results[0].flaky = true", open, "update"},
		{"skipped", `.results[0].status = "skipped"`, open, ""},
		{"one transport fails", `.results += [.results[0] + {transport: "http", status: "partial", error: {}}]`, open, "update"},
		{"only slower", ".metadata.baseline = {} | .regressions = .results", "[]", ""},
	} {
		got := p.sh(filepath.Join(p.source, ".github/compat"),
			`jq "$1" "$3/matrix.json" | jq -L . --argjson pages "[$2]" -f issues.jq | jq -j '.[].action'`, c.edit, c.issues, results)
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestABadNightLosesNoFailure(t *testing.T) {
	p := newProject(t).withoutCheck()
	p.sh(p.source, `sed -i 's/MAX_NEW_ISSUES: .*/MAX_NEW_ISSUES: "1"/' .github/workflows/compat-nightly.yml`)
	p.commit("main", "shop@1.0.0", "notes@1.0.0", "maps@1.0.0")
	p.night().concludes("success")

	p.contains(p.night("shop@1.0.3", "notes@1.0.3", "maps@1.0.3").concludes("failure").log.String(), "no server worked")
	p.contains(p.night("shop@1.0.0").concludes("failure").log.String(), "2 servers began to fail at once")
	p.github(func(g *github) { g.Outage = "issue create" })
	p.night("maps@1.0.0").concludes("failure")
	p.hasIssues()

	p.github(func(g *github) { g.Outage = "" })
	p.night().concludes("success")
	p.hasIssues("notes open 0")
}

// comment runs the workflow that follows a pull request's run, and returns the one comment that it keeps.
func (p *project) comment(on *execution, sha string) string {
	p.t.Helper()
	const event = "github.event.workflow_run."
	p.run("compat-comment.yml", "workflow_run", "main", map[string]string{
		event + "id": strconv.Itoa(on.ID), event + "event": on.Event, event + "conclusion": on.Conclusion, event + "html_url": "https://github.example/run",
		event + "head_sha": sha, event + "head_branch": "main", event + "head_repository.owner.login": "fork",
	}).concludes("success")
	comments := p.github().Comments
	if len(comments) != 3 || comments[0].Body != "<!-- mcpe2e-compat --> by a user" || comments[1].Body != "by another workflow" {
		p.t.Fatalf("want the two comments of others and one more, got:\n%s", p.sh(p.state, "jq .Comments state.json"))
	}
	return comments[2].Body
}

// propose pushes a registry to a pull request from a fork's main branch, and returns its run and its commit.
func (p *project) propose(servers ...string) (*execution, string) {
	sha := p.commit("change", servers...)
	p.github(func(g *github) {
		if g.Issues == nil {
			g.Comments = []*comment{{1, 1, "<!-- mcpe2e-compat --> by a user", user{"someone"}}, {2, 1, "by another workflow", user{bot}}}
		}
		g.Issues = []*issue{{Number: 1, State: "open", Head: &head{"fork:main", sha}}}
	})
	run := p.run("compat-pull-request.yml", "pull_request", "change", nil)
	p.github(func(g *github) { g.Runs[0].Branch = "main" })
	return run, sha
}

func TestPullRequestsAreComparedWithMain(t *testing.T) {
	p := newProject(t)
	p.commit("main", "shop@1.0.0", "old@1.0.2", "gone@1.0.0")
	p.contains(p.comment(p.propose("shop@1.0.0", "old@1.0.2")), "compatibility: failed", "no baseline", `### Failures\n\n.*old@1\.0\.2`)

	p.run("compat-pull-request.yml", "push", "main", nil).concludes("success")
	passing, earlier := p.propose("shop@1.0.0", "old@1.0.2", "new@1.0.0")
	p.contains(p.comment(passing, earlier), "compatibility: passed", "2 called and compatible, 0 only listed, 0 partial, 1 incompatible",
		`### Added\n\n.*new@`, `### Removed\n\n.*gone@`, `### Also failing on main\n\n.*old@`)

	// The pull request's own passing run is the newest on a branch named main, and must not be the baseline.
	text := p.comment(p.propose("shop@1.0.1", "old@1.0.2", "gone@1.0.0"))
	p.contains(text, "compatibility: failed", `### Regressions\n\n.*shop@1\.0\.1.*\n\n`, `### Removed\n\n.*shop@1\.0\.0.*\n\n`)
	p.quotesSafely(text)

	// The run of an earlier commit does not overwrite the comment.
	p.contains(p.comment(passing, earlier), "compatibility: failed")

	p.contains(p.comment(p.propose("shop@1.0.0", "old@1.1.0", "gone@1.0.0")), "compatibility: passed", `### Fixed\n\n.*old@1\.1\.0`)
}

func TestPullRequestsWithoutUsableResults(t *testing.T) {
	p := newProject(t)
	p.commit("main", "shop@1.0.0")
	p.run("compat-pull-request.yml", "push", "main", nil).concludes("success")

	p.github(func(g *github) { g.Outage = "run download" })
	p.contains(p.comment(p.propose("shop@1.0.0")), "compatibility: failed", "no readable matrix")

	p.github(func(g *github) { g.Outage, g.ArtifactsExpired = "", true })
	run, sha := p.propose("shop@1.0.0")
	p.contains(p.comment(run, sha), "compatibility: passed", "no baseline")

	// A fork can upload anything. Every text and number in these results is replaced, and their lists are made long.
	p.sh(run.artifact(), `jq --rawfile text "$1" '
		.results[0] += {error: {phase: 1, message: 1}, flaky: true, flaky_reason: 1} | .regressions = [.results[0] + {reason: 1}] | .slower = .results
		| walk(if type == "string" or type == "number" then $text * 9 else . end)
		| (.results, .regressions) |= [range(500) as $i | .[0] | .server_name |= "\($i)\(.)"]' matrix.json >forged.json
		jq '.results[].server_name |= "x" + .' forged.json >previous.json
		mv forged.json matrix.json`, filepath.Join(p.index, "hostile.txt"))
	text := p.comment(run, sha)
	p.quotesSafely(text)
	p.contains(text, "- and 480 more")
	if len(text) > 65_536 {
		t.Errorf("the comment has %d bytes, which GitHub refuses", len(text))
	}
}

func TestAReleaseGetsOneMatrix(t *testing.T) {
	p := newProject(t)
	p.commit("main", "shop@1.0.0", "old@1.0.1")
	release := func(edit func(notes string) string) string {
		p.github(func(g *github) { g.Notes = edit(g.Notes) })
		p.run("compat-release.yml", "release", "main", map[string]string{"github.event.release.tag_name": "v1"}).concludes("success")
		return p.github().Notes
	}
	notes := release(func(string) string { return "What is new." })
	p.contains(notes, `^What is new\.\n`, "1 called and compatible", `\| .shop. \| .1\.0\.0. \|`)
	p.quotesSafely(notes)
	p.contains(strings.Join(p.github().Assets, " "), "^matrix.json matrix.html$")

	// GitHub's editor saves notes with CRLF.
	notes = release(func(notes string) string { return strings.ReplaceAll(notes+"\nThanks.", "\n", "\r\n") })
	p.contains(notes, `^What is new\.\n`, `-->\nThanks\.$`)
	if n := strings.Count(notes, "</details>"); n != 1 {
		t.Errorf("the notes have %d matrices:\n%s", n, notes)
	}

	p.contains(release(func(notes string) string { return strings.Repeat("x", 119_500) + notes })[119_500:], "is attached as")
}
