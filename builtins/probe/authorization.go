package probe

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// wrongToken says what it is, for whoever finds it in the server's log.
const wrongToken = "mcpe2e-check-not-a-valid-token"

// strangerOf returns an endpoint for the client's server without its credentials. The caller closes it.
func strangerOf(c *api.Call, wrong string) (_ *wire.Endpoint, hadCredentials bool, err error) {
	if err := c.Scope.RefuseIfConfined("send raw messages"); err != nil {
		return nil, false, err
	}
	client := clientOf(c).Client
	if client.Server().IsStdio() {
		return nil, false, c.Errorf("the server has no URL")
	}
	if err := c.Scope.Exercise("a call"); err != nil {
		return nil, false, err
	}
	server, hadCredentials := client.Endpoint().AsStranger(wrong)
	endpoint, err := wire.NewEndpoint(server)
	return endpoint, hadCredentials, err
}

func refusal(c *api.Call) (starlark.Value, error) {
	var wrong string
	if c.Arg("wrong_token").Bool() {
		wrong = wrongToken
	}
	endpoint, hadCredentials, err := strangerOf(c, wrong)
	if err != nil {
		return nil, err
	}
	defer endpoint.Close()
	v := &conversation{replies: make(chan wire.Delivery, 1)}
	if v.link, err = endpoint.OpenLink(v.receive, nil); err != nil {
		return nil, err
	}
	defer v.link.Close()

	for _, row := range c.Arg("messages").Rows() {
		message, start := c.Arg("messages").Part(row).JSON(nil), time.Now()
		reply, err := v.say(c.Scope.Ctx, message, endpoint.Server().CallTimeout())
		trace(c, start, message, reply.Data)
		if err != nil && reply.Broken == nil {
			return nil, err
		}
		// A server that lacks a method has let the request in.
		problem := jsonrpc.Get(reply.Data, "error")
		code, _ := jsonrpc.Integer(jsonrpc.Get(problem, "code"))
		if !isRefusal(reply.Status) && (code == -32601 || err == nil && reply.Status == 0 && jsonrpc.IsAbsent(problem)) {
			continue
		}
		method := jsonrpc.String(jsonrpc.Get(message, "method"))
		if method == "initialize" {
			reply = orRefusedStream(c.Scope.Ctx, endpoint, reply)
		}
		text := string(reply.Data)
		if err != nil {
			text = err.Error()
		}
		return api.Struct(starlark.StringDict{
			"method": starlark.String(method), "status": starlark.MakeInt(cmp.Or(reply.Status, http.StatusOK)), "answered": starlark.Bool(err == nil),
			"text":       starlark.String(result.Shorten(strings.Join(strings.Fields(text), " "), 200)),
			"challenges": api.Strings(reply.Header.Values("WWW-Authenticate")), "had_credentials": starlark.Bool(hadCredentials),
		}), nil
	}
	return starlark.None, nil
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// orRefusedStream replaces the answer to initialize with that to a GET, if that is where the server refuses.
// A server of HTTP+SSE takes no POST at its URL, with or without a token.
func orRefusedStream(ctx context.Context, endpoint *wire.Endpoint, reply wire.Delivery) wire.Delivery {
	if !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, reply.Status) {
		return reply
	}
	ctx, cancel := context.WithTimeout(ctx, endpoint.Server().CallTimeout())
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.Server().URL, nil) // The URL has been validated.
	response, err := endpoint.RoundTrip(request)
	if err != nil {
		return reply
	}
	defer response.Body.Close()
	if !isRefusal(response.StatusCode) {
		return reply
	}
	return wire.Delivery{Status: response.StatusCode, Header: response.Header}
}

func oauthMetadata(c *api.Call) (starlark.Value, error) {
	endpoint, _, err := strangerOf(c, "")
	if err != nil {
		return nil, err
	}
	defer endpoint.Close()
	server, err := endpoint.Server().Protected()
	if err != nil {
		return nil, err
	}
	s := c.Scope
	ctx, cancel := context.WithTimeout(s.Ctx, endpoint.Server().CallTimeout())
	defer cancel()
	survey := oauth.NewKeyring(s.Run.Masker, s.File.Gate).Survey(ctx, server, clientOf(c).Client.Server().OAuth, c.Arg("challenges").Texts())
	if s.Ctx.Err() != nil {
		return nil, result.Stopped(s.Ctx)
	}
	return api.Struct(starlark.StringDict{
		"named": starlark.String(survey.Named), "url": starlark.String(survey.Canonical), "fits": starlark.Bool(survey.Fits),
		"resource": documentValue(survey.Resource), "issuer_name": starlark.String(survey.IssuerName), "issuer": documentValue(survey.Issuer),
	}), nil
}

func documentValue(document oauth.Document) starlark.Value {
	return api.Struct(starlark.StringDict{
		"url": starlark.String(document.URL), "data": decoded(document.JSON), "misses": api.Strings(document.Misses), "unreachable": starlark.Bool(document.Unreachable),
	})
}
