package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
)

// watchedFlag marks a run of watch mode, which may have only some of the scripts, and is not kept if cancelled.
const watchedFlag = "watched"

// saveFlags say how a run enters the history.
type saveFlags struct {
	agents               agents.Options
	noSave, watched      bool
	label, suite, target string
}

func (f *saveFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.noSave, "no-save", false, "keep this run out of the history")
	flags.StringVar(&f.label, "label", "", "let this `NAME`, such as main, stand for the run until a later one takes it")
	flags.StringVar(&f.suite, "suite", "", "file the run in the history under this `NAME` (default: its paths)")
	flags.StringVar(&f.target, "target-name", "", "give what is tested this `NAME` in the history, such as staging")
	flags.BoolVar(&f.watched, watchedFlag, false, "")
	flags.Lookup(watchedFlag).Hidden = true
}

// describe fills in what the history and comparisons need to know of a run.
func (f *saveFlags) describe(ctx context.Context, options *runner.Options) error {
	chosen := f.agents
	if err := store.CheckLabel(f.label); err != nil {
		return fmt.Errorf("--label: %w", err)
	}
	header := &options.Header
	header.Label, header.Target = f.label, f.target
	header.Suite = cmp.Or(f.suite, strings.Join(header.Paths, " "), strings.Join(header.Files, " "))
	if f.target == "" {
		// A digest, since a URL or a command line may hold a secret that no script has declared yet.
		servers := options.Servers
		var models []string
		for _, model := range append([]*agents.Model{chosen.Fallback}, chosen.Models...) {
			if model != nil {
				models = append(models, model.Label())
			}
		}
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t", servers.Replacements, servers.ConfigFile, servers.Protocol, models, chosen.Replay))
		header.Setup = fmt.Sprintf("%x", digest[:4])
	}
	header.Commit, header.Dirty = store.Commit(ctx)
	header.ScriptHashes = store.ScriptHashes(header.Files)
	return nil
}

// saver puts one run in the history. Whatever goes wrong there is a warning, and no part of the verdict.
type saver struct {
	*saveFlags
	ctx context.Context
	// begun closes once history, release and err are set.
	begun   chan struct{}
	history *store.Store
	release func()
	err     error
}

func (f *saveFlags) newSaver(ctx context.Context) *saver {
	return &saver{saveFlags: f, ctx: context.WithoutCancel(ctx), begun: make(chan struct{})}
}

// observe opens the store beside the run, which need not wait for it.
func (s *saver) observe(event result.Event) {
	if event.Type != result.RunStarted {
		return
	}
	go func() {
		defer close(s.begun)
		if s.noSave {
			return
		}
		if s.history, s.err = store.Open(s.ctx, host.StateDir()); s.err == nil {
			s.release, s.err = s.history.Begin(s.ctx, *event.Header)
		}
	}()
}

func (s *saver) usable() bool {
	<-s.begun
	return s.release != nil
}

// trend and previous give nil where the history cannot be read. It will not be written either, and finish says so.
func (s *saver) trend(run *result.Run) (trend *result.Trend) {
	if s.usable() {
		trend, _ = s.history.Trend(s.ctx, run)
	}
	return trend
}

func (s *saver) previous(run *result.Run) (previous *result.Run) {
	if s.usable() {
		previous, _ = s.history.Previous(s.ctx, run)
	}
	return previous
}

// finish saves the run that has ended.
func (s *saver) finish(run *result.Run) {
	if s.usable() {
		if s.watched && run.Status == result.Interrupted {
			s.err = s.history.Delete(s.ctx, run.ID)
		} else {
			s.err = s.history.Save(s.ctx, run)
		}
		s.release()
	}
	if s.history != nil {
		_ = s.history.Close() // what was committed stays
	}
	if s.err != nil {
		printError(result.Failf(result.KindConfig, "warning: the run was not saved: %v", s.err).
			WithHint("MCPE2E_HOME moves the history, and --no-save does without it"))
	}
}
