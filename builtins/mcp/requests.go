package mcp

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
)

// The methods whose results have content.
const (
	callMethod   = "tools/call"
	readMethod   = "resources/read"
	promptMethod = "prompts/get"
)

// send makes a request about the thing called name, if any.
func send(connection client, c *api.Call, method, name string, params []byte, want expectation) (starlark.Value, error) {
	s := c.Scope
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	reply, err := connection.Client.Request(want.context(s, connection), s.Observer(connection), method, params, want.timeout)
	s.Latest = runner.Request{Connection: connection, Method: method, Name: name, Arguments: params, Reply: reply.Result}
	value, err := want.settle(s, method, reply, err)
	if name != "" {
		err = want.doubtName(connection, c, reply, err)
	}
	return value, err
}

// encode gives the JSON of one of our own structs, which always has one.
func encode[T any](params T) []byte {
	encoded, _ := json.Marshal(params)
	return encoded
}

func request(connection client, c *api.Call) (starlark.Value, error) {
	method, params := c.Arg("method").Text(), c.Arg("params").JSON(nil)
	// Each of these could hand the server roots. Some servers match members whatever their case, and take ſ for s.
	if method == "initialize" || bytes.Contains(bytes.ToUpper(params), []byte(`"INPUTRESPONSES"`)) {
		if err := c.Scope.RefuseIfConfined("answer a server, or open a session, by a raw request"); err != nil {
			return nil, err
		}
	}
	return send(connection, c, method, "", params, expectationOf(connection, c))
}

func readResource(connection client, c *api.Call) (starlark.Value, error) {
	uri := c.Arg("uri").Text()
	return send(connection, c, readMethod, uri, encode(map[string]string{"uri": uri}), expectationOf(connection, c))
}

func getPrompt(connection client, c *api.Call) (starlark.Value, error) {
	params := struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
	}{c.Arg("name").Text(), c.Arg("args").JSON(nil)}
	return send(connection, c, promptMethod, params.Name, encode(params), expectationOf(connection, c))
}

func complete(connection client, c *api.Call) (starlark.Value, error) {
	name := c.Arg("ref").Text()
	params := struct {
		Ref      map[string]string            `json:"ref"`
		Argument map[string]string            `json:"argument"`
		Context  map[string]map[string]string `json:"context,omitempty"`
	}{
		Ref:      map[string]string{"type": "ref/prompt", "name": name},
		Argument: map[string]string{"name": c.Arg("argument").Text(), "value": c.Arg("value").Text()},
	}
	if strings.Contains(name, ":/") || strings.Contains(name, "{") {
		params.Ref = map[string]string{"type": "ref/resource", "uri": name}
	}
	if chosen := c.Arg("context"); chosen.Given() {
		params.Context = map[string]map[string]string{"arguments": chosen.WordMap()}
	}
	if _, err := send(connection, c, "completion/complete", name, encode(params), expectation{timeout: c.Arg("timeout").Timeout()}); err != nil {
		return nil, err
	}
	return api.List(gjson.GetBytes(c.Scope.Latest.Reply, "completion.values").Array(), func(value gjson.Result) starlark.String {
		return starlark.String(value.String())
	}), nil
}

func listMethod(name string, catalog wire.Catalog, method, doc, example string) clientMethod {
	return clientMethod{Name: name, Doc: doc, Example: example, Run: func(connection client, c *api.Call) (starlark.Value, error) {
		s := c.Scope
		if err := s.Exercise("a call"); err != nil {
			return nil, err
		}
		observer := s.Observer(connection)
		if _, err := connection.Client.Connect(s.Ctx, observer); err != nil {
			return nil, err
		}
		start := time.Now()
		items, err := connection.Client.List(s.Ctx, observer, catalog)
		count(s, record.Called{Name: method, Took: time.Since(start)}, err)
		s.Latest.Connection = nil
		if err != nil {
			return nil, err
		}
		return api.ListFromJSON(items)
	}}
}

func findTool(connection client, c *api.Call) (starlark.Value, error) {
	s, name := c.Scope, c.Arg("name").Text()
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	s.Check()
	s.Latest.Connection = nil
	tool, err := connection.Client.Tool(s.Ctx, s.Observer(connection), name)
	if err != nil {
		return nil, err
	}
	return api.FromJSON(tool.Raw)
}
