package fuzz

import (
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/author/fuzz"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

var reportType = &api.Type[*fuzz.Report]{
	Name: "fuzz_report",
	Doc:  "What `fuzz` returns.",
	Show: func(r *fuzz.Report) string { return "<fuzz_report: " + r.Summary()[0] + ">" },
	Fields: []api.Field[*fuzz.Report]{
		api.Plain("findings", "A list of `finding` values, sorted by name.", func(r *fuzz.Report) *starlark.List { return api.List(r.Findings, findingType.New) }),
		api.Plain("tools", "A list of structs: `name`, `calls`, `successes`, and `unreached`, which says why no call succeeded, or is `\"\"`.", func(r *fuzz.Report) *starlark.List {
			return api.List(r.Tools, func(tool fuzz.ToolReport) starlark.Value {
				return api.Struct(starlark.StringDict{
					"name": starlark.String(tool.Name), "calls": starlark.MakeInt(tool.Calls),
					"successes": starlark.MakeInt(tool.Successes), "unreached": starlark.String(tool.Unreached),
				})
			})
		}),
		api.Plain("calls", "How many calls were made.", func(r *fuzz.Report) starlark.Int { return starlark.MakeInt(r.Calls) }),
		api.Plain("summary", "Lines that say what was done, and what was not looked for.", func(r *fuzz.Report) *starlark.List { return api.Strings(r.Summary()) }),
	},
	Methods: []api.Method[*fuzz.Report]{{
		Name: "judge", Params: "name = None",
		Doc:     "Fails the test for proven findings and warns about the others, except those that are `known`. With `name`, only the findings with that name count.",
		Example: `fuzz(client, max_time = "5s", check = False).judge()`,
		Run: func(r *fuzz.Report, c *api.Call) (starlark.Value, error) {
			name := c.Arg("name").Text()
			return nil, judge(c.Scope, slices.DeleteFunc(slices.Clone(r.Findings), func(f *fuzz.Finding) bool { return name != "" && f.Name() != name }))
		},
	}},
}

func text(name, doc string, get func(*fuzz.Finding) string) api.Field[*fuzz.Finding] {
	return api.Plain(name, doc, func(f *fuzz.Finding) starlark.String { return starlark.String(get(f)) })
}

var findingType = &api.Type[*fuzz.Finding]{
	Name: "finding",
	Doc:  "A fault that `fuzz` found.",
	Show: func(f *fuzz.Finding) string { return "<finding " + f.Name() + ">" },
	Fields: []api.Field[*fuzz.Finding]{
		text("name", "`KIND@TOOL`.", (*fuzz.Finding).Name),
		text("kind", "Such as `\"crash\"`.", func(f *fuzz.Finding) string { return string(f.Kind) }),
		text("tool", "The tool, or the name of the invariant's function.", func(f *fuzz.Finding) string { return f.Tool }),
		api.Plain("also", "The other tools in which the same cause was found.", func(f *fuzz.Finding) *starlark.List { return api.Strings(f.Also) }),
		text("message", "What is wrong, in a sentence.", (*fuzz.Finding).Message),
		text("script", "The script statements that reproduce it.", func(f *fuzz.Finding) string { return f.Statements }),
		api.Plain("proven", "False if it is based on wording or a guess.", func(f *fuzz.Finding) starlark.Bool { return starlark.Bool(f.Proven) }),
		api.Plain("known", "Whether `known` names it.", func(f *fuzz.Finding) starlark.Bool { return starlark.Bool(f.Known) }),
	},
}

// judge warns of the findings that are guesses, and returns one failure for all that are proven.
func judge(s *runner.Scope, findings []*fuzz.Finding) error {
	s.Check()
	var proven []*fuzz.Finding
	for _, found := range findings {
		switch {
		case found.Known:
		case found.Proven || s.Run.Header.Strict:
			proven = append(proven, found)
		default:
			warning := result.Warnf(result.WarnProtocol, "%s", found.Warning())
			warning.Digests = fuzz.Failure([]*fuzz.Finding{found}).Identified(s.Run.Masker, s.Run.Header.ID).Digests()
			s.Warn(warning)
			s.Print(found.Statements)
		}
	}
	if len(proven) == 0 {
		return nil
	}
	return fuzz.Failure(proven)
}
