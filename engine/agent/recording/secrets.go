package recording

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// secrets numbers those of one conversation in the order in which the model learns them. A replay
// numbers its own alike, so that a recorded call carries the present secret.
type secrets struct {
	masker *result.Masker
	known  []string
}

func placeholder(index int) string { return fmt.Sprintf("<secret-%d>", index+1) }

// learn conceals what is said to the model.
func (s *secrets) learn(text string) string {
	return s.masker.Conceal(text, func(secret string) string {
		if !slices.Contains(s.known, secret) {
			s.known = append(s.known, secret)
		}
		return placeholder(slices.Index(s.known, secret))
	})
}

// conceal hides secrets in what the model said.
func (s *secrets) conceal(text string) string {
	return s.masker.Conceal(text, func(secret string) string {
		if i := slices.Index(s.known, secret); i >= 0 {
			return placeholder(i)
		}
		return result.Masked
	})
}

func (s *secrets) reveal(text string) string {
	for i, secret := range s.known {
		text = strings.ReplaceAll(text, placeholder(i), secret)
	}
	return text
}

// rewritten gives a copy of a message with each of its texts changed.
func rewritten(message agent.Message, change func(string) string) agent.Message {
	message.Text, message.Thinking = change(message.Text), change(message.Thinking)
	message.Calls, message.Results = slices.Clone(message.Calls), slices.Clone(message.Results)
	for i, call := range message.Calls {
		message.Calls[i].Arguments = change(call.Arguments)
	}
	for i, told := range message.Results {
		message.Results[i].Text, message.Results[i].Unseen = change(told.Text), change(told.Unseen)
	}
	return message
}
