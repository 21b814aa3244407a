package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"mcpe2e/engine/result"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Each SDK's client does the same with a server: it connects, reads the four lists, and calls the tool get.
// It breaks if any of that fails. It is degraded if it leaves out an item, or cannot go on after cancelling a call.

// target tells a client how to reach a fixture.
type target struct {
	URL       string   `json:"url,omitempty"`
	Command   []string `json:"command,omitempty"`
	Transport string   `json:"transport"`
	// Items is how many the lists hold together.
	Items   int  `json:"items"`
	Cancels bool `json:"cancels"`
	// SignsIn asks for the browser flow, as the client of ClientID or else one that registers itself.
	SignsIn  bool   `json:"signs_in"`
	ClientID string `json:"client_id,omitempty"`

	fixture *fixture
}

// outcome is what happened to a client.
type outcome struct {
	Verdict result.Support `json:"verdict"`
	Detail  string         `json:"detail"`
	// passedOn is set where an agent sent the fixture's marker to its provider.
	passedOn bool
}

// driver uses every target with one client, in one process.
type driver func([]target) ([]outcome, error)

// program returns a driver for a command that reads targets and prints outcomes.
func program(command ...string) driver {
	return func(targets []target) (outcomes []outcome, err error) {
		input, _ := json.Marshal(targets)
		process := exec.Command(command[0], command[1:]...)
		process.Env = append(os.Environ(), "NODE_PATH="+sdkModules, fmt.Sprint("TIMEOUT_SECONDS=", timeout.Seconds()))
		var stderr bytes.Buffer
		process.Stdin, process.Stderr = bytes.NewReader(input), &stderr
		output, err := process.Output()
		if err != nil {
			return nil, fmt.Errorf("%w\n%s", err, stderr.Bytes())
		}
		return outcomes, json.Unmarshal(output, &outcomes)
	}
}

func goSDK(targets []target) ([]outcome, error) {
	return inParallel(24, targets, func(t target) outcome {
		ctx, cancel := context.WithTimeout(context.Background(), 2**timeout)
		defer cancel()
		if verdict, err := useWithGo(ctx, t); err != nil {
			return outcome{Verdict: verdict, Detail: err.Error()}
		}
		return outcome{Verdict: result.Works}
	}), nil
}

func useWithGo(ctx context.Context, t target) (verdictIfError result.Support, err error) {
	signIn, err := goSignIn(t)
	if err != nil {
		return result.Breaks, err
	}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: t.URL, OAuthHandler: signIn}
	switch t.Transport {
	case "stdio":
		transport = &mcp.CommandTransport{Command: exec.CommandContext(ctx, t.Command[0], t.Command[1:]...)}
	case "sse":
		transport = &mcp.SSEClientTransport{Endpoint: t.URL}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return result.Breaks, err
	}
	defer session.Close()
	call := func(ctx context.Context, query string) error {
		_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "get", Arguments: map[string]string{"query": query}})
		return err
	}
	tools, toolsErr := session.ListTools(ctx, nil)
	prompts, promptsErr := session.ListPrompts(ctx, nil)
	resources, resourcesErr := session.ListResources(ctx, nil)
	templates, templatesErr := session.ListResourceTemplates(ctx, nil)
	if err := cmp.Or(toolsErr, promptsErr, resourcesErr, templatesErr, call(ctx, "a")); err != nil {
		return result.Breaks, err
	}
	if items := len(tools.Tools) + len(prompts.Prompts) + len(resources.Resources) + len(templates.ResourceTemplates); items < t.Items {
		return result.Degraded, fmt.Errorf("it lists %d items", items)
	}
	if t.Cancels {
		brief, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		_ = call(brief, "slow") // It is meant to time out.
		time.Sleep(1500 * time.Millisecond)
		err = call(ctx, "a")
	}
	return result.Degraded, err
}
