package generate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/proxy"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/emit"
)

// The limits on what is frozen. A replay prints a line a call, and a report keeps 1,000.
const (
	mostWorkflows = 100
	mostCalls     = 500
)

// Observed is the tool calls that a run or a recording saw on one server.
type Observed struct {
	// Origin is that server, as far as it was recorded.
	Origin    Origin
	workflows []*workflow
	notes     []string
	pace      pace
}

func (o *Observed) note(text string) {
	if !slices.Contains(o.notes, text) {
		o.notes = append(o.notes, text)
	}
}

// add takes a call, with its arguments and its result or JSON-RPC error as JSON.
func (o *Observed) add(to *workflow, tool, args, answer string, ok bool, pause time.Duration) {
	args = cmp.Or(args, "{}")
	switch {
	case !gjson.Valid(args) || !gjson.Parse(args).IsObject():
		o.note("Calls whose arguments were cut short, or were no JSON object, are left out.")
	case len(to.calls) == mostCalls:
		o.note(fmt.Sprintf("Only the first %d calls of each workflow are kept.", mostCalls))
	default:
		made := call{tool: tool, args: gjson.Parse(args), refused: !ok, pause: pause, remark: "REVIEW: this got an error when it was recorded"}
		if gjson.Valid(answer) {
			made.answer = gjson.Parse(answer)
		}
		walk("", made.args, func(key, _ string, value gjson.Result) {
			if strings.Contains(value.Str, result.Masked) {
				o.note("An argument was masked in the recording. Set " + secretFor(key) + " to its value.")
			}
		})
		if len(to.calls) == 0 {
			o.workflows = append(o.workflows, to)
		}
		to.calls = append(to.calls, made)
	}
}

// FromRecording takes each session of a proxy's recording as a workflow.
func FromRecording(recording *proxy.Recording) *Observed {
	o, sessions := &Observed{Origin: RecordedOrigin(recording.Target)}, map[int]*workflow{}
	answeredAt := map[int]time.Time{}
	for _, c := range proxy.Calls(recording.Entries) {
		switch {
		case c.Method != "tools/call":
		case c.Result == nil && c.Error == nil || cmp.Or(gjson.GetBytes(c.Result, "resultType").Str, "complete") != "complete" || gjson.GetBytes(c.Result, "task").Exists():
			o.note("Calls that got no reply, or got a question or a task for one, are left out.")
		default:
			sessions[c.Session] = cmp.Or(sessions[c.Session], &workflow{})
			o.add(sessions[c.Session], c.Name, string(c.Arguments), cmp.Or(string(c.Result), string(c.Error)), c.Error == nil && !gjson.GetBytes(c.Result, "isError").Bool(),
				c.Start.Sub(answeredAt[c.Session]))
			end := c.Start.Add(c.Duration)
			if o.pace.cover(c.Start, end); end.After(answeredAt[c.Session]) {
				answeredAt[c.Session] = end
			}
		}
	}
	return o
}

// FromRun takes each conversation of the tests and trials that passed as a workflow, on the first server that one called.
func FromRun(run *result.Run) *Observed {
	o, server := &Observed{}, ""
	for _, test := range run.Tests {
		for _, outcome := range test.Outcomes() {
			if outcome.Status != result.Passed && len(outcome.Conversations) > 0 {
				o.note("The conversations of tests and trials that did not pass are left out.")
				continue
			}
			for _, conversation := range outcome.Conversations {
				server = o.addConversation(conversation, server)
			}
		}
	}
	o.Origin = RecordedOrigin(result.Masked)
	if i := slices.IndexFunc(run.Servers, func(s result.Server) bool { return s.Name == server }); i >= 0 {
		if o.Origin = RecordedOrigin(run.Servers[i].Target); server == servers.DemoName && strings.HasSuffix(run.Servers[i].Target, " demo") {
			o.Origin = Origin{Expression: "mcp.demo()"}
		}
	}
	return o
}

func (o *Observed) addConversation(conversation *result.Conversation, server string) string {
	w := &workflow{}
	var thinking time.Duration
	for _, message := range conversation.Messages {
		thinking += time.Duration(message.DurationMs * float64(time.Millisecond))
		for _, c := range message.Calls {
			switch server = cmp.Or(server, c.Server); {
			case c.Result == "": // never sent, or met with a JSON-RPC error: the model's slip
			case c.Server != server:
				o.note("Calls to other servers than " + server + " are left out.")
			default:
				o.add(w, c.Tool, c.Arguments, c.Result, c.OK, thinking)
				thinking = 0
			}
		}
	}
	return server
}

