package probe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/proc"
)

func goClient(c *api.Call) (starlark.Value, error) {
	s, connection := c.Scope, clientOf(c)
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	session, err := connection.Client.Connect(s.Ctx, s.Observer(connection))
	if err != nil {
		return nil, err
	}
	server, web := connection.Client.Server(), &http.Client{Transport: connection.Client}
	var transport mcp.Transport
	switch session.Transport {
	case "http":
		transport = &mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: web}
	case "sse":
		transport = &mcp.SSEClientTransport{Endpoint: server.URL, HTTPClient: web}
	case "stdio":
		process, err := proc.Start(proc.Spec{
			Command: server.Command, Args: server.Args, Env: proc.Environ(server.InheritEnv, server.Env), Dir: server.Cwd, Stdin: true,
		})
		if err != nil {
			return nil, err
		}
		defer process.Stop()
		transport = &mcp.IOTransport{Reader: io.NopCloser(process.Stdout), Writer: process.Stdin}
	default:
		return nil, c.Errorf("the Go SDK has no %s transport", session.Transport)
	}

	patience := server.CallTimeout() + cmp.Or(server.StartupTimeout, startupPatience)
	ctx, cancel := context.WithTimeout(s.Ctx, patience)
	defer cancel()
	// The SDK may wait past its context for a server that has stopped answering.
	outcome := make(chan error, 1)
	go listWithSDK(ctx, transport, c.Arg("protocol").Text(), outcome)
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = fmt.Errorf("it was still waiting after %s", patience)
	}
	if s.Ctx.Err() != nil {
		return nil, result.Stopped(s.Ctx)
	}
	if err != nil {
		return starlark.String(runner.ForScript(s, err.Error())), nil
	}
	return starlark.None, nil
}

func listWithSDK(ctx context.Context, transport mcp.Transport, revision string, outcome chan<- error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "mcpe2e", Version: wire.ClientVersion}, nil).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		outcome <- err
		return
	}
	defer session.Close()
	declared := cmp.Or(session.InitializeResult().Capabilities, &mcp.ServerCapabilities{})
	if declared.Tools != nil {
		_, err = session.ListTools(ctx, nil)
	}
	if err == nil && declared.Prompts != nil {
		_, err = session.ListPrompts(ctx, nil)
	}
	if err == nil && declared.Resources != nil {
		_, err = session.ListResources(ctx, nil)
	}
	outcome <- err
}
