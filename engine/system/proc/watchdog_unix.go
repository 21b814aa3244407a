//go:build linux || darwin

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogVariable holds the mark of the run to clean up after.
const watchdogVariable = "MCPE2E_WATCHDOG"

type order string

const (
	watch  order = "watch"
	forget order = "forget"
)

// watchdogLink leads to a second copy of this program, which kills our children once its stdin closes.
// That happens however we end, SIGKILL included.
type watchdogLink struct {
	mu      sync.Mutex
	enabled bool
	orders  io.Writer
}

var watchdog watchdogLink

// Init must come first in main and TestMain. In a process started as the watchdog it does not return.
// Without it there is no watchdog.
func Init() {
	if mark := os.Getenv(watchdogVariable); mark != "" {
		guard(os.Stdin, mark+".")
		os.Exit(0)
	}
	watchdog.enabled = true
}

func guard(orders io.Reader, mark string) {
	roots := map[identity]bool{}
	for {
		var verb order
		var root identity
		if _, err := fmt.Fscanln(orders, &verb, &root.pid, &root.started); err != nil {
			break
		}
		if verb == watch {
			roots[root] = true
		} else {
			delete(roots, root)
		}
	}
	for root := range roots {
		(&tree{root: root, mark: mark}).kill()
	}
	// A child may have started just before we could be told of it.
	self, _ := readEntry(os.Getpid())
	(&tree{root: identity{started: self.started}, mark: mark}).kill()
}

func (w *watchdogLink) start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.enabled || w.orders != nil {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	// The variable lacks the dot that children's marks have, or the watchdog would find itself.
	cmd.Env = []string{watchdogVariable + "=" + runMark}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	orders, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.orders = orders
	return nil
}

func (w *watchdogLink) tell(verb order, root identity) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.orders != nil {
		_, _ = fmt.Fprintln(w.orders, verb, root.pid, root.started) // Stop works without a watchdog.
	}
}
