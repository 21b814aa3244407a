package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// call is one that was seen.
type call struct {
	tool string
	args gjson.Result
	// answer is the whole result. It does not exist where that was too long to keep.
	answer gjson.Result
	// refused is set for a call that must get an error, and remark says why. complaint, where set, is a pattern for its message.
	refused           bool
	remark, complaint string
	// pause is how long its client waited after the answer before.
	pause time.Duration
	// replays are the answers of the times that it was made again. Only what they agree on is expected.
	replays []gjson.Result
}

// workflow is a series of calls on one connection.
type workflow struct {
	calls []call
	// checkedFrom is the first call whose answer is checked. Those before only lead up to it.
	checkedFrom int
	// alike holds the workflows that this one stands for, itself first.
	alike []*workflow
	// pauses is set in a load, to the pause before each call.
	pauses []time.Duration
}

func (w *workflow) tools() (names []string) {
	for _, c := range w.calls {
		names = append(names, c.tool)
	}
	return names
}

func (w *workflow) last() call { return w.calls[len(w.calls)-1] }

// isEmpty says that an answer has lists, and nothing in any of them.
func isEmpty(answer gjson.Result) bool {
	data := dataOf(answer)
	lists := []gjson.Result{data}
	if data.IsObject() {
		lists = data.Get("@values").Array()
	}
	lists = slices.DeleteFunc(lists, func(value gjson.Result) bool { return !value.IsArray() })
	return len(lists) > 0 && !slices.ContainsFunc(lists, isFilled)
}

// textOf is a result's .text.
func textOf(answer gjson.Result) string {
	var blocks []string
	for _, block := range answer.Get(`content.#(type=="text")#.text`).Array() {
		blocks = append(blocks, block.Str)
	}
	return strings.Join(blocks, "\n")
}

// dataOf is a result's .data, where that is a dict or a list.
func dataOf(answer gjson.Result) gjson.Result {
	data := answer.Get("structuredContent")
	if text := textOf(answer); data.Type == gjson.Null && gjson.Valid(text) {
		data = gjson.Parse(text)
	}
	if data.Type != gjson.JSON {
		return gjson.Result{}
	}
	return data
}

// walk visits each scalar with its nearest member's name, and its path as Starlark. path is that of the value itself.
func walk(path string, value gjson.Result, visit func(key, path string, value gjson.Result)) {
	for _, leaf := range chain.Leaves(value, math.MaxInt) {
		visit(leaf.Key, path+leaf.Path, leaf.Value)
	}
}

// mayFlow says whether finding a value in an answer and in a later call is more than chance: a 1 may be an id here and a quantity there.
func mayFlow(key string, value gjson.Result) bool {
	const shortest = 3
	return value.Type == gjson.String && len(value.Str) >= shortest && !strings.Contains(value.Str, result.Masked) ||
		chain.IsIDOrKey(key) && (value.Type == gjson.Number || value.Str != "")
}

// source is where an answer holds a value. path follows the name of the call's result, or else holds %s for it.
type source struct {
	call int
	path string
}

// flows finds the arguments that an earlier answer gave before any call had sent them, by their Starlark spelling.
func (w *workflow) flows() map[string]source {
	flows, answered, sent := map[string]source{}, map[string]source{}, map[string]bool{}
	for i, c := range w.calls {
		walk("", c.args, func(key, _ string, value gjson.Result) {
			if from, found := answered[emit.Scalar(value)]; found && mayFlow(key, value) {
				flows[emit.Scalar(value)] = from
			} else if mayFlow(key, value) {
				sent[emit.Scalar(value)] = true
			}
		})
		offer := func(spelt, path string) {
			if _, known := answered[spelt]; !known && !sent[spelt] && !c.refused {
				answered[spelt] = source{i, path}
			}
		}
		walk(".data", dataOf(c.answer), func(key, path string, value gjson.Result) {
			if mayFlow(key, value) {
				offer(emit.Scalar(value), path)
			}
		})
		offerText(textOf(c.answer), offer)
	}
	return flows
}

// feeds says whether an earlier answer supplies an argument of these, which are the workflow's last calls.
func (w *workflow) feeds(calls []call) (fed bool) {
	flows := w.flows()
	for _, c := range calls {
		walk("", c.args, func(_, _ string, value gjson.Result) {
			_, flowing := flows[emit.Scalar(value)]
			fed = fed || flowing
		})
	}
	return fed
}

