package ui

import (
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

func draftRoutes() []kernel.Route {
	return []kernel.Route{get("/suites/draft/new", app.Editor, showDraftForm), post("/suites/draft/new", app.Editor, startDraft, showDraftForm)}
}

type draftForm struct {
	catalog
	// Writers are the target's tools that are not marked read-only.
	Writers []string
	// Listed says that its tools are known.
	Listed bool
}

func showDraftForm(v *visit) (err error) {
	var data draftForm
	if data.catalog, err = v.catalog(); err != nil {
		return err
	}
	if len(data.Targets) > 0 {
		v.suggest("target", data.Targets[0])
	}
	if len(data.Models) > 0 && v.Form.Get("kind") == app.Discovery {
		v.suggest("model", data.Models[0])
	}
	target, err := v.target(v.Form.Get("target"))
	if err != nil && !missing(err) {
		return err
	}
	data.Listed = target.Inspection.Offer != nil
	for _, tool := range target.Tools {
		if !tool.ReadOnly {
			data.Writers = append(data.Writers, tool.Name)
		}
	}
	return render(v, "draft-form", "Draft a suite", data)
}

func startDraft(v *visit) error {
	f := v.Form
	if !f.Has("start") {
		return showDraftForm(v)
	}
	args, err := f.Settings("args")
	if err != nil {
		return err
	}
	seconds, err := f.Count("seconds")
	if err != nil {
		return err
	}
	job, err := v.App.Queue.StartDraft(v.Context(), v.Actor, app.DraftRequest{
		Suite: f.Line("suite"), Target: f.Get("target"), Kind: f.Get("kind"), Model: f.Get("model"), AllowTools: f.Values["allow_tools"], Args: args, Seconds: seconds,
	})
	return v.done(err, "/runs/"+job.ID, "")
}

type draftPage struct {
	app.Job
	// Saved says that its suite is there. A discovery that found nothing passes without one.
	Saved bool
	// Report has its own Report only for a discovery or fuzzing.
	Report runPage
}

func showDraft(v *visit, job app.Job) error {
	_, err := v.App.Suites.Get(v.Context(), v.Actor, job.Draft.Suite)
	if err != nil && !missing(err) {
		return err
	}
	data := draftPage{Job: job, Saved: err == nil && (job.Status == result.Passed || job.Status == result.Failed)}
	if job.Draft.Findings != "" {
		if data.Report, err = v.run(); err != nil && !missing(err) { // it may have been pruned
			return err
		}
	}
	return render(v, "draft", "Draft of "+job.Draft.Suite, data)
}
