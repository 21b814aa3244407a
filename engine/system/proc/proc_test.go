package proc

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

const roleVariable = "PROC_TEST_ROLE"

// roles are what the test binary can be when it is started as a child.
var roles = map[string]func(){
	"talker": func() {
		_, _ = io.Copy(os.Stdout, os.Stdin)
		for n := range 100 {
			fmt.Fprintf(os.Stderr, "line %d\n\n", n)
		}
		fmt.Fprint(os.Stderr, strings.Repeat("x", 1<<20))
		os.Exit(3)
	},
}

func TestMain(m *testing.M) {
	Init()
	if role := os.Getenv(roleVariable); role != "" {
		roles[role]()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func roleSpec(role string) Spec {
	self, _ := os.Executable()
	return Spec{Command: self, Env: Environ(false, map[string]string{roleVariable: role, "GORACE": "atexit_sleep_ms=0"}), Stdin: true}
}

func start(t *testing.T, spec Spec) *Process {
	t.Helper()
	process, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	return process
}

func TestOutputAndExit(t *testing.T) {
	var stdout strings.Builder
	spec := roleSpec("talker")
	spec.Stdout = &stdout
	process := start(t, spec)
	_, _ = io.WriteString(process.Stdin, "hello")
	_ = process.Stdin.Close()
	<-process.Done()
	if stdout.String() != "hello" || process.ExitCode() != 3 || process.ExitText() != "exited with code 3" {
		t.Errorf("it wrote %q and %s", stdout.String(), process.ExitText())
	}
	if lines := process.Stderr(); len(lines) != tailLines || lines[tailLines-2] != "line 99" || len(lines[tailLines-1]) > tailLineBytes+30 {
		t.Errorf("stderr: %.20q", lines)
	}
}

func TestSpawnFailuresHaveHints(t *testing.T) {
	for hint, spec := range map[string]Spec{
		"Node.js":  {Command: "npx", Env: []string{"PATH=" + t.TempDir()}},
		"args":     {Command: "node server.js"},
		"cwd":      {Command: "go", Dir: "no-such-folder"},
		"spelling": {Command: "./no-such-program"},
	} {
		_, err := Start(spec)
		if failure := result.AsFailure(err, ""); failure.Kind != result.KindSpawn || !strings.Contains(failure.Hint, hint) {
			t.Errorf("%s: got %+v, want a hint about %s", spec.Command, failure, hint)
		}
	}
}

func TestEnviron(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "UV_PUBLISH_TOKEN", "npm_config_cache", "HOME"} {
		t.Setenv(name, "ours")
	}
	extra := map[string]string{"HOME": "given"}
	for entry, want := range map[string][2]bool{
		"OPENAI_API_KEY=ours": {false, true}, "UV_PUBLISH_TOKEN=ours": {false, true},
		"npm_config_cache=ours": {true, true}, "HOME=given": {true, true}, "HOME=ours": {false, false},
	} {
		if got := [2]bool{slices.Contains(Environ(false, extra), entry), slices.Contains(Environ(true, extra), entry)}; got != want {
			t.Errorf("%s is passed on by default and by inheritance: %v, want %v", entry, got, want)
		}
	}
}
