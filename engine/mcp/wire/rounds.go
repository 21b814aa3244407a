package wire

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// The resultType of a result that is not the last word.
const (
	interimInput = "input_required"
	interimTask  = "task"
)

const (
	maxRounds = 100
	// A round that asks nothing is tried again after a pause that grows by idlePause, maxIdleRounds times in a row.
	maxIdleRounds = 10
	idlePause     = 10 * time.Millisecond
)

// work sends a call, read or prompt, and sees it through the server's questions and tasks to its final result.
func (c *connection) work(ctx context.Context, q query) (Reply, error) {
	q.timeout = cmp.Or(q.timeout, c.client.endpoint.server.CallTimeout())
	if options := &c.client.options; options.Elicitation || options.Sampling {
		if answers, _ := ctx.Value(answersKey{}).(*Answers); answers != nil {
			return c.inquire(ctx, q, answers)
		}
	}
	return c.pursue(ctx, q)
}

func (c *connection) pursue(ctx context.Context, q query) (Reply, error) {
	reply, err := c.ask(ctx, q)
	if err != nil || reply.interim == "" && reply.Error == nil {
		return reply, err
	}
	p := pursuit{connection: c, query: q, start: time.Now().Add(-reply.Duration), progress: reply.Progress, logs: reply.Logs}
	first := cmp.Or(reply.FirstProgress, reply.Duration)
	reply, err = p.follow(ctx, reply)
	if p.followed {
		reply.FirstProgress = first
		reply.Duration, reply.Progress, reply.Logs, reply.Task = time.Since(p.start), p.progress, p.logs, p.taskID
	}
	return reply, err
}

// pursuit is a piece of work that takes more than one request. The query's timeout covers them all.
type pursuit struct {
	*connection
	query          query
	start          time.Time
	progress, logs [][]byte
	taskID         string
	followed       bool
}

func (p *pursuit) timeLeft() time.Duration { return p.query.timeout - time.Since(p.start) }

func (p *pursuit) failure(err error, reply Reply) error {
	return p.describe(err, &p.query, reply.Result)
}

// next sends a further request, after a pause.
func (p *pursuit) next(ctx context.Context, q query, pause time.Duration) (reply Reply, err error) {
	p.followed = true
	if pause > 0 && !sleep(ctx, min(pause, p.timeLeft())) {
		return reply, result.Stopped(ctx)
	}
	if q.timeout = p.timeLeft(); q.timeout > 0 {
		reply, err = p.ask(ctx, q)
		p.progress, p.logs = latest(p.progress, reply.Progress), latest(p.logs, reply.Logs)
	}
	if q.timeout <= 0 || isKind(err, result.KindTimeout) && ctx.Err() == nil {
		err = p.failure(result.Failf(result.KindTimeout, "no final result of %s %s within %v%s",
			p.query.method, p.query.name, p.query.timeout, prefixed("; it runs as task ", quote([]byte(p.taskID)))), reply)
	}
	return reply, err
}

func latest(kept, more [][]byte) [][]byte {
	kept = append(kept, more...)
	return kept[max(0, len(kept)-maxNotifications):]
}

func (p *pursuit) follow(ctx context.Context, reply Reply) (_ Reply, err error) {
	q, idle := p.query, 0
	for round := 1; err == nil; round++ {
		var pause time.Duration
		switch {
		case reply.interim == interimTask:
			return p.awaitTask(ctx, reply)
		case round > maxRounds || idle > maxIdleRounds:
			return reply, p.failure(violation("the server still answers %s with %s after %d rounds", q.method, interimInput, round), reply)
		case reply.interim == interimInput:
			requests := jsonrpc.Get(reply.Result, "inputRequests")
			var responses []byte
			if responses, err = p.answerAll(requests, nil); err != nil {
				return reply, err
			}
			if pause, idle = time.Duration(idle)*idlePause, idle+1; responses != nil {
				pause, idle = 0, 0
			}
			q.params = withRound(p.query.params, jsonrpc.Get(reply.Result, "requestState"), responses)
		case reply.hasCode(codeVisitURL) && q.inquiry != nil && q.inquiry.Elicit != nil:
			if accepted, err := p.visitAll(jsonrpc.Get(reply.ErrorData, "elicitations")); !accepted {
				return reply, err
			}
		case q.task == TaskIfRequired && q.method == methodCallTool && reply.lacksTasks():
			q.task, p.query.task = TaskAlways, TaskAlways
		default:
			return reply, nil
		}
		reply, err = p.next(ctx, q, pause)
	}
	return reply, err
}

// withRound gives params with the state and the responses of a round, either of which may be absent.
func withRound(params, state, responses []byte) []byte {
	m := []byte{'{'}
	for key, value := range jsonrpc.Members(params) {
		if name := string(key); name != "requestState" && name != "inputResponses" {
			m = appendMember(m, name, value)
		}
	}
	if !jsonrpc.IsAbsent(state) {
		m = appendMember(m, "requestState", state)
	}
	if responses != nil {
		m = appendMember(m, "inputResponses", responses)
	}
	return closeObject(m)
}

// answerAll gives the responses to an object of requests, or nil for none. It skips the keys in done,
// unless that is nil, and adds to them.
func (p *pursuit) answerAll(requests []byte, done *[]string) ([]byte, error) {
	if !jsonrpc.IsAbsent(requests) && !jsonrpc.IsObject(requests) {
		return nil, p.failure(violation("the server's inputRequests are %s, not an object", quote(requests)), Reply{})
	}
	responses := []byte{'{'}
	for name, request := range jsonrpc.Members(requests) {
		key := string(name)
		if done != nil {
			if slices.Contains(*done, key) {
				continue
			}
			*done = append(*done, key)
		}
		response, err := p.answer(jsonrpc.String(jsonrpc.Get(request, "method")), Question{Key: key, Params: jsonrpc.Get(request, "params")})
		if err != nil {
			return nil, p.failure(err, Reply{Result: requests})
		}
		responses = appendMember(responses, key, response)
	}
	if len(responses) == 1 {
		return nil, nil
	}
	return closeObject(responses), nil
}

var errTooManyQuestions = errors.New("the inquiry holds the failure")

func (p *pursuit) answer(method string, question Question) ([]byte, error) {
	options, inquiry := p.client.options, p.query.inquiry
	switch {
	case !options.declares(method):
		return nil, violation("the server answered %s with a request for %q, which the client did not declare", interimInput, quote([]byte(method))).
			WithHint("to answer such a request, pass elicit = to the call, or sampling = or roots = to mcp.connect")
	case method == methodRoots:
		return options.listRoots(), nil
	case inquiry != nil && !inquiry.admit():
		return nil, errTooManyQuestions
	}
	return inquiry.answer(method, question)
}

// visitAll puts the URL elicitations of an error to the answers, and reports whether there were some and all were accepted.
func (p *pursuit) visitAll(elicitations []byte) (accepted bool, err error) {
	for params := range jsonrpc.Items(elicitations) {
		answer, err := p.answer(methodElicit, Question{Params: params})
		if accepted = jsonrpc.String(jsonrpc.Get(answer, "action")) == "accept"; !accepted {
			return false, err
		}
	}
	return accepted, nil
}
