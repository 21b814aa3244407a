// Command peers does the benchmarks' work with another MCP client, and prints how many calls it made.
//
//	peers [flags] sdk|mcp-go|net/http URL
//	peers [flags] sdk COMMAND...
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	markclient "github.com/mark3labs/mcp-go/client"
	mark "github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const message = "hello"

var (
	users    = flag.Int("users", 64, "how many call at once")
	duration = flag.Duration("duration", time.Second, "for how long")
	tool     = flag.String("tool", "echo", "the tool to call")
)

// caller calls the tool, and gives the text of its answer.
type caller func(ctx context.Context, arguments map[string]any) (string, error)

func main() {
	flag.Parse()
	ctx, target := context.Background(), flag.Args()[1:]
	// With Go's default of two idle connections, most calls would pay for a new one.
	pool := http.DefaultTransport.(*http.Transport)
	pool.MaxIdleConns, pool.MaxIdleConnsPerHost = 0, 2**users

	connect := map[string]func(context.Context, []string) (caller, error){"sdk": connectSDK, "mcp-go": connectMark, "net/http": connectBare}[flag.Arg(0)]
	if !isURL(target) {
		shared, err := connect(ctx, target)
		connect = func(context.Context, []string) (caller, error) { return shared, err }
	}
	var calls atomic.Int64
	var working sync.WaitGroup
	var over atomic.Bool
	time.AfterFunc(*duration, func() { over.Store(true) })
	for range *users {
		working.Go(func() {
			call, err := connect(ctx, target)
			if err != nil {
				log.Fatal(err)
			}
			for !over.Load() {
				if text, err := call(ctx, map[string]any{"message": message}); err != nil || text != message {
					log.Fatalf("got %q, %v", text, err)
				}
				calls.Add(1)
			}
		})
	}
	working.Wait()
	fmt.Println(calls.Load(), "requests")
}

func isURL(target []string) bool { return strings.HasPrefix(target[0], "http") }

func connectSDK(ctx context.Context, target []string) (caller, error) {
	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: target[0]}
	if !isURL(target) {
		transport = &sdk.CommandTransport{Command: exec.Command(target[0], target[1:]...)}
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "peer", Version: "1"}, nil).Connect(ctx, transport, nil)
	return func(ctx context.Context, arguments map[string]any) (string, error) {
		reply, err := session.CallTool(ctx, &sdk.CallToolParams{Name: *tool, Arguments: arguments})
		if err != nil {
			return "", err
		}
		return reply.Content[0].(*sdk.TextContent).Text, nil
	}, err
}

func connectMark(ctx context.Context, target []string) (caller, error) {
	client, err := markclient.NewStreamableHttpClient(target[0])
	if err != nil {
		return nil, err
	}
	if err := client.Start(ctx); err != nil {
		return nil, err
	}
	_, err = client.Initialize(ctx, mark.InitializeRequest{Params: mark.InitializeParams{ClientInfo: mark.Implementation{Name: "peer", Version: "1"}}})
	return func(ctx context.Context, arguments map[string]any) (string, error) {
		reply, err := client.CallTool(ctx, mark.CallToolRequest{Params: mark.CallToolParams{Name: *tool, Arguments: arguments}})
		if err != nil {
			return "", err
		}
		return reply.Content[0].(mark.TextContent).Text, nil
	}, err
}

// connectBare sends a fixed body with net/http and parses no JSON, which is the least that a client built on it can cost.
func connectBare(_ context.Context, target []string) (caller, error) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"message":%q}}}`, *tool, message)
	return func(context.Context, map[string]any) (string, error) {
		response, err := http.Post(target[0], "application/json", strings.NewReader(body))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		if text := string(reply); !strings.Contains(text, message) {
			return text, err
		}
		return message, err
	}, nil
}
