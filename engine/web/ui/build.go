package ui

import (
	"path"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/builder"
	"mcpe2e/engine/web/ui/form"
)

func builderRoutes() []kernel.Route {
	return []kernel.Route{
		get("/build", app.Editor, func(v *visit) error { return v.Redirect("/build/" + builder.Kinds[0].Name) }),
		get("/build/{name}", app.Editor, showBuilder),
		post("/build/{name}", app.Editor, saveBuilt, showBuilder),
	}
}

type builderPage struct {
	catalog
	Form      *form.Form
	Kind      builder.Kind
	Kinds     []builder.Kind
	Target    targetPage
	DataFiles []string
	// Script is whole only where Lacking is nil.
	Script  builder.Script
	Lacking error
	Refusal string
}

// stepList is what the template "steps" draws.
type stepList struct {
	Form        *form.Form
	List        string
	Tools       builder.Tools
	Comparisons []form.Option
}

// Steps gives the steps that a list of the form holds.
func (p builderPage) Steps(list string) stepList {
	return stepList{p.Form, list, p.Target.Tools, builder.Comparisons}
}

func (v *visit) built() (data builderPage, err error) {
	i := slices.IndexFunc(builder.Kinds, func(kind builder.Kind) bool { return kind.Name == v.name() })
	if i < 0 {
		return data, fault.NotFound.Errorf("there is no such builder")
	}
	data = builderPage{Form: v.Form, Kind: builder.Kinds[i], Kinds: builder.Kinds}
	if data.catalog, err = v.catalog(); err != nil || len(data.Targets) == 0 {
		data.Lacking = fault.BadField("target", "register a target first")
		return data, err
	}
	if v.suggest("target", data.Targets[0]); v.fresh() {
		data.Kind.Start(v.Form)
	}
	if data.Target, err = v.target(v.Form.Get("target")); err != nil && !missing(err) {
		return data, err
	}
	snapshot, err := v.latest(v.Form.Line("suite"))
	if err != nil && !missing(err) {
		return data, err
	}
	for _, file := range snapshot.Files {
		if slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(file.Path))) {
			data.DataFiles = append(data.DataFiles, file.Path)
		}
	}
	if data.Script, data.Lacking = data.Kind.Script(v.Form, data.Target.Tools, snapshot.Files); data.Kind.Name == "load" {
		data.Refusal = builder.Refusal(v.Form, data.Target.Target)
	}
	return data, nil
}

func showBuilder(v *visit) error {
	data, err := v.built()
	return show(v, "builder", "Build a test", data, err)
}

// saveBuilt adds the script to a suite, making that as needed. With no "save" it only draws the form again.
func saveBuilt(v *visit) error {
	if !v.Form.Has("save") {
		return showBuilder(v)
	}
	data, err := v.built()
	if err != nil {
		return err
	}
	if data.Lacking != nil {
		return data.Lacking
	}
	suite, script := v.Form.Line("suite"), data.Script.File
	message := view.Brief("Build "+script.Path, longestMessage)
	err = v.amend(suite, message, func(in *app.SuiteInput) error {
		if _, taken := find(in.Files, script.Path); taken {
			return fault.BadField("title", "the suite has a file %s already; choose another name", script.Path)
		}
		in.Files = append(in.Files, script)
		return nil
	})
	if missing(err) {
		_, err = v.App.Suites.Save(v.Context(), v.Actor, app.SuiteInput{Name: suite, Message: message, Files: []app.File{script}})
	}
	if err != nil && fault.Of(err).Field == "name" {
		return fault.BadField("suite", "%v", err)
	}
	next, model := "/suites/"+suite, ""
	if err == nil && v.Form.Get("save") == "run" {
		// The script is saved, so a run that needs more, or is refused, goes on at its own form.
		if next = "/new/run"; data.Kind.Name != "benchmark" && v.start(app.RunRequest{Suite: suite, Target: data.Target.Name}) == nil {
			return nil
		}
		if data.Kind.Name == "benchmark" && len(data.Models) > 0 {
			model = data.Models[0]
		}
	}
	return v.done(err, link(next, "suite", suite, "target", data.Target.Name, "models", model), script.Path+" is saved.")
}
