package ui

import (
	"cmp"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/form"
)

func scheduleRoutes(a *app.App) []kernel.Route {
	return []kernel.Route{
		get("/schedules", app.Viewer, showSchedules),
		get("/new/schedule", app.Editor, showScheduleForm),
		post("/new/schedule", app.Editor, saveSchedule, showScheduleForm),
		get("/schedules/{name}", app.Editor, showScheduleForm),
		post("/schedules/{name}", app.Editor, saveSchedule, showScheduleForm),
		post("/schedules/{name}/pause", app.Editor, pause(true, "The schedule is paused."), showSchedules),
		post("/schedules/{name}/resume", app.Editor, pause(false, "The schedule goes on."), showSchedules),
		post("/schedules/{name}/run", app.Editor, func(v *visit) error {
			job, err := v.App.Schedules.RunNow(v.Context(), v.Actor, v.name())
			return v.done(err, "/runs/"+job.ID, "")
		}, showSchedules),
		post("/schedules/{name}/delete", app.Editor, onName(a.Schedules.Delete, "/schedules", "The schedule is deleted."), showSchedules),
	}
}

type schedulesPage struct {
	Schedules []app.Schedule
	Notices   []app.Notice
	Pager     pager
}

func showSchedules(v *visit) (err error) {
	var data schedulesPage
	if data.Schedules, err = v.App.Schedules.List(v.Context(), v.Actor); err != nil {
		return err
	}
	notices, err := v.App.Notices.List(v.Context(), v.Actor, v.listPage())
	data.Notices, data.Pager = paged(v, notices)
	return show(v, "schedules", "Schedules", data, err)
}

type scheduleForm struct {
	catalog
	// Name is "" for a new schedule.
	Name     string
	Channels []string
	// Without Next, Why says what is wrong with the times.
	Next []time.Time
	Why  string
}

func showScheduleForm(v *visit) (err error) {
	data, title := scheduleForm{Name: v.name()}, "New schedule"
	if data.catalog, err = v.catalog(); err != nil {
		return err
	}
	channels, err := v.App.Channels.List(v.Context(), v.Actor)
	if err != nil {
		return err
	}
	data.Channels = namesOf(channels, func(channel app.Channel) string { return channel.Name })
	if data.Name != "" {
		schedule, err := v.App.Schedules.Get(v.Context(), v.Actor, data.Name)
		if title = "Edit " + data.Name; err == nil {
			v.edit(func(f *form.Form) {
				fillRequest(f, schedule.Run)
				f.Set("cron", schedule.Cron)
				f.Set("time_zone", schedule.TimeZone)
				f.Tick("paused", schedule.Paused)
				f.Values["channels"] = schedule.Channels
			})
		} else if v.fresh() || !missing(err) { // what was typed outlives a deleted schedule
			return err
		}
	}
	v.suggest("cron", "0 6 * * *")
	if data.Next, err = app.NextTimes(v.Form.Line("cron"), cmp.Or(v.Form.Line("time_zone"), "UTC"), time.Now(), 3); err != nil {
		data.Why = err.Error()
	}
	return render(v, "schedule-form", title, data)
}

func saveSchedule(v *visit) (err error) {
	f := v.Form
	if f.Has("preview") {
		return showScheduleForm(v)
	}
	schedule := app.Schedule{Name: cmp.Or(v.name(), f.Line("name")), Cron: f.Line("cron"), TimeZone: f.Line("time_zone"), Paused: f.Has("paused"), Channels: f.Values["channels"]}
	if schedule.Run, err = readRequest(f); err != nil {
		return err
	}
	if v.name() == "" {
		if err := vacant(v, "schedule", schedule.Name, v.App.Schedules.Get); err != nil {
			return err
		}
	}
	_, err = v.App.Schedules.Save(v.Context(), v.Actor, schedule)
	return v.done(err, "/schedules", "The schedule is saved.")
}

func pause(paused bool, message string) handler {
	return func(v *visit) error {
		schedule, err := v.App.Schedules.Get(v.Context(), v.Actor, v.name())
		if schedule.Paused = paused; err == nil {
			_, err = v.App.Schedules.Save(v.Context(), v.Actor, schedule)
		}
		return v.done(err, "/schedules", message)
	}
}
