package ui

import (
	"html/template"
	"slices"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/page"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

func historyRoutes() []kernel.Route {
	return []kernel.Route{get("/runs", app.Viewer, showRuns), get("/runs/{name}/compare", app.Viewer, showComparison)}
}

type runsPage struct {
	catalog
	Queue    []app.Job
	Runs     []app.ListedRun
	Pager    pager
	Filtered bool
	// State and Trend are drawn where all the runs listed are of one suite on one target.
	State *suiteState
	Trend []*chart.Chart
}

func showRuns(v *visit) (err error) {
	var data runsPage
	if data.catalog, err = v.catalog(); err != nil {
		return err
	}
	if data.Queue, err = v.App.Queue.List(v.Context(), v.Actor); err != nil {
		return err
	}
	filter := app.RunFilter{Suite: v.Form.Get("suite"), Target: v.Form.Get("target"), Label: v.Form.Line("label"), Status: result.Status(v.Form.Get("status"))}
	data.Filtered, filter.Page = filter != app.RunFilter{}, v.listPage()
	runs, err := v.App.Runs.Describe(v.Context(), v.Actor, filter)
	if err != nil {
		return err
	}
	data.Runs, data.Pager = paged(v, runs)
	if len(runs) > 0 && !slices.ContainsFunc(data.Runs, func(run app.ListedRun) bool { return run.Suite != runs[0].Suite || run.Target != runs[0].Target }) {
		if data.State, err = v.state(runs[0].Suite, runs[0].Target, ""); err != nil {
			return err
		}
		var points []result.TrendPoint
		for _, run := range slices.Backward(data.Runs) {
			if run.Status != store.Running {
				points = append(points, run.TrendPoint)
			}
		}
		data.Trend = page.TrendCharts(points)
	}
	return render(v, "runs", "Runs", data)
}

type comparisonPage struct {
	ID string
	// Others are the runs of the same suite, on any target.
	Others []store.Entry
	// Old and New are the ids of the two runs, by when they started.
	Old, New string
	// Without a Comparison, Why says what is in the way.
	Comparison template.HTML
	Why        string
}

func showComparison(v *visit) error {
	run, err := v.App.Runs.Get(v.Context(), v.Actor, v.name())
	if err != nil {
		return err
	}
	data := comparisonPage{ID: run.ID}
	if run.Report != nil {
		if data.Others, err = v.App.Runs.List(v.Context(), v.Actor, app.RunFilter{Suite: run.Report.Suite}); err != nil {
			return err
		}
		data.Others = slices.DeleteFunc(data.Others, func(other store.Entry) bool { return other.ID == run.ID })
	}
	comparison, err := v.App.Runs.Compare(v.Context(), v.Actor, run.ID, v.Form.Get("with"))
	if err == nil && comparison.Old.StartedAt.After(comparison.New.StartedAt) {
		comparison, err = v.App.Runs.Compare(v.Context(), v.Actor, comparison.Old.ID, run.ID)
	}
	switch {
	case err == nil:
		data.Old, data.New = comparison.Old.ID, comparison.New.ID
		if data.Comparison, err = page.Comparison(comparison); err != nil {
			return err
		}
	case fault.Is(err, fault.Internal):
		return err
	default:
		data.Why = fault.Of(err).Message
	}
	return render(v, "compare", "Compare runs", data)
}