var idsInText = lazy.Regexp(chain.IDInText)

// offerText offers the lines of a text and the ids in it.
func offerText(text string, offer func(spelt, path string)) {
	for i, line := range strings.Split(text, "\n") {
		offer(emit.String(line), fmt.Sprintf(`.text.split("\n")[%d]`, i))
	}
	for i, id := range idsInText().FindAllString(text, -1) {
		offer(emit.String(id), fmt.Sprintf(`re.findall(r"%s", %%s.text)[%d]`, chain.IDInText, i))
	}
}

// writer spells one workflow.
type writer struct {
	*workflow
	flows map[string]source
	// results names each call's result, and at is the call that is being spelt.
	results []string
	at      int
}

func newWriter(w *workflow) *writer {
	out, names := &writer{workflow: w, flows: w.flows()}, namer{}
	for _, c := range w.calls {
		out.results = append(out.results, names.name("%s_result", c.tool))
	}
	return out
}

// flowing gives the expression of a value that an earlier answer supplied, or "".
func (w *writer) flowing(key string, value gjson.Result) string {
	from, found := w.flows[emit.Scalar(value)]
	switch {
	case !found || from.call >= w.at || !mayFlow(key, value):
		return ""
	case strings.HasPrefix(from.path, "."):
		return w.results[from.call] + from.path
	default:
		return fmt.Sprintf(from.path, w.results[from.call])
	}
}

// secretFor names the variable that stands in for a masked argument.
func secretFor(key string) string { return "MCP_" + variableFor(key) }

func (w *writer) argument(key string, value gjson.Result) string {
	if strings.Contains(value.Str, result.Masked) {
		return "secret(" + emit.String(secretFor(key)) + ")"
	}
	if expression := w.flowing(key, value); expression != "" {
		return expression
	}
	return emit.Scalar(value)
}

// The starts of a call in a written script. refusedCall takes any error but a crash, where no message can be expected.
const (
	directCall  = "client.call("
	refusedCall = "must_refuse(client, "
)

// statements spells the calls with callee, which ends where the tool's name goes, and checks their answers with check.
func (w *writer) statements(callee string, check func(*writer) []string) (lines []string) {
	for i, c := range w.calls {
		w.at, lines = i, append(lines, w.pauseBefore(i)...)
		arguments := emit.String(c.tool) + ", " + emit.Wrapped.JSON("", c.args, emit.String, w.argument)
		statement := callee + arguments
		if c.refused && c.complaint == "" && callee == directCall {
			lines = append(lines, refusedCall+arguments+")  "+emit.Comment(c.remark))
			continue
		}
		if c.refused {
			lines = append(lines, statement+", expect_error = "+emit.String(cmp.Or(c.complaint, ".*"))+")  "+emit.Comment(c.remark))
			continue
		}
		lines = append(lines, w.results[i]+" = "+statement+")")
		if check != nil && i >= w.checkedFrom {
			lines = append(lines, check(w)...)
		}
	}
	return lines
}

// function gives the workflow as a function of a client.
func (w *workflow) function(name string, check func(*writer) []string) string {
	return define(name, newWriter(w).statements(directCall, check))
}

// replay makes the workflows' calls again. It gives them as they then went, or for each that failed, why.
func (t *Testbed) replay(ctx context.Context, workflows []*workflow) (again [][]call, failures []*result.Failure, err error) {
	script := t.NewScript("Replays")
	script.Imports = []string{`load("@std/explore.star", "observe")`}
	for i, w := range workflows {
		script.Body += define(fmt.Sprintf("test_%d", i), newWriter(w).statements("observe(client, ", nil))
	}
	run, err := t.runOwn(ctx, script.Text(Origin{}))
	if err != nil {
		return nil, nil, err
	}
	again, failures = make([][]call, len(workflows)), make([]*result.Failure, len(workflows))
	for i, w := range workflows {
		test := run.Tests[i]
		if failures[i] = test.Error; test.Error != nil {
			continue
		}
		again[i] = slices.Clone(w.calls)
		for j, line := range test.Output {
			if gjson.Valid(line) {
				again[i][j].args, again[i][j].answer = gjson.Get(line, "args"), gjson.Get(line, "result")
			}
		}
	}
	return again, failures, nil
}
