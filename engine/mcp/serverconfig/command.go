package serverconfig

import (
	"path/filepath"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcpe2e/engine/result"
)

// SplitCommand splits a command line as a shell would, but runs no shell.
func SplitCommand(line string) ([]string, error) {
	if filepath.Separator == '\\' {
		line = strings.ReplaceAll(line, `\`, `/`)
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, result.Failf(result.KindConfig, "cannot read the command line %q: a quote is not closed, or a bracket is not quoted", line)
	case parser.Position >= 0:
		return nil, result.Failf(result.KindConfig, "the command line %q needs a shell", line).WithHint(`commands are run without a shell; for pipes and redirection, write sh -c '...'`)
	case len(words) == 0:
		return nil, result.Failf(result.KindConfig, "the command line is empty")
	}
	return words, nil
}

// JoinCommand returns a command line that SplitCommand splits into these words.
func JoinCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return strings.Join(quoted, " ")
}
