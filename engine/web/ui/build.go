package ui

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/builder"
	"mcpe2e/engine/web/ui/form"
	"mcpe2e/engine/web/ui/wording"
)

func builderRoutes() []kernel.Route {
	return []kernel.Route{
		get("/build", app.Editor, func(v *visit) error { return v.Redirect("/build/" + builder.Kinds[0].Name) }),
		get("/build/{name}", app.Editor, showBuilder),
		post("/build/{name}", app.Editor, func(v *visit) error {
			if v.Form.Has("save") {
				return saveBuilt(v)
			}
			return showBuilder(v)
		}, showBuilder),
	}
}

// builderLink returns the address at which the builder opens a file of a suite, or "" if it cannot.
func builderLink(suite string, file app.File) string {
	kind, _, built := builder.Reopen(file)
	if !built {
		return ""
	}
	return link("/build/"+kind.Name, "suite", suite, "file", file.Path)
}

type builderPage struct {
	catalog
	Form   *form.Form
	Kind   builder.Kind
	Kinds  []builder.Kind
	Target targetPage
	// File is the path of the script that is being changed, or "" for a new one.
	File      string
	DataFiles []string
	// Script is whole only where Lacking is nil.
	Script  builder.Script
	Lacking error
	Refusal string
	// Focus is the id of the control that a pressed button leads to.
	Focus string

	// stored is the form that File has now, or nil if it has been removed or changed by hand.
	stored url.Values
	// nearby are the files in the script's folder and below, by their paths from there.
	nearby []app.File
}

// stepView is what the template "step" draws.
type stepView struct {
	form.Row
	Form                               *form.Form
	Tool                               *builder.Tool
	Tools                              builder.Tools
	Answer                             *builder.Answer
	Comparisons, Sources, Destinations []form.Option
	First, Last                        bool
	// Offers is set if an earlier answer or a data file has values for the step.
	Offers bool
}

// Steps returns the steps that a list of the form holds.
func (p builderPage) Steps(list string) (steps []stepView) {
	rows, offers := p.Form.Rows(list), len(p.Script.Columns) > 0
	for i, row := range rows {
		step := stepView{
			Row: row, Form: p.Form, Tool: p.Target.Tools.Find(p.Form.Get(row.Name("tool"))), Tools: p.Target.Tools, Answer: builder.AnswerOf(p.Form, row),
			Comparisons: builder.Comparisons, Sources: builder.Sources(p.Form, row, p.Script.Columns), Destinations: builder.Destinations(p.Form, row, p.Target.Tools),
			First: i == 0, Last: i == len(rows)-1, Offers: offers,
		}
		steps, offers = append(steps, step), offers || step.Answer != nil && len(step.Answer.Fields) > 0
	}
	return steps
}

// built reads the builder's form, obeys its buttons, and writes its script.
func (v *visit) built() (data builderPage, err error) {
	kind, known := builder.KindNamed(v.name())
	if !known {
		return data, fault.NotFound.Errorf("there is no such builder")
	}
	data = builderPage{Form: v.Form, Kind: kind, Kinds: builder.Kinds, File: v.Form.Get("file")}
	if data.catalog, err = v.catalog(); err != nil || len(data.Targets) == 0 {
		data.Lacking = fault.BadField("target", "register a target first")
		return data, err
	}
	snapshot, err := v.latest(v.Form.Line("suite"))
	if err != nil && !missing(err) {
		return data, err
	}
	if data.File != "" {
		if err := v.reopen(&data, snapshot.Files); err != nil {
			return data, err
		}
	} else if v.fresh() {
		kind.Start(v.Form)
	}
	v.suggest("target", data.Targets[0])
	if data.Target, err = v.target(v.Form.Get("target")); err != nil && !missing(err) {
		return data, err
	}
	folder, _ := path.Split(data.File)
	data.lookIn(folder, snapshot.Files)
	data.Focus = builder.Arrange(v.Form, data.Target.Tools)
	data.Script, data.Lacking = kind.Script(v.Form, data.Target.Tools, data.nearby)
	if data.Script.Path = folder + data.Script.Path; data.stored != nil && v.Form.Get("title") == data.stored.Get("title") {
		data.Script.Path = data.File // it may have been renamed
	}
	if kind.Name == "load" {
		data.Refusal = builder.Refusal(v.Form, data.Target.Target)
	}
	return data, nil
}

