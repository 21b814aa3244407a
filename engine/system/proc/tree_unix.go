//go:build linux || darwin

package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// markVariable is inherited by descendants, so it gives away those that left both their parent and their group.
const markVariable = "MCPE2E_OWNER"

var (
	runMark      = rand.Text()
	treesStarted atomic.Int64
)

// identity tells a process from a later one with the same id.
type identity struct {
	pid     int
	started int64
}

// entry is a row of the system's process table.
type entry struct {
	identity
	parent, group int
	zombie        bool
	cpu           time.Duration
	rssBytes      int64
}

// tree finds a child's descendants by group, by parent and by mark.
type tree struct {
	root  identity
	mark  string
	began time.Time

	mu   sync.Mutex
	seen map[identity]bool
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	t := &tree{mark: fmt.Sprintf("%s.%d;", runMark, treesStarted.Add(1))}
	// Our own mark stays, for whoever started us to find these too.
	cmd.Env = append(slices.Clip(cmd.Env), markVariable+"="+os.Getenv(markVariable)+t.mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := watchdog.start(); err != nil {
		return nil, fmt.Errorf("the watchdog that ends child processes did not start: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	root, _ := readEntry(cmd.Process.Pid)
	t.root, t.began = identity{cmd.Process.Pid, root.started}, time.Now()
	watchdog.tell(watch, t.root)
	return t, nil
}

// members lists the tree's living processes.
func (t *tree) members() []entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.find(processTable(), func(pid int) bool { return isMarked(pid, t.mark) })
	t.seen = map[identity]bool{}
	for _, member := range found {
		t.seen[member.identity] = true
	}
	return found
}

// find needs the lock held.
func (t *tree) find(table []entry, marked func(pid int) bool) []entry {
	idReused := slices.ContainsFunc(table, func(e entry) bool { return e.pid == t.root.pid && e.identity != t.root })
	var found []entry
	children := map[int][]entry{}
	for _, e := range table {
		switch {
		case e.zombie, e.started < t.root.started:
		case e.identity == t.root, t.seen[e.identity], t.root.pid != 0 && e.group == t.root.pid && !idReused, marked(e.pid):
			found = append(found, e)
		default:
			children[e.parent] = append(children[e.parent], e)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

// remember notes the descendants while their parents still live to show whose they are.
func (t *tree) remember() { t.members() }

func (t *tree) end() {
	defer watchdog.tell(forget, t.root)
	if t.signal(syscall.SIGTERM) && !eventually(func() bool { return len(t.members()) == 0 }) {
		t.kill()
	}
}

// kill repeats, since a process may fork between the look and the signal.
func (t *tree) kill() { eventually(func() bool { return !t.signal(syscall.SIGKILL) }) }

// signal reports whether anyone was left to get it.
func (t *tree) signal(signal syscall.Signal) bool {
	members := t.members()
	for _, member := range members {
		_ = syscall.Kill(member.pid, signal) // It may have just ended.
	}
	return len(members) > 0
}

func eventually(holds func() bool) bool {
	deadline := time.Now().Add(termGrace)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
