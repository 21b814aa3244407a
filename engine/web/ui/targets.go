package ui

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/builder"
	"mcpe2e/engine/web/ui/form"
)

func targetRoutes(a *app.App) []kernel.Route {
	return []kernel.Route{
		get("/targets", app.Viewer, showTargets),
		get("/new/target", app.Admin, showTargetForm),
		post("/new/target", app.Admin, saveTarget, showTargetForm),
		post("/new/demo", app.Admin, addDemo, showTargets),
		get("/targets/{name}", app.Viewer, showTarget),
		get("/targets/{name}/edit", app.Admin, showTargetForm),
		post("/targets/{name}/edit", app.Admin, saveTarget, showTargetForm),
		post("/targets/{name}/inspect", app.Editor, func(v *visit) error { return v.inspect(v.name(), "") }, showTarget),
		post("/targets/{name}/delete", app.Admin, onName(a.Targets.Delete, "/targets", "The target is deleted. Its runs stay."), showTarget),
		get("/targets/{name}/tool", app.Viewer, showTool),
		post("/targets/{name}/tool", app.Editor, tryTool, showTool),
	}
}

func showTargets(v *visit) error {
	all, err := v.App.Readiness.List(v.Context(), v.Actor)
	return show(v, "targets", "Targets", all, err)
}

func addDemo(v *visit) error {
	demo := app.Target{Name: "demo", Description: "A small shop that is built into mcpe2e.", Environment: "demo", AllowLoad: true}
	demo.Demo = true
	if err := vacant(v, "target", demo.Name, v.App.Targets.Get); err != nil {
		return err
	}
	if _, err := v.App.Targets.Save(v.Context(), v.Actor, demo); err != nil {
		return err
	}
	return v.inspect(demo.Name, "The demo server is registered. Try a tool, or build a test.")
}

// inspect tests the connection, and leads to the page that shows how that went.
func (v *visit) inspect(target, message string) error {
	_, err := v.App.Targets.Inspect(v.Context(), v.Actor, target)
	return v.done(err, "/targets/"+target, message)
}

type targetPage struct {
	app.Target
	Inspection         app.Inspection
	Tools              builder.Tools
	Resources, Prompts []offered
}

// offered is a resource or a prompt.
type offered struct {
	Name, Detail, Description string
	Definition                []byte
}

func offeredOf(definitions []json.RawMessage) (all []offered) {
	for _, raw := range definitions {
		item := gjson.ParseBytes(raw)
		all = append(all, offered{item.Get("name").Str, cmp.Or(item.Get("uri").Str, item.Get("uriTemplate").Str), item.Get("description").Str, raw})
	}
	return all
}

func (v *visit) target(name string) (data targetPage, err error) {
	if data.Target, err = v.App.Targets.Get(v.Context(), v.Actor, name); err != nil {
		return data, err
	}
	data.Inspection, err = v.App.Targets.LastInspection(v.Context(), v.Actor, name)
	if offer := data.Inspection.Offer; offer != nil {
		data.Tools = builder.ToolsOf(offer.Tools)
		data.Resources, data.Prompts = offeredOf(slices.Concat(offer.Resources, offer.ResourceTemplates)), offeredOf(offer.Prompts)
	}
	return data, err
}

func showTarget(v *visit) error {
	data, err := v.target(v.name())
	return show(v, "target", data.Name, data, err)
}

type toolPage struct {
	Target app.Target
	Tool   builder.Tool
	// Step names the fields as the builder does, so that a call can be handed to it.
	Step form.Row
	// Tried is what came of this request's call.
	Tried *app.CallResult
}

func (v *visit) tool() (toolPage, error) {
	target, err := v.target(v.name())
	if err != nil {
		return toolPage{}, err
	}
	tool := target.Tools.Find(v.R.URL.Query().Get("name"))
	if tool == nil {
		return toolPage{}, fault.NotFound.Errorf("the target listed no such tool when its connection was last tested")
	}
	return toolPage{Target: target.Target, Tool: *tool, Step: form.Row{List: "steps", Number: 1}}, nil
}

func showTool(v *visit) error {
	data, err := v.tool()
	return show(v, "tool", data.Tool.Name, data, err)
}

func tryTool(v *visit) error {
	data, err := v.tool()
	if err != nil {
		return err
	}
	arguments, err := data.Tool.Arguments(v.Form, data.Step)
	if err != nil {
		return err
	}
	tried, err := v.App.Targets.TryCallInTurn(v.Context(), v.Actor, v.name(), app.Call{Tool: data.Tool.Name, Arguments: arguments}, v.Form.Has("anew"))
	data.Tried = &tried
	return show(v, "tool", data.Tool.Name, data, err)
}
