package agent

import (
	"context"

	"mcpe2e/engine/result"
)

// Scripted is a Model whose replies are fixed. Each conversation starts at the first.
type Scripted []Message

// Complete gives the reply that follows those already in the conversation.
func (s Scripted) Complete(_ context.Context, request Request) (Reply, error) {
	given := 0
	for _, message := range request.Messages {
		if message.Role == result.RoleAssistant {
			given++
		}
	}
	if given >= len(s) {
		return Reply{}, result.Failf(result.KindModel, "the scripted model has no turn %d", given+1).
			WithHint("each prompt needs a string, its answer, after its calls")
	}
	reply := Reply{Message: s[given]}
	reply.Role = result.RoleAssistant
	return reply, nil
}
