package app

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/run/child"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/proc"
)

// children prepares the child processes that run, check and draft suites.
type children struct {
	options Options
	db      *sql.DB
	targets *Targets
	models  *Models
}

// confined describes a child that can reach only these files and what the confinement names.
// Credentials go by standard input, so that no list of processes shows them.
func (c *children) confined(scratch string, files []File, confinement servers.Confinement, args ...string) (child.Command, error) {
	confinement.Folder = filepath.Join(scratch, "suite")
	return child.Command{
		Args: append(args, "--confine=-"), Job: confinement, Dir: confinement.Folder,
		// A suite could be laid out as a git repository, whose settings name commands.
		Env:       proc.Environ(false, map[string]string{"MCPE2E_HOME": filepath.Join(scratch, "state"), "GIT_DIR": os.DevNull}),
		MaxMemory: c.options.MaxMemory, MaxTime: c.options.MaxTime,
	}, unpack(confinement.Folder, files)
}

// reach is what a job may use, and the caps on its loads.
type reach struct {
	servers.Confinement
	maxVUs, maxLoadSeconds int
}

// reachOf opens the credentials of some targets, of which the tests run on the first, and of every model.
func (c *children) reachOf(ctx context.Context, names []string) (r reach, err error) {
	r.Use, r.AllowLoad = names[:1], true
	for i, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		target, err := c.targets.find(ctx, c.db, name)
		if err != nil {
			return r, err
		}
		connection, err := c.targets.open(ctx, c.db, name)
		if err != nil {
			return r, err
		}
		server, err := connection.server(name)
		if err != nil {
			return r, err
		}
		if i == 0 {
			r.maxVUs, r.maxLoadSeconds = target.MaxVUs, target.MaxLoadSeconds
		}
		r.Servers, r.Secrets = append(r.Servers, server), append(r.Secrets, connection.secrets()...)
		r.AllowLoad, r.maxVUs, r.maxLoadSeconds = r.AllowLoad && target.AllowLoad, min(r.maxVUs, target.MaxVUs), min(r.maxLoadSeconds, target.MaxLoadSeconds)
	}
	registered, err := c.models.all(ctx, c.db)
	for _, shown := range registered {
		model, err := c.models.open(ctx, c.db, shown.Name)
		if err != nil {
			return r, err
		}
		r.Models = append(r.Models, model)
	}
	return r, err
}

type commandLine []string

// add joins each value to its flag, so that none is read as another. It leaves out empty ones.
func (c *commandLine) add(flag string, values ...string) {
	for _, value := range values {
		if value != "" {
			*c = append(*c, "--"+flag+"="+value)
		}
	}
}

// specOf returns a run's child.
func (c *children) specOf(ctx context.Context, scratch string, request RunRequest) (child.Command, error) {
	suite, err := snapshotOf(ctx, c.db, request.Suite, request.Version)
	if err != nil {
		return child.Command{}, err
	}
	reach, err := c.reachOf(ctx, request.targets())
	if err != nil {
		return child.Command{}, err
	}
	args := commandLine{
		"script", "run", "--quiet", "--no-save", "--events=-",
		fmt.Sprintf("--max-vus=%d", reach.maxVUs), fmt.Sprintf("--max-duration=%ds", reach.maxLoadSeconds),
	}
	args.add("suite", request.Suite)
	args.add("target-name", request.Target)
	args.add("label", request.Label)
	args.add("run", request.Match)
	args.add("tag", request.Tags...)
	args.add("skip-tag", request.SkipTags...)
	args.add("model", request.Models...)
	args.add("judge-model", request.JudgeModel)
	for _, name := range slices.Sorted(maps.Keys(request.Vars)) {
		args.add("var", name+"="+request.Vars[name])
	}
	var env []string
	if access := c.options.NATSAccess; request.Workers > 0 {
		if c.options.NATS == "" { // it was queued before a restart without them
			return child.Command{}, errNoWorkers
		}
		args.add("workers", fmt.Sprint(request.Workers))
		args.add("nats", c.options.NATS)
		args = append(args, access.Flags()...)
		env = []string{cluster.TokenVariable + "=" + access.Token}
	}
	spec, err := c.confined(scratch, suite.Files, reach.Confinement, args...)
	spec.Env = append(spec.Env, env...)
	return spec, err
}

// scratch makes a folder for one child process.
func (c *children) scratch(name string) (string, error) {
	folder := filepath.Join(c.workFolder(), name)
	return folder, os.MkdirAll(folder, 0o700)
}

func (c *children) workFolder() string { return filepath.Join(c.options.Folder, "work") }
