package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// ErrOnlyStdio is the error of a port under Docker.
var ErrOnlyStdio error = result.Failf(result.KindConfig, "a Docker sandbox has no way in but stdio")

var dockerWorks = sync.OnceValue(func() error {
	output, err := exec.Command("docker", "version", "--format", "{{.Server.Version}}").CombinedOutput()
	if err == nil {
		return nil
	}
	return result.Failf(result.KindConfig, "no Docker engine answers: %s", cmp.Or(strings.TrimSpace(string(output)), err.Error()))
})

// docker gives the client that runs the command in a container named after the private folder.
// The engine enforces the limits on memory and, for each process apart, on processor time.
func docker(o Options, command []string, variables map[string]string, private string) (proc.Spec, error) {
	lines := "HOME=" + Home + "\n"
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if strings.ContainsAny(variables[name], "\r\n") {
			return proc.Spec{}, fmt.Errorf("the value of %s has a line break, which Docker cannot pass", name)
		}
		lines += name + "=" + variables[name] + "\n"
	}
	envFile := filepath.Join(private, "env")
	if err := os.WriteFile(envFile, []byte(lines), 0o600); err != nil {
		return proc.Spec{}, err
	}
	memory := fmt.Sprintf("%dm", o.MemoryMB)
	network := "none"
	if o.Network {
		network = "bridge"
	}
	args := []string{
		"run", "--rm", "--interactive", "--init", "--pull=never", "--name=" + filepath.Base(private), "--env-file=" + envFile,
		"--network=" + network, "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=512",
		"--memory=" + memory, "--memory-swap=" + memory, fmt.Sprintf("--ulimit=cpu=%.0f", max(o.CPU.Seconds(), 1)),
		"--tmpfs=/tmp:exec,mode=1777,size=" + memory, "--tmpfs=" + Home + ":exec,mode=1777,size=" + memory,
	}
	readable := o.Read
	if !o.Scratch {
		folder, err := workingFolder()
		if err != nil {
			return proc.Spec{}, err
		}
		readable, args = append(slices.Clone(readable), folder), append(args, "--workdir="+folder)
	}
	for _, path := range readable {
		args = append(args, "--volume="+path+":"+path+":ro")
	}
	for _, path := range o.Write {
		args = append(args, "--volume="+path+":"+path)
	}
	if len(o.Setup) > 0 {
		if len(command) == 0 {
			return proc.Spec{}, errors.New("a setup replaces the image's entry point, so the command must be given")
		}
		args = append(args, "--env="+exportsVariable, "--entrypoint=")
	}
	return proc.Spec{Command: "docker", Args: slices.Concat(args, []string{"--", o.Image}, WithSetup(o.Setup, command))}, nil
}

// removeContainer is needed because a container outlives a client that was killed.
func removeContainer(private string) {
	_ = exec.Command("docker", "rm", "--force", filepath.Base(private)).Run() // Mostly it has gone already.
}
