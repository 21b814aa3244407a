package system

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

const (
	httpParams    = `*, headers = None, body = None, json = None, timeout = "30s"`
	mostRedirects = 10
)

var httpModule = &api.Module{
	Name: "http",
	Doc:  "Plain HTTP requests, for checking side effects. An error status does not fail the test by itself. `body` is text, and `json` is a value to send as JSON.",
	Funcs: []*api.Func{{
		Name: "get", Returns: "response", Params: "url, " + httpParams, Doc: "Sends a GET.", Example: `assert.eq(http.get(base + "/health").status, 200)`,
		Run: func(c *api.Call) (starlark.Value, error) { return fetch(c, http.MethodGet) },
	}, {
		Name: "post", Returns: "response", Params: "url, " + httpParams, Doc: "Sends a POST.", Example: `http.post(base + "/reset", json = {"all": True})`,
		Run: func(c *api.Call) (starlark.Value, error) { return fetch(c, http.MethodPost) },
	}, {
		Name: "request", Returns: "response", Params: "method, url, " + httpParams, Doc: "Sends any method.", Example: `http.request("DELETE", base + "/orders/7")`,
		Run: func(c *api.Call) (starlark.Value, error) { return fetch(c, strings.ToUpper(c.Arg("method").Text())) },
	}},
}

type response struct {
	status int
	header http.Header
	body   string
}

var responseType = &api.Type[response]{
	Name: "response",
	Doc:  "The result of a request of the `http` module. It is true if the status is below 400.",
	Fields: []api.Field[response]{
		api.Plain("status", "The status code.", func(r response) starlark.Int { return starlark.MakeInt(r.status) }),
		api.Plain("headers", "A dict of the headers, with names in lower case.", func(r response) *starlark.Dict { return api.Headers(r.header) }),
		api.Plain("text", "The body.", func(r response) starlark.String { return starlark.String(r.body) }),
		{Name: "data", Doc: "The body parsed as JSON. Reading it fails if the body is not JSON.", Get: func(r response) (starlark.Value, error) { return api.TextAsJSON("the body", r.body) }},
	},
	Truth: func(r response) bool { return r.status < http.StatusBadRequest },
}

// newRequest checks a URL, and that the script may reach it.
func newRequest(method string, address api.Arg, body []byte) *http.Request {
	request, err := http.NewRequest(method, address.Text(), bytes.NewReader(body))
	if err != nil {
		address.Fail("%v", err)
	}
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		address.Reject("an http or https URL")
	}
	scope := address.Call().Scope
	address.Abort(scope.File.Gate.Permit(host.Reach, address.Text()))
	address.Abort(scope.Run.Servers.ReadOnly.CheckBody(body))
	return request
}

func requestOf(c *api.Call, method string) *http.Request {
	document, headers := c.Arg("json"), c.Arg("headers").WordMap()
	if document.Given() && c.Arg("body").Given() {
		document.Fail("give body or json, not both")
	}
	c.Scope.Run.Masker.Add(serverconfig.Credentials(nil, headers, nil, c.Arg("url").Text())...)
	request := newRequest(method, c.Arg("url"), document.JSON([]byte(c.Arg("body").Text())))
	if document.Given() {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	if name := request.Header.Get("Host"); name != "" {
		request.Host = name
	}
	return request
}

func fetch(c *api.Call, method string) (starlark.Value, error) {
	s, request, timeout := c.Scope, requestOf(c, method), c.Arg("timeout").Timeout()
	if err := s.SideEffect("an HTTP request"); err != nil {
		return nil, err
	}
	s.Latest.Connection = nil
	ctx, cancel := context.WithTimeoutCause(s.Ctx, timeout, result.Failf(result.KindTimeout, "%s %s did not end within %s", method, request.URL.Redacted(), timeout))
	defer cancel()
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= mostRedirects {
			return result.Failf(result.KindHTTP, "more than %d redirects", mostRedirects)
		}
		if next.URL.Scheme != request.URL.Scheme || next.URL.Host != request.URL.Host {
			next.Header = http.Header{"Content-Type": next.Header["Content-Type"]} // any other may be a credential
		}
		return s.File.Gate.Permit(host.Reach, next.URL.String())
	}}

	var body []byte
	reply, err := client.Do(request.WithContext(ctx))
	if err == nil {
		defer reply.Body.Close()
		body, err = io.ReadAll(io.LimitReader(reply.Body, mostOutputBytes+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, result.Stopped(ctx)
	case err != nil:
		return nil, result.AsFailure(err, result.KindConnect)
	case len(body) > mostOutputBytes:
		return nil, result.Failf(result.KindTooLarge, "the body is larger than %d MB", mostOutputBytes>>20)
	}
	return responseType.New(response{reply.StatusCode, reply.Header, string(body)}), nil
}
