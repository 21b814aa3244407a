package app

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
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
func (c *children) confined(scratch string, files []File, confinement *servers.Confinement, args ...string) (child.Command, error) {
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

// startRun starts the child process of a run.
func (c *children) startRun(ctx context.Context, scratch string, request RunRequest) (*child.Process[result.Event], error) {
	suite, err := snapshotOf(ctx, c.db, request.Suite, request.Version)
	if err != nil {
		return nil, err
	}
	reach, err := c.reachOf(ctx, request.targets())
	if err != nil {
		return nil, err
	}
	command, err := c.confined(scratch, suite.Files, &reach.Confinement)
	if err != nil {
		return nil, err
	}
	spec := request.spec()
	spec.Servers.Confinement, spec.LoadLimits = &reach.Confinement, load.Limits{MaxVUs: reach.maxVUs, MaxDuration: time.Duration(reach.maxLoadSeconds) * time.Second}
	if access := c.options.NATS; request.Workers > 0 {
		if access.URL == "" { // it was queued before a restart without them
			return nil, errNoWorkers
		}
		spec.Cluster = run.Cluster{Access: access, Workers: request.Workers, Wait: run.DefaultWorkerWait}
		command.Env = append(command.Env, cluster.TokenVariable+"="+access.Token)
	}
	return run.Start(spec, command)
}

// scratch makes a folder for one child process.
func (c *children) scratch(name string) (string, error) {
	folder := filepath.Join(c.workFolder(), name)
	return folder, os.MkdirAll(folder, 0o700)
}

func (c *children) workFolder() string { return filepath.Join(c.options.Folder, "work") }
