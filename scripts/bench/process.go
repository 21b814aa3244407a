//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mcpe2e/engine/result"
)

// The cores, as taskset names them.
const (
	clientCore = "0"
	serverCore = "1"
	bothCores  = "0,1"
)

// built gives the path of a file beside this program.
func built(name string) string { return filepath.Join(filepath.Dir(must(os.Executable())), name) }

func workFile(name string) string { return filepath.Join("scripts", "bench", "work", name) }

// stub says how to reach the server, which ends with this program.
type stub struct {
	plain, secure, certificate string
	command                    []string
	// server keeps its input open.
	server *exec.Cmd
}

func startStub() stub {
	s := stub{certificate: built("stub.pem"), command: []string{"taskset", "-c", serverCore, built("stub")}}
	s.server = exec.Command(s.command[0], slices.Concat(s.command[1:], []string{s.certificate})...)
	must(s.server.StdinPipe())
	output := must(s.server.StdoutPipe())
	check(s.server.Start())
	must(fmt.Fscan(output, &s.plain, &s.secure))
	return s
}

// spent is what a finished process took.
type spent struct {
	// cpu leaves out the process's children.
	cpu, wall time.Duration
	peakMB    float64
	output    []byte
}

// run ends the benchmark if the command fails: figures of failing work mean nothing.
func run(cores string, env []string, argv ...string) spent {
	var output, complaints bytes.Buffer
	command := exec.Command("taskset", append([]string{"-c", cores}, argv...)...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "MCPE2E_HOME=" + built("home")}, env...)
	command.Stdout, command.Stderr = &output, &complaints
	start := time.Now()
	check(command.Start())
	// Its CPU clock can be read until it is reaped. What reaping reports would include a stdio server's time.
	check(unix.Waitid(unix.P_PID, command.Process.Pid, nil, unix.WEXITED|unix.WNOWAIT, nil))
	wall := time.Since(start)
	var cpu unix.Timespec
	check(unix.ClockGettime(cpuClockOf(command.Process.Pid), &cpu))
	if err := command.Wait(); err != nil {
		log.Fatalf("%s: %v\n%s\n%s", command, err, result.Shorten(output.Bytes(), 2000), &complaints)
	}
	peakKB := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return spent{cpu: time.Duration(cpu.Nano()), wall: wall, peakMB: float64(peakKB) / 1024, output: output.Bytes()}
}

// cpuClockOf is what clock_getcpuclockid(3) computes.
func cpuClockOf(pid int) int32 { return int32(^pid<<3 | 2) }

// script gives the command line that runs a script of the work folder. Each variable is NAME=VALUE.
func script(program, name string, variables ...string) []string {
	argv := []string{built(program), "script", "run", workFile(name)}
	for _, variable := range variables {
		argv = append(argv, "--var", variable)
	}
	return argv
}
