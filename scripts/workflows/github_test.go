//go:build integration

package workflows

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

const (
	bot      = "github-actions[bot]"
	repoName = "acme/gateway"
)

// github is what the stand-in for gh reads and changes. It is kept as JSON in the folder $GITHUB_STATE, beside the artifacts.
// Its parts have the field names of GitHub's API.
type github struct {
	// Runs has the newest first.
	Runs []workflowRun
	// Issues holds pull requests too, as on GitHub.
	Issues   []*issue
	Comments []*comment
	Labels   []string
	Notes    string
	Assets   []string
	// ArtifactsExpired makes every artifact expired, and a command that starts with Outage fails.
	ArtifactsExpired bool
	Outage           string
	// Calls records the arguments of each call of gh.
	Calls [][]string
}

type workflowRun struct {
	ID         int    `json:"databaseId"`
	Event      string `json:"event"`
	Branch     string `json:"headBranch"`
	Conclusion string `json:"conclusion"`
	Workflow   string `json:"workflowName"`
}

type user struct {
	Login string `json:"login"`
}

type issue struct {
	Number int    `json:"number"`
	State  string `json:"state"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	User   user   `json:"user"`
	Head   *head  `json:"head,omitempty"`
}

type head struct {
	Label string `json:"label"`
	SHA   string `json:"sha"`
}

type comment struct {
	ID    int    `json:"id"`
	Issue int    `json:"issue"`
	Body  string `json:"body"`
	User  user   `json:"user"`
}

// changeGitHub loads the state in a folder, and saves it after change has run.
func changeGitHub(folder string, change func(*github)) error {
	var g github
	path := filepath.Join(folder, "state.json")
	if raw, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(raw, &g); err != nil {
			return err
		}
	}
	change(&g)
	raw, err := json.Marshal(g)
	return cmp.Or(err, os.WriteFile(path, raw, 0o666))
}

func artifactFolder(state, run, name string) string {
	return filepath.Join(state, "artifacts", run, name)
}

// ghMain is the stand-in for gh. It knows only the calls that the workflows make, and enforces the job's permissions.
func ghMain() {
	var err error
	saving := changeGitHub(os.Getenv("GITHUB_STATE"), func(g *github) { err = g.call(os.Args[1:]) })
	if err := cmp.Or(err, saving); err != nil {
		fmt.Fprintln(os.Stderr, "gh:", err)
		os.Exit(1)
	}
}

// request is one parsed call of gh.
type request struct {
	*pflag.FlagSet
	fields map[string]string
}

func (r request) flag(name string) string { return r.Lookup(name).Value.String() }

func parseRequest(args []string) (request, error) {
	r := request{pflag.NewFlagSet("gh", pflag.ContinueOnError), map[string]string{}}
	for _, name := range strings.Fields("workflow branch status limit json name dir method body body-file comment title label color description notes-file") {
		r.String(name, "", "")
	}
	for _, name := range strings.Fields("paginate silent force clobber") {
		r.Bool(name, false, "")
	}
	raw, typed := r.StringArray("raw-field", nil, ""), r.StringArray("field", nil, "")
	if err := r.Parse(args); err != nil {
		return r, err
	}
	for _, field := range *raw {
		name, value, _ := strings.Cut(field, "=")
		r.fields[name] = value
	}
	files := map[string]string{}
	for _, field := range *typed {
		name, path, _ := strings.Cut(field, "=@")
		files[name] = path
	}
	r.fields["body"] = r.flag("body")
	if path := cmp.Or(r.flag("body-file"), r.flag("notes-file"), files["body"]); path != "" {
		text, err := os.ReadFile(path)
		r.fields["body"] = string(text)
		return r, err
	}
	return r, nil
}

func (g *github) call(args []string) error {
	g.Calls = append(g.Calls, args)
	r, err := parseRequest(args)
	switch {
	case err != nil:
		return err
	case os.Getenv("GH_REPO") != repoName:
		return errors.New("GH_REPO is not set")
	case g.Outage != "" && strings.HasPrefix(strings.Join(args, " "), g.Outage):
		return errors.New("HTTP 502")
	case r.Arg(0) == "api":
		return g.api(r)
	}
	needs := map[string]string{"run": "actions=read", "label": "issues=write", "issue": "issues=write", "pr": "pull-requests=write", "release": "contents=write"}
	if err := permitted(needs[r.Arg(0)]); err != nil {
		return err
	}
	switch r.Arg(0) + " " + r.Arg(1) {
	case "run list":
		return printJSON(matching(g.Runs, func(run workflowRun) bool {
			return run.Workflow == r.flag("workflow") && run.Branch == r.flag("branch") && run.Conclusion == r.flag("status")
		}))
	case "run download":
		if g.ArtifactsExpired {
			return errors.New("no valid artifacts found to download")
		}
		return os.CopyFS(r.flag("dir"), os.DirFS(artifactFolder(os.Getenv("GITHUB_STATE"), r.Arg(2), r.flag("name"))))
	case "label create":
		g.Labels = append(g.Labels, r.Arg(2))
	case "issue create":
		if !slices.Contains(g.Labels, r.flag("label")) {
			return errors.New("the label does not exist")
		}
		g.Issues = append(g.Issues, &issue{Number: len(g.Issues) + 1, State: "open", Title: r.flag("title"), Body: r.fields["body"], User: user{bot}})
	case "release view":
		return printJSON(map[string]string{"body": g.Notes})
	case "release edit":
		g.Notes = r.fields["body"]
	case "release upload":
		for _, path := range r.Args()[3:] {
			if _, err := os.Stat(path); err != nil {
				return err
			}
			g.Assets = append(g.Assets, filepath.Base(path))
		}
	default:
		return g.changeIssue(r)
	}
	return nil
}

func (g *github) changeIssue(r request) error {
	number, err := strconv.Atoi(r.Arg(2))
	if err != nil {
		return err
	}
	target, text := g.Issues[number-1], r.flag("comment")
	switch r.Arg(0) + " " + r.Arg(1) {
	case "issue edit":
		target.Body = r.fields["body"]
	case "issue close":
		target.State = "closed"
	case "issue reopen":
		target.State = "open"
	case "issue comment", "pr comment":
		text = r.fields["body"]
	default:
		return errors.New("the stand-in does not know this command")
	}
	if text != "" {
		g.Comments = append(g.Comments, &comment{ID: len(g.Comments) + 1, Issue: number, Body: text, User: user{bot}})
	}
	return nil
}

func (g *github) api(r request) error {
	method := "GET"
	if r.Changed("field") || r.Changed("raw-field") {
		method = "POST"
	}
	route, number := cmp.Or(r.flag("method"), method)+" "+strings.TrimPrefix(r.Arg(1), "repos/"+repoName), 0
	is := func(pattern string) bool {
		_, err := fmt.Sscanf(route, pattern, &number)
		return err == nil
	}
	switch {
	case is("GET /actions/runs/%d/artifacts"):
		fmt.Printf(`{"artifacts": [{"id": 1, "name": "compat", "expired": %t}]}`, g.ArtifactsExpired)
		return permitted("actions=read")
	case route == "GET /pulls":
		return cmp.Or(permitted("pull-requests="), printPages(r, matching(g.Issues, func(i *issue) bool {
			return i.Head != nil && i.Head.Label == r.fields["head"]
		})))
	case route == "GET /issues":
		return cmp.Or(permitted("issues="), printPages(r, matching(g.Issues, func(i *issue) bool {
			return slices.Contains([]string{"", i.User.Login}, r.fields["creator"]) && slices.Contains([]string{"all", i.State}, cmp.Or(r.fields["state"], "open"))
		})))
	case is("GET /issues/%d/comments"):
		return cmp.Or(permitted("pull-requests="), printPages(r, g.commentsOn(number)))
	case is("PATCH /issues/comments/%d"):
		g.Comments[number-1].Body = r.fields["body"]
		return permitted("pull-requests=write")
	}
	return fmt.Errorf("the stand-in does not know %s", route)
}

func (g *github) commentsOn(number int) []*comment {
	return matching(g.Comments, func(c *comment) bool { return c.Issue == number })
}

// permitted checks the token, which here is the list of the job's permissions.
func permitted(need string) error {
	if !strings.Contains(os.Getenv("GH_TOKEN"), need) {
		return fmt.Errorf("HTTP 403: the token lacks %s", need)
	}
	return nil
}

func matching[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !keep(item) })
}

func printJSON[T any](value T) error { return json.NewEncoder(os.Stdout).Encode(value) }

// printPages has one item a page, so that a call which does not read every page misses some.
func printPages[T any](r request, items []T) error {
	if len(items) == 0 {
		return printJSON(items)
	}
	for page := range slices.Chunk(items, 1) {
		if err := printJSON(page); err != nil || !r.Changed("paginate") {
			return err
		}
	}
	return nil
}
