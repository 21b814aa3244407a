package watch

import (
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/child"
)

// rerun is one run.
type rerun struct {
	*child.Process[result.Event]
	scripts []string
	display Display
	fold    result.Fold
	started bool
}

func startRerun(spec run.Spec, scripts []string, display Display) (*rerun, error) {
	spec.Paths, spec.Watched = scripts, true
	process, err := run.Start(spec, child.Command{})
	if err != nil {
		return nil, err
	}
	return &rerun{Process: process, scripts: scripts, display: display}, nil
}

func (r *rerun) observe(event result.Event) {
	r.started = true
	r.fold.Add(event)
	r.display.Observe(event)
}

// finish shows the summary. Its error holds what a process that went wrong had to say.
func (r *rerun) finish() (*result.Run, error) {
	exit := r.Wait()
	run := r.fold.Run()
	if r.started {
		r.display.Finish(run)
	}
	return run, exit.Err(run.Status != result.Interrupted)
}
