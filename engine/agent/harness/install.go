package harness

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// installFolder returns the folder in the user's cache that holds, or will hold, the pinned version.
func (s *Spec) installFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", result.Failf(result.KindConfig, "there is no cache folder to install the harness %s in: %v", s.Name(), err)
	}
	return filepath.Join(cache, "mcpe2e", "harnesses", s.Kind+"@"+s.Version), nil
}

// installCommand runs in the folder that it fills.
func (s *Spec) installCommand() []string {
	return []string{"npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--save-exact", kinds[s.Kind].npmPackage + "@" + s.Version}
}

// installed reports whether the folder holds a whole installation, since only such a one gets its name.
func installed(folder string) bool {
	_, err := os.Stat(folder)
	return err == nil
}

// install fills the session's installation folder, unless this run or another already has.
func (s *Session) install(ctx context.Context) error {
	if installed(s.installation) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.installation), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.installation + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if installed(s.installation) {
		return nil
	}
	partial := s.installation + ".partial"
	_ = os.RemoveAll(partial) // a killed run may have left it, and Mkdir fails if it is still there
	if err := os.Mkdir(partial, 0o700); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	// npm gets the whole environment, which may name its registry and credentials.
	command := s.spec.installCommand()
	process, err := proc.Start(proc.Spec{Command: command[0], Args: command[1:], Dir: partial, Stdout: io.Discard})
	if err != nil {
		return err
	}
	defer process.Stop()
	select {
	case <-process.Done():
	case <-ctx.Done():
		return ctx.Err()
	}
	if process.ExitCode() != 0 {
		return &result.Failure{Kind: result.KindConfig, Message: "npm " + process.ExitText(), Stderr: process.Stderr()}
	}
	return os.Rename(partial, s.installation)
}

// installFailure is of kind config whatever went wrong, since that says nothing of the server under test.
func (s *Session) installFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		if stopped := result.Stopped(ctx); stopped.Kind != result.KindTimeout {
			return stopped
		}
		return result.Failf(result.KindConfig, "the time ran out while the harness %s was being installed", s.spec.Name()).
			WithHint(`the first run needs a longer timeout, as in defaults(timeout = "5m")`)
	}
	failure := result.AsFailure(err, result.KindConfig)
	failure.Kind, failure.Message = result.KindConfig, fmt.Sprintf("cannot install the harness %s: %s", s.spec.Name(), failure.Message)
	return failure
}
