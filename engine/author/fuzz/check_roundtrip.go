package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/sample"
	"mcpe2e/engine/text/lazy"
)

// planRoundTrip writes long and foreign texts in each parameter that is read back, and reads them through every view.
func (f *fuzzer) planRoundTrip(r *template) *task {
	texts := filter(r.freshParams(), func(p *param) bool {
		return p.role == textRole && slices.ContainsFunc(r.views, func(v *view) bool { return slices.Contains(v.shows, p) })
	})
	var edges []*edge
	for _, text := range []struct {
		fill   string
		length int
	}{{sample.NotASCII, longText}, {"lorem ", veryLongText}, {"lorem ", longText}} {
		for _, p := range texts {
			v := filled(p, value{form: marked}, text.fill, text.length)
			if v.closed && !slices.ContainsFunc(edges, func(e *edge) bool { return e.param == p && e.value == v }) {
				edges = append(edges, &edge{param: p, value: v})
			}
		}
	}
	if len(edges) == 0 {
		return nil
	}
	return &task{variants: min(len(edges), shortTask), probe: func(t *trial, run int) {
		e := edges[run%len(edges)]
		written := t.prepareEdge(r, r.args, e, created{})
		if !t.do(written).worked() {
			return
		}
		whole := readWhole{writtenText: writtenText{written.id, e.param}}
		for _, v := range filter(r.views, func(v *view) bool { return slices.Contains(v.shows, e.param) }) {
			whole.reads = append(whole.reads, idOf(t.readView(v, written)))
			// A list or a search may show a preview, and so may a read that has a limit of its own.
			whole.full = append(whole.full, v.keyed && !slices.ContainsFunc(v.template.tool.params, func(p *param) bool { return p.role >= sizeRole }))
		}
		f.checked[RoundTrip] = true
		t.assert(testCase{property: whole})
	}}
}

// readWhole requires that at least one of the reads shows a text as it was written.
type readWhole struct {
	writtenText writtenText
	reads       []int
	// full says for each read whether it should show all there is.
	full []bool
}

// admitsCutting matches an answer that says that it left something out.
var admitsCutting = lazy.Regexp(`(?i)truncat|shortened|omitted|more char|preview|snippet|excerpt|…|\.\.\.|\\u2026`)

func (c readWhole) violation(t *trial) (b *violation) {
	v, written := c.writtenText.value(t)
	if !written || !v.closed {
		return nil
	}
	marker := t.marker(v.marker)
	for i, read := range c.reads {
		a := t.answers[read]
		if !a.answered() {
			return nil
		}
		if !a.has(marker) {
			continue
		}
		problem := damage(v, marker, a.shown())
		if problem == "" || admitsCutting().Match(a.Result) || admitsCutting().Match(t.answers[c.writtenText.step].Result) {
			return nil
		}
		if b == nil && c.full[i] {
			_, rest, _ := strings.Cut(a.shown(), marker)
			line, _, _ := strings.Cut(marker+rest, "\n")
			b = &violation{
				kind: RoundTrip, tool: t.toolOf(c.writtenText.step), problem: "takes a text in " + c.writtenText.param.path + " that is read back " + problem,
				evidence: fmt.Sprintf("%d characters were written; %s shows %d: %s", len([]rune(v.text(marker))), t.toolOf(read), len([]rune(line)), line),
			}
		}
	}
	return b
}

// damage returns what has happened to a closed text, or "" if it is whole or has only been tidied.
func damage(v value, marker, shown string) string {
	end := strings.Index(shown, marker+endMark)
	if end < 0 {
		return "cut short"
	}
	start := strings.LastIndex(shown[:end], marker)
	if start >= 0 && v.fill == sample.NotASCII && !strings.Contains(shown, v.text(marker)) && strings.ContainsAny(shown[start:end], "?\uFFFDÃ") {
		return "garbled"
	}
	return ""
}

func (c readWhole) write(w *writer) {
	var shown []string
	for _, read := range c.reads {
		shown = append(shown, w.shown(read))
	}
	w.assert("true", w.text(c.writtenText)+" in "+strings.Join(shown, " + "))
}
