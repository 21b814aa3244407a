package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/call"
	"mcpe2e/engine/system/interrupt"
)

type callFlags struct {
	targetFlags
	resource, prompt string
	asJSON           bool
}

func newCallCommand(program *run.Program) *cobra.Command {
	var f callFlags
	command := &cobra.Command{
		Use:   "call TARGET TOOL [NAME=VALUE... | JSON | -]",
		Short: "Call one tool, read a resource or get a prompt",
		Long: `Makes one request and prints the answer. Each VALUE is converted to the type in the tool's input schema.
To send values unconverted, use NAME:=JSON, one JSON object, or - to read that object from standard input.

Exit codes: 0 success; 1 the server answered with an error, or did not answer; 2 a wrong command line;
3 the server could not be started, or the call is not allowed; 130 interrupted.

` + targetHelp,
		Example: `  mcpe2e call demo search query=kettle limit=1
  mcpe2e call demo add_to_cart '{"sku": "00742"}' --json
  mcpe2e call demo --resource shop://catalog
  mcpe2e call demo --prompt recommend category=kitchen
  mcpe2e call read_graph -- npx -y @modelcontextprotocol/server-memory`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			target, words := args[:1], args[1:]
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				target, words = args[dash:], args[:dash]
			}
			if len(target) == 0 {
				return errors.New("-- must be followed by the server's command line")
			}
			request, err := f.request(ctx, words)
			if ctx.Err() != nil {
				return exitCode(result.ExitInterrupted)
			} else if err != nil {
				return err
			}
			tests, server, err := f.interactive(program, target)
			if err != nil {
				return err
			}
			answer, err := call.Make(ctx, tests, server, request)
			if err != nil {
				return err
			}
			if answer.Failure != nil && answer.Failure.Kind == result.KindSpawn && strings.ContainsAny(request.Name, "={") {
				answer.Failure.Hint = "name the server before the tool: mcpe2e call TARGET TOOL NAME=VALUE"
			}
			return f.print(ctx, program, answer)
		},
	}
	f.register(command)
	flags := command.Flags()
	flags.StringVar(&f.resource, "resource", "", "read the resource at this `URI` instead of calling a tool")
	flags.StringVar(&f.prompt, "prompt", "", "get the prompt with this `NAME` instead of calling a tool")
	flags.BoolVar(&f.asJSON, "json", false, "print the whole result as the server sent it, even if it is an error")
	command.MarkFlagsMutuallyExclusive("resource", "prompt")
	return command
}

// request reads the words that are not the target.
func (f *callFlags) request(ctx context.Context, words []string) (request call.Request, err error) {
	switch {
	case f.resource != "" && len(words) > 0:
		return request, errors.New("--resource takes no tool and no arguments")
	case f.resource != "":
		request = call.Request{Method: call.Resource, Name: f.resource}
	case f.prompt != "":
		request = call.Request{Method: call.Prompt, Name: f.prompt}
	case len(words) == 0:
		return request, result.Failf(result.KindConfig, "after the server, name a tool to call, a --resource or a --prompt").WithHint("run mcpe2e inspect TARGET to list them")
	default:
		request, words = call.Request{Method: call.Tool, Name: words[0]}, words[1:]
	}
	request.Arguments, err = call.ParseArguments(words, func() ([]byte, error) { return interrupt.ReadStdin(ctx) })
	return request, err
}

func (f *callFlags) print(ctx context.Context, program *run.Program, answer call.Answer) (err error) {
	if raw := answer.JSON(program.Masker); f.asJSON && raw != nil {
		err = printJSON(os.Stdout, raw)
	} else if !f.asJSON && answer.Failure == nil {
		_, err = fmt.Print(answer.Text(program.Masker))
	}
	for _, warning := range answer.Warnings {
		program.Say("warning: %s", warning.Message)
	}
	if answer.Failure != nil {
		err = answer.Failure
	}
	if err != nil {
		return program.Fail(ctx, err)
	}
	return nil
}
