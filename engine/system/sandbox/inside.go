package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// Inside is the first program in a bubblewrap sandbox. It gives the command its variables and, where
// port is not 0, brings it the connections from outside. It gives the exit code.
func Inside(port int, command []string) int {
	server := exec.Command(command[0], command[1:]...)
	server.Stdin, server.Stdout, server.Stderr = os.Stdin, os.Stdout, os.Stderr
	server.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, VariablePrefix) })
	for name, value := range Variables() {
		server.Env = append(server.Env, name+"="+value)
	}
	if port != 0 {
		go fetchConnections(bridgeInside, port)
	}
	err := server.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
		return exit.ExitCode()
	}
	if err != nil {
		return complain(os.Stderr, ExitBroken, err)
	}
	return 0
}
