package mutation

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// The kinds of change, worded to follow "is".
const (
	raised    = "too high"
	lowered   = "too low"
	altered   = "wrong"
	dropped   = "missing"
	emptied   = "empty"
	shortened = "short of an item"
	filled    = "not empty"
	recoded   = "another code"
	succeeded = "a success"
)

// change is one way to make one answer wrong.
type change struct {
	answer *Answer
	schema *outputSchema
	// subject is nil for a change of an error.
	subject     *subject
	field, kind string
	path        []step
	// value is what the server sent at path.
	value gjson.Result
	// rank counts the test's earlier changes of the same key.
	rank int
}

// changeKey is what a score counts: one kind of change to one field, in whichever answer and list item.
type changeKey struct{ server, field, kind string }

func (c *change) key() changeKey { return changeKey{c.answer.Server, c.field, c.kind} }

// lister collects the changes of one test.
type lister struct {
	*Mutator
	runID   string
	changes []*change
	ranks   map[changeKey]int
	leftOut map[string]bool
}

// changesOf returns the changes to try, the fields that are left out, and the size of the answers. Each field's
// first change comes before any field's second, so that a sample covers as many fields as it can.
func (m *Mutator) changesOf(entries []*entry, runID string) (_ []*change, leftOut []string, size int) {
	l := &lister{Mutator: m, runID: runID, ranks: map[changeKey]int{}, leftOut: map[string]bool{}}
	for _, e := range entries {
		answer := e.answer
		if answer == nil || answer.inCleanup {
			continue
		}
		size += len(answer.Reply.Result)
		if answer.Reply.Error != nil {
			if c := (change{answer: answer, field: answer.Name + ".error"}); !l.ignores(c.field) {
				l.add(c, succeeded, altered)
			}
			if c := (change{answer: answer, field: answer.Name + ".error.code"}); answer.Reply.Error.Kind == result.KindRPCError && !l.ignores(c.field) {
				l.add(c, recoded)
			}
			continue
		}
		output := m.schemaOf(answer)
		for _, s := range subjectsOf(answer) {
			l.walk(change{answer: answer, schema: output, subject: s, field: answer.Name + s.name, value: s.value}, "")
		}
	}
	slices.SortStableFunc(l.changes, func(a, b *change) int { return cmp.Compare(a.rank, b.rank) })
	return l.changes, slices.Collect(maps.Keys(l.leftOut)), size
}

func (l *lister) ignores(field string) bool {
	if slices.ContainsFunc(l.ignored, func(pattern *regexp.Regexp) bool { return pattern.MatchString(field) }) {
		l.leftOut[field] = true
		return true
	}
	return false
}

func (l *lister) add(c change, kinds ...string) {
	for _, c.kind = range kinds {
		// One more than a test can try is enough to show that it was sampled.
		if c.rank = l.ranks[c.key()]; c.rank <= mostChanges {
			l.ranks[c.key()]++
			l.changes = append(l.changes, new(c))
		}
	}
}

// walk adds the changes of a value and of all inside it. name is that of the nearest member around it.
func (l *lister) walk(c change, name string) {
	if l.ignores(c.field) {
		return
	}
	if varies(name, c.value, l.runID) {
		l.leftOut[c.field] = true
		return
	}
	if last := len(c.path) - 1; last >= 0 && !c.path[last].isItem {
		l.add(c, dropped)
	}
	inside := children(c.value)
	switch {
	case c.value.Type == gjson.Number:
		l.add(c, raised, lowered)
	case c.value.Type == gjson.String, c.value.IsBool():
		l.add(c, altered)
	case c.value.IsArray() && len(inside) > 1:
		l.add(c, emptied, shortened)
	case c.value.IsArray() && len(inside) == 1:
		l.add(c, emptied)
	case c.value.IsArray():
		l.add(c, filled)
	}
	for _, child := range inside {
		next := c
		next.path, next.value = append(slices.Clip(c.path), child.step), child.value
		if child.isItem {
			next.field += "[*]"
			l.walk(next, name)
		} else {
			next.field += "." + child.name
			l.walk(next, child.name)
		}
	}
}

var (
	varyingWords = strings.Fields("id ids uuid guid token cursor nonce etag pid timestamp at elapsed latency uptime")
	varyingText  = lazy.Regexp(`(?i)^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+\-Z ]*)$`)
	numberedText = lazy.Regexp(`^([A-Za-z]+)[-_]\w*\d\w*$`)
)

// varies reports whether a value looks like an id or a time, which a test cannot know beforehand.
func varies(name string, value gjson.Result, runID string) bool {
	if value.Type != gjson.String && value.Type != gjson.Number || name == "" {
		return false
	}
	if words := suggest.Words(name); len(words) > 0 && slices.Contains(varyingWords, words[len(words)-1]) {
		return true
	}
	numbered := numberedText().FindStringSubmatch(value.Str) // as in "order": "ord-17"
	return varyingText().MatchString(value.Str) || strings.Contains(value.Str, runID) ||
		numbered != nil && strings.HasPrefix(strings.ToLower(name), strings.ToLower(numbered[1]))
}

// apply returns the changed reply. fits is false if the output schema would refuse it, and so no check is needed.
func (c *change) apply() (reply wire.Reply, fits bool) {
	reply = c.answer.Reply
	if c.kind == recoded {
		reply.Error = new(*reply.Error)
		reply.Error.Code++
		return reply, true
	}
	if c.subject == nil {
		message, isError := reply.Error.Message, c.kind == altered
		if isError {
			message, reply.Error = garble(message), new(*reply.Error)
			reply.Error.Message = message
		} else {
			reply.Error, reply.ErrorData = nil, nil
		}
		if reply.Result != nil || !isError {
			reply.Result = fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":%t}`, quote(message), isError)
		}
		return reply, true
	}
	path, candidates := c.replacements()
	for _, with := range candidates {
		reply.Result = []byte(c.subject.change(string(c.answer.Reply.Result), path, with))
		// The item that fills a list stands for one that fits.
		if c.schema == nil || c.kind == filled || c.schema.Validate(reply.Structured()) == nil {
			return reply, true
		}
	}
	return reply, false
}

