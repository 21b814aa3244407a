package app

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/child"
	"mcpe2e/engine/run/runner"
)

const checkTime = 20 * time.Second

// Listing is what scripts define, as mcpe2e script list --json gives it.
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

// CheckFiles compiles files, saved or not, and lists their tests. It reaches no server and opens no credential.
func (a *App) CheckFiles(ctx context.Context, actor Actor, files []File) (listing Listing, err error) {
	if err := a.Allow(ctx, actor, Editor, "suite.check", ""); err != nil {
		return listing, err
	}
	if err := checkFiles(files); err != nil {
		return listing, err
	}
	standIns, err := a.standIns(ctx)
	if err != nil {
		return listing, err
	}
	leave, err := enter(ctx, a.checking)
	if err != nil {
		return listing, err
	}
	defer leave()
	scratch, err := a.scratch("check-" + newID())
	if err != nil {
		return listing, err
	}
	defer os.RemoveAll(scratch)
	spec, err := a.confined(scratch, files, standIns, "script", "list", "--json")
	if err != nil {
		return listing, err
	}
	var output bytes.Buffer
	spec.Stdout, spec.MaxTime = &output, min(checkTime, spec.MaxTime)
	exit, err := child.Run(ctx, spec)
	if err != nil {
		return listing, err
	}
	if exit.Overrun != nil || json.Unmarshal(output.Bytes(), &listing) != nil {
		return Listing{Tests: []ListedTest{}, Problems: []*result.Failure{result.AsFailure(exit.Err(false), result.KindScript)}}, nil
	}
	return listing, nil
}

// standIns have the names of what is registered, and nothing else of it.
func (a *App) standIns(ctx context.Context) (c runner.Confinement, err error) {
	const nowhere = "stand-in"
	c.AllowLoad, c.Use, c.Servers = true, []string{"(target)"}, []wire.Server{{Name: "(target)", Command: nowhere}}
	registered, err := targets.list(ctx, a.db)
	if err != nil {
		return c, err
	}
	for _, target := range registered {
		c.Servers = append(c.Servers, wire.Server{Name: target.Name, Command: nowhere})
	}
	known, err := models.list(ctx, a.db)
	for _, model := range known {
		c.Models = append(c.Models, runner.ConfinedModel{Name: model.Name})
	}
	return c, err
}
