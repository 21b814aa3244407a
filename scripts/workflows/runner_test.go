//go:build integration

package workflows

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

type job struct {
	If          string            `yaml:"if"`
	Needs       string            `yaml:"needs"`
	Permissions map[string]string `yaml:"permissions"`
	Steps       []step            `yaml:"steps"`
}

type step struct {
	If              string            `yaml:"if"`
	Uses            string            `yaml:"uses"`
	With            map[string]string `yaml:"with"`
	Run             string            `yaml:"run"`
	Env             map[string]string `yaml:"env"`
	ContinueOnError bool              `yaml:"continue-on-error"`
}

// project is a repository that has copied the example, on a stand-in for GitHub.
type project struct {
	t *testing.T
	// source is the checkout that the test edits, and origin the repository that jobs clone.
	source, origin string
	// state is the folder of the stand-in for gh, and index that of the stand-in for npm.
	state, index string
	runs         int
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{t: t, source: t.TempDir(), origin: t.TempDir(), state: t.TempDir(), index: t.TempDir()}
	p.must(os.CopyFS(filepath.Join(p.source, ".github"), os.DirFS(filepath.Join(repository, "examples/compat/github"))))
	p.must(os.CopyFS(p.index, os.DirFS("testdata/index")))
	p.sh(p.source, `git init -q -b main && git init -q --bare -b main "$1"`, p.origin)
	// On a busy machine, timings would decide the verdicts.
	p.sh(p.source, `sed -i 's/mcpe2e compat run/& --latency-fail off --latency-warn off/' .github/compat/run.sh`)
	t.Cleanup(p.checkCalls)
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// command has a clean environment, so that no token or setting of this machine reaches a step.
func (p *project) command(folder, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = folder
	command.Env = []string{"PATH=" + p.index + ":" + os.Getenv("PATH"), "HOME=" + p.state, "GITHUB_STATE=" + p.state}
	return command
}

func (p *project) sh(folder, script string, args ...string) string {
	p.t.Helper()
	output, err := p.command(folder, "sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// github changes the stand-in's state, and returns it.
func (p *project) github(changes ...func(*github)) (state *github) {
	p.t.Helper()
	p.must(changeGitHub(p.state, func(g *github) {
		for _, change := range changes {
			change(g)
		}
		state = g
	}))
	return state
}

// checkCalls has the real gh parse each call that the stand-in got. With --help it checks the flags, and sends nothing.
func (p *project) checkCalls() {
	checked := map[string]bool{}
	for _, args := range p.github().Calls {
		name := args[:2]
		if args[0] == "api" {
			name = args[:1]
		}
		shape := fmt.Sprint(name, matching(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }))
		if checked[shape] {
			continue
		}
		checked[shape] = true
		command := p.command(p.state, realGH, append(args, "--help")...)
		command.Env = append(command.Env, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false")
		help, err := command.CombinedOutput()
		if err != nil || !strings.Contains(string(help), "USAGE\n  gh "+strings.Join(name, " ")+" ") {
			p.t.Errorf("gh refuses %q: %v\n%s", args, err, help)
		}
		if i := slices.Index(args, "--json"); i >= 0 {
			_, known, _ := strings.Cut(string(help), "JSON FIELDS")
			for field := range strings.SplitSeq(args[i+1], ",") {
				if !regexp.MustCompile(`\s` + field + `[,\n]`).MatchString(known) {
					p.t.Errorf("gh %s has no JSON field %s", name, field)
				}
			}
		}
	}
}

// execution is one run of a workflow.
type execution struct {
	*project
	workflowRun
	context map[string]string
	log     strings.Builder
}

// run runs a workflow's jobs in the order of the file. The context adds values for its expressions.
func (p *project) run(workflow, event, branch string, context map[string]string) *execution {
	p.t.Helper()
	p.runs++
	e := &execution{project: p, workflowRun: workflowRun{p.runs, event, branch, "success", workflow}, context: map[string]string{
		"github.event_name": event, "github.ref": "refs/heads/" + branch, "github.repository": repoName, "github.run_id": strconv.Itoa(p.runs),
		"github.server_url": "https://github.example", "secrets.SLACK_WEBHOOK": "", "steps.pages.outputs.base_url": "https://pages.example/gateway",
	}}
	maps.Copy(e.context, context)

	raw, err := os.ReadFile(filepath.Join(p.source, ".github/workflows", workflow))
	p.must(err)
	var order struct{ Jobs yaml.MapSlice }
	var file struct{ Jobs map[string]job }
	p.must(cmp.Or(yaml.Unmarshal(raw, &order), yaml.Unmarshal(raw, &file)))
	passed := map[string]bool{"": true}
	for _, item := range order.Jobs {
		name := fmt.Sprint(item.Key)
		if job := file.Jobs[name]; passed[job.Needs] && e.holds(job.If) {
			if passed[name] = e.runJob(job); !passed[name] {
				e.Conclusion = "failure"
			}
		}
	}
	p.github(func(g *github) { g.Runs = slices.Insert(g.Runs, 0, e.workflowRun) })
	return e
}

func (e *execution) concludes(want string) *execution {
	e.t.Helper()
	if e.Conclusion != want {
		e.t.Fatalf("run %d of %s ended in %s, want %s:\n%s", e.ID, e.Workflow, e.Conclusion, want, &e.log)
	}
	return e
}

func (e *execution) runJob(job job) (passed bool) {
	e.context["github.token"] = ""
	for scope, level := range job.Permissions {
		e.context["github.token"] += scope + "=" + level + " "
	}
	workspace, passed := e.t.TempDir(), true
	for _, step := range job.Steps {
		if step.If != "${{ !cancelled() }}" && (!passed || !e.holds(step.If)) {
			continue
		}
		if err := e.runStep(workspace, step); err != nil && !step.ContinueOnError {
			fmt.Fprintln(&e.log, "the step failed:", err)
			passed = false
		}
	}
	return passed
}

func (e *execution) runStep(workspace string, step step) error {
	action, _, _ := strings.Cut(step.Uses, "@")
	path := filepath.Join(workspace, step.With["path"])
	switch action {
	case "":
		if strings.Contains(step.Run, "${{") {
			e.t.Errorf("an expression is pasted into a script, where its value would be code: %s", step.Run)
		}
		command := e.command(workspace, "bash", "-e", "-c", step.Run)
		command.Env = append(command.Env, "GITHUB_RUN_ID="+strconv.Itoa(e.ID), "GITHUB_STEP_SUMMARY="+filepath.Join(e.state, "summary.md"))
		for name, value := range step.Env {
			command.Env = append(command.Env, name+"="+e.expand(value))
		}
		command.Stdout, command.Stderr = &e.log, &e.log
		return command.Run()
	case "actions/checkout":
		e.sh(workspace, `git clone -q --depth 1 --branch "$1" "file://$2" .`, e.Branch, e.origin)
	case "actions/upload-artifact":
		_ = os.CopyFS(e.artifact(), os.DirFS(path)) // The action only warns if there are no files.
	case "actions/download-artifact":
		return os.CopyFS(path, os.DirFS(artifactFolder(e.state, cmp.Or(e.expand(step.With["run-id"]), strconv.Itoa(e.ID)), step.With["name"])))
	case "actions/upload-pages-artifact":
		e.sh(path, `rm -rf "$1" && cp -r . "$1"`, filepath.Join(e.state, "pages"))
	case "./.github/compat", "actions/cache", "actions/configure-pages", "actions/deploy-pages":
	default:
		e.t.Fatalf("the test does not know the action %s", step.Uses)
	}
	return nil
}

func (e *execution) artifact() string { return artifactFolder(e.state, strconv.Itoa(e.ID), "compat") }

var expression = regexp.MustCompile(`\$\{\{ .*? \}\}`)

func (e *execution) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string { return e.value(strings.Trim(match, "${} ")) })
}

func (e *execution) value(name string) string {
	value, known := e.context[name]
	if !known {
		e.t.Fatalf("the test has no value for %s", name)
	}
	return value
}

// holds evaluates a condition of the form a == 'b' && c != 'd'.
func (e *execution) holds(condition string) bool {
	if condition == "" {
		return true
	}
	for term := range strings.SplitSeq(condition, " && ") {
		words := strings.Fields(term)
		if (e.value(words[0]) == strings.Trim(words[2], "'")) != (words[1] == "==") {
			return false
		}
	}
	return true
}
