package fuzz

import (
	"cmp"
	"path/filepath"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/author/fuzz"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/jsonvalue"
)

// ReportReceiver is an extension of the runner, by which a command gets the report of the script that it runs.
type ReportReceiver struct {
	// Receive is nil in any other run.
	Receive func(*fuzz.Report)
}

func run(c *api.Call) (starlark.Value, error) {
	s, options := c.Scope, optionsOf(c)
	if s.UnderLoad || s.Place != runner.InTest && s.Place != runner.InTopLevel {
		return nil, s.Refuse("fuzz()")
	}
	if err := s.SideEffect("fuzz()"); err != nil {
		return nil, err
	}
	connection, isNew := connectionOf(c.Arg("target"))
	options.MayRestart, options.Rules = isNew, rulesOf(c, connection)
	owner, stranger := untraced(s, connection), (*fuzz.Session)(nil)
	if other := c.Arg("stranger"); other.Given() {
		connection, _ := connectionOf(other)
		stranger = &fuzz.Session{Client: connection.Client} // Its calls say nothing of which tools a run covers.
	}

	var report *fuzz.Report
	var err error
	s.Test().Alone(func() { report, err = fuzz.Run(s.Ctx, owner, stranger, options) })
	if s.Latest.Connection = nil; err != nil {
		return nil, err
	}
	if receiver := runner.Value[ReportReceiver](&s.Run.Values); receiver.Receive != nil {
		receiver.Receive(report)
	}
	if c.Arg("check").Bool() {
		for _, line := range report.Summary() {
			s.Print(line)
		}
		err = judge(s, report.Findings)
	}
	return reportType.New(report), err
}

func optionsOf(c *api.Call) fuzz.Options {
	s := c.Scope
	options := fuzz.Options{
		AllowWrites: c.Arg("allow_writes").Bool(), AllowTools: c.Arg("allow_tools").Texts(), SkipTools: c.Arg("skip_tools").Texts(),
		Known: c.Arg("known").Texts(), MaxTime: cmp.Or(c.Arg("max_time").Timeout(), fuzz.DefaultMaxTime), MaxCalls: c.Arg("max_calls").Count(),
		Seed: s.Run.Header.Seed, Given: map[string][]string{},
		Progress: func(line string) { s.Test().Emit(result.Event{Type: result.Progressed, Output: []string{line}}) },
	}
	if seed := c.Arg("seed"); seed.Given() {
		options.Seed = int64(seed.Int())
	}
	if scratch := c.Arg("scratch"); scratch.Given() {
		var err error
		options.Scratch, err = filepath.Abs(scratch.Path())
		scratch.Abort(cmp.Or(err, s.RefuseIfConfined("give its server paths on this machine")))
	}
	give := func(a api.Arg, name starlark.Value, values ...starlark.Value) {
		for _, value := range values {
			text, isText := starlark.AsString(value)
			if !isText {
				json, err := jsonvalue.Append(nil, value)
				a.Abort(err)
				text = string(json)
			}
			options.Given[a.Part(name).Text()] = append(options.Given[a.Part(name).Text()], text)
		}
	}
	args, values := c.Arg("args"), c.Arg("values")
	for _, item := range args.Items() {
		give(args, item[0], item[1])
	}
	for _, item := range values.Items() {
		give(values, item[0], values.Part(item[1]).List()...)
	}
	return options
}

// connectionOf returns a client's connection, or opens one to a server. A new one asks for no logs or progress, as those of loads do not.
func connectionOf(a api.Arg) (connection *servers.Connection, isNew bool) {
	if connection, isClient := api.Unwrap[*servers.Connection](a.Value); isClient {
		return connection, false
	}
	s := a.Call().Scope
	connection, err := s.Open(mcp.ServerOf(a), s.Owner, true)
	a.Abort(err)
	return connection, true
}

// untraced returns a session that stays out of the test's trace, where thousands of calls would say nothing.
func untraced(s *runner.Scope, connection *servers.Connection) *fuzz.Session {
	return sessionOf(s, connection, &wire.Observer{Connected: s.Observer(connection).Connected})
}

func rulesOf(c *api.Call, connection *servers.Connection) (rules []fuzz.Rule) {
	s, invariants := c.Scope, c.Arg("invariants")
	for _, value := range invariants.List() {
		fn := invariants.Part(value).Function()
		rules = append(rules, fuzz.Rule{Name: fn.Name(), Broken: func() (string, error) {
			returned, err := s.Call(fn, connection.Value)
			if err == nil {
				return map[bool]string{true: "it returned False"}[returned == starlark.False], nil
			}
			// A mistake in the script or the set-up says nothing of the server.
			failure := s.Explain(err)
			if runner.EndsTest(err) || s.Ctx.Err() != nil || failure.Kind == result.KindScript || failure.Kind.Status() != result.Failed {
				return "", err
			}
			problem := failure.String() + ": " + failure.Message
			if failure.Got != "" {
				problem += "; got " + failure.Got + ", want " + failure.Want
			}
			return problem, nil
		}})
	}
	return rules
}
