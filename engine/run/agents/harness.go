package agents

import (
	"context"
	"errors"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/harness"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// NamedHarness reads "KIND[@VERSION][=MODEL]" or "acp=COMMAND".
func NamedHarness(text string) (model *Model, err error) {
	spec := &harness.Spec{}
	text, spec.Model, _ = strings.Cut(text, "=")
	if spec.SetKind(text); spec.Kind == harness.ACP && spec.Model != "" {
		if spec.Command, err = serverconfig.SplitCommand(spec.Model); err != nil {
			return nil, err
		}
		spec.Command[0], spec.Model = servers.CommandIn(".", spec.Command[0]), ""
	}
	return &Model{Harness: spec}, spec.Validate()
}

func (m *Model) isHarness() bool { return m != nil && m.Harness != nil }

// useHarness makes a real agent the conversation's, until the scope's owner ends.
func (c *Conversation) useHarness(s *runner.Scope, model *Model, setup Setup) error {
	run := s.Run
	session, err := harness.New(model.Harness, harness.Host{Gate: s.File.Gate, Masker: run.Masker, Warn: s.Warn, Budget: OptionsOf(s).Budget})
	if _, unavailable := errors.AsType[*harness.UnavailableError](err); unavailable {
		return noModel(s, err.Error(), false)
	}
	if err != nil {
		return err
	}
	if OptionsOf(s).Replay {
		return noModel(s, "the harness "+model.Label()+" cannot be replayed", false)
	}
	toolbox, err := c.toolbox(s, setup)
	if err != nil {
		return err
	}
	warnIfUnpriced(s, model.Harness.Name())
	s.Owner.Release(session.Close)
	ctx, cancel := c.withTimeout(s.Ctx)
	defer cancel()
	brief := harness.Brief{Toolbox: toolbox, System: setup.System, MaxSteps: setup.MaxSteps, MaxTokens: setup.MaxTokens, Watch: c.previewReply}
	if err := session.Start(ctx, brief); err != nil {
		return result.AsFailure(err, result.KindSpawn)
	}
	c.agent, c.source = session, result.SourceHarness
	c.modelName = func() string { return strings.TrimSpace(model.Label() + " " + session.Version()) }
	if model.Harness.Install && model.Alias == "" {
		c.modelName = model.Label // which already holds the version
	}
	c.whole.Store(&Run{Transcript: agent.Transcript{System: setup.System, Instructions: toolbox.System(""), Tools: toolbox.Tools}, model: model})
	return nil
}

// withTimeout applies the conversation's timeout, if it has one.
func (c *Conversation) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, c.timeout, result.Failf(result.KindTimeout, "the agent did not answer within %s", c.timeout))
}
