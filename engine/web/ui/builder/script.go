package builder

import (
	"cmp"
	"fmt"
	"maps"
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

// KindNamed returns the kind of that name, if there is one.
func KindNamed(name string) (Kind, bool) {
	i := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Name == name })
	return Kinds[max(i, 0)], i >= 0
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
	// name is that of the test, and function that of its function.
	name, function string
	// helpers are the functions of helperLibrary that out calls.
	helpers map[string]bool
	// trying makes steps show their answers, in place of checking them.
	trying bool
	out    strings.Builder
}

const helperLibrary = "@std/builder.star"

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// helper gives a call of one.
func (w *writer) helper(name string, arguments ...string) string {
	w.helpers[name] = true
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

// Script writes the file that a form describes, for a suite with these files. Its error names the field at fault,
// and then only Path and Columns are set.
func (k Kind) Script(f *form.Form, tools Tools, files []app.File) (script Script, err error) {
	name := cmp.Or(nameOf(f.Get("title")), k.Name)
	w := &writer{Form: f, tools: tools, name: "test_" + name, function: "test_" + notInIdentifier().ReplaceAllString(name, ""), helpers: map[string]bool{}}
	script.Path = name + testfiles.Suffix
	if w.data, err = openData(f, files); err != nil {
		return script, err
	} else if w.data != nil {
		script.Columns = w.data.table.Columns
	}
	if err := k.write(w); err != nil {
		return script, err
	}
	if script.Text, err = w.source(); err == nil && w.data != nil {
		script.Unused = w.data.unused()
	}
	return script, err
}

// source returns what has been written, after the imports and the data that it needs.
func (w *writer) source() (string, error) {
	var head string
	if names := slices.Sorted(maps.Keys(w.helpers)); len(names) > 0 {
		head = `load("` + helperLibrary + `", "` + strings.Join(names, `", "`) + "\")\n\n"
	}
	if w.data != nil {
		read, err := w.data.call()
		if err != nil {
			return "", err
		}
		head += "rows = " + read + "\n\n"
	}
	return head + strings.TrimRight(w.out.String(), "\n") + "\n", nil
}

// cases returns the arguments of test that run it once for each row.
func (w *writer) cases() string { return "cases = rows, key = " + w.helper("naming_column", "rows") }

func (w *writer) test() error {
	err := w.workflow(w.function, "steps", w.Rows("steps"))
	if w.data != nil {
		w.register(w.cases())
	} else {
		w.register()
	}
	return err
}
