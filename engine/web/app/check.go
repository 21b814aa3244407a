package app

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/child"
	"mcpe2e/engine/run/servers"
)

const checkTimeout = 20 * time.Second

// Checker compiles scripts outside the queue, a few at a time.
type Checker struct {
	audit    *AuditTrail
	children *children
	checking *semaphore.Weighted
}

// Listing is what scripts define, as mcpe2e script list --json prints it.
type Listing struct {
	Tests []ListedTest `json:"tests"`
	// Problems would keep a run from starting.
	Problems []*result.Failure `json:"problems,omitempty"`
	// Stops say where a top level was not read further, because it acts there.
	Stops []*result.Failure `json:"stops,omitempty"`
}

// ListedTest is a test that a run would take.
type ListedTest struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	File        string   `json:"file"`
	Line        int      `json:"line,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

// Check compiles files, saved or not, and lists their tests. It reaches no server and opens no credential.
func (c *Checker) Check(ctx context.Context, actor Actor, files []File) (listing Listing, err error) {
	if err := c.audit.Allow(ctx, actor, Editor, "suite.check", ""); err != nil {
		return listing, err
	}
	if err := checkFiles(files); err != nil {
		return listing, err
	}
	standIns, err := c.children.standIns(ctx)
	if err != nil {
		return listing, err
	}
	if err := c.checking.Acquire(ctx, 1); err != nil {
		return listing, err
	}
	defer c.checking.Release(1)
	scratch, err := c.children.scratch("check-" + newID())
	if err != nil {
		return listing, err
	}
	defer os.RemoveAll(scratch)
	spec, err := c.children.confined(scratch, files, &standIns, "script", "list", "--json")
	if err != nil {
		return listing, err
	}
	var output bytes.Buffer
	spec.Stdout, spec.MaxTime = &output, min(checkTimeout, spec.MaxTime)
	exit, err := child.Run(ctx, spec)
	if err != nil {
		return listing, err
	}
	if exit.Overrun != nil || json.Unmarshal(output.Bytes(), &listing) != nil {
		return Listing{Tests: []ListedTest{}, Problems: []*result.Failure{result.AsFailure(exit.Err(false), result.KindScript)}}, nil
	}
	return listing, nil
}

// standIns returns a confinement with the names of what is registered, and nothing else of it.
func (c *children) standIns(ctx context.Context) (stubs servers.Confinement, err error) {
	const nowhere = "stand-in"
	stubs.AllowLoad, stubs.Use, stubs.Servers = true, []string{"(target)"}, []wire.Server{{Name: "(target)", Command: nowhere}}
	registered, err := c.targets.all(ctx, c.db)
	if err != nil {
		return stubs, err
	}
	for _, target := range registered {
		stubs.Servers = append(stubs.Servers, wire.Server{Name: target.Name, Command: nowhere})
	}
	known, err := c.models.all(ctx, c.db)
	for _, model := range known {
		stubs.Models = append(stubs.Models, servers.ConfinedModel{Name: model.Name})
	}
	return stubs, err
}
