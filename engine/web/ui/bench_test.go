package ui_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result/resulttest"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// crowded gives an app with 10 targets, 10 suites, and 10,000 runs of 20 tests each.
func crowded(b *testing.B) *app.App {
	ctx, folder := b.Context(), b.TempDir()
	a := must(app.Open(ctx, app.Options{Folder: folder, BaseURL: "http://127.0.0.1"}))
	b.Cleanup(func() { must(0, a.Close()) })
	must(a.Start(ctx))() // which makes the key; stopped at once, so that no schedule runs
	history := must(store.Open(ctx, folder))
	defer history.Close()
	var tests strings.Builder
	for i := range 10 {
		name := fmt.Sprint("n", i)
		must(a.Targets.Save(ctx, app.Operator, app.Target{Name: name, Connection: app.Connection{Address: app.Address{Demo: true}}}))
		must(a.Suites.Save(ctx, app.Operator, app.SuiteInput{Name: name, Files: []app.File{{Path: resulttest.File, Text: "def test_a(): pass\n"}}}))
		must(a.Schedules.Save(ctx, app.Operator, app.Schedule{Name: name, Cron: "@daily", Run: app.RunRequest{Suite: name, Target: name}}))
		fmt.Fprintf(&tests, "a%d=P b%d=P ", i, i)
	}
	for i := range 10_000 {
		run := resulttest.Run(fmt.Sprint("run", i), tests.String())
		run.Suite, run.Target, run.StartedAt = fmt.Sprint("n", i%10), fmt.Sprint("n", i/10%10), time.Now()
		must(0, history.Save(ctx, run))
	}
	return a
}

func BenchmarkPagesWithTenThousandRuns(b *testing.B) {
	a := crowded(b)
	_, token, _ := strings.Cut(must(a.Accounts.FirstAdminLink(b.Context())).URL, "token=")
	session := must(a.Accounts.UseLink(b.Context(), app.Actor{}, app.Welcome{Token: token, Email: "admin@example.com", Password: "a long enough password"}))
	handler := must(kernel.New(kernel.Options{App: a, Routes: ui.Routes(a), ErrorPage: ui.ErrorPage}))
	for path := range strings.FieldsSeq(`/ /targets /targets/n1 /targets/n1/edit /new/target /suites /suites/n1 /suites/n1/versions /suites/n1/diff
		/suites/n1/file?file=a_test.star /new/suite /suites/draft/new /build/test /build/benchmark /build/load /runs /runs?offset=9950 /runs?suite=n1&target=n1
		/runs?status=failed /runs/run5000 /runs/run5000/compare /new/run /schedules /schedules/n1 /users /models /channels /audit /account`) {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
				request.AddCookie(&http.Cookie{Name: "mcpe2e_session", Value: session.Secret})
				if handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
					b.Fatalf("got status %d", answer.Code)
				}
			}
		})
	}
}
