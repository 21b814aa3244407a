package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/tracing"
)

// mostCallsAtOnce bounds the calls of one reply.
const mostCallsAtOnce = 128

// Loop is the Agent that asks a model, makes the calls that it wants, and tells it their results
// until it answers. It is not safe for concurrent use, nor after an error.
type Loop struct {
	Model Model
	// ModelName labels the spans of its requests.
	ModelName string
	Toolbox   *Toolbox
	System    string
	// MaxSteps and MaxTokens hold for each prompt. MaxTokens is 0 for no limit.
	MaxSteps  int
	MaxTokens int64
	// InOrder makes the calls of one reply one after another, so that they can be repeated.
	InOrder bool
	Watch   Watcher

	history []Message
}

// Ask implements Agent.
func (l *Loop) Ask(ctx context.Context, prompt string) (steps []Step, err error) {
	l.history = append(l.history, Prompt(prompt))
	tools, began := l.Toolbox.Specs(), time.Now()
	var used int64
	var inModel time.Duration
	for {
		start := time.Now()
		reply, err := l.complete(ctx, tools)
		step := Step{Role: result.RoleAssistant, Text: reply.Text, Thinking: reply.Thinking, Usage: reply.Usage, Duration: time.Since(start)}
		used, inModel = used+reply.Usage.Total(), inModel+step.Duration
		if err != nil {
			if reply.Usage.Total() > 0 {
				steps = append(steps, step)
			}
			if inModel > time.Since(began)/2 {
				err = BlameModel(err)
			}
			return steps, err
		}
		l.history = append(l.history, reply.Message)
		for _, use := range reply.Calls[:min(len(reply.Calls), mostCallsAtOnce)] {
			step.Calls = append(step.Calls, Call{Tool: use.Name, Arguments: []byte(use.Arguments)})
		}
		if limit := l.limitReached(len(steps)+1, used, len(reply.Calls)); limit != nil {
			for i := range step.Calls {
				step.Calls[i].Problem = "not sent: " + limit.Message
			}
			return append(steps, step), limit
		}
		if l.Watch.Show(len(steps), step); len(reply.Calls) == 0 {
			return append(steps, step), nil
		}
		step.Calls, err = l.makeCalls(ctx, reply.Calls)
		l.Watch.Show(len(steps), step)
		if steps = append(steps, step); err != nil {
			return steps, err
		}
		results := Message{Role: result.RoleUser}
		for i, call := range step.Calls {
			told := call.Told()
			told.ID, told.Name = reply.Calls[i].ID, reply.Calls[i].Name
			results.Results = append(results.Results, told)
		}
		l.history = append(l.history, results)
	}
}

func (l *Loop) complete(ctx context.Context, tools []ToolSpec) (Reply, error) {
	span := tracing.Current(ctx).Operation("chat", l.ModelName)
	reply, err := l.Model.Complete(ctx, Request{System: l.System, Tools: tools, Messages: l.history})
	span.SetTokens(reply.Usage)
	span.EndWith(err, result.KindModel)
	return reply, err
}

// BlameModel makes a timeout that a model caused an error of the model's: it says nothing of the server.
func BlameModel(err error) error {
	if failure := result.AsFailure(err, result.KindModel); failure.Kind == result.KindTimeout {
		return result.Failf(result.KindModel, "the time ran out while waiting for the model: %s", failure.Message).
			WithHint(`a slow model needs a longer timeout, as in defaults(timeout = "5m")`)
	}
	return err
}

func (l *Loop) limitReached(steps int, tokens int64, calls int) *result.Failure {
	switch {
	case l.MaxTokens > 0 && tokens > l.MaxTokens:
		return result.Failf(result.KindAssertion, "the agent used %d tokens, and max_tokens is %d", tokens, l.MaxTokens)
	case calls > 0 && steps >= l.MaxSteps:
		return result.Failf(result.KindAssertion, "the agent had not answered by step %d, which is max_steps", steps)
	case calls > mostCallsAtOnce:
		return result.Failf(result.KindAssertion, "the agent asked for %d calls at once, and the limit is %d", calls, mostCallsAtOnce)
	default:
		return nil
	}
}

func (l *Loop) makeCalls(ctx context.Context, uses []ToolUse) ([]Call, error) {
	calls, errs := make([]Call, len(uses)), make([]error, len(uses))
	var running sync.WaitGroup
	for i, use := range uses {
		running.Go(func() { calls[i], errs[i] = l.Toolbox.Call(ctx, use.Name, use.Arguments) })
		if l.InOrder {
			if running.Wait(); errs[i] != nil {
				return slices.Clip(calls[:i+1]), errs[i]
			}
		}
	}
	running.Wait()
	return calls, cmp.Or(errs...)
}
