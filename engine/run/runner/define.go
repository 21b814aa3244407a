package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// TestOptions are what test() and defaults() set. A zero field leaves the default.
type TestOptions struct {
	Name string
	// Cases is nil for a test without cases. KeyColumn names the column that identifies each.
	Cases     []starlark.Value
	KeyColumn string
	Servers   []*servers.Server
	Models    []Model
	Variants  []Variant
	Tags      []string
	Timeout   time.Duration
	Serial    *bool
	Fresh     bool
	// Skip is the reason not to run the test, and Quarantine the reason not to gate on it.
	Skip, Quarantine string
	Retries          int
	// Trials is 0 for a test that runs once. PassRate is the share of them that must pass: all, if nil.
	Trials   int
	PassRate *float64
}

// withDefaults fills the unset fields of o from the file's defaults. Tags add up.
func (o TestOptions) withDefaults(defaults TestOptions) TestOptions {
	if o.Servers == nil {
		o.Servers = defaults.Servers
	}
	if o.Models == nil {
		o.Models = defaults.Models
	}
	if o.Variants == nil {
		o.Variants = defaults.Variants
	}
	o.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(defaults.Tags, o.Tags))))
	o.Timeout = cmp.Or(o.Timeout, defaults.Timeout)
	o.Serial = cmp.Or(o.Serial, defaults.Serial)
	return o
}

type registration struct {
	fn      *starlark.Function
	options TestOptions
	// line is the line of the test file that defines the test. Tests are ordered by it.
	line int
}

// SetDefaults is defaults(): it holds for every test of the file, wherever that is defined.
func (s *Scope) SetDefaults(options TestOptions) error {
	if s.Place != InTopLevel {
		return s.Refuse("defaults()")
	}
	s.File.defaults = options.withDefaults(s.File.defaults)
	if options.Timeout > 0 {
		s.test.clock.Restart(options.Timeout)
	}
	s.Actor.Server = s.test.soleServer()
	return nil
}

// Register is test(), called from the given line of the test file.
func (s *Scope) Register(fn *starlark.Function, options TestOptions, line int) error {
	if s.Place != InTopLevel {
		return s.Refuse("test()")
	}
	if options.Name == "" && fn.Name() == "lambda" {
		return result.Failf(result.KindScript, "a lambda needs a name to be a test").WithHint(`test(lambda client: ..., name = "...")`)
	}
	s.File.registered = append(s.File.registered, registration{fn, options, line})
	return nil
}

// definition is a test before it is multiplied by its cases and servers.
type definition struct {
	TestOptions
	file   *File
	fn     *starlark.Function
	line   int
	Serial bool
	// workflow is nil where err says why the test cannot run.
	workflow *script.Function
	err      error
}

// definitions returns the registered tests and the test_* functions, in the order of the file.
func (f *File) definitions(globals starlark.StringDict) []*definition {
	all := slices.Clone(f.registered)
	for _, name := range globals.Keys() {
		fn, isFunction := globals[name].(*starlark.Function)
		if !isFunction || !strings.HasPrefix(name, "test_") {
			continue
		}
		registered := false
		for i := range f.registered {
			if all[i].fn == fn {
				registered = true
				all[i].options.Name, all[i].line = cmp.Or(all[i].options.Name, name), cmp.Or(f.lineOf(fn), all[i].line)
			}
		}
		if !registered {
			all = append(all, registration{fn, TestOptions{Name: name}, f.lineOf(fn)})
		}
	}
	slices.SortStableFunc(all, func(a, b registration) int { return cmp.Compare(a.line, b.line) })

	definitions, uses := make([]*definition, len(all)), map[string]int{}
	for i, entry := range all {
		definitions[i] = f.define(entry)
		definitions[i].refuseRepeatedName(uses)
	}
	return definitions
}

func (f *File) lineOf(fn *starlark.Function) int {
	if fn.Position().Filename() != f.Path {
		return 0
	}
	return int(fn.Position().Line)
}

func (f *File) define(entry registration) *definition {
	options := entry.options.withDefaults(f.defaults)
	d := &definition{TestOptions: options, file: f, fn: entry.fn, line: entry.line, Serial: options.Serial != nil && *options.Serial}
	d.Name = cmp.Or(d.Name, entry.fn.Name())
	d.Timeout = cmp.Or(d.Timeout, DefaultTimeout)
	d.workflow, d.err = BindWorkflow(entry.fn)
	switch {
	case d.err != nil:
	case d.Cases == nil && d.workflow.Needs(script.RowParam):
		d.err = d.failure(result.KindScript, "%s takes a row, but the test has no cases", d.Name).
			WithHint("test(" + entry.fn.Name() + `, cases = csv.read("cases.csv"))`)
	case d.Cases != nil && len(d.Cases) == 0:
		d.err = d.failure(result.KindData, "%s has no cases: the list is empty", d.Name)
	}
	return d
}

// refuseRepeatedName fails a second test of one name, under an id of its own.
func (d *definition) refuseRepeatedName(uses map[string]int) {
	name := d.Name
	if d.Name = selection.Numbered(name, uses); d.Name != name {
		d.err = d.failure(result.KindScript, "the file has another test named %q", name).WithHint(`give each test a different name: test(fn, name = "...")`)
	}
}

func (d *definition) failure(kind result.Kind, format string, args ...any) *result.Failure {
	failure := result.Failf(kind, format, args...)
	failure.Position = result.Position{File: d.file.Path, Line: d.line}
	return failure
}
