package serverconfig

import (
	"maps"
	"slices"
	"strings"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/yamlfile"

	"github.com/joho/godotenv"
)

// undefined stands in for a variable that the file has not set. Text never holds it.
const undefined = "\x00"

// reference matches what godotenv takes for a variable inside a value.
var reference = lazy.Regexp(`\$\{?([A-Z0-9_]+)`)

// lostBackslash matches a value in double quotes from which godotenv would drop one, as in "C:\Users".
var lostBackslash = lazy.Regexp(`^[^=#]*=\s*"(?:[^"\\]|\\[nr"\\$])*\\[^nr"\\$]`)

// ParseEnv reads a .env file. Its errors are failures of kind config, and never show a value.
func ParseEnv(path string, raw []byte) (map[string]string, error) {
	text, err := decode(path, raw)
	if err != nil {
		return nil, err
	}
	// godotenv names no line, quotes values in its errors, and silently drops an unknown $NAME
	// from a password. So each statement is tried alone first.
	defined := map[string]string{}
	statement, start := "", 1
	for i, line := range strings.Split(string(text), "\n") {
		if statement == "" {
			start = i + 1
		}
		statement += line + "\n"
		if start <= i && !strings.ContainsAny(line, `"'`) {
			continue
		}
		values, err := godotenv.Unmarshal(standIns(statement, defined) + statement)
		if err != nil && strings.HasPrefix(err.Error(), "unterminated") {
			continue
		}
		if err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(values)), isNoName) {
			return nil, yamlfile.FailAt(path, start, "line %d is not NAME=value", start).WithHint("a name consists of letters, digits and _, a comment starts with #, and quotes come in pairs")
		}
		if lostBackslash().MatchString(statement) {
			return nil, yamlfile.FailAt(path, start, "on line %d, a backslash inside double quotes starts no escape", start).
				WithHint("to keep the backslash, put the value in single quotes")
		}
		own, _ := godotenv.Unmarshal(statement) // It has just parsed, after the stand-ins.
		for name := range own {
			if strings.Contains(values[name], undefined) {
				return nil, yamlfile.FailAt(path, start, "on line %d, the value of %s has a $ that names no variable set above it", start, name).
					WithHint("to keep the $, put the value in single quotes")
			}
		}
		maps.Copy(defined, own)
		statement = ""
	}
	if statement != "" {
		return nil, yamlfile.FailAt(path, start, "the quote on line %d is never closed", start)
	}
	values, err := godotenv.UnmarshalBytes(text)
	if err != nil {
		return nil, yamlfile.FailAt(path, 0, "the file is not a list of NAME=value lines")
	}
	return values, nil
}

// isNoName is true of what godotenv makes of a bare word, and of Windows' "set NAME=value".
func isNoName(name string) bool { return name == "" || strings.ContainsAny(name, " \t") }

// standIns sets each variable that statement refers to, and the file has not set, to undefined.
func standIns(statement string, defined map[string]string) string {
	var lines strings.Builder
	for _, match := range reference().FindAllStringSubmatch(statement, -1) {
		if _, ok := defined[match[1]]; !ok {
			lines.WriteString(match[1] + "=" + undefined + "\n")
		}
	}
	return lines.String()
}
