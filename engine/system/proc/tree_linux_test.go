package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"
)

// escapes are the ways in which a descendant hides. Each prints its pid.
var escapes = []string{"plain", "own-session", "own-session-without-mark", "orphan", "deaf"}

func init() {
	linger := func() {
		fmt.Println(os.Getpid())
		time.Sleep(time.Minute)
	}
	fork := func(role string, ownSession bool, env []string) *exec.Cmd {
		cmd := exec.Command(roleSpec(role).Command)
		cmd.Env, cmd.Stdout = slices.Concat(env, roleSpec(role).Env), os.Stdout
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: ownSession}
		_ = cmd.Start()
		return cmd
	}
	roles["lingerer"] = linger
	roles["deaf"] = func() {
		signal.Ignore(syscall.SIGTERM)
		linger()
	}
	roles["daemonizer"] = func() { fork("lingerer", true, os.Environ()) }
	roles["launcher"] = func() {
		_ = fork("daemonizer", true, os.Environ()).Wait()
		fork("lingerer", false, nil)
		fork("lingerer", true, os.Environ())
		fork("lingerer", true, nil)
		fork("deaf", false, os.Environ())
		if _, _ = io.Copy(io.Discard, os.Stdin); len(os.Args) > 1 {
			time.Sleep(time.Minute)
		}
	}
	roles["run"] = func() {
		spec := roleSpec("launcher")
		spec.Stdout, spec.Args = os.Stdout, []string{"ignore the end of input"}
		_, _ = Start(spec)
		time.Sleep(time.Minute)
	}
}

func readDescendants(t *testing.T, process *Process) (descendants []identity) {
	for range escapes {
		var pid int
		if _, err := fmt.Fscanln(process.Stdout, &pid); err != nil {
			t.Fatal(err)
		}
		found, _ := readEntry(pid)
		descendants = append(descendants, found.identity)
	}
	return descendants
}

func survivors(processes []identity) []identity {
	return slices.DeleteFunc(slices.Clone(processes), func(process identity) bool {
		found, exists := readEntry(process.pid)
		return !exists || found.zombie || found.identity != process
	})
}

func TestStopEndsEveryDescendantAndNoOtherTree(t *testing.T) {
	t.Parallel()
	process, bystander := start(t, roleSpec("launcher")), start(t, roleSpec("talker"))
	descendants := readDescendants(t, process)
	_, one, _ := bystander.Usage()
	if _, all, ok := process.Usage(); !ok || all < 2*one || len(survivors(descendants)) != len(escapes) {
		t.Errorf("the tree of %v uses %d bytes, and one process %d", survivors(descendants), all, one)
	}
	process.Stop()
	if left := survivors(descendants); len(left) > 0 || process.ExitCode() != 0 || bystander.ExitText() != "is still running" {
		t.Errorf("%v survive; the launcher %s; the bystander %s", left, process.ExitText(), bystander.ExitText())
	}
}

func TestNoDescendantSurvivesAKilledRun(t *testing.T) {
	t.Parallel()
	run := start(t, roleSpec("run"))
	descendants := readDescendants(t, run)
	_ = syscall.Kill(-run.Pid(), syscall.SIGKILL)
	for deadline := time.Now().Add(20 * time.Second); len(survivors(descendants)) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v survive", survivors(descendants))
		}
	}
}
