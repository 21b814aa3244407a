package recording

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// setup is all that a model knows before the first prompt.
type setup struct {
	Identity
	System string           `json:"system,omitempty"`
	Tools  []agent.ToolSpec `json:"tools,omitempty"`
}

func setupOf(identity Identity, request agent.Request, hidden *secrets) setup {
	byName := func(a, b agent.ToolSpec) int { return cmp.Compare(a.Name, b.Name) }
	return setup{identity, hidden.learn(request.System), slices.SortedFunc(slices.Values(request.Tools), byName)}
}

type message struct {
	agent.Message
	Usage result.Tokens `json:"usage,omitzero"`
}

type conversation struct {
	setup
	// Messages alternate: a prompt or results, then the model's reply.
	Messages []message `json:"messages"`

	played int
}

// Record gives a model, for one conversation, that adds what it hears and says to the tape.
func (t *Tape) Record(identity Identity, model agent.Model) agent.Model {
	return &recorder{tape: t, identity: identity, model: model, secrets: secrets{masker: t.masker}}
}

type recorder struct {
	tape     *Tape
	identity Identity
	model    agent.Model
	secrets  secrets
	recorded *conversation
}

func (r *recorder) Complete(ctx context.Context, request agent.Request) (agent.Reply, error) {
	reply, err := r.model.Complete(ctx, request)
	if err != nil {
		return reply, err
	}
	r.tape.mu.Lock()
	defer r.tape.mu.Unlock()
	if r.recorded == nil {
		if player, isReplay := r.model.(*Player); isReplay {
			r.identity = player.identity
		}
		r.recorded = &conversation{setup: setupOf(r.identity, request, &r.secrets)}
		r.tape.Conversations = append(r.tape.Conversations, r.recorded)
	}
	heard := rewritten(request.Messages[len(request.Messages)-1], r.secrets.learn)
	r.recorded.Messages = append(r.recorded.Messages, message{Message: heard}, message{rewritten(reply.Message, r.secrets.conceal), free(reply.Usage)})
	return reply, nil
}

// free returns a usage without its cost, since a replay costs nothing.
func free(usage result.Tokens) result.Tokens {
	usage.Cost = 0
	return usage
}

// Player is a model, for one conversation, that answers from the tape.
type Player struct {
	tape     *Tape
	identity Identity
	volatile []*regexp.Regexp
	secrets  secrets
	// These are set by the first request.
	recorded *conversation
	bindings *bindings
}

// Replay gives a player. volatile matches the values, beyond the usual ones, that are new on every run.
func (t *Tape) Replay(identity Identity, volatile []*regexp.Regexp) *Player {
	return &Player{tape: t, identity: identity, volatile: volatile, secrets: secrets{masker: t.masker}}
}

// Name is that of the model that was recorded.
func (p *Player) Name() string { return p.identity.Model }

// Complete implements agent.Model.
func (p *Player) Complete(_ context.Context, request agent.Request) (agent.Reply, error) {
	p.tape.mu.Lock()
	defer p.tape.mu.Unlock()
	if p.recorded == nil {
		if err := p.find(request); err != nil {
			return agent.Reply{}, err
		}
	}
	rest := p.recorded.Messages[p.recorded.played:]
	if len(rest) < 2 {
		return agent.Reply{}, result.Failf(result.KindConfig, "the recording is stale: it ends before this turn").WithHint(recordHint)
	}
	if failure := p.bindings.compare(rest[0].Message, rewritten(request.Messages[len(request.Messages)-1], p.secrets.learn)); failure != nil {
		return agent.Reply{}, failure
	}
	p.recorded.played += 2
	for _, call := range rest[1].Calls {
		p.bindings.pin(call.Arguments)
	}
	said := rewritten(rest[1].Message, func(text string) string { return p.secrets.reveal(p.bindings.rebind(text)) })
	return agent.Reply{Message: said, Usage: rest[1].Usage}, nil
}

// find takes the first unplayed conversation that began as this one does, since those of
// parallel() start in any order. Failing that, it says how the first one differs.
func (p *Player) find(request agent.Request) error {
	present := setupOf(p.identity, request, &p.secrets)
	prompt := rewritten(request.Messages[0], p.secrets.learn)
	var first *result.Failure
	for _, recorded := range p.tape.Conversations {
		if recorded.played > 0 || len(recorded.Messages) < 2 {
			continue
		}
		if p.identity.Model == "" {
			present.Identity = recorded.Identity
		}
		bound := p.tape.newBindings(p.volatile)
		was, is := p.tape.canonical(recorded.setup), p.tape.canonical(present)
		if !bound.match(was, is) {
			first = cmp.Or(first, stale("the model, the system prompt or a tool's definition", was, is))
		} else if failure := bound.compare(recorded.Messages[0].Message, prompt); failure != nil {
			first = cmp.Or(first, failure)
		} else {
			p.recorded, p.bindings, p.identity, p.tape.players = recorded, bound, recorded.Identity, append(p.tape.players, p)
			return nil
		}
	}
	return cmp.Or(first, result.Failf(result.KindConfig, "the recording is stale: it lacks this conversation").WithHint(recordHint))
}

// compare holds what the model is told now to what it was told then.
func (b *bindings) compare(recorded, present agent.Message) *result.Failure {
	if len(recorded.Results) != len(present.Results) || !b.match(recorded.Text, present.Text) {
		return stale("the prompt", recorded.Text, present.Text)
	}
	for i, is := range present.Results {
		switch was, what := recorded.Results[i], "the result of "+is.Name; {
		case was.IsError != is.IsError:
			outcomes := map[bool]string{true: "an error: ", false: "a success: "}
			return drift(what, outcomes[was.IsError]+was.Text, outcomes[is.IsError]+is.Text)
		case !b.match(was.Text, is.Text):
			return drift(what, was.Text, is.Text)
		case !b.match(was.Unseen, is.Unseen):
			return drift(what, was.Unseen, is.Unseen)
		}
	}
	return nil
}
