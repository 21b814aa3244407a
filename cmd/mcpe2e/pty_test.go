//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"mcpe2e/engine/system/host"
)

// The keys that have no letter.
const (
	keyInterrupt = "\x03"
	keyEnd       = "\x04"
	keySearch    = "\x12"
	keyUp        = "\x1b[A"
)

// terminal is the program, running on a pseudo-terminal.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	pty     *os.File
	drained chan struct{}

	mu     sync.Mutex
	output []byte
	// seen is how much of the screen earlier expectations have matched.
	seen int
}

// folderWith returns a new folder that has these files.
func folderWith(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		if err := host.Create(filepath.Join(folder, name), content); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// startInTerminal runs mcpe2e in folder, with the secret SHOP_TOKEN in its environment.
func startInTerminal(t *testing.T, folder string, args ...string) *terminal {
	command := exec.Command("mcpe2e", args...)
	command.Dir, command.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "TERM=xterm", "SHOP_TOKEN=sesame-1234"}
	file, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 300})
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, command: command, pty: file, drained: make(chan struct{})}
	go func() {
		defer close(term.drained)
		for buffer := make([]byte, 4096); ; {
			n, err := file.Read(buffer)
			term.mu.Lock()
			term.output = append(term.output, buffer[:n]...)
			term.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill() // it has usually exited
		_ = command.Wait()
		_ = file.Close()
	})
	return term
}

// screen returns all that the program has written, without escape sequences and carriage returns.
func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return strings.ReplaceAll(ansi.Strip(string(term.output)), "\r", "")
}

// expect waits for a pattern after what was matched last, and returns its last group.
func (term *terminal) expect(pattern string) string {
	term.t.Helper()
	wanted := regexp.MustCompile("(?s)" + pattern)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		unseen := term.screen()[term.seen:]
		if at := wanted.FindStringSubmatchIndex(unseen); at != nil {
			term.seen += at[1]
			return unseen[at[len(at)-2]:at[len(at)-1]]
		}
	}
	term.t.Fatalf("%s never appeared in:\n%s", pattern, term.screen())
	return ""
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// enter types a line. What the program prints up to its next prompt must match the whole of want.
func (term *terminal) enter(line, want string) {
	term.t.Helper()
	term.press(line + "\r")
	got := strings.TrimSpace(term.expect(`(\n|\n.*?\n)(?:>>>|\(debug\)| *\.\.\.) $`))
	if !regexp.MustCompile("(?s)^(?:" + want + ")$").MatchString(got) {
		term.t.Fatalf("%q printed %q, want %s", line, got, want)
	}
}

// exits waits for the program to end with this code.
func (term *terminal) exits(want int) {
	term.t.Helper()
	select {
	case <-term.drained:
	case <-time.After(time.Minute):
		term.t.Fatalf("the program did not end:\n%s", term.screen())
	}
	_ = term.command.Wait() // the code is all that matters
	if got := term.command.ProcessState.ExitCode(); got != want {
		term.t.Fatalf("exit code %d, want %d:\n%s", got, want, term.screen())
	}
}

func (term *terminal) neverShowed(pattern string) {
	term.t.Helper()
	if regexp.MustCompile(pattern).MatchString(term.screen()) {
		term.t.Errorf("%s appeared in:\n%s", pattern, term.screen())
	}
}
