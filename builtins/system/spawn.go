package system

import (
	"context"
	"crypto/tls"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/proc"
)

const (
	readyPollEvery   = 25 * time.Millisecond
	readyPollTimeout = 2 * time.Second
)

var processType = &api.Type[*proc.Process]{
	Name: "process",
	Doc:  "The background process that `spawn` returns.",
	Fields: []api.Field[*proc.Process]{
		api.Plain("pid", "Its process id.", func(p *proc.Process) starlark.Int { return starlark.MakeInt(p.Pid()) }),
		api.Plain("running", "False once it has exited.", func(p *proc.Process) starlark.Bool { return starlark.Bool(!exited(p)) }),
		api.Plain("stderr", "The last lines that it wrote to standard error, as a list.", func(p *proc.Process) *starlark.List { return api.Strings(p.Stderr()) }),
	},
	Methods: []api.Method[*proc.Process]{{
		Name: "stop", Doc: "Stops the process now, along with every process that it started.", Example: `server.stop()`,
		Run: func(p *proc.Process, _ *api.Call) (starlark.Value, error) {
			p.Stop()
			return nil, nil
		},
	}},
}

func exited(process *proc.Process) bool {
	select {
	case <-process.Done():
		return true
	default:
		return false
	}
}

func spawn(c *api.Call) (starlark.Value, error) {
	s, ready, timeout := c.Scope, c.Arg("ready"), c.Arg("timeout").Timeout()
	spec, err := commandOf(c, "spawn()")
	if err != nil {
		return nil, err
	}
	var probe *http.Request
	var address *url.URL
	if ready.Given() {
		probe = newRequest(http.MethodGet, ready, nil)
		address = probe.URL
		// Otherwise the tests would pass or fail on some other server, such as one left from yesterday.
		if answers(s, probe) {
			return nil, result.Failf(result.KindSpawn, "something already answers at %s", ready.Text()).WithHint("stop that program, or get another port from free_port()")
		}
	}
	spec.Stdout = io.Discard
	process, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	loads.Spawned(s, process)
	forget := process.Listens(address, slices.AppendSeq(slices.Clone(spec.Args), maps.Values(c.Arg("env").WordMap())))
	s.Owner.Release(func() error {
		forget()
		return nil
	})
	for deadline := time.Now().Add(timeout); probe != nil && !answers(s, probe); {
		var failure *result.Failure
		switch {
		case exited(process):
			failure = result.Failf(result.KindServerExited, "%s %s before %s answered", spec.Command, process.ExitText(), ready.Text())
		case time.Now().After(deadline):
			failure = result.Failf(result.KindTimeout, "%s gave no answer, or only server errors, for %s", ready.Text(), timeout)
		default:
			if err := s.Sleep(readyPollEvery); err != nil {
				return nil, err
			}
			continue
		}
		failure.Stderr = process.Stderr()
		return nil, failure
	}
	return processType.New(process), nil
}

// answers takes any status but a server error other than 501, since an MCP endpoint may well refuse a bare GET.
func answers(s *runner.Scope, probe *http.Request) bool {
	ctx, cancel := context.WithTimeout(s.Ctx, readyPollTimeout)
	defer cancel()
	response, err := readyTransport.RoundTrip(probe.WithContext(ctx))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusInternalServerError || response.StatusCode == http.StatusNotImplemented
}

// readyTransport reads nothing but a status, so it need not trust a local server's certificate.
var readyTransport = &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
