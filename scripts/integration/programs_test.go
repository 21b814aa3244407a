//go:build integration

// Package integration tests the web app against real programs, where other tests use stand-ins. Run it with make test-integration.
package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

var (
	binary    = must(filepath.Abs("../../bin/mcpe2e"))
	installed = must(filepath.Abs("../../.cache/integration"))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve starts the web app with the demo shop as the target shop.
func serve(t *testing.T, flags ...string) (*webtest.Server, *webtest.Client) {
	server := webtest.Serve(t, binary, filepath.Join(t.TempDir(), "data"), flags...)
	admin := server.FirstAdmin()
	admin.Want(200, "PUT /targets/shop", app.Target{AllowLoad: true, Connection: app.Connection{Address: app.Address{Demo: true}}})
	return server, admin
}

func saveScript(admin *webtest.Client, base int, script string) {
	admin.Want(201, "POST /suites/smoke/versions", app.SuiteInput{Base: base, Files: []app.File{{Path: "a_test.star", Text: script}}})
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	text, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, text)
	}
	return string(text)
}

// start runs a program until the end of the test, and shows its output if the test fails.
func start(t *testing.T, program string, args ...string) *os.Process {
	var log strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = t.TempDir(), &log, &log, time.Second
	must(0, command.Start())
	t.Cleanup(func() {
		if _ = command.Wait(); t.Failed() {
			t.Logf("%s:\n%s", filepath.Base(program), log.String())
		}
	})
	return command.Process
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// addressOf waits until a process listens on a host, and returns that address with its port.
func addressOf(t *testing.T, process *os.Process, host string) (address string) {
	t.Helper()
	await(t, "a port on "+host, func() bool {
		for line := range strings.Lines(output(t, "ss", "--no-header", "--listening", "--tcp", "--numeric", "--processes", "src", host)) {
			if strings.Contains(line, fmt.Sprintf("pid=%d,", process.Pid)) {
				address = strings.Fields(line)[3]
			}
		}
		return address != ""
	})
	return address
}
