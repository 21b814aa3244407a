package harness

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// mostTextBytes bounds what a harness says in one turn, and one line of its output.
const mostTextBytes = 64 << 20

var errNoTurn = errors.New("tools can be called only while a prompt is being answered")

// turn gathers what follows one prompt: calls from the bridge, and words from the driver. Each call
// is a step, and the answer is the last. It is safe for concurrent use.
type turn struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	brief Brief
	// calling counts the calls that are under way.
	calling sync.WaitGroup

	mu    sync.Mutex
	ended bool
	steps []agent.Step
	// answered counts the steps whose call has ended, and idleSince is when the latest did.
	answered  int
	idleSince time.Time
	// remarks holds what was said and thought on the way, by the step that it preceded.
	remarks        map[int]remark
	text, thinking strings.Builder
	textBytes      int
	usage          result.Tokens
	// fault is a server's failure, a limit or the like, which outranks whatever the harness makes of being stopped.
	fault error
}

type remark struct{ text, thinking string }

// addTo gives a step that follows the remark.
func (r remark) addTo(step agent.Step) agent.Step {
	step.Text, step.Thinking = joinLines(step.Text, r.text), joinLines(step.Thinking, r.thinking)
	return step
}

func joinLines(first, second string) string { return strings.TrimSpace(first + "\n" + second) }

func newTurn(ctx context.Context, brief Brief) *turn {
	t := &turn{brief: brief, idleSince: time.Now(), remarks: map[int]remark{}}
	t.ctx, t.stop = context.WithCancelCause(ctx)
	return t
}

// call makes a call on the wire.
func (t *turn) call(alias, arguments string) (agent.Call, error) {
	index, err := t.begin(agent.Call{Tool: alias, Arguments: []byte(arguments)})
	if err != nil {
		return agent.Call{}, err
	}
	defer t.calling.Done()
	call, err := t.brief.Toolbox.Call(t.ctx, alias, arguments)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps[index].Calls[0], t.answered, t.idleSince = call, t.answered+1, time.Now()
	if t.show(index); err != nil {
		t.abort(err)
	}
	return call, err
}

// denied notes a use of one of the harness's own tools that was not allowed.
func (t *turn) denied(tool, arguments string) {
	if _, err := t.begin(agent.Call{Tool: tool, Arguments: []byte(arguments), Problem: "denied: the harness is not allowed to do this"}); err == nil {
		t.calling.Done()
	}
}

// begin adds a step. Unless it gives an error, the caller must tell calling when the step is done.
func (t *turn) begin(call agent.Call) (index int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended || t.fault != nil {
		return 0, errNoTurn
	}
	if step := len(t.steps) + 1; step >= t.brief.MaxSteps {
		t.abort(result.Failf(result.KindAssertion, "the agent had not answered by step %d, which is max_steps", step))
		call.Problem = "not sent: " + t.fault.Error()
	} else {
		t.calling.Add(1)
	}
	t.steps = append(t.steps, agent.Step{Role: result.RoleAssistant, Calls: []agent.Call{call}, Duration: time.Since(t.idleSince)})
	t.idleSince = time.Now()
	t.show(len(t.steps) - 1)
	return len(t.steps) - 1, t.fault
}

// show tells the watcher of a step, if that has begun. The caller holds the lock.
func (t *turn) show(index int) {
	if index < len(t.steps) {
		t.brief.Watch.Show(index, t.remarks[index].addTo(t.steps[index]))
	}
}

// fail ends the turn with this error, unless it has an earlier one.
func (t *turn) fail(fault error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abort(fault)
}

// abort is fail for a caller that holds the lock.
func (t *turn) abort(fault error) {
	if t.fault == nil {
		t.fault = fault
		t.stop(fault)
	}
}

func (t *turn) say(text string)   { t.write(&t.text, text) }
func (t *turn) think(text string) { t.write(&t.thinking, text) }

func (t *turn) write(to *strings.Builder, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.textBytes += len(text); t.textBytes > mostTextBytes {
		t.abort(result.Failf(result.KindModel, "the harness said more than %d MB", mostTextBytes>>20))
		return
	}
	to.WriteString(text)
}

// goOn says that what was said so far was not the answer.
func (t *turn) goOn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if earlier := t.remarks[t.answered]; t.text.Len()+t.thinking.Len() > 0 {
		t.remarks[t.answered] = remark{joinLines(earlier.text, t.text.String()), joinLines(earlier.thinking, t.thinking.String())}
		t.text.Reset()
		t.thinking.Reset()
		t.show(t.answered)
	}
}

// end waits for the calls that are under way, and gives the steps with the error that counts.
func (t *turn) end(harnessErr error) ([]agent.Step, error) {
	t.mu.Lock()
	t.ended = true
	t.mu.Unlock()
	t.calling.Wait()
	t.stop(nil)

	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.steps) == 0 && len(t.remarks) > 0 {
		t.steps = []agent.Step{{Role: result.RoleAssistant}}
	}
	if last := len(t.steps) - 1; last >= 0 {
		for index := range t.answered + 1 {
			t.steps[min(index, last)] = t.remarks[index].addTo(t.steps[min(index, last)])
		}
	}
	answer := agent.Step{Role: result.RoleAssistant, Text: t.text.String(), Thinking: t.thinking.String(), Usage: t.usage, Duration: time.Since(t.idleSince)}
	if t.fault != nil {
		return t.steps, t.fault
	}
	if harnessErr != nil {
		harnessErr = agent.BlameModel(harnessErr)
	}
	t.brief.Watch.Show(len(t.steps), answer)
	return append(t.steps, answer), harnessErr
}
