package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
)

// describe fills in what the history and comparisons need to know of a run.
func describe(ctx context.Context, options *Options) {
	header := &options.Header
	header.Suite = cmp.Or(header.Suite, strings.Join(header.Paths, " "), strings.Join(header.Files, " "))
	if header.Target == "" {
		// A digest, since a URL or a command line may hold a secret that no script has declared yet.
		servers := options.Servers
		var models []string
		for _, model := range append([]*agents.Model{options.Agents.Fallback}, options.Agents.Models...) {
			if model != nil {
				models = append(models, model.Label())
			}
		}
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t", servers.Replacements, servers.ConfigFile, servers.Protocol, models, options.Agents.Replay))
		header.Setup = fmt.Sprintf("%x", digest[:4])
	}
	header.Commit, header.Dirty = store.Commit(ctx)
	header.ScriptHashes = store.ScriptHashes(header.Files)
}

// Saver puts one run in the history, where it is listed as running from its first event.
type Saver struct {
	ctx     context.Context
	history *store.Store
	// folder, where set, holds a store that is yet to be opened.
	folder    string
	beginning sync.WaitGroup
	release   func()
	err       error
}

// NewSaver returns a Saver, which does nothing if history is nil. Saving outlasts ctx.
func NewSaver(ctx context.Context, history *store.Store) *Saver {
	return &Saver{ctx: context.WithoutCancel(ctx), history: history}
}

// Observe takes the run's events. It writes in the background, so that the run need not wait.
func (s *Saver) Observe(event result.Event) {
	if event.Type != result.RunStarted {
		return
	}
	s.beginning.Go(func() {
		if s.folder != "" {
			s.history, s.err = store.Open(s.ctx, s.folder)
		}
		if s.history != nil {
			s.release, s.err = s.history.Begin(s.ctx, *event.Header)
		}
	})
}

func (s *Saver) usable() bool {
	s.beginning.Wait()
	return s.history != nil
}

// trend and previous return nil where the history cannot be read.
func (s *Saver) trend(run *result.Run) (trend *result.Trend) {
	if s.usable() {
		trend, _ = s.history.Trend(s.ctx, run)
	}
	return trend
}

func (s *Saver) previous(run *result.Run) (previous *result.Run) {
	if s.usable() {
		previous, _ = s.history.Previous(s.ctx, run)
	}
	return previous
}

// Finish saves the run that has ended, even one that had no event. Unless keep is set, it removes the run instead.
func (s *Saver) Finish(run *result.Run, keep bool) error {
	if !s.usable() {
		return s.err
	}
	if s.release != nil {
		defer s.release()
	}
	if !keep {
		return s.history.Delete(s.ctx, run.ID)
	}
	return s.history.Save(s.ctx, run)
}

// save only warns of what goes wrong, since the history is no part of the verdict.
func (p *Pipeline) save(saver *Saver, run *result.Run) {
	if err := saver.Finish(run, !p.Watched || run.Status != result.Interrupted); err != nil {
		p.PrintError(result.Failf(result.KindConfig, "warning: the run was not saved: %v", err).
			WithHint("set MCPE2E_HOME to keep the history in another folder, or pass --no-save"))
	}
	if saver.history != nil {
		_ = saver.history.Close() // what was committed stays
	}
}
