package ui

import (
	"slices"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

func homeRoutes() []kernel.Route { return []kernel.Route{get("/{$}", app.Viewer, showHome)} }

type homePage struct {
	catalog
	Standings []targetStanding
	Ready     int
	Queue     []app.Job
	Recent    []app.ListedRun
}

type targetStanding struct {
	app.Readiness
	// Runs are its latest, oldest first.
	Runs []app.ListedRun
}

func showHome(v *visit) (err error) {
	const recentRuns, runsPerTarget = 8, 24
	var home homePage
	if home.catalog, err = v.catalog(); err != nil {
		return err
	}
	if home.Queue, err = v.App.Queue.List(v.Context(), v.Actor); err != nil {
		return err
	}
	if home.Recent, err = v.App.Runs.Describe(v.Context(), v.Actor, app.RunFilter{Page: app.Page{Limit: recentRuns}}); err != nil {
		return err
	}
	all, err := v.App.Readiness.List(v.Context(), v.Actor)
	if err != nil {
		return err
	}
	worstFirst := []app.Answer{app.NotReady, app.Unknown, app.Ready}
	slices.SortStableFunc(all, func(a, b app.Readiness) int {
		return slices.Index(worstFirst, a.Answer) - slices.Index(worstFirst, b.Answer)
	})
	for _, readiness := range all {
		runs, err := v.App.Runs.Describe(v.Context(), v.Actor, app.RunFilter{Target: readiness.Target.Name, Page: app.Page{Limit: runsPerTarget}})
		if err != nil {
			return err
		}
		slices.Reverse(runs)
		home.Standings = append(home.Standings, targetStanding{readiness, runs})
		if readiness.Answer == app.Ready {
			home.Ready++
		}
	}
	return render(v, "home", "Are we ready?", home)
}
