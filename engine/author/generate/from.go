package generate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/mcp/proxy"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// From writes a script from the calls observed in source if there are any, else with the brief's model
// if it names one, else from the server's schemas. One of testbed and observed may be nil.
func From(ctx context.Context, testbed *Testbed, observed *Observed, source string, brief Brief) (_ *Script, err error) {
	if testbed != nil {
		confinement := testbed.Options.Servers.Confinement
		if brief.Kind == Load && !confinement.AllowLoad {
			if err := testbed.readOnly.CheckLoad(); err != nil {
				return nil, err
			}
			return nil, result.Failf(result.KindConfig, "a load cannot be tried: the server does not allow one")
		}
		confinement.AllowLoad = brief.Kind == Load
	}
	switch {
	case observed != nil:
		return observed.Freeze(ctx, brief.Kind, source, testbed)
	case brief.ModelName == "":
		return testbed.FromSchemas(ctx, brief.Kind, brief.Given)
	}
	brief.Model, err = testbed.Writer()
	if err = errors.Join(err, testbed.RequireTools()); err != nil {
		return nil, err
	}
	return testbed.Draft(ctx, brief)
}

// ReadObserved reads a saved run, a JSON report or a proxy's recording.
// It tells a recording from a report by its content, since either may have any name.
func ReadObserved(ctx context.Context, name string) (*Observed, error) {
	content, unread := host.ReadWith(os.ReadFile, name)
	recording, notRecording := proxy.ReadRecording(name, content)
	if unread == nil && notRecording == nil {
		return FromRecording(recording), nil
	}
	run, err := store.Read(ctx, name, true)
	switch {
	case err == nil:
		return FromRun(run), nil
	case unread == nil && !strings.EqualFold(filepath.Ext(name), ".json"):
		return nil, notRecording
	}
	return nil, err
}
