package generate

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/serverconfig"
	"mcpe2e/engine/wire"
)

// reviewMark stands above a check whose expected value was copied from the server.
const reviewMark = "# REVIEW: copied from the server's answer"

const (
	longestExpected = 300
	longestCheck    = 3000
	mostLines       = 5
)

var (
	// changingValue matches dates, clock times, UUIDs and other long hexadecimals, Unix times, and ids such as cart-7.
	changingValue = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|\b[0-9a-fA-F]{12,}\b|\b[12]\d{9}(\d{3})?\b|\b[A-Za-z]+[-_]\d+\b|\b[a-z]+_[A-Za-z]*\d\w{5,}`)
	changingKey   = regexp.MustCompile(`(?i)(^|_)(id|time|timestamp|date|token|cursor|elapsed|uptime|at|ms)$`)
	camelHump     = regexp.MustCompile(`([a-z])([A-Z])`)
)

// expecter writes the checks on answers. It leaves out what is likely to differ next time, or on another machine, and what may be secret.
type expecter struct {
	// private holds the values of variables and headers.
	private []string
}

func newExpecter(server wire.Server) expecter {
	const shortest = 8 // anything shorter turns up by chance
	values := slices.Concat(slices.Collect(maps.Values(server.Env)), slices.Collect(maps.Values(server.Headers)))
	for _, setting := range os.Environ() {
		_, value, _ := strings.Cut(setting, "=")
		values = append(values, value)
	}
	return expecter{append(slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest }), result.Masked)}
}

func (e expecter) lasts(key, text string) bool {
	_, isVariable := os.LookupEnv(key)
	return !isVariable && len(text) <= longestExpected && !changingValue.MatchString(text) &&
		!changingKey.MatchString(camelHump.ReplaceAllString(key, "${1}_$2")) &&
		len(serverconfig.Credentials(map[string]string{key: text}, nil, nil, "")) == 0 &&
		!slices.ContainsFunc(e.private, func(value string) bool { return strings.Contains(text, value) })
}

// values checks what an answer holds, or failing that its shape.
func (e expecter) values(w *writer) []string {
	c, name := w.calls[w.at], w.results[w.at]
	var checks []string
	if data := dataOf(c.answer); data.Exists() {
		want := e.subset(w, "", data, each(c.replays, dataOf))
		if want == "" || len(want) > longestCheck {
			return e.shape(w)
		}
		checks = []string{fmt.Sprintf("assert.subset(%s.data, %s)", name, want)}
		if want == "{}" || want == "[]" {
			checks[0] = fmt.Sprintf("assert.eq(%s.data, %s)", name, want)
		}
	} else if checks = e.text(w, name, c); len(checks) == 0 {
		return e.shape(w)
	}
	return append([]string{reviewMark}, checks...)
}

// shape checks the members of an answer's data, or else the types of its content.
func (e expecter) shape(w *writer) []string {
	c, name := w.calls[w.at], w.results[w.at]
	var members, types []string
	for key := range dataOf(c.answer).ForEach {
		everywhere := !slices.ContainsFunc(c.replays, func(replay gjson.Result) bool { return !dataOf(replay).Map()[key.Str].Exists() })
		if _, isVariable := os.LookupEnv(key.Str); key.Type == gjson.String && everywhere && !isVariable && e.lasts("", key.Str) && len(members) < mostLines {
			members = append(members, fmt.Sprintf("assert.contains(%s.data, %s)", name, Quote(key.Str)))
		}
	}
	if len(members) > 0 {
		return append([]string{reviewMark}, members...)
	}
	if !c.answer.Exists() {
		return []string{fmt.Sprintf("assert.true(%s.content)", name)}
	}
	for _, block := range c.answer.Get("content.#.type").Array() {
		types = append(types, block.Str)
	}
	return []string{reviewMark, fmt.Sprintf(`assert.eq([block["type"] for block in %s.content], %s)`, name, QuoteAll(types))}
}

func (e expecter) text(w *writer, name string, c call) (checks []string) {
	text, replays := textOf(c.answer), each(c.replays, textOf)
	lasts := func(text string) bool {
		for spelt := range w.flows {
			if strings.Contains(Quote(text), strings.Trim(spelt, `"`)) {
				return false
			}
		}
		return strings.TrimSpace(text) != "" && e.lasts("", text)
	}
	if lasts(text) && !slices.ContainsFunc(replays, func(replay string) bool { return replay != text }) {
		return []string{fmt.Sprintf("assert.eq(%s.text, %s)", name, Quote(text))}
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(checks) < mostLines && lasts(line) && !slices.ContainsFunc(replays, func(replay string) bool { return !strings.Contains(replay, line) }) {
			checks = append(checks, fmt.Sprintf("assert.contains(%s.text, %s)", name, Quote(strings.TrimSpace(line))))
		}
	}
	return checks
}

// subset spells the part of a value that lasts, for assert.subset, or gives "" where none does.
func (e expecter) subset(w *writer, key string, value gjson.Result, replays []gjson.Result) string {
	var items []string
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			want := e.subset(w, name.Str, member, each(replays, func(replay gjson.Result) gjson.Result { return replay.Map()[name.Str] }))
			if want != "" && e.lasts("", name.Str) {
				items = append(items, Quote(name.Str)+": "+want)
			}
		}
		if len(items) == 0 && (len(value.Map()) > 0 || !alike(replays, func(replay gjson.Result) string { return replay.Raw })) {
			return ""
		}
		return bracket("{", items, "}")
	case value.IsArray():
		return e.list(w, key, value.Array(), replays)
	}
	if expression := w.flowing(key, value); expression != "" {
		return expression
	}
	if _, flows := w.flows[scalar(value)]; flows && mayFlow(key, value) || !e.lasts(key, value.String()) || !alike(replays, scalar) {
		return ""
	}
	return scalar(value)
}

// list is subset for a list, which matches by position and length, so that no item can be left out.
func (e expecter) list(w *writer, key string, values, replays []gjson.Result) string {
	if !alike(replays, func(replay gjson.Result) string { return replay.Get("#").Raw }) {
		return ""
	}
	items := make([]string, len(values))
	for i, item := range values {
		items[i] = e.subset(w, key, item, each(replays, func(replay gjson.Result) gjson.Result { return replay.Get(fmt.Sprint(i)) }))
		if items[i] == "" && !item.IsObject() {
			return ""
		} else if items[i] == "" {
			items[i] = "{}"
		}
	}
	return bracket("[", items, "]")
}

func each[T any](answers []gjson.Result, part func(gjson.Result) T) (parts []T) {
	for _, answer := range answers {
		parts = append(parts, part(answer))
	}
	return parts
}

func alike(answers []gjson.Result, spell func(gjson.Result) string) bool {
	return len(slices.Compact(each(answers, spell))) <= 1
}
