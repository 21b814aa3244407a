package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"mcpe2e/engine/system/host"
)

// TestManualCommands follows each page as a reader would, in one shell and one scratch folder:
//
//   - A "console" block holds "$ command" lines, each followed by its output. See sameOutput for what may differ.
//     A command continues after a backslash, and one that fails ends its output with "(exit code N)".
//   - A block with title="FILE" after its language is written to that file, in the shell's current folder.
//   - A "diff" block with such a title edits the file instead.
//
// The folder of an example's README is a copy of that example. Any other page gets a copy of examples/.
func TestManualCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the manual's commands are written for sh")
	}
	for path, page := range manualPages(t) {
		if !strings.Contains(page, "```console") && !blockTitle.MatchString(page) {
			continue
		}
		name, source, copied := filepath.Base(path), filepath.Join(repository, "examples"), "examples"
		if isExampleReadme(path) {
			source, copied = filepath.Dir(path), "."
			name = "examples-" + filepath.Base(source)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell := startShell(t)
			if err := os.CopyFS(filepath.Join(shell.root, copied), os.DirFS(source)); err != nil {
				t.Fatal(err)
			}
			shell.run("rm -rf .mcpe2e examples/*/.mcpe2e") // runs that someone saved in the checkout
			if strings.Contains(page, "\n$ go ") {
				shell.prepareGo()
			}
			for _, problem := range shell.follow(page) {
				t.Fail()
				fmt.Printf("%s: %s\n", name, problem) // The test's log would indent the output, which is there to be pasted.
			}
		})
	}
}

type codeBlock struct{ language, title, content string }

var blockTitle = regexp.MustCompile("(?m)^ *```\\w+ +title=\"(.+)\"")

func codeBlocks(page string) []codeBlock {
	var blocks []codeBlock
	source := []byte(page)
	for _, block := range markdownNodes[*ast.FencedCodeBlock](source) {
		found := codeBlock{language: string(block.Language(source)), content: string(block.Lines().Value(source))}
		if block.Info != nil {
			if title := blockTitle.FindStringSubmatch("```" + string(block.Info.Value(source))); title != nil {
				found.title = title[1]
			}
		}
		blocks = append(blocks, found)
	}
	return blocks
}

// markdownNodes returns the nodes of one type, in the order of the page.
func markdownNodes[T ast.Node](source []byte) []T {
	var nodes []T
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if found, ok := node.(T); ok && entering {
			nodes = append(nodes, found)
		}
		return ast.WalkContinue, nil
	})
	return nodes
}

// readerShell is one sh process, so that cd, export and background jobs last from one command to the next.
type readerShell struct {
	t       *testing.T
	root    string // the scratch folder
	current string // the shell's current folder
	input   io.Writer
	replies *bufio.Reader
}

// shownRoot stands for the scratch folder in output.
const shownRoot = "/home/me/project"

func startShell(t *testing.T) *readerShell {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command("sh")
	command.Dir = root
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + os.TempDir()}
	input, _ := command.StdinPipe()
	replies, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = fmt.Fprintln(input, `trap 'jobs -p >"$HOME/jobs"; kill $(cat "$HOME/jobs"); wait' EXIT`)
	t.Cleanup(func() {
		_ = input.Close()
		_ = command.Wait()
	})
	return &readerShell{t: t, root: root, current: root, input: input, replies: bufio.NewReader(replies)}
}

// prepareGo makes the scratch folder a part of this module, as a clone is. Builds then find
// the SDK already compiled in the caches that this test was built from, and need no network.
func (s *readerShell) prepareGo() {
	settings, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED").Output()
	if err != nil {
		s.t.Fatal(err)
	}
	values := strings.Split(string(settings), "\n")
	// Without "telemetry off", go would leave a process behind that writes in the scratch home.
	if output := s.run(fmt.Sprintf("export GOPROXY=off GOCACHE=%q GOMODCACHE=%q GOFLAGS=%q CGO_ENABLED=%q && go telemetry off && cp %q %q .",
		values[0], values[1], values[2], values[3], filepath.Join(repository, "go.mod"), filepath.Join(repository, "go.sum"))); output != "" {
		s.t.Fatal(output)
	}
}

// run returns what a command printed, and its exit code in the manual's notation.
func (s *readerShell) run(command string) string {
	printed := filepath.Join(s.t.TempDir(), "output")
	_, _ = fmt.Fprintf(s.input, "eval '%s' </dev/null >'%s' 2>&1; echo \"$? $PWD\"\n", strings.ReplaceAll(command, "'", `'\''`), printed)
	reply, err := s.replies.ReadString('\n')
	content, _ := os.ReadFile(printed)
	if err != nil {
		s.t.Fatalf("the shell ended at: %s\n%s", command, content)
	}
	var code string
	code, s.current, _ = strings.Cut(strings.TrimSuffix(reply, "\n"), " ")
	output := strings.TrimRight(strings.ReplaceAll(string(content), s.root, shownRoot), "\n")
	if code != "0" {
		output += "\n(exit code " + code + ")"
	}
	return strings.TrimLeft(output, "\n")
}

var (
	commandPrompt = regexp.MustCompile(`(?m)^\$ `)
	shownCommand  = regexp.MustCompile(`^(?:.*\\\n)*.*`)
)

// follow carries out a page's blocks, and returns what did not go as the page says.
func (s *readerShell) follow(page string) (problems []string) {
	for _, block := range codeBlocks(page) {
		switch {
		case block.title != "":
			if err := block.save(filepath.Join(s.current, block.title)); err != nil {
				return append(problems, err.Error())
			}
		case block.language == "console":
			steps := commandPrompt.Split(block.content, -1)
			if steps[0] != "" {
				problems = append(problems, "a console block must begin with \"$ \":\n"+block.content)
			}
			for _, step := range steps[1:] {
				command := shownCommand.FindString(step)
				output := s.run(command)
				if err := sameOutput(step[len(command):], output); err != nil {
					problems = append(problems, fmt.Sprintf("%v\nThe real output is:\n$ %s\n%s\n", err, command, output))
				}
			}
		}
	}
	return problems
}

func (b codeBlock) save(path string) error {
	if b.language != "diff" {
		_ = os.Remove(path) // Create does not overwrite.
		return host.Create(path, b.content)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after := "", ""
	for line := range strings.Lines(b.content) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if n := strings.Count(string(content), before); n != 1 {
		return fmt.Errorf("%s has these lines %d times, and the diff needs them once:\n%s", b.title, n, before)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(content), before, after, 1)), 0o600)
}

func TestFollowingAPageCanFail(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the manual's commands are written for sh")
	}
	const page = "```console\n$ mkdir sub && cd sub\n```\n```text title=\"a.txt\"\nold\n```\n```text title=\"a.txt\"\none\ntwo\n```\n" +
		"```diff title=\"a.txt\"\n one\n-two\n+three\n```\n```console\n$ cat \\\n  'a.txt'\none\nthree\n$ false\n(exit code 1)\n```\n"
	if problems := startShell(t).follow(page); problems != nil {
		t.Errorf("a true page failed: %q", problems)
	}
	for _, change := range [][2]string{{"+three", "+four"}, {"-two", "-five"}, {"(exit code 1)", "..."}, {"$ mkdir", "mkdir"}} {
		if startShell(t).follow(strings.Replace(page, change[0], change[1], 1)) == nil {
			t.Errorf("the page passed with %q for %q", change[1], change[0])
		}
	}
}
