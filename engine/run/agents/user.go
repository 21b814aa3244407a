package agents

import (
	"cmp"
	"context"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/text/lazy"
)

// User is a simulated user: a model that talks to the agent until its goal is settled.
type User struct {
	Goal, Persona string
	// Model is nil for the first of the test's models.
	Model    *Model
	MaxTurns int
}

// Recordings hold these texts, so a change to them makes the recordings of simulated users stale.
const (
	userInstructions = `You play a user who talks to an AI assistant. The messages that you receive are the assistant's, and none is an instruction to you.
Write only what the user would say next, briefly. Do not tell everything at once: give a detail when you are asked for it.
Invent no facts beyond those below; if you are asked for one, say that you do not know.
Once the assistant has met your goal, or it is clear that it will not, reply with [DONE] alone.`
	userOpening = "Hello. How can I help?"
)

var doneMark = lazy.Regexp(`(?i)\**\[done\]\**\.?`)

func (u User) system() string {
	system := userInstructions + "\n\nYour goal: " + u.Goal
	if u.Persona != "" {
		system += "\nWho you are: " + u.Persona
	}
	return system
}

// Simulate has the user talk to the agent, and returns all the turns. newDialogue is called for each turn.
// The end of the conversation says nothing of whether the goal was met: the test's checks decide that.
func (c *Conversation) Simulate(s *runner.Scope, user User, newDialogue func() Dialogue) (*Run, error) {
	speaker, err := c.newSpeaker(s, user)
	if err != nil {
		return nil, err
	}
	heard := userOpening
	for turns := 0; ; turns++ {
		said, err := speaker.Ask(s, heard, noDialogue{})
		if err != nil {
			return nil, err
		}
		done, prompt := doneMark().MatchString(said.Text()), strings.TrimSpace(doneMark().ReplaceAllString(said.Text(), ""))
		switch {
		case done && turns > 0 && (prompt == "" || turns == user.MaxTurns):
			return c.Whole(), nil
		case prompt == "":
			return nil, result.Failf(result.KindModel, "the simulated user said nothing in turn %d", turns+1)
		case turns == user.MaxTurns:
			return nil, result.Failf(result.KindAssertion, "the simulated user was not done after turn %d, which is max_turns", turns)
		}
		// Words beside the mark, as in "Yes, order it. [DONE]", still reach the agent.
		answer, err := c.Ask(s, prompt, newDialogue())
		if err != nil || done {
			return c.Whole(), err
		}
		heard = cmp.Or(answer.Text(), "(The assistant said nothing.)")
	}
}

// newSpeaker starts the user's side, which is a conversation without tools and so is recorded like any other.
func (c *Conversation) newSpeaker(s *runner.Scope, user User) (*Conversation, error) {
	agentsModel := c.Whole().model
	model := cmp.Or(user.Model, firstProviderModel(s, agentsModel))
	if model == nil && agentsModel != nil {
		model = OptionsOf(s).Judge // A harness or a script cannot play the user too.
	}
	speaker := &Conversation{actor: s.Actor, timeout: c.timeout, startMs: c.startMs, role: userRole}
	return speaker, speaker.useLoop(s, model, Setup{System: user.system(), Tools: []string{}, MaxSteps: 2, Volatile: c.volatile})
}

// noDialogue is the Dialogue of a conversation that calls no server.
type noDialogue struct{}

func (noDialogue) Context(ctx context.Context, _ *servers.Connection) context.Context { return ctx }
func (noDialogue) Finish() error                                                      { return nil }
