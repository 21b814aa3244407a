//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// loudScript prints far more than a pipe holds. Its last test leaves a sign, and then waits as long as it is told.
const loudScript = `
def loud(row):
    print("x" * 2000)
    assert.eq(type(row["n"]), "int")

test(loud, cases = [{"n": n} for n in range(200)])

def test_last():
    write_file("reached", "")
    sleep(var("wait"))
    assert.eq(var("wait"), "1ms")
`

// startStalled starts a run whose standard output nobody reads yet.
func startStalled(t *testing.T, flags ...string) (command *exec.Cmd, stdout io.Reader) {
	t.Helper()
	command = exec.Command("mcpe2e", append([]string{"script", "run", "-v", "-j1", "--junit=junit.xml"}, flags...)...)
	command.Dir = t.TempDir()
	reader, writer, err := os.Pipe()
	command.Stdout = writer
	if err = errors.Join(err, os.WriteFile(filepath.Join(command.Dir, "a_test.star"), []byte(loudScript), 0o600), command.Start(), writer.Close()); err != nil {
		t.Fatal(err)
	}
	limit := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	t.Cleanup(func() { _, _, _ = limit.Stop(), command.Process.Kill(), reader.Close() })
	return command, reader
}

func awaitFile(t *testing.T, path string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		}
	}
	t.Fatalf("%s never appeared", filepath.Base(path))
}

func TestAStalledReaderBlocksNeitherSIGTERMNorTheReports(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flags  []string
		awaits string
		code   int
	}{
		"console, during the run": {[]string{"--var=wait=100s"}, "reached", 130},
		"events, during the run":  {[]string{"--var=wait=100s", "--events=-"}, "reached", 130},
		"report, after a pass":    {[]string{"--var=wait=1ms", "--json=-"}, "junit.xml", 3},
		"watch mode":              {[]string{"--var=wait=1ms", "--watch"}, "junit.xml", 130},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command, _ := startStalled(t, c.flags...)
			awaitFile(t, filepath.Join(command.Dir, c.awaits))
			if err := command.Process.Signal(syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			if err := command.Wait(); command.ProcessState.ExitCode() != c.code {
				t.Errorf("got %v, want exit code %d", err, c.code)
			}
			if report, err := os.ReadFile(filepath.Join(command.Dir, "junit.xml")); !strings.Contains(string(report), "test_last") {
				t.Errorf("the report lacks the last test: %v", err)
			}
		})
	}
}

func TestALateReaderGetsEverything(t *testing.T) {
	t.Parallel()
	command, stdout := startStalled(t, "--var=wait=1ms", "--json=-")
	awaitFile(t, filepath.Join(command.Dir, "junit.xml"))
	report, err := io.ReadAll(stdout)
	if err = errors.Join(err, command.Wait()); err != nil || !gjson.ValidBytes(report) || gjson.GetBytes(report, "summary.passed").Int() != 201 {
		t.Errorf("got %v and %d bytes, want a whole report of 201 passes", err, len(report))
	}
}
