package probe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

const mostBodyBytes = 16 << 20

func rawHTTP(c *api.Call) (starlark.Value, error) {
	s, client, method, message := c.Scope, clientOf(c).Client, strings.ToUpper(c.Arg("method").Text()), c.Arg("json").JSON(nil)
	if err := s.RefuseIfConfined("send raw messages"); err != nil {
		return nil, err
	}
	server := client.Server()
	if server.IsStdio() {
		return nil, c.Errorf("the server has no URL")
	}
	ctx, cancel := context.WithTimeoutCause(s.Ctx, server.CallTimeout(),
		result.Failf(result.KindTimeout, "the server did not answer a %s within %s", method, server.CallTimeout()))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, server.URL, bytes.NewReader(message))
	if err != nil {
		return nil, c.Errorf("%v", err)
	}
	for name, value := range c.Arg("headers").WordMap() {
		request.Header.Set(name, value)
	}
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	var body []byte
	start := time.Now()
	var transport http.RoundTripper = client
	if !c.Arg("cookies").Bool() {
		transport = client.Endpoint()
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		body, err = readBody(response)
	}
	if message != nil {
		trace(c, start, message, body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, result.Stopped(ctx)
	case err != nil:
		return nil, result.AsFailure(err, result.KindConnect)
	}
	return api.Struct(starlark.StringDict{
		"status": starlark.MakeInt(response.StatusCode), "headers": api.Headers(response.Header), "text": starlark.String(body), "data": decoded(body),
	}), nil
}

// readBody does not wait for the end of an event stream, which may never come.
func readBody(response *http.Response) ([]byte, error) {
	if !strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream") {
		return io.ReadAll(io.LimitReader(response.Body, mostBodyBytes))
	}
	events := sse.NewReader(response.Body, mostBodyBytes, sse.Position{})
	defer events.Release()
	for response.Request.Method == http.MethodPost {
		event, err := events.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if jsonrpc.Get(event.Data, "method") == nil {
			return bytes.Clone(event.Data), nil
		}
	}
	return nil, nil
}
