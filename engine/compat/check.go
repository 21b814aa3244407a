package compat

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/runner"
)

// checkTimeout bounds one run of check, which starts a stdio server some dozens of times.
const checkTimeout = 15 * time.Minute

// Checked is a run of check on one result: its report, or else why there is none.
type Checked struct {
	Report  *result.Run
	Problem string
}

// Check runs mcpe2e check on the first version of each server, on each transport for which wanted is true.
// It is a run of its own, after the results have been measured, since it would disturb their times.
func (p *Plan) Check(ctx context.Context, program *run.Program, jobs int, wanted func(Cell) bool) (map[Cell]Checked, error) {
	folder, err := os.MkdirTemp("", "mcpe2e-check-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	var targets []target
	for i, release := range p.Releases {
		for _, transport := range release.Transports {
			isFirst := i == 0 || p.Releases[i-1].Server != release.Server
			if isFirst && wanted(Cell{Server: release.Name, Version: release.Version, Transport: transport}) {
				targets = append(targets, p.target(release, transport, nil, filepath.Join(folder, strconv.Itoa(len(targets))+".json")))
			}
		}
	}
	checked := map[Cell]Checked{}
	if len(targets) == 0 {
		return checked, nil
	}
	pipeline := run.Pipeline{Program: program, Spec: run.Spec{Script: Script, Jobs: jobs, Agents: run.Agents{None: true}, Output: run.Output{Quiet: true, NoSave: true}}}
	pipeline.Prepare = func(options *runner.Options) (err error) {
		options.Language.Stdlib, err = p.library(options.Language.Stdlib, targets)
		return err
	}
	pipeline.AlsoWrite = func(_, checks *result.Run) error {
		for _, test := range checks.Tests {
			for _, t := range targets {
				if cell, _ := CellOf(test); t.Name == test.Name {
					checked[cell] = readCheck(test, t.Report)
				}
			}
		}
		return nil
	}
	// What the checks found is in their reports, and has no part in the exit code.
	if err := pipeline.Execute(ctx); !errors.As(err, new(run.ExitCode)) {
		return checked, err
	}
	return checked, nil
}

func readCheck(test *result.Test, path string) Checked {
	if test.Error != nil {
		return Checked{Problem: test.Error.Message}
	}
	report, err := result.ReadReport(path)
	if err != nil {
		return Checked{Problem: err.Error()}
	}
	return Checked{Report: report}
}
