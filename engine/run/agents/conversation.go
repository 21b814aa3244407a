package agents

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/tracing"
)

// Setup configures a conversation.
type Setup struct {
	// Model is nil for the test's.
	Model *Model
	// Clients is nil for the test's.
	Clients func() ([]*servers.Connection, error)
	System  string
	// Tools is nil for all.
	Tools []string
	// MaxSteps, MaxTokens and Timeout hold for each prompt. The last two may be 0.
	MaxSteps  int
	MaxTokens int64
	Timeout   time.Duration
	// Volatile matches the values that a replay must expect to be new.
	Volatile []*regexp.Regexp
	Stubs    agent.Stubs
}

// Run is a conversation, or one turn of it. It does not change.
type Run struct {
	agent.Transcript
	// model is nil in a replay for which no model was named.
	model *Model
	// turns is nil for a single turn.
	turns []*Run
}

// Turns returns a run for each prompt.
func (r *Run) Turns() []*Run {
	if r.turns == nil && len(r.Steps) > 0 {
		return []*Run{r}
	}
	return r.turns
}

// Dialogue answers what servers ask during the calls of one turn.
type Dialogue interface {
	// Context returns the context for one call.
	Context(context.Context, *servers.Connection) context.Context
	// Finish fails where a question that was expected never came.
	Finish() error
}

// Conversation is an agent with its history.
type Conversation struct {
	agent    agent.Agent
	actor    *runner.Actor
	timeout  time.Duration
	source   result.Source
	role     modelRole
	volatile []*regexp.Regexp
	// modelName is a function because a replay learns it from the recording.
	modelName func() string
	startMs   float64
	// preview receives each message as it arrives, with its index.
	preview agent.Watcher

	// whole may be read during a turn, by a function that answers a server.
	whole atomic.Pointer[Run]

	mu       sync.Mutex
	dialogue Dialogue
	broken   bool
	reported *result.Conversation
}

// Converse prepares an agent. It lists the servers' tools, and does not call the model yet.
func Converse(s *runner.Scope, setup Setup) (*Conversation, error) {
	if err := s.Exercise("an agent"); err != nil {
		return nil, err
	}
	model, err := agentModel(s, setup.Model)
	if err != nil {
		return nil, err
	}
	c := &Conversation{actor: s.Actor, timeout: setup.Timeout, role: agentRole, volatile: setup.Volatile, startMs: result.Ms(s.Test().Elapsed())}
	if !s.UnderLoad {
		c.preview = previewer(s, c)
	}
	if model.isHarness() {
		return c, c.useHarness(s, model, setup)
	}
	return c, c.useLoop(s, model, setup)
}

// useLoop makes a model the conversation's agent.
func (c *Conversation) useLoop(s *runner.Scope, model *Model, setup Setup) (err error) {
	loop := &agent.Loop{MaxSteps: setup.MaxSteps, MaxTokens: setup.MaxTokens, Watch: c.previewReply}
	if err := c.useModel(s, loop, model, setup.Volatile); err != nil {
		return err
	}
	if loop.Toolbox, err = c.toolbox(s, setup); err != nil {
		return err
	}
	loop.System, loop.ModelName = loop.Toolbox.System(setup.System), c.modelName()
	c.agent = loop
	c.whole.Store(&Run{Transcript: agent.Transcript{System: loop.System, Tools: loop.Toolbox.Tools}, model: model})
	return nil
}

// useModel sets the loop's model: a script, a recording or a provider's.
func (c *Conversation) useModel(s *runner.Scope, loop *agent.Loop, model *Model, volatile []*regexp.Regexp) error {
	if c.modelName = model.Label; model.isScripted() {
		loop.Model, c.source = model.Script, result.SourceScripted
		return nil
	}
	tape, err := tapeOf(s)
	if err != nil {
		return err
	}
	if loop.InOrder = tape != nil; OptionsOf(s).Replay {
		player := tape.Replay(model.identity(), volatile)
		loop.Model, c.source, c.modelName = player, result.SourceReplayed, player.Name
		if rejudged := rejudgedTape(s); rejudged != nil {
			loop.Model = rejudged.Record(model.identity(), player)
		}
		return nil
	}
	c.source = result.SourceLive
	if loop.Model, err = openModel(s, model, c.role); err == nil && tape != nil {
		loop.Model = tape.Record(model.identity(), loop.Model)
	}
	return err
}

func (c *Conversation) toolbox(s *runner.Scope, setup Setup) (*agent.Toolbox, error) {
	if setup.Tools != nil && len(setup.Tools) == 0 {
		return agent.NewToolbox(nil, nil)
	}
	if setup.Clients == nil {
		setup.Clients = s.Clients
	}
	clients, err := setup.Clients()
	if err != nil {
		return nil, err
	}
	servers := make([]agent.Server, len(clients))
	for i, client := range clients {
		if servers[i], err = agentServer(s, client, c, setup.Stubs); err != nil {
			return nil, err
		}
	}
	return newToolbox(s, servers, setup)
}

// Ask returns the turn that follows a prompt. Whatever happened is reported, even beside an error.
func (c *Conversation) Ask(s *runner.Scope, prompt string, dialogue Dialogue) (*Run, error) {
	if s.Actor != c.actor || !c.mu.TryLock() {
		return nil, result.Failf(result.KindScript, "a session belongs to the test or user that began it, and takes one prompt at a time")
	}
	defer c.mu.Unlock()
	if c.broken {
		return nil, result.Failf(result.KindScript, "the session cannot go on, since its last turn failed")
	}
	start := time.Now()
	ctx, cancel := c.withTimeout(s.Ctx)
	defer cancel()
	s.Latest.Connection, c.dialogue = nil, dialogue
	asked := agent.Step{Role: result.RoleUser, Text: prompt}
	c.preview.Show(len(c.Whole().Steps), asked)
	span := tracing.Current(ctx).Operation("invoke_agent", c.modelName())
	steps, err := c.agent.Ask(span.Context(ctx), prompt)
	if err == nil {
		err = dialogue.Finish()
	}
	span.EndWith(err, result.KindModel)

	turn, whole := *c.Whole(), *c.Whole()
	turn.Steps, turn.Duration = slices.Insert(steps, 0, asked), time.Since(start)
	whole.Steps, whole.Duration, c.broken = slices.Concat(whole.Steps, turn.Steps), whole.Duration+turn.Duration, err != nil
	turn.turns, whole.turns = nil, append(slices.Clip(whole.turns), &turn)
	c.whole.Store(&whole)
	report := whole.Report()
	report.Model, report.Source, report.StartMs, report.SimulatedUser = c.modelName(), c.source, c.startMs, c.role == userRole
	c.reported = reportConversation(s, c.reported, report)
	return &turn, err
}

// previewReply takes a step of the present turn, which follows the earlier turns and its own prompt.
func (c *Conversation) previewReply(index int, step agent.Step) {
	c.preview.Show(len(c.Whole().Steps)+1+index, step)
}

// Whole returns all the turns so far.
func (c *Conversation) Whole() *Run { return c.whole.Load() }
