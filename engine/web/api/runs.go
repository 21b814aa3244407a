package api

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
)

// keepAlive is how often a quiet stream says something, so that no proxy ends it.
const keepAlive = 15 * time.Second

func id(c call) string { return c.R.PathValue("id") }

type compareQuery struct {
	With string `json:"with"`
}

type reportQuery struct {
	// Inline shows the report, in a tab or a frame, rather than download it.
	Inline bool `json:"inline"`
}

func runEndpoints(a *app.App) []*endpoint {
	var reportNames, reportMedia []string
	for _, format := range report.Downloads {
		reportNames, reportMedia = append(reportNames, format.Name), append(reportMedia, format.ContentType)
	}
	return []*endpoint{
		on("GET /runs", app.Viewer, "List runs, newest first", withInput(a.Runs.List)),
		on("POST /runs", app.Editor, "Queue a run", withInput(a.Queue.Start)).answering(http.StatusAccepted),
		on("POST /drafts", app.Editor, "Queue the drafting of a new suite; follow and stop it as a run", withInput(a.Queue.StartDraft)).answering(http.StatusAccepted),
		on("GET /jobs/{id}", app.Viewer, "Read how far a run or a draft has come", withPath("id", a.Queue.Job)),
		on("GET /queue", app.Viewer, "List the runs that are going on or waiting", list(a.Queue.List)),
		on("GET /runs/{id}", app.Viewer, "Read a run, with its report so far", withPath("id", a.Runs.Get)),
		on("POST /runs/{id}/stop", app.Editor, "Stop a run", withPath("id", a.Queue.Stop)).answering(http.StatusAccepted),
		on("GET /runs/{id}/events", app.Viewer, "Follow a run's events; the last is named end, and holds its job", streamEvents).writing("text/event-stream"),
		on("GET /runs/{id}/comparison", app.Viewer, "Compare with a run; by default the baseline, else the run before", func(c call, in compareQuery) (*result.Comparison, error) {
			return c.App.Runs.Compare(c.Context(), c.Actor, id(c), in.With)
		}),
		on("PUT /runs/{id}/baseline", app.Editor, "Make a run the baseline of its suite on its target", func(c call, _ none) (none, error) {
			return none{}, c.App.Runs.SetBaseline(c.Context(), c.Actor, id(c), true)
		}),
		on("DELETE /runs/{id}/baseline", app.Editor, "Let a run be the baseline no longer", func(c call, _ none) (none, error) {
			return none{}, c.App.Runs.SetBaseline(c.Context(), c.Actor, id(c), false)
		}),
		on("POST /runs/{id}/set-aside", app.Editor, "Stop a failure with other settings from keeping its suite from being ready", noContent("id", a.Readiness.SetAside)),
		on("GET /runs/{id}/report/{format}", app.Viewer, "Download a report: "+strings.Join(reportNames, ", "), downloadReport).writing(reportMedia...),
	}
}

func attach(c call, file, contentType string) {
	c.W.Header().Set("Content-Type", contentType)
	c.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file}))
}

func downloadReport(c call, in reportQuery) (none, error) {
	run, format, err := c.App.Runs.Report(c.Context(), c.Actor, id(c), c.R.PathValue("format"))
	if err != nil {
		return none{}, err
	}
	attach(c, "mcpe2e-"+run.ID+"."+format.Extension, format.ContentType)
	if in.Inline {
		// The HTML report brings a policy of its own, and the sandbox keeps it from the session.
		c.W.Header().Del("Content-Disposition")
		c.W.Header().Del("Cross-Origin-Opener-Policy") // browsers refuse it on a sandboxed page
		c.W.Header().Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'self'")
	}
	return none{}, format.Render(c.W, run)
}

// streamEvents speaks server-sent events. A browser that reconnects goes on from Last-Event-ID.
func streamEvents(c call, _ none) (none, error) {
	job, err := c.App.Queue.Job(c.Context(), c.Actor, id(c))
	if err != nil {
		return none{}, err
	}
	c.W.Header().Set("Content-Type", "text/event-stream")
	c.W.Header().Set("X-Accel-Buffering", "no")
	stream := &eventStream{w: c.W}
	defer stream.close()
	stream.ping()
	seen, _ := strconv.Atoi(c.R.Header.Get("Last-Event-ID")) // without one, from the start
	err = c.App.Queue.Follow(c.Context(), c.Actor, job.ID, seen, func(number int, event result.Event) error {
		return send(stream, fmt.Sprintf("id: %d", number), event)
	})
	if err != nil {
		return none{}, err
	}
	if job, err = c.App.Queue.Job(c.Context(), c.Actor, job.ID); err != nil {
		return none{}, err
	}
	return none{}, send(stream, "event: end", job)
}

type eventStream struct {
	mu sync.Mutex
	// w is nil once the handler has returned.
	w http.ResponseWriter
}

func (s *eventStream) write(message string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		return http.ErrHandlerTimeout
	}
	if _, err := fmt.Fprint(s.w, message, "\n\n"); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

func (s *eventStream) ping() {
	if s.write(":") == nil {
		time.AfterFunc(keepAlive, s.ping)
	}
}

func (s *eventStream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.w = nil
}

func send[T any](stream *eventStream, field string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return stream.write(field + "\ndata: " + string(data))
}
