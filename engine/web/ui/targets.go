package ui

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/builder"
	"mcpe2e/engine/web/ui/form"
)

func targetRoutes() []kernel.Route {
	return []kernel.Route{
		get("/targets", app.Viewer, showTargets),
		get("/new/target", app.Admin, showTargetForm),
		post("/new/target", app.Admin, saveTarget, showTargetForm),
		post("/new/demo", app.Admin, addDemo, showTargets),
		get("/targets/{name}", app.Viewer, showTarget),
		get("/targets/{name}/edit", app.Admin, showTargetForm),
		post("/targets/{name}/edit", app.Admin, saveTarget, showTargetForm),
		post("/targets/{name}/inspect", app.Editor, func(v *visit) error { return v.inspect(v.name(), "") }, showTarget),
		post("/targets/{name}/delete", app.Admin, func(v *visit) error {
			return v.done(v.App.DeleteTarget(v.Context(), v.Actor, v.name()), "/targets", "The target is deleted. Its runs stay.")
		}, showTarget),
		get("/targets/{name}/tool", app.Viewer, showTool),
		post("/targets/{name}/tool", app.Editor, tryTool, showTool),
	}
}

func showTargets(v *visit) error {
	all, err := v.App.Readiness(v.Context(), v.Actor)
	if err != nil {
		return err
	}
	return render(v, "targets", "Targets", all)
}

func addDemo(v *visit) error {
	demo := app.Target{Name: "demo", Description: "A small shop that is built into mcpe2e.", Environment: "demo", AllowLoad: true}
	demo.Demo = true
	_, err := v.App.Target(v.Context(), v.Actor, demo.Name)
	if err := vacant("target", demo.Name, err); err != nil {
		return err
	}
	if _, err := v.App.SaveTarget(v.Context(), v.Actor, demo); err != nil {
		return err
	}
	return v.inspect(demo.Name, "The demo server is registered. Try a tool, or build a test.")
}

// inspect tests the connection, and leads to the page that shows how that went.
func (v *visit) inspect(target, message string) error {
	_, err := v.App.InspectTarget(v.Context(), v.Actor, target)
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
	if data.Target, err = v.App.Target(v.Context(), v.Actor, name); err != nil {
		return data, err
	}
	data.Inspection, err = v.App.LastInspection(v.Context(), v.Actor, name)
	if offer := data.Inspection.Offer; offer != nil {
		data.Tools = builder.ToolsOf(offer.Tools)
		data.Resources, data.Prompts = offeredOf(slices.Concat(offer.Resources, offer.ResourceTemplates)), offeredOf(offer.Prompts)
	}
	return data, err
}

func showTarget(v *visit) error {
	data, err := v.target(v.name())
	if err != nil {
		return err
	}
	return render(v, "target", data.Name, data)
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
		return toolPage{}, app.Errorf(http.StatusNotFound, "the target listed no such tool when its connection was last tested")
	}
	return toolPage{Target: target.Target, Tool: *tool, Step: form.Row{List: "steps", Number: 1}}, nil
}

func showTool(v *visit) error {
	data, err := v.tool()
	if err != nil {
		return err
	}
	return render(v, "tool", data.Tool.Name, data)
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
	tried, err := v.App.TryCall(v.Context(), v.Actor, v.name(), app.Call{Tool: data.Tool.Name, Arguments: arguments})
	if err != nil {
		return err
	}
	data.Tried = &tried
	return render(v, "tool", data.Tool.Name, data)
}
