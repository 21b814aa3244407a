package builder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// scope is what a value may refer to.
type scope struct {
	*writer
	// steps are the numbers of those that have run.
	steps []int
}

const (
	uniqueText = "ctx.unique()"
	// emptyText is how a form says "", since a blank argument is left out.
	emptyText = "${empty}"
)

// reference is ${...}, or $${ for those two characters themselves.
var reference = lazy.Regexp(`\$\$\{|\$\{([^{}]*)\}`)

// lone gives what is inside the braces of a text that is one reference and nothing else.
func lone(text string) (inside string, ok bool) {
	match := reference().FindStringSubmatch(text)
	if match == nil || match[0] != text || text == "$${" {
		return "", false
	}
	return strings.TrimSpace(match[1]), true
}

// isCell says whether a text is one reference to a row's cell.
func isCell(text string) bool {
	inside, _ := lone(text)
	return strings.HasPrefix(inside, "row.")
}

// resolve returns the expression for what is inside a reference, read as kind where it is a cell or a field.
func (s scope) resolve(inside string, kind cellType) (string, error) {
	column, isColumn := strings.CutPrefix(inside, "row.")
	switch step, rest := stepIn(inside); {
	case inside == "unique":
		return uniqueText, nil
	case inside == "empty":
		return `""`, nil
	case isColumn && s.data != nil:
		return s.data.cell(column, kind)
	case isColumn:
		return "", fmt.Errorf("${%s} needs a data file", inside)
	case slices.Contains(s.steps, step):
		part, err := placeIn(step, rest)
		return s.read(part, kind), err
	case strings.HasPrefix(inside, removedStep):
		return "", errors.New("this value came from a step that has been removed; choose another")
	case step > 0:
		return "", fmt.Errorf("${%s} needs the answer of step %d, which does not come before this", inside, step)
	}
	return "", fmt.Errorf("${%s} is not ${unique}, ${empty}, ${row.COLUMN} or a field of an earlier step, such as ${step1.id}", inside)
}

// refersTo reports whether a text has a reference for which is returns true.
func refersTo(text string, is func(inside string) bool) bool {
	return slices.ContainsFunc(reference().FindAllStringSubmatch(text, -1), func(match []string) bool { return is(strings.TrimSpace(match[1])) })
}

func named(name string) func(string) bool { return func(inside string) bool { return inside == name } }

var errEmptySought = errors.New(`every text holds ${empty}, so use it only as an argument or with "equals"`)

// text gives an expression for a string, with its references filled in.
func (s scope) text(text string) (string, error) {
	return s.join(text, func(code string) string { return code })
}

// sought is text for what an answer must hold, no part of which may turn out blank.
func (s scope) sought(text string) (string, error) {
	if refersTo(text, named("empty")) {
		return "", errEmptySought
	}
	return s.join(text, func(code string) string { return s.helper("filled", code) })
}

// join puts a text's plain parts together with its references, each as a string that has been through wrap.
func (s scope) join(text string, wrap func(code string) string) (string, error) {
	if strings.Contains(reference().ReplaceAllLiteralString(text, " "), "${") {
		return "", errors.New("close the ${ with }, or write $${ for those characters themselves")
	}
	var parts []string
	plain, end := "", 0
	flush := func() {
		if plain != "" {
			parts, plain = append(parts, emit.String(plain)), ""
		}
	}
	for _, at := range reference().FindAllStringSubmatchIndex(text, -1) {
		if plain, end = plain+text[end:at[0]], at[1]; at[2] < 0 {
			plain += "${"
			continue
		}
		code, err := s.resolve(strings.TrimSpace(text[at[2]:at[3]]), textCell)
		if err != nil {
			return "", err
		}
		flush()
		parts = append(parts, wrap(code))
	}
	plain += text[end:]
	if flush(); len(parts) == 0 {
		return `""`, nil
	}
	return strings.Join(parts, " + "), nil
}

// literal returns JSON as Starlark. A string that is one reference takes that value, whatever its type.
func (s scope) literal(value gjson.Result) (code string, err error) {
	keepError := func(code string, failed error) string {
		err = cmp.Or(err, failed)
		return code
	}
	code = emit.OneLine.JSON("", value, func(key string) string { return keepError(s.text(key)) }, func(_ string, value gjson.Result) string {
		if value.Type != gjson.String {
			return emit.Scalar(value)
		}
		if inside, ok := lone(value.Str); ok {
			kind := anyCell
			if isCell(value.Str) {
				kind = textCell
			}
			return keepError(s.resolve(inside, kind))
		}
		return keepError(s.text(value.Str))
	})
	return code, err
}
