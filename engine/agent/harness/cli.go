package harness

import (
	"bufio"
	"context"
	"io"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
	"mcpe2e/engine/text/lazy"
)

// cli is what the drivers share whose harness runs once for each prompt.
type cli struct {
	*Session
	// conversation is the harness's id for it, by which later runs resume it.
	conversation string
}

func (cli) close() {}

// run gives each line of the command's output to read. It gives the process once that has ended.
func (c *cli) run(ctx context.Context, args []string, input string, read func(line []byte)) (*proc.Process, error) {
	output, sink := io.Pipe()
	spec := c.process(args)
	spec.Stdout = sink
	process, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	defer func() { _ = output.Close() }()
	go func() {
		_, _ = io.WriteString(process.Stdin, input) // a harness that reads no prompt gives no answer
		_ = process.Stdin.Close()
	}()
	go func() {
		select {
		case <-process.Done():
		case <-ctx.Done():
		}
		_ = sink.Close()
	}()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, mostTextBytes)
	for lines.Scan() {
		read(lines.Bytes())
	}
	switch {
	case ctx.Err() != nil:
		return nil, result.Stopped(ctx)
	case lines.Err() != nil:
		return nil, c.failure(process, "wrote a line of more than %d MB", mostTextBytes>>20)
	default:
		return process, nil
	}
}

var versionNumber = lazy.Regexp(`\d+\.\d+\.\d+[\w.+-]*`)

func (c *cli) askVersion(ctx context.Context) (version string, err error) {
	process, err := c.run(ctx, []string{"--version"}, "", func(line []byte) {
		if version == "" {
			version = string(versionNumber().Find(line))
		}
	})
	if err == nil && process.ExitCode() != 0 {
		err = c.failure(process, "%s when asked for its version", process.ExitText())
	}
	return version, err
}

// outcome is how a harness said that its turn ended.
type outcome struct {
	finished bool
	problem  string
}

// converse runs one turn of a harness that writes an event a line. Only one that says it has
// finished, and then exits well, has answered.
func (c *cli) converse(t *turn, args []string, prompt string, hear func(event gjson.Result, end *outcome)) error {
	c.bridge.listed.Store(false)
	var end outcome
	process, err := c.run(t.ctx, args, prompt, func(line []byte) { hear(gjson.ParseBytes(line), &end) })
	switch {
	case err != nil:
		return err
	case end.problem != "":
		return c.failure(process, "failed: %s", end.problem)
	case process.ExitCode() != 0:
		return c.failure(process, "%s", process.ExitText())
	case !end.finished || c.conversation == "":
		return c.failure(process, "ended without an answer")
	default:
		return nil
	}
}
