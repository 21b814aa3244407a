package ui

import (
	"cmp"
	"fmt"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

func suiteRoutes() []kernel.Route {
	return []kernel.Route{
		get("/suites", app.Viewer, showSuites),
		get("/new/suite", app.Editor, showNewSuite),
		large(post("/new/suite", app.Editor, createSuite, showNewSuite)),
		get("/suites/{name}", app.Viewer, showSuite),
		get("/suites/{name}/tests", app.Editor, showListing),
		get("/suites/{name}/versions", app.Viewer, showVersions),
		get("/suites/{name}/diff", app.Viewer, showDiff),
		post("/suites/{name}/restore/{number}", app.Editor, restoreSuite, showVersions),
		post("/suites/{name}/describe", app.Editor, func(v *visit) error {
			return v.done(v.amend(v.name(), "Change the description", func(in *app.SuiteInput) error {
				in.Description = v.Form.Line("description")
				return nil
			}), "/suites/"+v.name(), "The description is saved.")
		}, showSuite),
		post("/suites/{name}/delete", app.Editor, func(v *visit) error {
			return v.done(v.App.Suites.Delete(v.Context(), v.Actor, v.name()), "/suites/"+v.name()+"/versions", "The suite is deleted.")
		}, showSuite),
	}
}

type suitesPage struct{ Suites, Deleted []app.Suite }

func showSuites(v *visit) (err error) {
	var data suitesPage
	if data.Suites, err = v.App.Suites.List(v.Context(), v.Actor); err != nil {
		return err
	}
	data.Deleted, err = v.App.Suites.Deleted(v.Context(), v.Actor)
	return show(v, "suites", "Suites", data, err)
}

func showNewSuite(v *visit) error { return render(v, "suite-form", "New suite", struct{}{}) }

const starterScript = `# The run's target is the server, and "client" a connection to it.

def test_offers_tools(client):
    """The server lists at least one tool."""
    assert.gt(len(client.tools()), 0)
`

func createSuite(v *visit) error {
	in := app.SuiteInput{Name: v.Form.Line("name"), Description: v.Form.Line("description"), Message: "Create the suite"}
	if err := vacant(v, "suite", in.Name, v.App.Suites.Get); err != nil {
		return err
	}
	if in.Files = v.uploads(); len(in.Files) == 0 {
		in.Files = []app.File{{Path: "first_test.star", Text: starterScript}}
	}
	_, err := v.App.Suites.Save(v.Context(), v.Actor, in)
	return v.done(err, "/suites/"+in.Name, "The suite is saved.")
}

// amend saves a change to a suite's latest version as its next.
func (v *visit) amend(name, message string, change func(*app.SuiteInput) error) error {
	suite, err := v.App.Suites.Get(v.Context(), v.Actor, name)
	if err != nil {
		return err
	}
	latest, err := v.App.Suites.Snapshot(v.Context(), v.Actor, name, suite.Version)
	if err != nil {
		return err
	}
	in := app.SuiteInput{Name: name, Description: suite.Description, Base: latest.Number, Message: message, Files: latest.Files}
	if err := change(&in); err != nil {
		return err
	}
	_, err = v.App.Suites.Save(v.Context(), v.Actor, in)
	return err
}

// latest returns a suite's latest version. A deleted suite has none.
func (v *visit) latest(name string) (app.Snapshot, error) {
	suite, err := v.App.Suites.Get(v.Context(), v.Actor, name)
	if err != nil {
		return app.Snapshot{}, err
	}
	return v.App.Suites.Snapshot(v.Context(), v.Actor, name, suite.Version)
}

// snapshot gives the version that the field "version" names, or else the latest.
func (v *visit) snapshot() (app.Snapshot, error) {
	number, err := v.Form.Count("version")
	if err != nil {
		return app.Snapshot{}, err
	}
	return v.App.Suites.Snapshot(v.Context(), v.Actor, v.name(), number)
}

type suitePage struct {
	catalog
	Suite app.Suite
	Files []app.File
	Runs  []app.ListedRun
}

func showSuite(v *visit) (err error) {
	var data suitePage
	if data.Suite, err = v.App.Suites.Get(v.Context(), v.Actor, v.name()); err != nil {
		return err
	}
	if data.catalog, err = v.catalog(); err != nil {
		return err
	}
	if data.Runs, err = v.App.Runs.Describe(v.Context(), v.Actor, app.RunFilter{Suite: v.name(), Page: app.Page{Limit: 8}}); err != nil {
		return err
	}
	latest, err := v.App.Suites.Snapshot(v.Context(), v.Actor, v.name(), data.Suite.Version)
	if err != nil {
		return err
	}
	if data.Files = latest.Files; !v.Form.Has("description") {
		v.Form.Set("description", data.Suite.Description)
	}
	return render(v, "suite", data.Suite.Name, data)
}

type listingPart struct {
	app.Listing
	// More counts the tests that are left out.
	More int
}

// showListing is a part that pages fetch by themselves, since compiling takes a process.
func showListing(v *visit) error {
	const mostListed = 30
	snapshot, err := v.snapshot()
	if err != nil {
		return err
	}
	listing, err := v.App.Checker.Check(v.Context(), v.Actor, snapshot.Files)
	more := max(len(listing.Tests)-mostListed, 0)
	listing.Tests = listing.Tests[:len(listing.Tests)-more]
	return show(v, "listing", "Tests of "+v.name(), listingPart{listing, more}, err)
}

type versionsPage struct {
	Name     string
	Versions []app.Version
	// Current is 0 for a deleted suite.
	Current int
	Pager   pager
}

func showVersions(v *visit) error {
	versions, err := v.App.Suites.Versions(v.Context(), v.Actor, v.name(), v.listPage())
	if err != nil {
		return err
	}
	suite, err := v.App.Suites.Get(v.Context(), v.Actor, v.name())
	if err != nil && !missing(err) {
		return err
	}
	data := versionsPage{Name: v.name(), Current: suite.Version}
	data.Versions, data.Pager = paged(v, versions)
	return render(v, "versions", "Versions of "+v.name(), data)
}

func restoreSuite(v *visit) error {
	v.Form.Set("number", v.R.PathValue("number"))
	number, err := v.Form.Count("number")
	if err != nil {
		return err
	}
	version, err := v.App.Suites.Restore(v.Context(), v.Actor, v.name(), number)
	return v.done(err, "/suites/"+v.name(), fmt.Sprintf("Version %d is restored, as version %d.", number, version.Number))
}

type diffPage struct {
	To    app.Snapshot
	Files []fileDiff
}

type fileDiff struct {
	app.FileDiff
	Lines []view.Span
	More  int
}

func showDiff(v *visit) error {
	const mostLines = 2000
	to, err := v.snapshot()
	if err != nil {
		return err
	}
	from, err := v.Form.Count("from")
	if err != nil {
		return err
	}
	diffs, err := v.App.Suites.Diff(v.Context(), v.Actor, v.name(), from, to.Number)
	if err != nil {
		return err
	}
	v.Form.SetCount("version", to.Number)
	v.Form.SetCount("from", cmp.Or(from, to.Number-1))
	data := diffPage{To: to}
	tones := map[byte]view.Tone{'+': view.Good, '-': view.Bad, '@': "muted"}
	for _, diff := range diffs {
		shown := fileDiff{FileDiff: diff}
		for line := range strings.Lines(diff.Unified[max(strings.Index(diff.Unified, "\n@@")+1, 0):]) {
			if len(shown.Lines) == mostLines {
				shown.More++
				continue
			}
			shown.Lines = append(shown.Lines, view.Span{Text: strings.TrimSuffix(line, "\n"), Tone: tones[line[0]]})
		}
		data.Files = append(data.Files, shown)
	}
	return render(v, "diff", fmt.Sprintf("%s, version %d", v.name(), to.Number), data)
}
