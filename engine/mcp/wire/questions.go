package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const (
	methodElicit = "elicitation/create"
	methodSample = "sampling/createMessage"
	methodRoots  = "roots/list"

	// maxQuestions bounds what a server may ask in the course of one call.
	maxQuestions = 100
)

// Root is a folder that the server may work in.
type Root struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}

// Question is an elicitation or a request for sampling.
type Question struct {
	// Key is the server's name for it. The revisions with a handshake have none.
	Key    string
	Params []byte
}

// Answerer gives the result for a question. Its error becomes that of the call. It never runs on a transport's
// reader, may run for several questions at once, and has returned by the time that the call does.
type Answerer func(context.Context, Question) ([]byte, error)

// Answers says how the questions of a call are answered. A question with no Answerer fails the call.
type Answers struct {
	Elicit, Sample Answerer
	// Exclusive answers are for one call alone. In the revisions with a handshake a question does not say
	// which call it belongs to, so there such calls take turns on their connection.
	Exclusive bool
}

type answersKey struct{}

// WithAnswers gives a context whose calls, reads and prompts are answered so.
func WithAnswers(ctx context.Context, answers *Answers) context.Context {
	return context.WithValue(ctx, answersKey{}, answers)
}

// Elicits reports whether the client declares elicitation.
func (c *Client) Elicits() bool { return c.options.Elicitation }

// capabilities gives the JSON object that declares the options, and any further members.
func (o Options) capabilities(members ...string) string {
	if o.Elicitation {
		members = append(members, `"elicitation":{"form":{},"url":{}}`)
	}
	if o.Sampling {
		members = append(members, `"sampling":{"tools":{}}`)
	}
	if o.Roots != nil {
		members = append(members, `"roots":{}`)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (o Options) declares(method string) bool {
	return method == methodElicit && o.Elicitation || method == methodSample && o.Sampling || method == methodRoots && o.Roots != nil
}

func (o Options) listRoots() []byte {
	listed, _ := json.Marshal(map[string][]Root{"roots": o.Roots}) // Strings always encode.
	return listed
}

// inquiry is the answering that goes on during one call.
type inquiry struct {
	Answers
	ctx       context.Context
	observer  *Observer
	answering sync.WaitGroup

	mu      sync.Mutex
	asked   int
	failure error
}

// answer takes a nil inquiry for a call that has no answers.
func (i *inquiry) answer(method string, question Question) (answer []byte, err error) {
	if i == nil {
		return nil, unanswerable(method, question.Params)
	}
	answerer := i.Elicit
	if method == methodSample {
		answerer = i.Sample
	}
	switch {
	case answerer == nil:
		err = unanswerable(method, question.Params)
	case !jsonrpc.IsObject(question.Params):
		err = violation("the server's %s request has no params", method)
	default:
		answer, err = answerer(i.ctx, question)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.failure = cmp.Or(i.failure, err)
	return answer, err
}

// admit counts a question, and reports false past the limit.
func (i *inquiry) admit() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.asked++; i.asked > maxQuestions && i.failure == nil {
		i.failure = result.Failf(result.KindTooLarge, "the server asked more than %d questions in one call", maxQuestions)
	}
	return i.asked <= maxQuestions
}

func (i *inquiry) firstFailure() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.failure
}

func unanswerable(method string, params []byte) *result.Failure {
	if method == methodSample {
		return result.Failf(result.KindAssertion, "the server asked for sampling, and the call has nothing to answer with")
	}
	return result.Failf(result.KindAssertion, "the server asked %q, and the call has no answer for it", quote(jsonrpc.Unquote(jsonrpc.Get(params, "message")))).
		WithHint("give the call a plan, such as elicit = elicit.accept({...})")
}

// inquire does work while answers stand ready.
func (c *connection) inquire(ctx context.Context, q query, answers *Answers) (Reply, error) {
	legacy := c.revision() != modernRevision
	if legacy {
		c.listen(expectantPatience) // Some servers ask only there.
	}
	if legacy && answers.Exclusive {
		if err := c.takeTurn(ctx, q.observer, q.timeout); err != nil {
			return Reply{}, c.describe(err, &q, nil)
		}
		defer func() { <-c.turn }()
	}
	answering, stop := context.WithTimeoutCause(WithAnswers(ctx, nil), q.timeout,
		result.Failf(result.KindTimeout, "the server's question was still being answered after %v", q.timeout))
	defer stop()
	q.inquiry = &inquiry{Answers: *answers, ctx: answering, observer: q.observer}
	c.setInquiring(q.inquiry, true)
	reply, err := c.pursue(ctx, q)
	c.setInquiring(q.inquiry, false)

	failure := q.inquiry.firstFailure()
	if err != nil {
		stop()
	}
	if q.inquiry.answering.Wait(); err == nil {
		failure = q.inquiry.firstFailure()
	}
	if explained, isFailure := failure.(*result.Failure); isFailure && explained.Call == nil { //nolint:errorlint // A wrapped one has been explained.
		failure = c.describe(explained, &q, reply.Result)
	}
	return reply, cmp.Or(failure, err)
}

func (c *connection) takeTurn(ctx context.Context, observer *Observer, timeout time.Duration) error {
	c.mu.Lock()
	if c.turn == nil {
		c.turn = make(chan struct{}, 1)
	}
	c.mu.Unlock()
	if c.client.load && len(c.turn) > 0 {
		observer.warn(result.Warnf(result.WarnLoad, `calls with an elicit plan took turns on a shared session, so the server had one at a time; use sessions = "per_vu"`))
	}
	select {
	case c.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return result.Stopped(ctx)
	case <-time.After(timeout):
		return result.Failf(result.KindTimeout, "the call waited %v for others with an elicit plan, and was not sent", timeout).
			WithHint("before revision " + modernRevision + " calls with an elicit plan run one at a time on a connection; give each call its own connection")
	}
}

func (c *connection) setInquiring(i *inquiry, active bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inquiries == nil {
		c.inquiries = map[*inquiry]bool{}
	}
	if c.inquiries[i] = true; !active {
		delete(c.inquiries, i)
	}
}
