package repl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/host"
)

func historyPath() string { return filepath.Join(host.StateDir(), "repl", "history") }

func readHistory(masker *result.Masker) ([]string, error) {
	content, err := os.ReadFile(historyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return historyLines(masker, content), err
}

func historyLines(masker *result.Masker, content []byte) []string {
	return strings.FieldsFunc(masker.Mask(string(content)), func(r rune) bool { return r == '\n' || r == '\r' })
}

// appendHistory masks the older lines again, since they may hold a value that has only now been declared a secret.
func appendHistory(masker *result.Masker, added []string) error {
	path := historyPath()
	if err := host.MakeFolder(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return host.NewGate(host.AllowAll).Update(path, func(old []byte) ([]byte, error) {
		lines := historyLines(masker, old)
		for _, line := range added {
			lines = append(lines, withoutCredentials(masker.Mask(line)))
		}
		lines = slices.Compact(lines)
		return []byte(strings.Join(lines[max(len(lines)-liner.HistoryLimit, 0):], "\n") + "\n"), nil
	})
}

// withoutCredentials masks the text in quotes that looks like a credential, as in token = "..." or a URL's password.
// Code such as token = secret("TOKEN") is kept.
func withoutCredentials(line string) string {
	var credentials result.Masker
	literals := script.Strings(line)
	for _, found := range serverconfig.Credentials(nil, nil, nil, line) {
		if slices.ContainsFunc(literals, func(literal string) bool { return strings.Contains(literal, found) }) {
			credentials.Add(found)
		}
	}
	return credentials.Mask(line)
}
