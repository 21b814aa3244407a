package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

const watchEvery = 250 * time.Millisecond

// Supervise runs a command in a sandbox, on this process's standard streams, until it ends, passes
// a limit or ctx ends. It gives the exit code, and has said on stderr why where that is not the command's.
func Supervise(ctx context.Context, options Options, command []string, variables map[string]string, masker *result.Masker) int {
	for name, value := range variables {
		if strings.HasPrefix(name, secretPrefix) {
			masker.Add(value)
			delete(variables, name)
		}
	}
	log, err := openLog(options.Log, masker)
	if err != nil {
		return complain(os.Stderr, ExitBroken, err)
	}
	defer log.close()
	stderr := io.MultiWriter(log.stream("stderr"), os.Stderr)
	code, err := supervise(ctx, options.withDefaults(), command, variables, log, stderr)
	if err != nil {
		return complain(stderr, code, err)
	}
	return code
}

func complain(stderr io.Writer, code int, err error) int {
	fmt.Fprintln(stderr, Voice+err.Error())
	return code
}

func supervise(ctx context.Context, o Options, command []string, variables map[string]string, log *transcript, stderr io.Writer) (int, error) {
	for _, path := range slices.Concat(o.Read, o.Write) {
		if _, err := os.Stat(path); err != nil {
			return ExitBroken, err
		}
	}
	if err := o.Available(); err != nil {
		return ExitBroken, err
	}
	private, err := os.MkdirTemp("", "mcpe2e-sandbox-")
	if err != nil {
		return ExitBroken, err
	}
	defer os.RemoveAll(private)

	bridge := ""
	if o.Publish != 0 && !o.Network { // With this machine's network, its port needs no bridge.
		bridge = filepath.Join(private, "bridge")
		stop, err := publish(o.Publish, bridge, log)
		if err != nil {
			return ExitBroken, err
		}
		defer stop()
	}
	var spec proc.Spec
	switch {
	case o.Image != "" && o.Publish != 0:
		err = ErrOnlyStdio
	case o.Image != "":
		defer removeContainer(private)
		spec, err = docker(o, command, variables, private)
	case len(command) == 0:
		err = errors.New("there is no command to run")
	default:
		spec, err = bubblewrap(o, command, variables, bridge)
	}
	if err != nil {
		return ExitBroken, err
	}
	spec.Stdin, spec.Stdout, spec.Stderr = true, io.MultiWriter(log.stream("stdout"), os.Stdout), stderr
	process, err := proc.Start(spec)
	if err != nil {
		return ExitBroken, err
	}
	defer process.Stop()
	go func() {
		_, _ = io.Copy(io.MultiWriter(log.stream("stdin"), process.Stdin), os.Stdin) // The server need not read it all.
		_ = process.Stdin.Close()
	}()
	if err := watch(ctx, process, o); err != nil {
		return ExitLimit, fmt.Errorf("ended the server: %w", err)
	}
	if code := process.ExitCode(); code >= 0 {
		return code, nil
	}
	return result.ExitInterrupted, nil
}

// watch returns when the process or ctx has ended, or with the limit that the process passed.
func watch(ctx context.Context, process *proc.Process, o Options) error {
	deadline, ticker := time.After(o.Time), time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case <-process.Done():
			return nil
		case <-ctx.Done():
			return nil
		case <-deadline:
			return fmt.Errorf("it ran for more than %s", o.Time)
		case <-ticker.C:
		}
		switch cpu, memory, _ := process.Usage(); {
		case o.Image != "": // That is the client's usage.
		case memory > int64(o.MemoryMB)<<20:
			return fmt.Errorf("it used more than %d MB of memory", o.MemoryMB)
		case cpu > o.CPU:
			return fmt.Errorf("it used more than %s of processor time", o.CPU)
		}
	}
}
