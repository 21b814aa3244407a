package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"mcpe2e/engine/system/host"
)

// gitPatience bounds the wait for a very large or stalled checkout.
const gitPatience = 5 * time.Second

// Commit gives that of the working directory, and whether a tracked file differs from it.
// Without git, a checkout or a first commit it gives "".
func Commit(ctx context.Context) (commit string, dirty bool) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	git := exec.CommandContext(ctx, "git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	git.WaitDelay = time.Second
	status, err := git.Output()
	if err != nil {
		return "", false
	}
	for line := range strings.Lines(string(status)) {
		if oid, found := strings.CutPrefix(line, "# branch.oid "); found {
			commit = strings.TrimSpace(oid)
		}
		dirty = dirty || !strings.HasPrefix(line, "#")
	}
	if commit == "(initial)" {
		return "", false
	}
	return commit, dirty
}

// ScriptHashes gives the SHA-256 of each script that is a readable file. A pipe is left unread, for the run.
func ScriptHashes(paths []string) map[string]string {
	hashes := map[string]string{}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if content, err := host.ReadWith(os.ReadFile, path); err == nil {
			hashes[path] = fmt.Sprintf("%x", sha256.Sum256(content))
		}
	}
	return hashes
}
