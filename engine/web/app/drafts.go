package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/author/fuzz"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/child"
)

// draftScript is the name of the script in a drafted suite.
const draftScript = "draft_test.star"

// Discovery is the kind of draft that looks for prompts which break a server, and keeps them as tests.
const Discovery = "discover"

// Fuzzing is the kind of draft that fuzzes a server, and keeps a test for each fault that it finds.
const Fuzzing = "fuzz"

// longestFuzzing bounds a request's Seconds.
const longestFuzzing = 600

// DraftKinds lists the kinds of draft.
var DraftKinds = append(slices.Clone(generate.Kinds), Discovery, Fuzzing)

// DraftRequest asks mcpe2e generate, discover or fuzz for a suite. Drafts are tried on the target.
type DraftRequest struct {
	// Suite is the name of a new one, so that no schedule runs a draft that nobody has read.
	// If it is taken when the draft ends, the job's gets a number.
	Suite  string `json:"suite"`
	Target string `json:"target"`
	// Kind is one of DraftKinds, and "functional" by default.
	Kind string `json:"kind,omitempty"`
	// Model is "" to draft from the schemas alone.
	Model string `json:"model,omitempty"`
	// AllowTools may be called, though they are not marked read-only.
	AllowTools []string `json:"allow_tools,omitempty"`
	// Args holds, by NAME or TOOL.NAME, the arguments that cannot be made up.
	Args map[string]string `json:"args,omitempty"`
	// Seconds is how long to fuzz, or 0 for a minute.
	Seconds int `json:"seconds,omitempty"`
}

// Draft is the part of a job that drafts a suite. Its Status is passed where the suite was saved or a
// search found nothing, failed where the suite has a failing test, and error where none could be made.
// Only a discovery or fuzzing has a run, which is filed under no target: it says nothing of readiness.
type Draft struct {
	DraftRequest
	// Log is the end of what the command said.
	Log string `json:"log,omitempty"`
	// Findings are those of a discovery or of fuzzing, with the tools that it reached.
	Findings string `json:"findings,omitempty"`
}

// StartDraft queues a draft, as Start does a run. Follow waits for it, and Stop stops it.
func (q *Queue) StartDraft(ctx context.Context, actor Actor, in DraftRequest) (Job, error) {
	defer q.nudge()
	in.Kind = cmp.Or(in.Kind, string(generate.Functional))
	action := &auditedAction{actor: actor, least: Editor, name: "draft.start", object: in.Suite, detail: jsonOf(in)}
	return write(ctx, q.audit, action, func(tx *sql.Tx) (Job, error) {
		if err := q.checkDraft(ctx, tx, in); err != nil {
			return Job{}, err
		}
		return admit(ctx, tx, action, Job{Request: RunRequest{Suite: in.Suite, Target: in.Target}, Draft: &Draft{DraftRequest: in}})
	})
}

func (q *Queue) checkDraft(ctx context.Context, db querier, in DraftRequest) error {
	if err := checkName(in.Suite); err != nil {
		return invalid("suite", "%v", err)
	}
	if _, err := q.targets.find(ctx, db, in.Target); err != nil {
		return blame("target", err)
	}
	if _, err := q.models.find(ctx, db, in.Model); err != nil && in.Model != "" {
		return blame("model", err)
	}
	switch taken, err := lastSuiteNamed(ctx, db, in.Suite); {
	case err != nil:
		return err
	case taken.Name != "":
		return invalid("suite", "the name %s is taken, and a draft makes a new suite", taken.Name)
	case !slices.Contains(DraftKinds, in.Kind):
		return invalid("kind", "a draft's kind is one of %s", strings.Join(DraftKinds, ", "))
	case (in.Kind == string(generate.Agent) || in.Kind == Discovery) && in.Model == "":
		return invalid("model", "this kind of draft needs a model")
	case in.Kind == Discovery && len(in.Args) > 0:
		return invalid("args", "a discovery takes no arguments: its model chooses them")
	case in.Kind == Fuzzing && in.Model != "":
		return invalid("model", "fuzzing uses no model")
	case in.Seconds < 0 || in.Seconds > longestFuzzing:
		return invalid("seconds", "fuzzing lasts from 1 to %d seconds", longestFuzzing)
	}
	return checkLength("request", jsonOf(in), 10*maxParagraph)
}

// drafted is what the command of a draft left.
type drafted struct {
	exit  child.Exit
	files []File
	// Only a discovery or fuzzing has the rest.
	findings string
	report   *result.Run
}