// reopen fills the form from the script that is being changed.
func (v *visit) reopen(data *builderPage, files []app.File) error {
	file, _ := find(files, data.File)
	kind, stored, built := builder.Reopen(file)
	if built && kind.Name == data.Kind.Name {
		if data.stored = stored; v.Stale != nil {
			builder.ForgetVisit(v.Form)
		}
		v.edit(func(f *form.Form) {
			for name, values := range stored {
				f.Values[name] = slices.Clone(values)
			}
		})
	} else if v.fresh() {
		return fault.Conflict.Errorf("the builder cannot open %s, which has been removed or changed by hand; restore an earlier version of the suite to have it back", data.File)
	}
	return nil
}

func (p *builderPage) lookIn(folder string, files []app.File) {
	for _, file := range files {
		var inside bool
		if file.Path, inside = strings.CutPrefix(file.Path, folder); !inside {
			continue
		}
		if p.nearby = append(p.nearby, file); slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(file.Path))) {
			p.DataFiles = append(p.DataFiles, file.Path)
		}
	}
}

// showBuilder draws the form, after trying a step if the user just asked for that.
func showBuilder(v *visit) error {
	data, err := v.built()
	if step, _, pressed := builder.Pressed(v.Form, "try"); err == nil && pressed && v.Posted && v.Form.Problem == nil {
		data.Focus = step.Name("try")
		err = builder.Try(v.Form, step, data.Target.Tools, data.nearby, func(tools []string, files []app.File) (*result.Run, error) {
			return v.App.Checker.TryScripts(v.Context(), v.Actor, data.Target.Name, tools, files)
		})
	}
	if data.File != "" {
		return show(v, "builder", "Change a test", data, err)
	}
	return show(v, "builder", "Build a test", data, err)
}

// saveBuilt puts the script into a suite, making that as needed.
func saveBuilt(v *visit) error {
	data, err := v.built()
	if err = cmp.Or(err, data.Lacking); err != nil {
		return err
	}
	if data.File != "" && data.stored == nil {
		v.Form.Del("file")
		return fault.BadField("title", "%s has been removed or changed by hand since you opened it, so nothing was saved; your form is now a new test, which needs a name that is free", data.File)
	}
	if data.File == "" || data.stored.Encode() == v.Was() {
		v.Actor.Seen = nil // whatever else has changed in the suite, this save overwrites none of it
	}
	script, err := data.Kind.Store(data.Script, v.Form)
	if err != nil {
		return err
	}
	suite := v.Form.Line("suite")
	alone, err := v.putBuilt(suite, data.File, script)
	if err != nil || v.Form.Get("save") != "run" {
		return v.done(err, link("/suites/"+suite, "target", data.Target.Name), script.Path+" is saved.")
	}
	request := app.RunRequest{Suite: suite, Target: data.Target.Name}
	if !alone { // a run with no filter also says whether the target is ready
		request.Match = wording.OneFile(script.Path)
	}
	// The script is saved, so a run that needs a model, or is refused, goes on at its own form.
	var model string
	if data.Kind.Name != "benchmark" && v.start(request) == nil {
		return nil
	} else if data.Kind.Name == "benchmark" && len(data.Models) > 0 {
		model = data.Models[0]
	}
	return v.done(nil, link("/new/run", "suite", suite, "target", request.Target, "match", request.Match, "models", model), script.Path+" is saved.")
}

// putBuilt saves a script in place of the file old, if that is not "", and reports whether it is the suite's only one.
func (v *visit) putBuilt(suite, old string, script app.File) (alone bool, err error) {
	message := "Build " + script.Path
	if old != "" {
		message = "Change " + old + " in the builder"
	}
	message, alone = view.Brief(message, longestMessage), true
	err = v.amend(suite, message, func(in *app.SuiteInput) error {
		in.Files = without(in.Files, old)
		if _, taken := find(in.Files, script.Path); taken {
			return fault.BadField("title", "the suite has a file %s already; choose another name", script.Path)
		}
		alone = !slices.ContainsFunc(in.Files, func(file app.File) bool { return testfiles.MayHoldTests(file.Path) })
		in.Files = append(in.Files, script)
		return nil
	})
	if missing(err) {
		_, err = v.App.Suites.Save(v.Context(), v.Actor, app.SuiteInput{Name: suite, Message: message, Files: []app.File{script}})
	}
	if err != nil && fault.Of(err).Field == "name" {
		return false, fault.BadField("suite", "%v", err)
	}
	return alone, err
}
