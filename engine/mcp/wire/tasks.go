package wire

import (
	"context"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// TaskMode says when a call lets the server run it as a task.
type TaskMode int

// The modes.
const (
	TaskIfRequired TaskMode = iota
	TaskAlways
	TaskNever
)

const (
	methodTaskResult = "tasks/result"
	tasksExtension   = metaPrefix + "tasks"
	declaresTasks    = `"extensions":{"` + tasksExtension + `":{}}`

	defaultPollPause = 100 * time.Millisecond
	leastPollPause   = 5 * time.Millisecond
)

// askingForTask is what revision 2025-11-25 adds to a call's params.
var askingForTask = []byte(`{"task":{}}`)

// lacksTasks reports whether a call was refused for not declaring the extension.
func (r Reply) lacksTasks() bool {
	return r.hasCode(codeMissingCapability) &&
		jsonrpc.Get(jsonrpc.Get(jsonrpc.Get(r.ErrorData, "requiredCapabilities"), "extensions"), tasksExtension) != nil
}

// awaitTask gives the outcome of the task that a call was answered with, and cancels one that it gives up on.
func (p *pursuit) awaitTask(ctx context.Context, created Reply) (reply Reply, err error) {
	task, await := created.Result, p.pollTask
	if p.revision() != modernRevision {
		task, await = jsonrpc.Get(task, "task"), p.fetchTaskResult
	}
	if p.taskID = jsonrpc.String(jsonrpc.Get(task, "taskId")); p.taskID == "" {
		return created, p.failure(violation("the server answered with a task that has no taskId"), created)
	}
	if reply, err = await(ctx, task); err != nil {
		cancellation, conn := p.taskQuery("tasks/cancel", nil), p.connection
		cancellation.timeout, cancellation.inquiry = errandTimeout, nil
		_, _ = conn.ask(context.WithoutCancel(ctx), cancellation) // The first failure is the one to tell.
	}
	return reply, err
}

func (p *pursuit) taskQuery(method string, responses []byte) query {
	params := appendMember([]byte{'{'}, "taskId", jsonrpc.AppendString(nil, p.taskID))
	if responses != nil {
		params = appendMember(params, "inputResponses", responses)
	}
	return query{observer: p.query.observer, method: method, name: p.taskID, params: closeObject(params), task: TaskAlways, inquiry: p.query.inquiry}
}

// fetchTaskResult makes the one request that blocks until a task of revision 2025-11-25 has ended.
func (p *pursuit) fetchTaskResult(ctx context.Context, _ []byte) (Reply, error) {
	reply, err := p.next(ctx, p.taskQuery(methodTaskResult, nil), 0)
	if err != nil || reply.Error != nil {
		return reply, err
	}
	return p.outcome(reply.Result, nil)
}

func (p *pursuit) pollTask(ctx context.Context, task []byte) (Reply, error) {
	var answered []string
	for pause := time.Duration(0); ; {
		reply, err := p.nextOfTask(ctx, p.taskQuery("tasks/get", nil), pause)
		if err != nil {
			return reply, err
		}
		pause = pollPause(reply.Result, task)
		switch status := jsonrpc.String(jsonrpc.Get(reply.Result, "status")); status {
		case "working":
		case interimInput:
			responses, err := p.answerAll(jsonrpc.Get(reply.Result, "inputRequests"), &answered)
			if responses != nil {
				_, err = p.nextOfTask(ctx, p.taskQuery("tasks/update", responses), 0)
			}
			if err != nil {
				return reply, err
			}
		case "completed":
			return p.outcome(jsonrpc.Get(reply.Result, "result"), nil)
		case "failed":
			return p.outcome(nil, jsonrpc.Get(reply.Result, "error"))
		case "cancelled":
			reply.Error = p.describe(result.Failf(result.KindToolError, "the server cancelled the task%s",
				prefixed(": ", jsonrpc.String(jsonrpc.Get(reply.Result, "statusMessage")))), &p.query, reply.Result)
			return reply, nil
		default:
			return reply, p.failure(violation("the task has the unknown status %q", quote([]byte(status))), reply)
		}
	}
}

// nextOfTask keeps an error about the task from passing for one that a test expects of its tool.
func (p *pursuit) nextOfTask(ctx context.Context, q query, pause time.Duration) (Reply, error) {
	reply, err := p.next(ctx, q, pause)
	if err == nil && reply.Error != nil {
		err = p.failure(violation("%s failed with error %d: %s", q.method, reply.Error.Code, quote([]byte(reply.Error.Message))), reply)
	}
	return reply, err
}

func pollPause(states ...[]byte) time.Duration {
	for _, state := range states {
		if ms, named := jsonrpc.Integer(jsonrpc.Get(state, "pollIntervalMs")); named {
			return max(time.Duration(min(ms, time.Hour.Milliseconds()))*time.Millisecond, leastPollPause)
		}
	}
	return defaultPollPause
}

// outcome judges a task's result or error as that of the call itself.
func (p *pursuit) outcome(final, failed []byte) (reply Reply, err error) {
	call := &request{query: p.query}
	call.revision = p.revision()
	switch {
	case failed != nil:
		err = reply.readError(call.method, failed)
	case jsonrpc.IsObject(final):
		reply.Result = final
		err = reply.checkShape(call)
	default:
		err = violation("the task ended with neither a result nor an error")
	}
	if err != nil {
		return reply, p.failure(err, reply)
	}
	if reply.Error != nil {
		reply.Error = p.describe(reply.Error, &p.query, final)
	}
	return reply, nil
}
