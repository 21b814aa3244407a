package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
)

// draftingFlags are those of the commands that try drafts on a server, and write a script.
type draftingFlags struct {
	targetFlags
	program    *run.Program
	allow      []string
	out, model string
	// modelVariable, where set, names the model that --model does not.
	modelVariable string
}

func (f *draftingFlags) register(command *cobra.Command) {
	f.targetFlags.register(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.allow, "allow-tool", nil, "also call this `TOOL`, which is not marked read-only (repeatable)")
	flags.StringVar(&f.JudgeModel, "judge-model", "", judgeModelHelp+", else the model)")
	flags.Int64Var(&f.Agents.MaxTokens, "max-tokens", 500_000, "ask no model anything more once `N` tokens are used; 0 sets no limit")
}

// prepare reads the command line. Its error is a mistake there.
func (f *draftingFlags) prepare(args []string) (*generate.Testbed, generate.Origin, error) {
	server, err := f.server(f.program.Masker, args)
	if err != nil {
		return nil, generate.Origin{}, err
	}
	if f.model = cmp.Or(f.model, os.Getenv(f.modelVariable)); f.model != "" {
		f.Models = []string{f.model}
	}
	// The testbed names each script that it tries.
	f.Script, f.Seed, f.Agents.Require, f.Vars, f.LoadLimits = "draft", new(int64), true, generate.TrialLoad, generate.TrialLimits
	options, err := f.Options(f.program)
	if err != nil {
		return nil, generate.Origin{}, err
	}
	confinement, err := f.confinementOf(server, options.Agents)
	options.Servers = servers.Options{Confinement: confinement}
	place := generate.Place{Folder: filepath.Dir(f.out), ConfigFile: f.Servers.Config(), Headers: f.headers, Masker: f.program.Masker}
	for _, setting := range f.env {
		name, _, _ := strings.Cut(setting, "=")
		place.Env = append(place.Env, strings.TrimSpace(name))
	}
	return &generate.Testbed{Progress: f.program.Say, Options: options.Options, Agents: options.Agents}, generate.OriginOf(server, place), err
}

// confinementOf narrows the user's confinement, if there is one, to the server, and adds the guard.
func (f *draftingFlags) confinementOf(server *servers.Server, models *agents.Options) (*servers.Confinement, error) {
	config := server.Config
	config.Name = server.Label()
	confinement := servers.Confinement{AllowLoad: true, Keyring: config.Keyring}
	if f.Servers.Confinement == nil {
		for _, model := range append(slices.Clone(models.Models), models.Judge) {
			if model != nil {
				confinement.Models = append(confinement.Models, servers.ConfinedModel{Name: model.Spec.Name, FromEnvironment: true})
			}
		}
	} else {
		confinement = *f.Servers.Confinement
		named := slices.ContainsFunc(confinement.Servers, func(own wire.Server) bool { return own.Name == server.Name })
		if server.Name == "" || !named || len(f.headers)+len(f.env) > 0 {
			return nil, errors.New("with --confine, TARGET must name one of its servers, and takes no --header or --env")
		}
	}
	guard := cmp.Or(confinement.ReadOnly, &wire.Guard{Allow: f.allow})
	if slices.ContainsFunc(f.allow, func(tool string) bool { return !slices.Contains(guard.Allow, tool) }) {
		return nil, errors.New("--allow-tool cannot add to the tools that --confine allows")
	}
	confinement.Servers, confinement.Use, confinement.ReadOnly = []wire.Server{config}, []string{config.Name}, guard
	return &confinement, nil
}

// survey fills in what the testbed's server offers.
func (f *draftingFlags) survey(ctx context.Context, testbed *generate.Testbed) error {
	offer, err := inspect.Server(ctx, testbed.Server())
	if err != nil {
		return f.program.Fail(ctx, err)
	}
	testbed.Offer = result.MaskAll(f.program.Masker, offer)
	return testbed.CheckGuard()
}

// writerOf opens the model that writes drafts, within the budget that the testbed's agents and judges share.
func (f *draftingFlags) writerOf(testbed *generate.Testbed) (agent.Model, error) {
	models := testbed.Agents
	spec, gate, err := agents.Reach(testbed.Options.Servers.Confinement, models.Models[0].Spec, nil)
	if err != nil {
		return nil, err
	}
	model, err := provider.Open(spec, provider.Host{
		Gate: gate, Masker: f.program.Masker, Warn: func(warning result.Warning) { f.program.Say("warning: %s", warning.Message) },
	})
	return models.Budget.Charge(model), err
}

// checkNew refuses, before the work, a file that exists.
func checkNew(path string) error {
	if _, err := os.Lstat(path); path == run.StandardOutput || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return result.Failf(result.KindConfig, "%s exists, and is never overwritten", path).WithHint("give --out another name")
}

// writeNew writes a file that does not exist, with secrets masked. Where it cannot, the text goes to standard output, so that the work is not lost.
func (f *draftingFlags) writeNew(path, text string) error {
	if text = f.program.Masker.Mask(text); path == run.StandardOutput {
		_, err := fmt.Print(text)
		return err
	}
	if err := host.Create(path, text); err != nil {
		fmt.Print(text)
		return fmt.Errorf("%w; its text went to standard output", err)
	}
	f.program.Say("Wrote %s.", path)
	return nil
}

// writeScript writes a script with its data, and repeats what its reader must know.
func (f *draftingFlags) writeScript(script *generate.Script, origin generate.Origin) error {
	for _, note := range script.Notes {
		f.program.Say("%s", note)
	}
	if len(origin.Variables) > 0 {
		f.program.Say("To run the script, set %s.", strings.Join(origin.Variables, ", "))
	}
	err := f.writeNew(f.out, script.Text(origin))
	if script.Data.Text != "" {
		err = errors.Join(err, f.writeNew(filepath.Join(filepath.Dir(f.out), script.Data.Name), script.Data.Text))
	}
	return err
}
