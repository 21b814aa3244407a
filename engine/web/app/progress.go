package app

import (
	"context"
	"slices"

	"mcpe2e/engine/result"
)

// Progress is what a running job is at.
type Progress struct {
	// Planned counts the tests known so far.
	Planned int
	// Tests are the ids of those that have started and not ended.
	Tests []string
	// Load holds the reports of the load that is going on, oldest first.
	Load []*result.LoadProgress
	// Conversations are those of Tests, oldest first.
	Conversations []Conversation
}

// Conversation is an agent's, as far as it has come.
type Conversation struct {
	TestID string
	// Messages has at least one.
	Messages []*result.AgentProgress
}

func (p *Progress) hear(testID string, message *result.AgentProgress) {
	i := slices.IndexFunc(p.Conversations, func(c Conversation) bool { return c.Messages[0].Conversation == message.Conversation })
	if i < 0 {
		i, p.Conversations = len(p.Conversations), append(p.Conversations, Conversation{TestID: testID})
	}
	messages := &p.Conversations[i].Messages
	if earlier := slices.IndexFunc(*messages, func(m *result.AgentProgress) bool { return m.Index == message.Index }); earlier >= 0 {
		(*messages)[earlier] = message
	} else {
		*messages = append(*messages, message)
	}
}

// Progress returns the zero value for a job that is not running.
func (q *Queue) Progress(ctx context.Context, actor Actor, id string) (progress Progress, err error) {
	if err := q.audit.Allow(ctx, actor, Viewer, "run.read", id); err != nil {
		return progress, err
	}
	live := q.feedOf(id)
	if live == nil {
		return progress, nil
	}
	events, _, _ := live.since(0)
	var loading string // the id of the test whose load it is
	for _, event := range events {
		switch {
		case event.Type == result.FilePlanned:
			progress.Planned += event.Planned
		case event.Type == result.TestStarted:
			progress.Tests = append(progress.Tests, event.TestID)
		case event.Type == result.TestEnded && event.Test != nil:
			progress.Tests = slices.DeleteFunc(progress.Tests, func(id string) bool { return id == event.Test.ID })
			progress.Conversations = slices.DeleteFunc(progress.Conversations, func(c Conversation) bool { return c.TestID == event.Test.ID })
			if loading == event.Test.ID {
				progress.Load = nil
			}
		case event.Type == result.AgentProgressed && event.Agent != nil:
			progress.hear(event.TestID, event.Agent)
		case event.Type == result.LoadProgressed && event.Progress != nil:
			n := len(progress.Load)
			another := n > 0 && progress.Load[n-1].Name != event.Progress.Name
			if another && progress.Load[n-1].Concurrent && !progress.Load[n-1].Last {
				continue // Of several scenarios, one is followed to its end.
			}
			if n > 0 && (another || loading != event.TestID || event.Progress.Interval.EndMs <= progress.Load[n-1].Interval.EndMs) {
				progress.Load = nil
			}
			loading, progress.Load = event.TestID, append(progress.Load, event.Progress)
		}
	}
	return progress, nil
}