// replacements returns where to change the subject, and the JSON to try there until one fits the schema. "" removes the value.
func (c *change) replacements() (path []step, candidates []string) {
	switch {
	case c.kind == dropped:
		return c.path, []string{""}
	case c.kind == emptied:
		return c.path, []string{"[]"}
	case c.kind == filled:
		return c.path, []string{"[null]"}
	case c.kind == shortened:
		return append(slices.Clip(c.path), item(len(children(c.value))-1)), []string{""}
	case c.value.IsBool():
		return c.path, []string{strconv.FormatBool(!c.value.Bool())}
	case c.value.Type == gjson.Number:
		candidates = shifted(c.value, c.kind == raised)
	default:
		candidates = []string{quote(garble(c.value.Str))}
	}
	if c.schema != nil {
		for _, other := range c.schema.choices {
			if other.Type == c.value.Type && (c.kind != raised && other.Less(c.value, true) || c.kind != lowered && c.value.Less(other, true)) {
				candidates = append(candidates, other.Raw)
			}
		}
	}
	return c.path, candidates
}

// shifted moves a number by a tenth and at least 1, which a tolerance for rounding does not hide, and then by less, for a schema's bounds.
func shifted(number gjson.Result, up bool) (candidates []string) {
	sign := int64(-1)
	if up {
		sign = 1
	}
	if whole, ok := new(big.Int).SetString(number.Raw, 10); ok {
		for _, by := range []*big.Int{new(big.Int).Quo(whole, big.NewInt(10)), big.NewInt(1)} {
			if by.Sign() != 0 {
				candidates = append(candidates, by.Add(whole, by.Mul(by.Abs(by), big.NewInt(sign))).String())
			}
		}
		return candidates
	}
	tenth := math.Abs(number.Num) / 10
	for _, by := range []float64{max(tenth, 1), tenth} {
		if moved := number.Num + float64(sign)*by; moved != number.Num && !math.IsInf(moved, 0) && !math.IsNaN(moved) {
			candidates = append(candidates, strconv.FormatFloat(moved, 'e', -1, 64))
		}
	}
	return candidates
}

// garble replaces every letter and digit by another. The text keeps its shape, so it still fits most patterns.
func garble(text string) string {
	garbled := strings.Map(func(r rune) rune {
		switch {
		case r == 'z' || r == 'Z':
			return r - 25
		case r == '9':
			return '0'
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			return r
		case r > unicode.MaxASCII:
			return 'x'
		default:
			return r + 1
		}
	}, text)
	if garbled == text {
		return text + "x"
	}
	return garbled
}

func (c *change) describe(outcome result.ChangeOutcome, masker *result.Masker) result.AnswerChange {
	described := result.AnswerChange{Server: c.answer.Server, Field: c.field, Kind: c.kind, Outcome: outcome}
	if outcome != result.ChangeCaught {
		described.Position, described.Check = c.answer.Position, c.check(masker)
	}
	return described
}

// check returns Starlark that would catch the change. Secrets are masked before quoting can disguise them.
func (c *change) check(masker *result.Masker) string {
	const longest = 80
	if c.kind == recoded {
		return fmt.Sprintf("assert.eq(result.error.code, %d)", c.answer.Reply.Error.Code)
	}
	if c.subject == nil {
		line, _, _ := strings.Cut(masker.Mask(c.answer.Reply.Error.Message), "\n")
		return "expect_error = " + emit.String(regexp.QuoteMeta(strings.ToValidUTF8(line[:min(len(line), longest)], "")))
	}
	code := c.subject.code
	for _, s := range c.path {
		code += s.String()
	}
	switch {
	case c.value.IsArray():
		return fmt.Sprintf("assert.len(%s, %d)", code, len(children(c.value)))
	case c.value.IsObject() || len(c.value.Raw) > longest || masker.Mask(c.value.String()) != c.value.String():
		return fmt.Sprintf("assert.snapshot(%s)", code)
	default:
		return fmt.Sprintf("assert.eq(%s, %s)", code, emit.Scalar(c.value))
	}
}

type outputSchema struct {
	*schema.Schema
	// choices holds the values of all its enums, since a made-up value fits none of them.
	choices []gjson.Result
}

// schemaOf returns nil where no schema vouches for the answer.
func (m *Mutator) schemaOf(answer *Answer) *outputSchema {
	if answer.OutputSchema == nil || answer.Reply.Structured() == nil {
		return nil
	}
	known, found := m.schemas.Load(string(answer.OutputSchema))
	if !found {
		compiled, err := schema.Compile(answer.OutputSchema)
		if err != nil {
			return nil
		}
		known, _ = m.schemas.LoadOrStore(string(answer.OutputSchema), &outputSchema{compiled, enumValues(gjson.ParseBytes(answer.OutputSchema))})
	}
	if output := known.(*outputSchema); output.Validate(answer.Reply.Structured()) == nil {
		return output
	}
	return nil
}

func enumValues(node gjson.Result) (values []gjson.Result) {
	for _, c := range children(node) {
		if (c.name == "enum" || c.name == "const") && !c.value.IsObject() {
			values = append(values, c.value.Array()...)
		} else {
			values = append(values, enumValues(c.value)...)
		}
	}
	return values
}
