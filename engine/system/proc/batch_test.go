package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBatchCommandLine(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", "@scope/server", `C:\My Files\`, "", `{"a":1}`, "a&b", "%PATH%"})
	const want = `cmd.exe /e:on /v:off /d /s /c ""C:\Program Files\nodejs\npx.cmd" -y @scope/server "C:\My Files\\" "" "{""a"":1}" "a&b" "%%cd:~,%PATH%%cd:~,%""`
	if got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := batchCommandLine("a.cmd", []string{"one\ntwo"}); err == nil {
		t.Error("a line break, at which cmd.exe would end the command, was accepted")
	}
	for path, want := range map[string]bool{"npx.cmd": true, "RUN.BAT": true, "run.bat. ": true, "node.exe": false, "cmd": false} { //nolint:gocritic // Windows ignores the space.
		if isBatchFile(path) != want {
			t.Errorf("isBatchFile(%q) is not %v", path, want)
		}
	}
}

func TestArgumentsPassThroughABatchFile(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\t", `"`, `\`, "%", "%PATH%", "&", "|", "<", ">", "^", "!", "(", ",", "=", "é", "$1"})
	argument := rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		const path = `C:\Program Files (x86)\npx.cmd`
		args := rapid.SliceOfN(argument, 0, 4).Draw(t, "args")
		line, _ := batchCommandLine(path, args)
		command, err := readAsShell(line)
		if got := splitAsProgram(command); err != nil || !slices.Equal(got, append([]string{path}, args...)) {
			t.Fatalf("%s arrives as %q, %v", line, got, err)
		}
	})
}

// readAsShell is a model of cmd.exe /s /c. It strips the outer quotes, expands variables, and fails at an operator outside quotes.
func readAsShell(line string) (string, error) {
	_, command, _ := strings.Cut(line, `/c "`)
	command = strings.NewReplacer("%cd:~,%", "", "%PATH%", "expanded").Replace(strings.TrimSuffix(command, `"`))
	for i, part := range strings.Split(command, `"`) {
		if i%2 == 0 && strings.ContainsAny(part, "&|<>^(") {
			return "", fmt.Errorf("%q is outside quotes", part)
		}
	}
	return command, nil
}

// splitAsProgram is a model of how Microsoft's C runtime splits a command line.
func splitAsProgram(line string) (args []string) {
	var arg []byte
	quoted, slashes := false, 0
	line += " "
	for i := 0; i < len(line); i++ {
		c := line[i]
		if c == '"' {
			arg = arg[:len(arg)-(slashes+1)/2]
		}
		switch {
		case c == '"' && slashes%2 == 1:
			arg = append(arg, c)
		case c == '"' && quoted && line[i+1] == '"':
			arg = append(arg, c)
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ' ' || c == '\t'):
			args, arg = append(args, string(arg)), nil
		default:
			arg = append(arg, c)
		}
		if slashes++; c != '\\' {
			slashes = 0
		}
	}
	return args
}
