package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

func historyCommands() []*cobra.Command {
	return []*cobra.Command{
		newGroup("runs", "List, show, compare and prune saved runs",
			newRunsListCommand(), newRunsShowCommand(), newRunsCompareCommand(), newRunsFlakyCommand(), newRunsPruneCommand()),
		newReportCommand(),
	}
}

// runHelp ends the help of a command that takes a run.
const runHelp = `A run is named by its id or the start of it, by its --label, by "last", or by the path of its JSON
report. "last~1" is the run before the last, and "main~1" the one that had the label main before.`

// withHistory hands the store to use. Where there is none it makes none, and does nothing.
func withHistory(ctx context.Context, use func(*store.Store) error) error {
	if _, err := os.Stat(filepath.Join(host.StateDir(), store.FileName)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	history, err := store.Open(ctx, host.StateDir())
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	defer history.Close()
	return use(history)
}

// readRun gives the run of a name. With complete set, "last" and labels pass over runs that have no results.
func readRun(ctx context.Context, name string, complete bool) (run *result.Run, err error) {
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return result.ReadReport(name)
	}
	err = withHistory(ctx, func(history *store.Store) error {
		entry, err := history.Find(ctx, name, complete)
		if err != nil {
			return err
		}
		if run, err = history.Load(ctx, entry.ID); err == nil && entry.Status == store.Running && run.Status == result.Interrupted {
			run.Reason = "the run has not ended yet"
		}
		return err
	})
	if run != nil {
		return run, nil
	}
	if info, missing := os.Stat(name); missing == nil && !info.IsDir() {
		return result.ReadReport(name)
	}
	if err == nil {
		err = result.Failf(result.KindConfig, "no saved run is named %q: %s holds no history", name, host.StateDir()).
			WithHint("script run saves its runs there, and a JSON report's path names a run too")
	}
	return nil, err
}
