package generate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
)

// reviewMark stands above a check whose expected value was copied from the server.
const reviewMark = "# REVIEW: copied from the server's answer"

// shapeMark stands above checks that expect no value.
const shapeMark = "# No value in the answer can be expected to stay, so only its shape is checked."

// The limits on the checks of one answer. A value that is longer than longestCheck is checked in parts.
const (
	longestCheck = 3000
	mostChecks   = 20
)

// part is an answer, or something within one.
type part struct {
	// path is its Starlark expression, and key the name of the nearest member.
	path, key string
	value     gjson.Result
	// replays hold the same part of the answers that came when the call was made again. Where those differ from each other,
	// it changes by itself. Where they agree and value does not, the server has changed, which the script must catch.
	replays []gjson.Result
}

func (p part) members() (members []part) {
	maps := each(p.replays, gjson.Result.Map)
	for name, value := range p.value.ForEach {
		replays := each(maps, func(replay map[string]gjson.Result) gjson.Result { return replay[name.Str] })
		members = append(members, part{p.path + "[" + emit.String(name.Str) + "]", name.Str, value, replays})
	}
	return members
}

func (p part) items() (items []part) {
	lists := each(p.replays, gjson.Result.Array)
	for i, value := range p.value.Array() {
		items = append(items, part{fmt.Sprintf("%s[%d]", p.path, i), p.key, value, each(lists, at[gjson.Result](i))})
	}
	return items
}

func (p part) keepsItsLength() bool {
	return alike(p.replays, func(replay gjson.Result) string { return replay.Get("#").Raw })
}

// expecter writes the checks on the answer of a writer's present call.
type expecter struct {
	sieve
	*writer
}

// values checks what an answer holds, or failing that its shape.
func (s sieve) values(w *writer) []string {
	e, c, name := expecter{s, w}, w.calls[w.at], w.results[w.at]
	var checks []string
	if data := dataOf(c.answer); data.Exists() {
		checks = e.checks(part{path: name + ".data", value: data, replays: each(c.replays, dataOf)})
	} else {
		checks = e.text(name+".text", textOf(c.answer), each(c.replays, textOf))
	}
	switch checks = checks[:min(len(checks), mostChecks)]; {
	case len(checks) == 0:
		return s.shape(w)
	case c.onlyEchoes():
		return checks
	case slices.ContainsFunc(checks, expectsValue):
		return append([]string{reviewMark}, checks...)
	default:
		return append([]string{shapeMark}, checks...)
	}
}

// onlyEchoes reports whether a call's data holds nothing but values that the call sent.
func (c call) onlyEchoes() bool {
	sent, echoed, others := map[string]bool{}, 0, 0
	walk("", c.args, func(_, _ string, value gjson.Result) { sent[emit.Scalar(value)] = true })
	walk("", dataOf(c.answer), func(_, _ string, value gjson.Result) {
		if sent[emit.Scalar(value)] {
			echoed++
		} else {
			others++
		}
	})
	return echoed > 0 && others == 0
}

// expectsValue tells a check from those by which loosely sees only that something is there.
func expectsValue(check string) bool {
	return !strings.HasPrefix(check, "assert.true(") && !strings.HasPrefix(check, "assert.ne(")
}

// shape checks the members of an answer's data, or else the types of its content.
func (s sieve) shape(w *writer) []string {
	c, name := w.calls[w.at], w.results[w.at]
	if !c.answer.Exists() {
		return []string{"# The answer was too long to keep.", fmt.Sprintf("assert.true(%s.content)", name)}
	}
	var checks []string
	if data := dataOf(c.answer); data.IsObject() {
		for _, member := range (part{value: data, replays: each(c.replays, dataOf)}).members() {
			if s.lastsAsName(member.key) && alike(member.replays, gjson.Result.Exists) {
				checks = append(checks, fmt.Sprintf("assert.contains(%s.data, %s)", name, emit.String(member.key)))
			}
		}
	}
	if len(checks) == 0 {
		types := each(c.answer.Get("content.#.type").Array(), gjson.Result.String)
		checks = []string{fmt.Sprintf(`assert.eq([block["type"] for block in %s.content], %s)`, name, emit.Wrapped.Strings(types))}
	}
	return append([]string{shapeMark}, checks[:min(len(checks), mostChecks)]...)
}

// checks expects what lasts of a part exactly, and of the rest as much as can be.
func (e expecter) checks(p part) (checks []string) {
	want, rest := e.subset(p)
	switch {
	case len(want) > longestCheck && p.value.IsObject():
		for _, member := range p.members() {
			if e.lastsAsName(member.key) {
				checks = append(checks, e.checks(member)...)
			}
		}
		return checks
	case len(want) > longestCheck && p.value.IsArray():
		items := p.items()
		if checks = append(e.loosely(p), e.checks(items[0])...); len(items) > 1 {
			checks = append(checks, e.checks(items[len(items)-1])...)
		}
		return checks
	case want == "":
	case p.value.Type != gjson.JSON || want == "{}" || want == "[]":
		checks = []string{fmt.Sprintf("assert.eq(%s, %s)", p.path, want)}
	default:
		checks = []string{fmt.Sprintf("assert.subset(%s, %s)", p.path, want)}
	}
	for _, left := range rest {
		checks = append(checks, e.loosely(left)...)
	}
	return checks
}