// draft runs a job until it ends or ctx does, and saves its suite and its report.
func (e *executor) draft(ctx context.Context, job Job) error {
	made, err := e.generate(ctx, job)
	lasting := context.WithoutCancel(ctx)
	if made.report != nil {
		made.report.ID, made.report.Target = job.ID, ""
		err = errors.Join(err, e.history.Save(lasting, made.report))
	}
	status, log := result.Errored, errors.Join(err, made.exit.Err(true))
	switch {
	case ctx.Err() != nil:
		status, log = result.Interrupted, context.Cause(ctx)
	case err == nil && len(made.files) == 0 && made.exit.Code == result.ExitPassed:
		status = result.Passed
	case len(made.files) > 0:
		name, err := e.saveDraft(lasting, job, made.files)
		if err == nil && name != job.Draft.Suite {
			log = errors.Join(log, fmt.Errorf("the name %s was taken meanwhile, so the draft is saved as %s", job.Draft.Suite, name))
			_, err = e.advance(lasting, job.ID, Running, func(job *Job) { job.Draft.Suite, job.Request.Suite = name, name })
		}
		if log = errors.Join(log, err); err == nil {
			if status = result.Failed; made.exit.Code == result.ExitPassed {
				status = result.Passed
			}
		}
	}
	return e.endDraft(lasting, job.ID, status, log, made.findings)
}

// saveDraft saves files as a new suite, and returns its name: the one that was asked for or, if that is taken by now, one with a number.
func (e *executor) saveDraft(ctx context.Context, job Job, files []File) (string, error) {
	action := &auditedAction{actor: Actor{Name: job.By, Role: Editor}, name: "suite.save", object: job.Draft.Suite}
	version, err := write(ctx, e.suites.audit, action, func(tx *sql.Tx) (Version, error) {
		for number := 2; ; number++ {
			taken, err := lastSuiteNamed(ctx, tx, action.object)
			if err != nil {
				return Version{}, err
			} else if taken.Name == "" {
				return saveSuite(ctx, tx, action, SuiteInput{Name: action.object, Message: "Drafted from " + job.Draft.Target, Files: files})
			}
			action.object = fmt.Sprintf("%.56s-%d", job.Draft.Suite, number) // a name has at most 64 characters
		}
	})
	return version.Suite, err
}

func (e *executor) endDraft(ctx context.Context, id string, status result.Status, log error, findings string) error {
	_, err := e.advance(ctx, id, Running, func(job *Job) {
		if job.State, job.EndedAt, job.Status, job.Draft.Findings = Ended, now(), status, findings; log != nil {
			job.Draft.Log = log.Error()
		}
	})
	return errors.Join(err, os.RemoveAll(filepath.Join(e.children.workFolder(), id)))
}

func (e *executor) generate(ctx context.Context, job Job) (made drafted, err error) {
	scratch, err := e.children.scratch(job.ID)
	if err != nil {
		return made, err
	}
	reach, err := e.children.reachOf(ctx, job.Request.targets())
	if err != nil {
		return made, err
	}
	in, reportFile := job.Draft, filepath.Join(scratch, "report.json")
	args := commandLine{"generate", in.Target, "--out=" + draftScript, "--kind=" + in.Kind}
	switch in.Kind {
	case Discovery:
		args = commandLine{Discovery, in.Target, "--out=" + draftScript, "--json=" + reportFile}
	case Fuzzing:
		// The suite has a failing test for each warning too, so the job must not pass with one.
		args = commandLine{Fuzzing, in.Target, "--out=" + draftScript, "--json=" + reportFile, "--strict", "--no-save"}
		args.add("max-time", cmp.Or(time.Duration(in.Seconds)*time.Second, fuzz.DefaultMaxTime).String())
	}
	args.add("model", in.Model)
	args.add("allow-tool", in.AllowTools...)
	for _, name := range slices.Sorted(maps.Keys(in.Args)) {
		args.add("arg", fmt.Sprintf("%s=%s", name, in.Args[name]))
	}
	// A load that is being tried keeps to its own small limits, which the caps must cover.
	reach.AllowLoad = reach.AllowLoad && reach.maxVUs >= generate.TrialLimits.MaxVUs && reach.maxLoadSeconds >= int(generate.TrialLimits.MaxDuration.Seconds())
	spec, err := e.children.confined(scratch, nil, &reach.Confinement, args...)
	if err != nil {
		return made, err
	}
	var output strings.Builder
	spec.Stdout = &output
	if made.exit, err = child.Run(ctx, spec); err != nil || made.exit.Overrun != nil {
		return made, err
	}
	if _, err := os.Stat(reportFile); !errors.Is(err, fs.ErrNotExist) {
		if made.report, err = result.ReadReport(reportFile); err != nil {
			return made, err
		}
		made.findings = output.String()
	}
	written, err := os.ReadDir(spec.Dir)
	for _, entry := range written {
		content, err := os.ReadFile(filepath.Join(spec.Dir, entry.Name()))
		if err != nil {
			return made, err
		}
		made.files = append(made.files, FileOf(entry.Name(), content))
	}
	return made, err
}