// distinct keeps the first of the workflows that are alike, weighted by their number, commonest first.
// For a load, the same tools in the same order are alike whatever their arguments.
func (o *Observed) distinct(kind Kind) (kept []*workflow) {
	first := map[string]*workflow{}
	for _, w := range o.workflows {
		key := w.function("", nil)
		if kind == Load {
			key = emit.Wrapped.Strings(w.tools())
		}
		if first[key] == nil {
			first[key], kept = w, append(kept, w)
		}
		first[key].alike = append(first[key].alike, w)
	}
	slices.SortStableFunc(kept, func(a, b *workflow) int { return len(b.alike) - len(a.alike) })
	if len(kept) > mostWorkflows {
		o.note(fmt.Sprintf("Only the commonest %d of %d workflows are kept.", mostWorkflows, len(kept)))
	}
	return kept[:min(len(kept), mostWorkflows)]
}

// Freeze writes the calls as direct tests, or as a load. With a testbed it also tries them, where the guard allows; with nil it runs nothing.
func (o *Observed) Freeze(ctx context.Context, kind Kind, from string, testbed *Testbed) (*Script, error) {
	workflows := o.distinct(kind)
	if len(workflows) == 0 {
		return nil, result.Failf(result.KindData, "%s holds no tool call to freeze. %s", from, strings.Join(o.notes, " ")).
			WithHint("give a run in which a test with an agent passed, or a recording of mcpe2e proxy")
	}
	script := &Script{Title: "The calls of " + from + ", frozen by mcpe2e generate.", Notes: o.notes, Defaults: []string{"serial = True"}}
	expect, obstacle := newSieve(wire.Server{}), "no TARGET was given"
	if testbed != nil {
		expect, obstacle = newSieve(testbed.Server()), testbed.obstacleTo(workflows)
	}
	for _, w := range workflows {
		w.expectErrors(expect)
	}
	if obstacle != "" {
		script.notef("This script has not been run, as %s. It repeats every recorded call, including any that writes.", obstacle)
	} else if err := testbed.replayTwice(ctx, workflows); err != nil {
		return nil, err
	}
	var functions, texts []string
	var weights []int
	names, format := namer{}, map[Kind]string{Functional: "test_%s", Load: "use_%s"}[kind]
	for _, w := range workflows {
		name := names.name(format, strings.Join(slices.Compact(w.tools()), " "))
		if kind == Load {
			w.pauses = meanPauses(w.alike)
		}
		functions, weights, texts = append(functions, name), append(weights, len(w.alike)), append(texts, w.function(name, expect.values))
	}
	if kind == Load {
		variables, shape := o.pace.shape(len(o.workflows), workflows)
		texts = append(texts, variables+loadTest(functions, weights, shape...))
	}
	if script.Body = strings.Join(texts, "\n"); obstacle != "" {
		return script, nil
	}
	return script, testbed.verify(ctx, script)
}

// expectErrors has each refused call demand the first line of its error, so that a crash does not pass for the refusal.
func (w *workflow) expectErrors(expect sieve) {
	spelt := expecter{expect, newWriter(w)}
	for i, c := range w.calls {
		line, _, _ := strings.Cut(cmp.Or(textOf(c.answer), c.answer.Get("message").Str), "\n")
		if c.refused && !spelt.holdsFlow(mintedID().ReplaceAllString(line, " ")) {
			w.calls[i].complaint = expect.pattern(line)
		}
	}
}

// obstacleTo says why the workflows cannot be tried, or gives "".
func (t *Testbed) obstacleTo(workflows []*workflow) string {
	withheld := t.Withheld()
	for _, w := range workflows {
		for _, c := range w.calls {
			if slices.Contains(withheld, c.tool) {
				return c.tool + " is not marked read-only (see --allow-tool)"
			}
			if strings.Contains(c.args.Raw, result.Masked) {
				return "a call of " + c.tool + " needs a secret"
			}
		}
	}
	return ""
}

// replayTwice learns which values change by themselves. The expected ones stay those that were recorded, so a server that has changed since fails.
func (t *Testbed) replayTwice(ctx context.Context, workflows []*workflow) error {
	t.Progress("Replaying %d workflows twice, to see which answers stay the same.", len(workflows))
	for range 2 {
		again, _, err := t.replay(ctx, workflows) // what fails here fails again when the script is run
		if err != nil {
			return err
		}
		for i, w := range workflows {
			w.noteReplay(again[i])
		}
	}
	return nil
}
