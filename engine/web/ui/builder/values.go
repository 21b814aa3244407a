package builder

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
)

// scope is what a value may refer to.
type scope struct {
	*writer
	// steps are the names of those that have run.
	steps []string
}

const uniqueText = "ctx.unique()"

// reference is ${...}, or $${ for those two characters themselves.
var reference = regexp.MustCompile(`\$\$\{|\$\{([^{}]*)\}`)

// lone gives what is inside the braces of a text that is one reference and nothing else.
func lone(text string) (inside string, ok bool) {
	match := reference.FindStringSubmatch(text)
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

// resolve gives the expression for what is inside a reference. A cell is read as kind.
func (s scope) resolve(inside string, kind cellType) (string, error) {
	head, rest, _ := strings.Cut(inside, ".")
	switch {
	case inside == "unique":
		return uniqueText, nil
	case head == "row" && rest != "" && s.data != nil:
		return s.data.cell(rest, kind)
	case head == "row" && rest != "":
		return "", fmt.Errorf("${%s} needs a data file", inside)
	case slices.Contains(s.steps, head):
		return within(head, rest)
	}
	return "", fmt.Errorf("${%s} is not ${unique}, ${row.COLUMN} or a field of an earlier step, such as ${step1.id}", inside)
}

var (
	pathPart  = regexp.MustCompile(`^(?:\[(-?\d{1,9})\]|\["([^"]*)"\]|([^.\[\]]+))\.?`)
	wholePart = regexp.MustCompile(`^(0|[1-9]\d{0,8})$`)
)

// within gives a step's text or, for a path such as items[0].sku, that part of its data.
func within(step, path string) (string, error) {
	if path == "" {
		return step + ".text", nil
	}
	code := step + ".data"
	for path != "" {
		part := pathPart.FindStringSubmatch(path)
		switch {
		case part == nil:
			return "", errors.New(`write a field as items[0].sku, or as ["a.b"] where its name has a dot`)
		case part[1] != "" || wholePart.MatchString(part[3]):
			index, _ := strconv.Atoi(part[1] + part[3]) // the patterns let nothing else through
			code += "[" + strconv.Itoa(index) + "]"
		default:
			code += "[" + emit.String(part[2]+part[3]) + "]"
		}
		path = path[len(part[0]):]
	}
	return code, nil
}

// refersTo says whether a text has a reference that stands for this expression.
func (s scope) refersTo(text, code string) bool {
	return slices.ContainsFunc(reference.FindAllStringSubmatch(text, -1), func(match []string) bool {
		referred, _ := s.resolve(strings.TrimSpace(match[1]), anyCell) // one that is wrong stands for nothing
		return referred == code
	})
}

// asText makes a string of an expression that within or resolve gave.
func (s scope) asText(code string) string {
	if strings.HasPrefix(code, "step") && !strings.HasSuffix(code, ".text") {
		return s.helper("text_of", code)
	}
	return code
}

// text gives an expression for a string, with its references filled in.
func (s scope) text(text string) (string, error) {
	return s.join(text, func(code string) string { return code })
}

// sought is text for what an answer must hold, no part of which may turn out blank.
func (s scope) sought(text string) (string, error) {
	return s.join(text, func(code string) string { return s.helper("filled", code) })
}

// join puts a text's plain parts together with its references, each as a string that has been through wrap.
func (s scope) join(text string, wrap func(code string) string) (string, error) {
	if strings.Contains(reference.ReplaceAllLiteralString(text, " "), "${") {
		return "", errors.New("close the ${ with }, or write $${ for those characters themselves")
	}
	var parts []string
	plain, end := "", 0
	flush := func() {
		if plain != "" {
			parts, plain = append(parts, emit.String(plain)), ""
		}
	}
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		if plain, end = plain+text[end:at[0]], at[1]; at[2] < 0 {
			plain += "${"
			continue
		}
		code, err := s.resolve(strings.TrimSpace(text[at[2]:at[3]]), textCell)
		if err != nil {
			return "", err
		}
		flush()
		parts = append(parts, wrap(s.asText(code)))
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
			return keepError(s.resolve(inside, textCell))
		}
		return keepError(s.text(value.Str))
	})
	return code, err
}
