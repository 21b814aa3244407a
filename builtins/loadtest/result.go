package loadtest

import (
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// figures are one scope of a load's outcome.
type figures struct {
	*result.Stats
	outcome *load.Outcome
	scope   string
}

func wholeOf(outcome *load.Outcome) figures { return figures{&outcome.Report.Stats, outcome, "all"} }

type field = api.Field[figures]

func counter(name, doc string, get func(figures) int64) field {
	return api.Plain(name, doc, func(f figures) starlark.Int { return starlark.MakeInt64(get(f)) })
}

func number(name, doc string, get func(figures) float64) field {
	return api.Plain(name, doc, func(f figures) starlark.Float { return starlark.Float(get(f)) })
}

func optional(name, doc string, get func(figures) *float64) field {
	return api.Plain(name, doc, func(f figures) starlark.Value { return api.Optional(get(f)) })
}

var statsType = &api.Type[figures]{
	Name: "stats",
	Doc:  "The metrics of a load test, or of one of its groups, tools, steps or stages. A time is None if nothing was measured.",
	Fields: []field{
		counter("count", "The number of calls. For a group it counts iterations, and for a step it counts how often the step ran.", func(f figures) int64 { return f.Count }),
		counter("errors", "The number of failed iterations. For a tool it counts failed calls, and for a step it counts how often the step failed.", func(f figures) int64 { return f.Errors }),
		number("error_rate", "The fraction that failed, from 0 to 1.", func(f figures) float64 { return f.ErrorRate }),
		api.Plain("errors_by_kind", "A dict of error counts, by kind of error.", func(f figures) *starlark.Dict {
			counts := starlark.StringDict{}
			for kind, count := range f.ErrorsByKind {
				counts[string(kind)] = starlark.MakeInt64(count)
			}
			return api.Dict(counts)
		}),
		counter("expected_errors", "Errors that the script expected, or caught with `check = False`.", func(f figures) int64 { return f.ExpectedErrors }),
		counter("tolerated_errors", "The number of calls whose error was caught with `check = False`. For a group or a step, it counts the iterations or runs of the step that had such a call.", func(f figures) int64 { return f.ToleratedErrors }),
		number("rps", "`count` per second, while the load was held at its full level.", func(f figures) float64 { return f.RPS }),
		optional("min_ms", "The shortest time.", func(f figures) *float64 { return f.MinMs }),
		optional("mean_ms", "The mean time.", func(f figures) *float64 { return f.MeanMs }),
		optional("p50_ms", "The median.", func(f figures) *float64 { return f.P50Ms }),
		optional("p90_ms", "The 90th percentile.", func(f figures) *float64 { return f.P90Ms }),
		optional("p95_ms", "The 95th percentile.", func(f figures) *float64 { return f.P95Ms }),
		optional("p99_ms", "The 99th percentile.", func(f figures) *float64 { return f.P99Ms }),
		optional("max_ms", "The longest time.", func(f figures) *float64 { return f.MaxMs }),
	},
	Methods: []api.Method[figures]{{
		Name: "percentile", Params: "p", Doc: "Returns any percentile, from 0 to 100, in milliseconds.", Example: `assert.lt(outcome.tools["search"].percentile(99.9), 800)`,
		Run: func(f figures, c *api.Call) (starlark.Value, error) {
			p := c.Arg("p")
			if p.Float() < 0 || p.Float() > 100 {
				p.Reject("a number from 0 to 100")
			}
			return api.Optional(f.outcome.Percentile(f.scope, p.Float())), nil
		},
	}},
}

var loadType = extend(statsType, "load_result", "The result of `load`. It has the `stats` of the whole load test, and the fields below. It is true if the load test passed.",
	api.Plain("passed", "Whether the load passed.", func(f figures) starlark.Bool { return starlark.Bool(f.outcome.Report.Passed) }),
	api.Plain("groups", "A dict of `stats` by group.", func(f figures) *starlark.Dict {
		return scopes(f, "group:", f.outcome.Report.Groups, func(group *result.GroupStats) *result.Stats { return &group.Stats })
	}),
	api.Plain("tools", "A dict of `stats` by tool, or by method for other requests.", func(f figures) *starlark.Dict { return scopes(f, "tool:", f.outcome.Report.Tools, itself) }),
	api.Plain("first_events", "With `progress = True`, a dict of `stats` by tool for the time to a call's first progress notification, or to its reply if there was none.", func(f figures) *starlark.Dict {
		return scopes(f, "first_event:", f.outcome.Report.FirstEvents, itself)
	}),
	api.Plain("steps", "A dict of `stats` by step.", func(f figures) *starlark.Dict { return scopes(f, "step:", f.outcome.Report.Steps, itself) }),
	api.Plain("stages", "A dict of `stats` by the name of a stage, or its number from 1 as a string.", func(f figures) *starlark.Dict {
		byName := map[string]*result.Stats{}
		for _, stage := range f.outcome.Report.Stages {
			byName[stage.Name] = &stage.Stats
		}
		return scopes(f, "stage:", byName, itself)
	}),
	api.Plain("connect", "The `stats` of setting up sessions.", func(f figures) starlark.Value {
		return statsType.New(figures{&f.outcome.Report.Connects, f.outcome, "connect"})
	}),
	api.Plain("slowed", "The tools that slowed down as the load rose, earliest first, as structs of `tool`, `load`, `from_ms` and `to_ms`.", slowed),
	counter("iterations", "Iterations that ended.", func(f figures) int64 { return f.outcome.Report.Iterations }),
	counter("call_errors", "Failed calls.", func(f figures) int64 { return f.outcome.Report.CallErrors }),
	counter("dropped", "The number of scheduled iterations that never started, because no virtual user was free in time.", func(f figures) int64 { return f.outcome.Report.Dropped }),
	counter("connects", "The number of attempts to set up a session.", func(f figures) int64 { return f.outcome.Report.Connects.Count }),
	api.Plain("thresholds", "A list of structs: `scope`, `rule`, `passed` and `actual`.", func(f figures) *starlark.List {
		return api.List(f.outcome.Report.Thresholds, func(t result.Threshold) script.Struct {
			return api.Struct(starlark.StringDict{"scope": starlark.String(t.Scope), "rule": starlark.String(t.Rule), "passed": starlark.Bool(t.Passed), "actual": starlark.String(t.Actual)})
		})
	}),
	api.Plain("warnings", "The warnings, as a list of strings.", func(f figures) *starlark.List {
		return api.List(f.outcome.Report.Warnings, func(w result.Warning) starlark.String { return starlark.String(w.Message) })
	}),
)

var capacityType = extend(loadType, "capacity_result", "The result of `capacity`. It has the `load_result` of the highest rate that passed, and the fields below.",
	number("rate", "The highest rate at which the thresholds passed, or 0.", func(f figures) float64 { return f.outcome.Report.Capacity.Rate }),
	counter("vus_needed", "The number of virtual users needed for `target_rate`, or for `rate` if no target was given.", func(f figures) int64 { return int64(f.outcome.Report.Capacity.VUsNeeded) }),
	optional("breaking_rate", "The lowest rate at which a threshold failed, or None.", func(f figures) *float64 { return f.outcome.Report.Capacity.BreakingRate }),
	api.Plain("broken", "The thresholds that failed at that rate.", func(f figures) *starlark.List { return api.Strings(f.outcome.Report.Capacity.Broken) }),
	api.Plain("probes", "A list of structs: `rate`, `passed`, `broken`, `rps`, `error_rate`, `p95_ms` and `dropped`.", func(f figures) *starlark.List {
		return api.List(f.outcome.Report.Capacity.Probes, func(p result.Probe) script.Struct {
			return api.Struct(starlark.StringDict{
				"rate": starlark.Float(p.Rate), "passed": starlark.Bool(p.Passed), "broken": api.Strings(p.Broken), "rps": starlark.Float(p.RPS),
				"error_rate": starlark.Float(p.ErrorRate), "p95_ms": api.Optional(p.P95Ms), "dropped": starlark.MakeInt64(p.Dropped),
			})
		})
	}),
)

func extend(base *api.Type[figures], name, doc string, fields ...field) *api.Type[figures] {
	return &api.Type[figures]{
		Name: name, Doc: doc, Fields: slices.Concat(base.Fields, fields), Methods: base.Methods,
		Truth: func(f figures) bool { return f.outcome.Report.Passed },
	}
}

// describeOwn leaves out of the reference what a type has from its base.
func describeOwn(extended, base *api.Type[figures]) api.TypeDoc {
	doc := extended.Describe()
	doc.Extends, doc.Fields, doc.Methods = base.Name, doc.Fields[len(base.Fields):], nil
	return doc
}

func slowed(f figures) *starlark.List {
	bent := slices.DeleteFunc(slices.Clone(f.outcome.Report.Curves), func(curve result.Curve) bool { return curve.Bend == nil })
	return api.List(bent, func(curve result.Curve) script.Struct {
		return api.Struct(starlark.StringDict{
			"tool": starlark.String(curve.Tool), "load": starlark.Float(curve.Bend.Load),
			"from_ms": starlark.Float(curve.Bend.FromMs), "to_ms": starlark.Float(curve.Bend.ToMs),
		})
	})
}

func itself(stats *result.Stats) *result.Stats { return stats }

func scopes[T any](whole figures, prefix string, byName map[string]T, stats func(T) *result.Stats) *starlark.Dict {
	entries := starlark.StringDict{}
	for name, entry := range byName {
		entries[name] = statsType.New(figures{stats(entry), whole.outcome, prefix + name})
	}
	return api.Dict(entries)
}
