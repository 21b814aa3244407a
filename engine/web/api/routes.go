package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

type call = *kernel.Call

func endpoints(a *app.App) []*endpoint {
	return slices.Concat(targetEndpoints(a), suiteEndpoints(a), runEndpoints(a), scheduleEndpoints(a), accountEndpoints(a), adminEndpoints(a), []*endpoint{
		on("GET /openapi.json", app.Nobody, "This document", func(c call, _ none) (none, error) {
			document, err := openAPI(a)
			if err != nil {
				return none{}, err
			}
			return none{}, kernel.JSON(c, http.StatusOK, document)
		}).writing("application/json"),
	})
}

func name(c call) string { return c.R.PathValue("name") }

func targetEndpoints(a *app.App) []*endpoint {
	return []*endpoint{
		on("GET /readiness", app.Viewer, "Say of each target whether it is ready", list(a.Readiness.List)),
		on("PUT /readiness/{name}", app.Editor, "Say whether a suite counts for a target", func(c call, in app.SuiteChoice) (none, error) {
			return none{}, a.Readiness.Choose(c.Context(), c.Actor, name(c), in)
		}),
		on("GET /targets", app.Viewer, "List targets", list(a.Targets.List)),
		on("GET /targets/{name}", app.Viewer, "Read a target, without its credentials", withPath("name", a.Targets.Get)),
		on("PUT /targets/{name}", app.Admin, "Register or replace a target; an empty credential keeps the stored one", withName(a.Targets.Save, func(in *app.Target) *string { return &in.Name })),
		on("DELETE /targets/{name}", app.Admin, "Delete a target", noContent("name", a.Targets.Delete)),
		on("GET /targets/{name}/inspection", app.Viewer, "Read what a target offered when last inspected", withPath("name", a.Targets.LastInspection)),
		on("POST /targets/{name}/inspection", app.Editor, "Test the connection and list tools, resources and prompts", withPath("name", a.Targets.Inspect)),
		on("POST /targets/{name}/calls", app.Editor, "Call a tool once", func(c call, in app.Call) (app.CallResult, error) {
			return a.Targets.TryCall(c.Context(), c.Actor, name(c), in)
		}),
		on("GET /models", app.Viewer, "List models", list(a.Models.List)),
		on("PUT /models/{name...}", app.Admin, "Register or replace a model", withName(a.Models.Save, func(in *app.Model) *string { return &in.Name })),
		on("DELETE /models/{name...}", app.Admin, "Delete a model", noContent("name", a.Models.Delete)),
	}
}

type diffQuery struct {
	From int `json:"from"`
	To   int `json:"to"`
}

type filesBody struct {
	Files []app.File `json:"files"`
}

// withVersion returns the handler for a method that takes the path's suite and version, which is 0 for the latest.
func withVersion[Out any](method func(context.Context, app.Actor, string, int) (Out, error)) func(call, none) (Out, error) {
	return func(c call, _ none) (out Out, _ error) {
		text := c.R.PathValue("number")
		number, err := strconv.Atoi(text)
		if text != "latest" && (err != nil || number < 1) {
			return out, fault.NotFound.Errorf("a version is a number from 1, or latest")
		}
		return method(c.Context(), c.Actor, name(c), number)
	}
}

func suiteEndpoints(a *app.App) []*endpoint {
	return []*endpoint{
		on("GET /suites", app.Viewer, "List suites", list(a.Suites.List)),
		on("GET /suites/{name}", app.Viewer, "Read a suite", withPath("name", a.Suites.Get)),
		on("DELETE /suites/{name}", app.Editor, "Delete a suite; its versions and runs stay", noContent("name", a.Suites.Delete)),
		on("GET /suites/{name}/versions", app.Viewer, "List a suite's versions", func(c call, page app.Page) ([]app.Version, error) {
			return a.Suites.Versions(c.Context(), c.Actor, name(c), page)
		}),
		on("POST /suites/{name}/versions", app.Editor, "Save a version; base is the latest, or 0 for a new suite", withName(a.Suites.Save, func(in *app.SuiteInput) *string { return &in.Name })).answering(http.StatusCreated).large(),
		on("GET /suites/{name}/versions/{number}", app.Viewer, "Read the files of a version, or of latest", withVersion(a.Suites.Snapshot)),
		on("POST /suites/{name}/versions/{number}/restore", app.Editor, "Save an earlier version as a new one", withVersion(a.Suites.Restore)).answering(http.StatusCreated),
		on("GET /suites/{name}/diff", app.Viewer, "Compare two versions; by default the last two", func(c call, in diffQuery) ([]app.FileDiff, error) {
			return a.Suites.Diff(c.Context(), c.Actor, name(c), in.From, in.To)
		}),
		on("POST /checks", app.Editor, "Compile files and list their tests, without saving or running them", func(c call, in filesBody) (app.Listing, error) {
			return a.Checker.Check(c.Context(), c.Actor, in.Files)
		}).large(),
	}
}

func scheduleEndpoints(a *app.App) []*endpoint {
	return []*endpoint{
		on("GET /schedules", app.Viewer, "List schedules", list(a.Schedules.List)),
		on("GET /schedules/{name}", app.Viewer, "Read a schedule", withPath("name", a.Schedules.Get)),
		on("PUT /schedules/{name}", app.Editor, "Make or replace a schedule", withName(a.Schedules.Save, func(in *app.Schedule) *string { return &in.Name })),
		on("DELETE /schedules/{name}", app.Editor, "Delete a schedule", noContent("name", a.Schedules.Delete)),
		on("POST /schedules/{name}/runs", app.Editor, "Queue a schedule's run now", withPath("name", a.Schedules.RunNow)).answering(http.StatusAccepted),
		on("GET /notices", app.Viewer, "List the changes of state that schedules found", withInput(a.Notices.List)),
		on("GET /channels", app.Editor, "List the channels for notices", list(a.Channels.List)),
		on("PUT /channels/{name}", app.Admin, "Register or replace a channel", withName(a.Channels.Save, func(in *app.Channel) *string { return &in.Name })),
		on("DELETE /channels/{name}", app.Admin, "Delete a channel", noContent("name", a.Channels.Delete)),
		on("POST /channels/{name}/test", app.Admin, "Send a test notice", noContent("name", a.Channels.Test)),
	}
}
