package ui

import (
	"slices"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

func readinessRoutes(a *app.App) []kernel.Route {
	return []kernel.Route{
		get("/targets/{name}/suites", app.Viewer, showCountedSuites),
		post("/targets/{name}/suites", app.Editor, func(v *visit) error {
			choice := app.SuiteChoice{Suite: v.Form.Get("suite"), Counts: v.Form.Has("counts")}
			return v.done(a.Readiness.Choose(v.Context(), v.Actor, v.name(), choice), "/targets/"+v.name()+"/suites", "")
		}, showCountedSuites),
		post("/runs/{name}/set-aside", app.Editor, onName(a.Readiness.SetAside, "/", "That run no longer counts."), showRun),
	}
}

type countedSuitesPage struct {
	app.Readiness
	// Rows are the suites that count, then those that were left out, then those that have not run on the target.
	Rows []countedSuite
}

type countedSuite struct {
	app.Standing
	Counts bool
}

func showCountedSuites(v *visit) error {
	names, err := v.catalog()
	if err != nil {
		return err
	}
	readiness, err := v.App.Readiness.Get(v.Context(), v.Actor, v.name())
	data := countedSuitesPage{Readiness: readiness}
	for i, standing := range slices.Concat(readiness.Suites, readiness.LeftOut) {
		data.Rows = append(data.Rows, countedSuite{standing, i < len(readiness.Suites)})
	}
	for _, suite := range names.Suites {
		if readiness.Of(suite) == nil {
			data.Rows = append(data.Rows, countedSuite{Standing: app.Standing{Suite: suite}})
		}
	}
	return show(v, "counted-suites", "Suites of "+v.name(), data, err)
}

// suiteState is what the template "state" draws.
type suiteState struct {
	app.Standing
	Target string
	// Shown is the id of the run whose page this is, if any.
	Shown string
	// SetAside is nil unless this user can do that.
	SetAside *button
}

// state returns nil for a suite that has not run on a target, or a target that is not registered.
func (v *visit) state(suite, target, shownRun string) (*suiteState, error) {
	readiness, err := v.App.Readiness.Get(v.Context(), v.Actor, target)
	standing := readiness.Of(suite)
	if missing(err) || standing == nil && err == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state := &suiteState{Standing: *standing, Target: target, Shown: shownRun}
	if standing.CanSetAside && v.Can(app.Editor) {
		state.SetAside = new(v.Danger("/runs/"+standing.Run.ID+"/set-aside", "Set that run aside", "Stop counting that run? Its failure has not been shown to be fixed."))
	}
	return state, nil
}