// loosely checks a part that cannot be expected exactly: by its lines or its length, or else that it is there.
func (e expecter) loosely(p part) []string {
	if p.value.Type == gjson.String && !e.hides(p.key, "any value") {
		if checks := e.text(p.path, p.value.Str, each(p.replays, gjson.Result.String)); len(checks) > 0 {
			return checks
		}
	}
	switch {
	case p.value.IsArray() && p.keepsItsLength():
		return []string{fmt.Sprintf("assert.len(%s, %s)", p.path, p.value.Get("#").Raw)}
	case !isFilled(p.value) || !alike(p.replays, isFilled):
		return nil
	case p.value.Type == gjson.String || p.value.IsArray():
		return []string{fmt.Sprintf("assert.true(%s)", p.path)}
	default:
		return []string{fmt.Sprintf("assert.ne(%s, None)", p.path)}
	}
}

func isFilled(value gjson.Result) bool {
	return value.String() != "" && (!value.IsArray() || value.Get("#").Int() > 0)
}

// subset spells what lasts of a part, for assert.subset, or gives "" where nothing does. rest is what it leaves out.
func (e expecter) subset(p part) (want string, rest []part) {
	switch {
	case p.value.IsObject():
		return e.object(p)
	case p.value.IsArray():
		return e.list(p)
	}
	if expression := e.flowing(p.key, p.value); expression != "" {
		return expression, nil
	}
	if _, flows := e.flows[emit.Scalar(p.value)]; flows && mayFlow(p.key, p.value) || !e.lasts(p.key, p.value.String()) || !alike(p.replays, emit.Scalar) {
		return "", []part{p}
	}
	return emit.Scalar(p.value), nil
}

func (e expecter) object(p part) (want string, rest []part) {
	var entries []string
	members := p.members()
	for _, member := range members {
		if e.lastsAsName(member.key) {
			want, left := e.subset(member)
			if rest = append(rest, left...); want != "" {
				entries = append(entries, emit.String(member.key)+": "+want)
			}
		}
	}
	if len(entries) == 0 && (len(members) > 0 || !alike(p.replays, gjson.Result.String)) {
		return "", rest
	}
	return emit.Wrapped.Bracket("{", entries, "}"), rest
}

// list matches by position and length, so no item can be left out. The first stands for all in rest.
func (e expecter) list(p part) (want string, rest []part) {
	if !p.keepsItsLength() {
		return "", []part{p}
	}
	var wants []string
	for i, item := range p.items() {
		want, left := e.subset(item)
		if want == "" && !item.value.IsObject() {
			return "", []part{p}
		} else if want == "" {
			want = "{}"
		}
		if wants = append(wants, want); i == 0 {
			rest = left
		}
	}
	return emit.Wrapped.Bracket("[", wants, "]"), rest
}

// text checks a text whole where it all lasts, and otherwise its lines.
func (e expecter) text(path, text string, replays []string) []string {
	lines := strings.Split(text, "\n")
	changes := func(line string) bool { return !e.lasts("", line) || e.holdsFlow(line) }
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case len(text) > longestCheck || slices.ContainsFunc(lines, changes) || len(slices.Compact(slices.Clone(replays))) > 1:
		return e.lines(path, text, replays)
	case len(lines) == 1:
		return []string{fmt.Sprintf("assert.eq(%s, %s)", path, emit.String(text))}
	default:
		return []string{fmt.Sprintf(`assert.eq(%s.split("\n"), %s)`, path, emit.Wrapped.Strings(lines))}
	}
}

// lines checks those that last, whatever their ids: the first few, and the last.
func (e expecter) lines(path, text string, replays []string) (checks []string) {
	const most = 8
	replayed := each(replays, func(replay string) []string { return strings.Split(replay, "\n") })
	for i, line := range strings.Split(text, "\n") {
		pattern := e.pattern(line)
		if pattern == "" || e.holdsFlow(mintedID().ReplaceAllString(line, " ")) {
			continue
		}
		finder := regexp.MustCompile(pattern)
		if slices.Contains(each(replays, finder.MatchString), false) && !alike(each(replayed, at[string](i)), func(line string) string { return mintedID().ReplaceAllString(line, " ") }) {
			continue
		}
		check := fmt.Sprintf("assert.contains(%s, %s)", path, emit.String(strings.TrimSpace(line)))
		if mintedID().MatchString(line) {
			check = fmt.Sprintf("assert.matches(%s, %s)", path, emit.String(pattern))
		}
		if !slices.Contains(checks, check) {
			checks = append(checks[:min(len(checks), most-1)], check)
		}
	}
	return checks
}

// holdsFlow says that a text has a value which flows between calls, and so may be new each time.
func (e expecter) holdsFlow(text string) bool {
	for spelt := range e.flows {
		value, err := strconv.Unquote(spelt)
		if err != nil {
			value = spelt
		}
		if strings.Contains(text, value) {
			return true
		}
	}
	return false
}

func each[From, To any](all []From, change func(From) To) (changed []To) {
	for _, one := range all {
		changed = append(changed, change(one))
	}
	return changed
}

// at gives a function that picks an item of a list, or the zero value where the list is too short.
func at[T any](index int) func([]T) T {
	return func(list []T) (item T) {
		if index < len(list) {
			item = list[index]
		}
		return item
	}
}

func alike[T any, Aspect comparable](all []T, aspect func(T) Aspect) bool {
	return len(slices.Compact(each(all, aspect))) <= 1
}
