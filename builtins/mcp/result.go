package mcp

import (
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// answer is a server's reply. Nothing in it is decoded until the script asks.
type answer struct {
	wire.Reply
	method   string
	dialogue *Dialogue
	// heededAt is the count of checks from which the script has dealt with an error in the reply.
	heededAt int

	mu     sync.Mutex
	data   starlark.Value
	frozen bool
}

// NewResult gives the value that scripts see for the reply to a method.
func NewResult(method string, reply wire.Reply) starlark.Value {
	return resultType.New(&answer{Reply: reply, method: method})
}

var resultType = &api.Type[*answer]{
	Name: "result",
	Doc:  "The result of `call`, `read`, `prompt` and `request`. It is true if `.ok` is true. Integers stay exact at any size.",
	Fields: []api.Field[*answer]{
		api.Plain("text", "The text blocks, joined by newlines.", func(a *answer) starlark.String { return starlark.String(a.text()) }),
		{Name: "data", Doc: "`structuredContent` or, if there is none, the text parsed as JSON. Reading it fails if there is neither. For a method that has no content, it is the whole result.", Get: (*answer).decoded},
		api.Plain("ok", "False if the server answered with an error.", func(a *answer) starlark.Bool { return a.Error == nil }),
		{Name: "content", Doc: "The content blocks, as a list of dicts.", Get: (*answer).content},
		{Name: "raw", Doc: "The whole result as a dict, or None after a JSON-RPC error.", Get: func(a *answer) (starlark.Value, error) { return api.FromJSON(a.Result) }},
		api.Plain("error", "The error, or None.", func(a *answer) starlark.Value {
			if a.Error == nil {
				return starlark.None
			}
			return api.Error.New(a.Error)
		}),
		{Name: "error_data", Doc: "The `data` of a JSON-RPC error, or None.", Get: func(a *answer) (starlark.Value, error) { return api.FromJSON(a.ErrorData) }},
		api.Plain("duration_ms", "The time from sending the request to receiving its reply.", func(a *answer) starlark.Float { return starlark.Float(result.Ms(a.Duration)) }),
		{Name: "progress", Doc: "The progress notifications' params. A load asks for them only with `progress = True`.", Get: func(a *answer) (starlark.Value, error) { return api.ListFromJSON(a.Progress) }},
		{Name: "logs", Doc: "The params of the log messages that arrived during the call.", Get: func(a *answer) (starlark.Value, error) { return api.ListFromJSON(a.Logs) }},
		{Name: "elicitations", Doc: "The server's questions: the params of each, with `mode`, `key`, and the answer's `action` and `content`.", Get: func(a *answer) (starlark.Value, error) { return a.dialogue.Elicitations() }},
		api.Plain("task", "The id of the task that the call ran as, or None.", func(a *answer) starlark.Value {
			if a.Task == "" {
				return starlark.None
			}
			return starlark.String(a.Task)
		}),
	},
	Methods: []api.Method[*answer]{fieldMethod},
	Truth:   func(a *answer) bool { return a.Error == nil },
	Heeded:  func(a *answer, checks int) bool { return checks >= a.heededAt },
	Show: func(a *answer) string {
		if a.Error != nil {
			return "<result " + string(a.Error.Kind) + ": " + a.Error.Message + ">"
		}
		return "<result " + result.Shorten(a.Result, 2000) + ">"
	},
	Frozen: (*answer).freeze,
}

// contentPaths say where each method's result keeps its blocks.
var contentPaths = map[string]string{callMethod: "content", readMethod: "contents", promptMethod: "messages.#.content"}

func (a *answer) blocks() gjson.Result {
	path, has := contentPaths[a.method]
	if !has {
		return gjson.Result{}
	}
	return gjson.GetBytes(a.Result, path)
}

func (a *answer) content() (starlark.Value, error) {
	if blocks := a.blocks(); blocks.IsArray() {
		return api.FromJSON([]byte(blocks.Raw))
	}
	return starlark.NewList(nil), nil
}

func (a *answer) text() string {
	if a.method == callMethod {
		return a.Text()
	}
	var texts []string
	for _, block := range a.blocks().Array() {
		if text := block.Get("text"); text.Type == gjson.String {
			texts = append(texts, text.Str)
		}
	}
	return strings.Join(texts, "\n")
}

// decoded keeps the value, since scripts read .data again and again.
func (a *answer) decoded() (_ starlark.Value, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.data != nil {
		return a.data, nil
	}
	_, hasContent := contentPaths[a.method]
	switch structured := a.Structured(); {
	case a.Result == nil:
		return nil, result.Failf(result.KindAssertion, "there is no data, because the server answered with an error: %s", a.Error.Message)
	case !hasContent:
		a.data, err = api.FromJSON(a.Result)
	case structured != nil:
		a.data, err = api.FromJSON(structured)
	default:
		a.data, err = api.TextAsJSON("the result has no structuredContent, and its text", a.text())
	}
	if err == nil && a.frozen {
		a.data.Freeze()
	}
	return a.data, err
}

// freeze lets go of the kept value rather than freezing it: the script may have put anything in it.
func (a *answer) freeze() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.frozen {
		a.frozen, a.data = true, nil
	}
}
