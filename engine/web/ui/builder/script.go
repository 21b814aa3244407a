package builder

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
)

// Kind is a sort of script that can be built.
type Kind struct {
	// Name is also the default of its test's.
	Name, Label string
	// Start gives a fresh form its first rows.
	Start func(*form.Form)

	write func(*writer) error
}

// Kinds lists them all.
var Kinds = []Kind{
	{"test", "Tool test", func(f *form.Form) { f.Set(f.AddRow("steps").Name("tool"), f.Get("tool")) }, (*writer).test},
	{"benchmark", "Agent benchmark", func(f *form.Form) { f.AddRow("pairs") }, (*writer).benchmark},
	{"load", "Load test", startLoad, (*writer).load},
}

// Script is what a form comes to.
type Script struct {
	app.File
	// Columns are those of its data file, and Unused the ones that it does not read.
	Columns, Unused []string
}

type writer struct {
	*form.Form
	tools Tools
	// data is nil where no file is chosen.
	data *dataFile
	// function is the name of the test.
	function string
	// helpers are the functions of helperLibrary that out calls.
	helpers map[string]bool
	out     strings.Builder
}

const helperLibrary = "@std/builder.star"

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// helper gives a call of one.
func (w *writer) helper(name string, arguments ...string) string {
	w.helpers[name] = true
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

var notInName = regexp.MustCompile(`[^\pL0-9]+`)

// Script writes the file that a form describes, for a suite with these files. Its error names the field at fault,
// and then only Path and Columns are set.
func (k Kind) Script(f *form.Form, tools Tools, files []app.File) (script Script, err error) {
	name := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(f.Get("title")), "_"), "_"), k.Name)
	w := &writer{Form: f, tools: tools, function: "test_" + name, helpers: map[string]bool{}}
	script.Path = name + testfiles.Suffix
	if w.data, err = openData(f, files); err != nil {
		return script, err
	} else if w.data != nil {
		script.Columns = w.data.table.Columns
	}
	if err := k.write(w); err != nil {
		return script, err
	}
	var head string
	if names := slices.Sorted(maps.Keys(w.helpers)); len(names) > 0 {
		head = `load("` + helperLibrary + `", "` + strings.Join(names, `", "`) + "\")\n\n"
	}
	if w.data != nil {
		read, err := w.data.call()
		if err != nil {
			return script, err
		}
		head, script.Unused = head+"rows = "+read+"\n\n", w.data.unused()
	}
	script.Text = head + strings.TrimRight(w.out.String(), "\n") + "\n"
	return script, nil
}

func (w *writer) test() error {
	err := w.workflow(w.function, "steps")
	if w.data != nil {
		w.printf("test(%s, cases = rows)\n", w.function)
	}
	return err
}
