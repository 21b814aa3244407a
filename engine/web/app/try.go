package app

import (
	"context"
	"os"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

// TryScripts runs scripts that are not saved on a target, at once and outside the queue, as a call is tried.
// The run is kept nowhere, and has neither loads nor models. tools are those that it calls, for the audit trail.
func (c *Checker) TryScripts(ctx context.Context, actor Actor, target string, tools []string, files []File) (report *result.Run, err error) {
	action := &auditedAction{actor: actor, least: Editor, name: "target.call", object: target, detail: strings.Join(tools, ", ")}
	err = c.audit.attempt(ctx, action, func() (problem string, err error) {
		if report, err = c.children.try(ctx, target, files); err != nil {
			return "", err
		}
		for _, test := range report.Tests {
			if test.Error != nil {
				return view.Headline(test.Error, maxLine), nil //nolint:nilerr // A failed test is the outcome.
			}
		}
		return report.Reason, nil
	})
	return report, err
}

func (c *children) try(ctx context.Context, target string, files []File) (*result.Run, error) {
	if err := checkFiles(files); err != nil {
		return nil, err
	}
	reach, err := c.reachOf(ctx, []string{target})
	if err != nil {
		return nil, err
	}
	reach.AllowLoad, reach.Models = false, nil
	if err := c.targets.probing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.targets.probing.Release(1)
	scratch, err := c.scratch("try-" + newID())
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	command, err := c.confined(scratch, files, &reach.Confinement)
	if err != nil {
		return nil, err
	}
	command.MaxTime = min(probeTimeout, command.MaxTime)
	spec := RunRequest{Target: target}.spec()
	spec.Servers.Confinement = &reach.Confinement
	process, err := run.Start(spec, command)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	var fold result.Fold
	for event := range process.Messages {
		fold.Add(event)
	}
	report := fold.Run()
	if err := process.Wait().Err(false); err != nil && report.Status == result.Interrupted {
		report.Reason = err.Error()
	}
	return report, nil
}
