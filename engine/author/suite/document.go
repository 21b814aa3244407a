package suite

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/yamlfile"
)

// mostBrackets keeps the recursive parser of JSON with comments within its stack.
const mostBrackets = 200_000

// document is a file of JSON or YAML. It keeps the first thing that is wrong with it.
type document struct {
	file string
	text []byte
	// newlines holds the offset of each.
	newlines []int
	err      error
	// imports holds the load statements that a suite's cases need.
	imports map[string]bool
}

// parse reads YAML, or JSON that may have comments and trailing commas.
func parse(file string, raw []byte) (*document, error) {
	raw, err := yamlfile.AsTypedJSON(file, raw)
	if err != nil {
		return nil, err
	}
	text, err := yamlfile.Decode(file, raw)
	if err != nil {
		return nil, err
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > mostBrackets {
		return nil, yamlfile.FailAt(file, 1, "the file has over %d lists and objects", mostBrackets)
	}
	d := &document{file: file, imports: map[string]bool{}}
	if d.text, err = hujson.Standardize(append(text, '\n')); err != nil {
		// The parser's own message may quote a credential.
		line, column := 1, 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
		return nil, yamlfile.FailAt(file, line, "this is not valid JSON, at column %d", column)
	}
	for offset, c := range d.text {
		if c == '\n' {
			d.newlines = append(d.newlines, offset)
		}
	}
	return d, nil
}

func (d *document) root() gjson.Result { return gjson.ParseBytes(d.text) }

func (d *document) line(value gjson.Result) int {
	before, _ := slices.BinarySearch(d.newlines, value.Index)
	return before + 1
}

func (d *document) fail(at gjson.Result, hint, format string, args ...any) {
	if d.err == nil {
		d.err = yamlfile.FailAt(d.file, d.line(at), format, args...).WithHint(hint)
	}
}

// object holds members by their names in snake case, without those that are null.
type object struct {
	*document
	members map[string]gjson.Result
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// object refuses a member that it does not know: a misspelt check would never be made.
func (d *document) object(value gjson.Result, what string, known []string) object {
	o := object{d, map[string]gjson.Result{}}
	if !value.IsObject() {
		d.fail(value, "", "%s must be an object", what)
		return o
	}
	for key, member := range value.ForEach {
		i := slices.IndexFunc(known, func(name string) bool {
			return strings.EqualFold(separators.Replace(name), separators.Replace(key.Str))
		})
		switch {
		case strings.HasPrefix(key.Str, "x-"): // a place for notes and YAML anchors
		case i < 0:
			d.fail(key, suggest.Hint(key.Str, known, "members"), "%s has the unknown member %q", what, key.Str)
		case o.has(known[i]):
			d.fail(key, "", "%s has %q twice", what, key.Str)
		case member.Type != gjson.Null:
			o.members[known[i]] = member
		}
	}
	return o
}

func (o object) has(name string) bool { return o.members[name].Exists() }

// elements lists those of an array, each with its place in the file.
func elements(list gjson.Result) (all []gjson.Result) {
	for _, element := range list.ForEach {
		all = append(all, element)
	}
	return all
}

func (d *document) scalar(name string, value gjson.Result) string {
	if value.Type == gjson.JSON {
		d.fail(value, "", "%q must be text", name)
	}
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}

func (o object) text(name string) string { return o.scalar(name, o.members[name]) }

// texts reads a list of texts, or one.
func (o object) texts(name string) (texts []string) {
	if o.has(name) && !o.members[name].IsArray() {
		return []string{o.text(name)}
	}
	for _, element := range o.members[name].Array() {
		texts = append(texts, o.scalar(name, element))
	}
	return texts
}

// list returns the elements of a list, or the one value that stands for a list.
func (o object) list(name string) []gjson.Result {
	if o.has(name) && !o.members[name].IsArray() {
		return []gjson.Result{o.members[name]}
	}
	if !o.has(name) {
		return nil
	}
	return elements(o.members[name])
}

// share reads 0.7 or "70%". It gives 1 where the member is absent.
func (o object) share(name string) float64 {
	if !o.has(name) {
		return 1
	}
	number, isPercent := strings.CutSuffix(strings.TrimSpace(o.text(name)), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	if err != nil || !(share >= 0 && share <= 1) {
		o.fail(o.members[name], "", "%q must be a share such as 0.7 or 70%%", name)
	}
	return share
}

func (o object) count(name string) int {
	count, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(o.text(name)), ".0"))
	if err != nil || count < 1 {
		o.fail(o.members[name], "", "%q must be a whole number above zero", name)
	}
	return count
}
