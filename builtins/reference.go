package builtins

import (
	"fmt"
	"strings"

	"mcpe2e/builtins/api"
)

// Reference gives the reference page of the builtins, in Markdown.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Builtins\n\n<!-- Generated from the declarations in builtins/ by `make docs`. -->\n\n" +
		"Scripts are written in [Starlark](https://github.com/google/starlark-go/blob/master/doc/spec.md), a small dialect of Python. This page lists what mcpe2e adds to it, none of which needs an import. " +
		"A duration is a string (`\"250ms\"`, `\"1m30s\"`) or a number of seconds. Parameters after `*` must be passed by name.\n\n")
	for _, library := range libraries {
		fmt.Fprintf(&page, "- [%s](#%s)\n", library.Title, strings.ReplaceAll(strings.ToLower(library.Title), " ", "-"))
	}
	for _, library := range libraries {
		fmt.Fprintf(&page, "\n## %s\n", library.Title)
		describeFuncs(&page, "", library.Funcs...)
		for _, module := range library.Modules {
			describeModule(&page, module)
		}
		for _, kind := range library.Types {
			describeType(&page, kind)
		}
	}
	return page.String()
}

func describeModule(page *strings.Builder, module *api.Module) {
	fmt.Fprintf(page, "\n### Module `%s`\n\n%s\n", module.Name, module.Doc)
	if len(module.Borrowed) > 0 {
		fmt.Fprintf(page, "It has `%s`.\n", strings.Join(module.Borrowed.Keys(), "`, `"))
	}
	if module.Self != nil {
		describeFuncs(page, "", module.Self)
	}
	describeFuncs(page, module.Name+".", module.Funcs...)
}

func describeType(page *strings.Builder, kind api.TypeDoc) {
	fmt.Fprintf(page, "\n### Type `%s`\n\n%s\n", kind.Name, kind.Doc)
	if len(kind.Fields) > 0 {
		page.WriteString("\n| Field | Meaning |\n|---|---|\n")
	}
	for _, field := range kind.Fields {
		fmt.Fprintf(page, "| `.%s` | %s |\n", field.Name, field.Doc)
	}
	describeFuncs(page, kind.Name+".", kind.Methods...)
}

func describeFuncs(page *strings.Builder, prefix string, funcs ...*api.Func) {
	for _, fn := range funcs {
		fmt.Fprintf(page, "\n#### %s%s\n\n`%s%s(%s)`\n\n%s\n\n```python\n%s\n```\n", prefix, fn.Name, prefix, fn.Name, api.ShownParams(fn.Params), fn.Doc, fn.Example)
	}
}
