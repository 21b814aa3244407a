package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Using calls use with the store of the state folder. Where there is none it makes none, and does nothing.
func Using(ctx context.Context, use func(*Store) error) error {
	if _, err := os.Stat(filepath.Join(host.StateDir(), FileName)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	history, err := Open(ctx, host.StateDir())
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	defer history.Close()
	return use(history)
}

// Read returns the run of a name. With complete set, "last" and labels pass over runs that have no results.
func Read(ctx context.Context, name string, complete bool) (*result.Run, error) {
	return ReadIn(ctx, nil, name, complete)
}

// ReadIn is Read where "last" and labels take only the runs that Filter.Environment does.
func ReadIn(ctx context.Context, environment *string, name string, complete bool) (run *result.Run, err error) {
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return host.ReadWith(result.ReadReport, name)
	}
	err = Using(ctx, func(history *Store) error {
		entry, err := history.findIn(ctx, environment, name, complete)
		if err != nil {
			return err
		}
		if run, err = history.Load(ctx, entry.ID); err == nil && entry.Status == Running && run.Status == result.Interrupted {
			run.Reason = "the run has not ended yet"
		}
		return err
	})
	if run != nil {
		return run, nil
	}
	if info, missing := os.Stat(name); missing == nil && !info.IsDir() {
		return host.ReadWith(result.ReadReport, name)
	}
	if err == nil {
		err = result.Failf(result.KindConfig, "no saved run is named %q: %s holds no history", name, host.StateDir()).
			WithHint("script run saves its runs there, and a JSON report's path names a run too")
	}
	return nil, err
}
