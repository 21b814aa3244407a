package api

import (
	"net/http"
	"slices"
	"strconv"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

type call = *kernel.Call

func endpoints() []*endpoint {
	return slices.Concat(targetEndpoints(), suiteEndpoints(), runEndpoints(), scheduleEndpoints(), accountEndpoints(), adminEndpoints(), []*endpoint{
		on("GET /openapi.json", app.Nobody, "This document", func(c call, _ none) (none, error) {
			document, err := openAPI()
			if err != nil {
				return none{}, err
			}
			return none{}, kernel.JSON(c, http.StatusOK, document)
		}).writing("application/json"),
	})
}

func name(c call) string { return c.R.PathValue("name") }

// named takes a thing's name from the path. The body may repeat it, as what was read does.
func named(c call, inBody *string) error {
	if *inBody != "" && *inBody != name(c) {
		return &app.Error{Status: http.StatusBadRequest, Field: "name", Message: "the name in the body differs from that in the path"}
	}
	*inBody = name(c)
	return nil
}

func targetEndpoints() []*endpoint {
	return []*endpoint{
		on("GET /readiness", app.Viewer, "Say of each target whether it is ready", func(c call, _ none) ([]app.Readiness, error) {
			return c.App.Readiness(c.Context(), c.Actor)
		}),
		on("GET /targets", app.Viewer, "List targets", func(c call, _ none) ([]app.Target, error) {
			return c.App.Targets(c.Context(), c.Actor)
		}),
		on("GET /targets/{name}", app.Viewer, "Read a target, without its credentials", func(c call, _ none) (app.Target, error) {
			return c.App.Target(c.Context(), c.Actor, name(c))
		}),
		on("PUT /targets/{name}", app.Admin, "Register or replace a target; an empty credential keeps the stored one", func(c call, in app.Target) (app.Target, error) {
			if err := named(c, &in.Name); err != nil {
				return app.Target{}, err
			}
			return c.App.SaveTarget(c.Context(), c.Actor, in)
		}),
		on("DELETE /targets/{name}", app.Admin, "Delete a target", func(c call, _ none) (none, error) {
			return none{}, c.App.DeleteTarget(c.Context(), c.Actor, name(c))
		}),
		on("GET /targets/{name}/inspection", app.Viewer, "Read what a target offered when last inspected", func(c call, _ none) (app.Inspection, error) {
			return c.App.LastInspection(c.Context(), c.Actor, name(c))
		}),
		on("POST /targets/{name}/inspection", app.Editor, "Test the connection and list tools, resources and prompts", func(c call, _ none) (app.Inspection, error) {
			return c.App.InspectTarget(c.Context(), c.Actor, name(c))
		}),
		on("POST /targets/{name}/calls", app.Editor, "Call a tool once", func(c call, in app.Call) (app.CallResult, error) {
			return c.App.TryCall(c.Context(), c.Actor, name(c), in)
		}),
		on("GET /models", app.Viewer, "List models", func(c call, _ none) ([]app.Model, error) {
			return c.App.Models(c.Context(), c.Actor)
		}),
		on("PUT /models/{name...}", app.Admin, "Register or replace a model", func(c call, in app.Model) (app.Model, error) {
			if err := named(c, &in.Name); err != nil {
				return app.Model{}, err
			}
			return c.App.SaveModel(c.Context(), c.Actor, in)
		}),
		on("DELETE /models/{name...}", app.Admin, "Delete a model", func(c call, _ none) (none, error) {
			return none{}, c.App.DeleteModel(c.Context(), c.Actor, name(c))
		}),
	}
}

type diffQuery struct {
	From int `json:"from"`
	To   int `json:"to"`
}

type filesBody struct {
	Files []app.File `json:"files"`
}

func versionNumber(c call) (int, error) {
	text := c.R.PathValue("number")
	number, err := strconv.Atoi(text)
	if text != "latest" && (err != nil || number < 1) {
		return 0, app.Errorf(http.StatusNotFound, "a version is a number from 1, or latest")
	}
	return number, nil
}

func suiteEndpoints() []*endpoint {
	return []*endpoint{
		on("GET /suites", app.Viewer, "List suites", func(c call, _ none) ([]app.Suite, error) {
			return c.App.Suites(c.Context(), c.Actor)
		}),
		on("GET /suites/{name}", app.Viewer, "Read a suite", func(c call, _ none) (app.Suite, error) {
			return c.App.Suite(c.Context(), c.Actor, name(c))
		}),
		on("DELETE /suites/{name}", app.Editor, "Delete a suite; its versions and runs stay", func(c call, _ none) (none, error) {
			return none{}, c.App.DeleteSuite(c.Context(), c.Actor, name(c))
		}),
		on("GET /suites/{name}/versions", app.Viewer, "List a suite's versions", func(c call, page app.Page) ([]app.Version, error) {
			return c.App.Versions(c.Context(), c.Actor, name(c), page)
		}),
		on("POST /suites/{name}/versions", app.Editor, "Save a version; base is the latest, or 0 for a new suite", func(c call, in app.SuiteInput) (app.Version, error) {
			if err := named(c, &in.Name); err != nil {
				return app.Version{}, err
			}
			return c.App.SaveSuite(c.Context(), c.Actor, in)
		}).answering(http.StatusCreated).large(),
		on("GET /suites/{name}/versions/{number}", app.Viewer, "Read the files of a version, or of latest", func(c call, _ none) (app.Snapshot, error) {
			number, err := versionNumber(c)
			if err != nil {
				return app.Snapshot{}, err
			}
			return c.App.Snapshot(c.Context(), c.Actor, name(c), number)
		}),
		on("POST /suites/{name}/versions/{number}/restore", app.Editor, "Save an earlier version as a new one", func(c call, _ none) (app.Version, error) {
			number, err := versionNumber(c)
			if err != nil {
				return app.Version{}, err
			}
			return c.App.RestoreSuite(c.Context(), c.Actor, name(c), number)
		}).answering(http.StatusCreated),
		on("GET /suites/{name}/diff", app.Viewer, "Compare two versions; by default the last two", func(c call, in diffQuery) ([]app.FileDiff, error) {
			return c.App.DiffSuite(c.Context(), c.Actor, name(c), in.From, in.To)
		}),
		on("POST /checks", app.Editor, "Compile files and list their tests, without saving or running them", func(c call, in filesBody) (app.Listing, error) {
			return c.App.CheckFiles(c.Context(), c.Actor, in.Files)
		}).large(),
	}
}

func scheduleEndpoints() []*endpoint {
	return []*endpoint{
		on("GET /schedules", app.Viewer, "List schedules", func(c call, _ none) ([]app.Schedule, error) {
			return c.App.Schedules(c.Context(), c.Actor)
		}),
		on("GET /schedules/{name}", app.Viewer, "Read a schedule", func(c call, _ none) (app.Schedule, error) {
			return c.App.Schedule(c.Context(), c.Actor, name(c))
		}),
		on("PUT /schedules/{name}", app.Editor, "Make or replace a schedule", func(c call, in app.Schedule) (app.Schedule, error) {
			if err := named(c, &in.Name); err != nil {
				return app.Schedule{}, err
			}
			return c.App.SaveSchedule(c.Context(), c.Actor, in)
		}),
		on("DELETE /schedules/{name}", app.Editor, "Delete a schedule", func(c call, _ none) (none, error) {
			return none{}, c.App.DeleteSchedule(c.Context(), c.Actor, name(c))
		}),
		on("POST /schedules/{name}/runs", app.Editor, "Queue a schedule's run now", func(c call, _ none) (app.Job, error) {
			return c.App.RunSchedule(c.Context(), c.Actor, name(c))
		}).answering(http.StatusAccepted),
		on("GET /notices", app.Viewer, "List the regressions and recoveries that schedules found", func(c call, page app.Page) ([]app.Notice, error) {
			return c.App.Notices(c.Context(), c.Actor, page)
		}),
		on("GET /channels", app.Editor, "List the channels for notices", func(c call, _ none) ([]app.Channel, error) {
			return c.App.Channels(c.Context(), c.Actor)
		}),
		on("PUT /channels/{name}", app.Admin, "Register or replace a channel", func(c call, in app.Channel) (app.Channel, error) {
			if err := named(c, &in.Name); err != nil {
				return app.Channel{}, err
			}
			return c.App.SaveChannel(c.Context(), c.Actor, in)
		}),
		on("DELETE /channels/{name}", app.Admin, "Delete a channel", func(c call, _ none) (none, error) {
			return none{}, c.App.DeleteChannel(c.Context(), c.Actor, name(c))
		}),
		on("POST /channels/{name}/test", app.Admin, "Send a test notice", func(c call, _ none) (none, error) {
			return none{}, c.App.TestChannel(c.Context(), c.Actor, name(c))
		}),
	}
}
