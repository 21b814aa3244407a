package builder

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
)

// A built script ends in comments that hold its form and a digest of all that comes before. So the form goes wherever
// the file does, through versions, downloads and the API, and any change by hand shows.
const (
	storedNote   = "\n# The web app's builder can open this script again, from the form below, until it is changed by hand.\n"
	formPrefix   = "# builder form: "
	digestPrefix = "# builder digest: "
)

type storedForm struct {
	Kind   string     `json:"kind"`
	Fields url.Values `json:"fields"`
}

// storedField matches the fields that make a test. The others, such as a tried step's answer, belong to one visit.
var storedField = lazy.Regexp(`^(title|target|data|encoding|delimiter|header_row|decimal|totals|grading|trials|pass_percent|vus|ramp|duration|think|rate)$` +
	`|^(pairs|limits)\b|^groups(\.\d+\.(name|weight))?$|^(groups\.\d+\.)?steps($|\.\d+\.(tool$|error$|arg\.|checks\b))`)

// ForgetVisit drops the fields of steps that are not stored, so that steps which nobody changed equal their stored form.
func ForgetVisit(f *form.Form) {
	maps.DeleteFunc(f.Values, func(name string, _ []string) bool {
		return strings.Contains(name, "steps.") && !storedField().MatchString(name)
	})
}

// Store returns the file to save: the script, with the form that it was written from.
func (k Kind) Store(script Script, f *form.Form) (app.File, error) {
	stored := storedForm{k.Name, url.Values{}}
	for name, values := range f.Values {
		if storedField().MatchString(name) && slices.ContainsFunc(values, func(value string) bool { return value != "" }) {
			stored.Fields[name] = values
		}
	}
	line, err := json.Marshal(stored)
	text := script.Text + storedNote + formPrefix + string(line) + "\n"
	return app.File{Path: script.Path, Text: text + digestLine(text) + "\n"}, err
}

func digestLine(text string) string {
	return fmt.Sprintf("%s%.8x", digestPrefix, sha256.Sum256([]byte(text)))
}

// Reopen returns the form that a file was built from. It reports false if the file was not built, or has been changed
// by hand since. Another encoding, other line ends or blank lines at the end are no change.
func Reopen(file app.File) (Kind, url.Values, bool) {
	if !testfiles.IsTestFile(file.Path) {
		return Kind{}, nil, false
	}
	content, err := textfile.Decode(file.Content())
	if err != nil {
		return Kind{}, nil, false
	}
	text, digest := lastLine(strings.TrimSpace(string(textfile.WithLF(content))))
	_, line := lastLine(strings.TrimSuffix(text, "\n"))
	var stored storedForm
	if digest != digestLine(text) || json.Unmarshal([]byte(strings.TrimPrefix(line, formPrefix)), &stored) != nil {
		return Kind{}, nil, false
	}
	kind, known := KindNamed(stored.Kind)
	return kind, stored.Fields, known
}

func lastLine(text string) (before, line string) {
	start := strings.LastIndexByte(text, '\n') + 1
	return text[:start], text[start:]
}
