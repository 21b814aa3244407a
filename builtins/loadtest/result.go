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
	Doc:  "The figures of a load, or of one of its groups, tools, steps or stages. A time is None where there was no sample.",
	Fields: []field{
		counter("count", "Calls; for a group, iterations; for a step, its spans.", func(f figures) int64 { return f.Count }),
		counter("errors", "Failed iterations; for a tool, failed calls; for a step, failed spans.", func(f figures) int64 { return f.Errors }),
		number("error_rate", "Their share, from 0 to 1.", func(f figures) float64 { return f.ErrorRate }),
		api.Plain("errors_by_kind", "A dict of counts.", func(f figures) *starlark.Dict {
			counts := starlark.StringDict{}
			for kind, count := range f.ErrorsByKind {
				counts[string(kind)] = starlark.MakeInt64(count)
			}
			return api.Dict(counts)
		}),
		counter("expected_errors", "Errors that the script expected, or took with `check = False`.", func(f figures) int64 { return f.ExpectedErrors }),
		counter("tolerated_errors", "Calls whose error was taken with `check = False`; for a group or step, iterations or spans that had one.", func(f figures) int64 { return f.ToleratedErrors }),
		number("rps", "`count` a second, over the hold.", func(f figures) float64 { return f.RPS }),
		optional("min_ms", "The shortest time.", func(f figures) *float64 { return f.MinMs }),
		optional("mean_ms", "The mean time.", func(f figures) *float64 { return f.MeanMs }),
		optional("p50_ms", "The median.", func(f figures) *float64 { return f.P50Ms }),
		optional("p90_ms", "The 90th percentile.", func(f figures) *float64 { return f.P90Ms }),
		optional("p95_ms", "The 95th percentile.", func(f figures) *float64 { return f.P95Ms }),
		optional("p99_ms", "The 99th percentile.", func(f figures) *float64 { return f.P99Ms }),
		optional("max_ms", "The longest time.", func(f figures) *float64 { return f.MaxMs }),
	},
	Methods: []api.Method[figures]{{
		Name: "percentile", Params: "p", Doc: "Gives any percentile, from 0 to 100, in milliseconds.", Example: `assert.lt(outcome.tools["search"].percentile(99.9), 800)`,
		Run: func(f figures, c *api.Call) (starlark.Value, error) {
			p := c.Arg("p")
			if p.Float() < 0 || p.Float() > 100 {
				p.Reject("a number from 0 to 100")
			}
			return api.Optional(f.outcome.Percentile(f.scope, p.Float())), nil
		},
	}},
}

var loadType = extend(statsType, "load_result", "What `load` gives: the `stats` of the whole, and more. It is true where the load passed.",
	api.Plain("passed", "Whether the load passed.", func(f figures) starlark.Bool { return starlark.Bool(f.outcome.Report.Passed) }),
	api.Plain("groups", "A dict of `stats` by group.", func(f figures) *starlark.Dict {
		return scopes(f, "group:", f.outcome.Report.Groups, func(group *result.GroupStats) *result.Stats { return &group.Stats })
	}),
	api.Plain("tools", "A dict of `stats` by tool, or by method for other requests.", func(f figures) *starlark.Dict { return scopes(f, "tool:", f.outcome.Report.Tools, itself) }),
	api.Plain("first_events", "With `progress = True`, a dict of `stats` by tool that time a call up to its first progress notification, or else its reply.", func(f figures) *starlark.Dict {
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
	api.Plain("slowed", "The tools that slowed as the load rose, the earliest first, as structs: `tool`, `load`, `from_ms` and `to_ms`.", slowed),
	counter("iterations", "Iterations that ended.", func(f figures) int64 { return f.outcome.Report.Iterations }),
	counter("call_errors", "Failed calls.", func(f figures) int64 { return f.outcome.Report.CallErrors }),
	counter("dropped", "Scheduled starts that found no user in time.", func(f figures) int64 { return f.outcome.Report.Dropped }),
	counter("connects", "Sessions set up, or tried.", func(f figures) int64 { return f.outcome.Report.Connects.Count }),
	api.Plain("thresholds", "A list of structs: `scope`, `rule`, `passed` and `actual`.", func(f figures) *starlark.List {
		return api.List(f.outcome.Report.Thresholds, func(t result.Threshold) script.Struct {
			return api.Struct(starlark.StringDict{"scope": starlark.String(t.Scope), "rule": starlark.String(t.Rule), "passed": starlark.Bool(t.Passed), "actual": starlark.String(t.Actual)})
		})
	}),
	api.Plain("warnings", "A list of sentences.", func(f figures) *starlark.List {
		return api.List(f.outcome.Report.Warnings, func(w result.Warning) starlark.String { return starlark.String(w.Message) })
	}),
)

var capacityType = extend(loadType, "capacity_result", "What `capacity` gives: the `load_result` of the best rate that passed, and more.",
	number("rate", "The highest rate that kept the thresholds, or 0.", func(f figures) float64 { return f.outcome.Report.Capacity.Rate }),
	counter("vus_needed", "The users needed for `target_rate`, or else for `rate`.", func(f figures) int64 { return int64(f.outcome.Report.Capacity.VUsNeeded) }),
	optional("breaking_rate", "The lowest rate that broke them, or None.", func(f figures) *float64 { return f.outcome.Report.Capacity.BreakingRate }),
	api.Plain("broken", "The rules that it broke.", func(f figures) *starlark.List { return api.Strings(f.outcome.Report.Capacity.Broken) }),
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
