package ui

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report"
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/page"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/form"
)

func runRoutes() []kernel.Route {
	baseline := func(set bool, message string) handler {
		return func(v *visit) error {
			return v.done(v.App.Runs.SetBaseline(v.Context(), v.Actor, v.name(), set), "/runs/"+v.name(), message)
		}
	}
	return []kernel.Route{
		get("/new/run", app.Editor, showRunForm),
		post("/new/run", app.Editor, func(v *visit) error {
			request, err := readRequest(v.Form)
			if err != nil {
				return err
			}
			return v.start(request)
		}, showRunForm),
		get("/runs/{name}", app.Viewer, showRun),
		post("/runs/{name}/again", app.Editor, runAgain, showRun),
		post("/runs/{name}/stop", app.Editor, func(v *visit) error {
			_, err := v.App.Queue.Stop(v.Context(), v.Actor, v.name())
			return v.done(err, "/runs/"+v.name(), "")
		}, showRun),
		post("/runs/{name}/baseline", app.Editor, baseline(true, "Later runs of this suite on this target will be compared with this one."), showRun),
		post("/runs/{name}/no-baseline", app.Editor, baseline(false, "This run is no longer the baseline."), showRun),
	}
}

func showRunForm(v *visit) error {
	names, err := v.catalog()
	return show(v, "run-form", "Start a run", names, err)
}

func readRequest(f *form.Form) (request app.RunRequest, err error) {
	request = app.RunRequest{
		Suite: f.Get("suite"), Target: f.Get("target"),
		Also: slices.DeleteFunc(slices.Clone(f.Values["also"]), func(name string) bool { return name == f.Get("target") }),
		Settings: run.Settings{
			Models: f.Values["models"], JudgeModel: f.Get("judge_model"), Strict: f.Has("strict"),
			Match: f.Line("match"), Tags: f.Split("tags", ","), SkipTags: f.Split("skip_tags", ","), Label: f.Line("label"),
		},
	}
	for _, field := range []string{"suite", "target"} {
		if f.Get(field) == "" {
			return request, form.Invalid(field, "choose a %s", field)
		}
	}
	if request.MinPassRate, err = run.ParseShare("", f.Line("min_pass_rate")); err != nil {
		return request, form.Invalid("min_pass_rate", "enter a share such as 70%% or 0.7")
	}
	if f.Line("seed") != "" {
		request.Seed = new(int64)
		if *request.Seed, err = strconv.ParseInt(f.Line("seed"), 10, 64); err != nil {
			return request, form.Invalid("seed", "enter a whole number")
		}
	}
	if request.Vars, err = f.Settings("vars"); err != nil {
		return request, err
	}
	if request.Version, err = f.Count("version"); err == nil {
		request.Workers, err = f.Count("workers")
	}
	return request, err
}

func fillRequest(f *form.Form, r app.RunRequest) {
	f.SetSettings("vars", r.Vars)
	for name, value := range map[string]string{
		"suite": r.Suite, "target": r.Target, "judge_model": r.JudgeModel, "match": r.Match, "label": r.Label,
		"tags": strings.Join(r.Tags, ", "), "skip_tags": strings.Join(r.SkipTags, ", "),
	} {
		f.Set(name, value)
	}
	f.Values["also"], f.Values["models"] = r.Also, r.Models
	f.SetCount("version", r.Version)
	f.SetCount("workers", r.Workers)
	f.Tick("strict", r.Strict)
	if r.Seed != nil {
		f.Set("seed", strconv.FormatInt(*r.Seed, 10))
	}
	if r.MinPassRate != nil {
		f.Set("min_pass_rate", fmt.Sprintf("%.10g%%", *r.MinPassRate*100))
	}
}

func (v *visit) start(request app.RunRequest) error {
	job, err := v.App.Queue.Start(v.Context(), v.Actor, request)
	return v.done(err, "/runs/"+job.ID, "")
}

// runAgain repeats a run's request, on the suite's latest version.
func runAgain(v *visit) error {
	run, err := v.App.Runs.Get(v.Context(), v.Actor, v.name())
	if err != nil {
		return err
	}
	if run.Job == nil || run.Job.Draft != nil {
		return fault.Conflict.Errorf("a draft, or a run of the command line, cannot be repeated here")
	}
	run.Job.Request.Version = 0
	return v.start(run.Job.Request)
}

type runPage struct {
	app.Run
	Suite, Target, State string
	Verdict, Findings    template.HTML
	Formats              []report.Format
	Editable             []brokenTest
	// Standing is the present state of its suite on its target. It is nil until the run has ended.
	Standing *suiteState
	// Live is nil once the run has ended.
	Live *liveRun
}

type liveRun struct {
	app.Progress
	Summary result.Summary
	// Latest is the last report of the load that is going on.
	Latest *result.LoadProgress
	Charts []*chart.Chart
}

func showRun(v *visit) error {
	if job, err := v.App.Queue.Job(v.Context(), v.Actor, v.name()); err == nil && job.Draft != nil {
		return showDraft(v, job)
	}
	data, err := v.run()
	return show(v, "run", data.State+" · "+cmp.Or(data.Suite, data.ID), data, err)
}

func (v *visit) run() (data runPage, err error) {
	run, err := v.App.Runs.Get(v.Context(), v.Actor, v.name())
	if err != nil {
		return data, err
	}
	if data = (runPage{Run: run, Formats: report.Downloads}); run.Job != nil {
		data.Suite, data.Target, data.State = run.Job.Request.Suite, run.Job.Request.Target, sentence(string(run.Job.State))
	}
	if run.Report != nil {
		data.Suite, data.Target, data.State = run.Report.Suite, run.Report.Target, verdict(run.Report.Status).Text
		var shown *result.Run
		if shown, data.Editable, err = v.inPlainWords(run); err != nil {
			return data, err
		}
		if data.Verdict, data.Findings, err = page.Sections(shown); err != nil {
			return data, err
		}
	}
	if run.Report == nil && run.Job.State != app.Withdrawn || run.Report != nil && run.Report.Status == store.Running {
		data.Live, err = v.live(run)
	} else if data.Standing, err = v.state(data.Suite, data.Target, run.ID); run.Job != nil && run.Job.Regressed && run.Job.Status == result.Passed {
		data.State = "Regressed"
	}
	return data, err
}

func last[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

func (v *visit) live(run app.Run) (*liveRun, error) {
	const mostPoints, mostConversations, mostMessages = 600, 6, 10
	progress, err := v.App.Queue.Progress(v.Context(), v.Actor, run.ID)
	live := &liveRun{Progress: progress}
	if run.Report != nil {
		live.Summary = run.Report.Summary
	}
	live.Planned = max(live.Planned, live.Summary.Total+len(live.Tests))
	live.Conversations = last(live.Conversations, mostConversations)
	for i := range live.Conversations {
		live.Conversations[i].Messages = last(live.Conversations[i].Messages, mostMessages)
	}
	var series []result.Interval
	for _, live.Latest = range last(progress.Load, mostPoints) {
		series = append(series, live.Latest.Interval)
	}
	live.Charts = page.LoadCharts(series)
	return live, err
}
