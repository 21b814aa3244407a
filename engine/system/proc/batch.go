package proc

import (
	"errors"
	"path/filepath"
	"strings"

	"mcpe2e/engine/text/lazy"
)

var (
	// plainBatchArgument matches what cmd.exe passes on as one argument with no quotes, which a batch file may compare with %1.
	plainBatchArgument = lazy.Regexp(`^[\w#$*+./:?@\\-]+$`)
	// beforeQuote matches the backslashes that a program would take for the escape of a quote, or of the closing one.
	beforeQuote = lazy.Regexp(`(\\+)("|$)`)
	// cmd.exe has no escape for % on a command line. An empty substring of a variable that is always set expands to
	// nothing, and keeps the % before it from starting a variable's name.
	batchEscapes = strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`)
)

// isBatchFile reports whether Windows would run the file through cmd.exe. Windows ignores dots and spaces at the end of a name.
func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommandLine returns the command line on which cmd.exe runs a batch file, such as npx.cmd, so that the program
// to which that passes %* gets the arguments unchanged. The quoting of os/exec is for programs, and cmd.exe reads it
// differently: it drops the outermost quotes of the line, knows no \", and obeys & | < > ^ outside quotes.
func batchCommandLine(path string, args []string) (string, error) {
	var line strings.Builder
	// These turn on the substrings that batchEscapes needs, turn off !VAR! and AutoRun, and strip just the outer quotes.
	line.WriteString(`cmd.exe /e:on /v:off /d /s /c ""` + batchEscapes.Replace(path) + `"`)
	for _, arg := range args {
		switch {
		case strings.ContainsAny(arg, "\r\n"):
			return "", errors.New("a .cmd or .bat file cannot take an argument with a line break")
		case plainBatchArgument().MatchString(arg):
			line.WriteString(" " + arg)
		default:
			line.WriteString(` "` + batchEscapes.Replace(beforeQuote().ReplaceAllString(arg, "$1$1$2")) + `"`)
		}
	}
	return line.String() + `"`, nil
}
