package main

import (
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire/wiretest"
)

const mirrorTools = `{"tools":[
{"name":"mirror","inputSchema":{"type":"object","$defs":{"count":{"type":"integer"}},"properties":{
	"text":{"type":"string"},"count":{"$ref":"#/$defs/count"},"share":{"type":"number"},"on":{"type":"boolean"},
	"tags":{"type":"array"},"filter":{"type":"object"},"id":{"type":["string","integer"]},
	"limit":{"anyOf":[{"type":"integer"},{"type":"null"}]},"anything":{}}}},
{"name":"open","inputSchema":{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":true}},
{"name":"answer","inputSchema":{"type":"object"}},
{"name":"promise","inputSchema":{"type":"object"},"outputSchema":{"type":"object","required":["total"]}},
{"name":"a\u001b[31m","inputSchema":{"type":"object"}}]}`

// mirrorServer returns the URL of a server whose tools answer with the arguments that they got, as text on
// one line. The exceptions, answer and promise, take their arguments for the whole result.
func mirrorServer(t *testing.T) string {
	server := httptest.NewServer(wiretest.Behaviour{
		Results: map[string]string{"tools/list": gjson.Get(mirrorTools, "@ugly").Raw},
		On: map[string]func(*wiretest.Message){"tools/call": func(m *wiretest.Message) {
			arguments := gjson.GetBytes(m.Params, "arguments").Raw
			if name := gjson.GetBytes(m.Params, "name").Str; name == "answer" || name == "promise" {
				m.Finish(m.Envelope(`"result":` + arguments))
			} else {
				answerWith(m, "got "+arguments)
			}
		}},
	}.Handler())
	t.Cleanup(server.Close)
	return server.URL
}

// TestInnerLoop gives its archives the URL of a mirrorServer as $MIRROR.
func TestInnerLoop(t *testing.T) {
	mirror := mirrorServer(t)
	runArchives(t, "inner", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("MIRROR", mirror)
			return usual(env)
		}
	})
}
