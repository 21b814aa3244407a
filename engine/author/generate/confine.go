package generate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/servers"
)

// Confine narrows the user's confinement, if there is one, to the server, and lets through only its read-only
// tools and those of allow. altered says that the user has added headers or variables to the server.
func (t *Testbed) Confine(server *servers.Server, allow []string, altered bool) error {
	config := server.Config
	config.Name = server.Label()
	confinement := servers.Confinement{AllowLoad: true, Keyring: config.Keyring}
	if t.Options.Servers.Confinement == nil {
		for _, model := range append(slices.Clone(t.Agents.Models), t.Agents.Judge) {
			if model != nil {
				confinement.Models = append(confinement.Models, servers.ConfinedModel{Name: model.Spec.Name, FromEnvironment: true})
			}
		}
	} else {
		confinement = *t.Options.Servers.Confinement
		named := slices.ContainsFunc(confinement.Servers, func(own wire.Server) bool { return own.Name == server.Name })
		if server.Name == "" || !named || altered {
			return errors.New("with --confine, TARGET must name one of its servers, and takes no --header or --env")
		}
	}
	if environment := t.Options.Servers.ReadOnly; environment != nil {
		for _, tool := range allow {
			if !slices.Contains(environment.Allow, tool) {
				return result.Failf(result.KindConfig, "--allow-tool: the environment %s is read-only, and its allow does not name %q", environment.Environment, tool)
			}
		}
		confinement.AllowLoad = false
	}
	guard := cmp.Or(confinement.ReadOnly, &wire.Guard{Allow: allow})
	if slices.ContainsFunc(allow, func(tool string) bool { return !slices.Contains(guard.Allow, tool) }) {
		return errors.New("--allow-tool cannot add to the tools that --confine allows")
	}
	confinement.Servers, confinement.Use, confinement.ReadOnly = []wire.Server{config}, []string{config.Name}, guard
	t.readOnly, t.Options.Servers = t.Options.Servers.ReadOnly, servers.Options{Confinement: &confinement}
	return nil
}

// SetModelTimeout bounds each request to the writer, the agent and the judge. Zero leaves the default.
func (t *Testbed) SetModelTimeout(timeout time.Duration) {
	for _, model := range append(slices.Clone(t.Agents.Models), t.Agents.Judge) {
		if model != nil {
			model.Spec.Timeout = timeout
		}
	}
}

// Survey fills in the Offer.
func (t *Testbed) Survey(ctx context.Context) error {
	offer, err := inspect.Server(ctx, t.Server())
	t.Offer = result.MaskAll(t.Options.Masker, offer)
	return err
}

// Writer opens the model that writes drafts, within the budget that the testbed's agents and judges share.
func (t *Testbed) Writer() (agent.Model, error) {
	spec, gate, err := agents.Reach(t.Options.Servers.Confinement, t.Agents.Models[0].Spec, nil)
	if err != nil {
		return nil, err
	}
	model, err := provider.Open(spec, provider.Host{
		Gate: gate, Masker: t.Options.Masker, Warn: func(warning result.Warning) { t.Progress("warning: %s", warning.Message) },
	})
	return t.Agents.Budget.Charge(model, spec.Name, spec.Service()), err
}
