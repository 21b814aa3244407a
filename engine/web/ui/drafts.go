package ui

import (
	"mcpe2e/engine/generate"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

func draftRoutes() []kernel.Route {
	return []kernel.Route{get("/suites/draft/new", app.Editor, showDraftForm), post("/suites/draft/new", app.Editor, startDraft, showDraftForm)}
}

type draftForm struct {
	catalog
	Kinds []string
	// Writers are the target's tools that are not marked read-only.
	Writers []string
}

func showDraftForm(v *visit) (err error) {
	data := draftForm{Kinds: generate.Kinds}
	if data.catalog, err = v.catalog(); err != nil {
		return err
	}
	if len(data.Targets) > 0 {
		v.suggest("target", data.Targets[0])
	}
	target, err := v.target(v.Form.Get("target"))
	if err != nil && !missing(err) {
		return err
	}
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
	job, err := v.App.StartDraft(v.Context(), v.Actor, app.DraftRequest{
		Suite: f.Line("suite"), Target: f.Get("target"), Kind: f.Get("kind"), Model: f.Get("model"), AllowTools: f.Values["allow_tools"], Args: args,
	})
	return v.done(err, "/runs/"+job.ID, "")
}
