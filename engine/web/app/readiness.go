package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcpe2e/engine/report/view"
)

// Answer is one to "are we ready?".
type Answer string

// The answers, best first. The worst of a target's suites is the target's.
const (
	Ready    Answer = "ready"
	Unknown  Answer = "unknown"
	NotReady Answer = "not_ready"
)

var answers = []Answer{Ready, Unknown, NotReady}

// Readiness is where a target stands.
type Readiness struct {
	Target Target `json:"target"`
	Answer Answer `json:"answer"`
	// Reason is that of the suite which decides.
	Reason string `json:"reason"`
	// Suites are those that count for it, and LeftOut those that an editor said do not. Both are by name.
	Suites  []Standing `json:"suites"`
	LeftOut []Standing `json:"left_out,omitempty"`
}

// Assessor works out from the history where each suite stands on each target.
type Assessor struct {
	db      *sql.DB
	audit   *AuditTrail
	targets *Targets

	mu     sync.Mutex
	ledger ledger
}

// List answers for each target.
func (a *Assessor) List(ctx context.Context, actor Actor) ([]Readiness, error) {
	registered, err := a.targets.List(ctx, actor)
	if err != nil {
		return nil, err
	}
	all := make([]Readiness, len(registered))
	for i, target := range registered {
		if all[i], err = a.readiness(ctx, a.db, target); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Get answers for the target of a name.
func (a *Assessor) Get(ctx context.Context, actor Actor, name string) (Readiness, error) {
	target, err := a.targets.Get(ctx, actor, name)
	if err != nil {
		return Readiness{}, err
	}
	return a.readiness(ctx, a.db, target)
}

// Of returns the standing of a suite, whether or not it counts, or nil if it has none.
func (r Readiness) Of(suite string) *Standing {
	all := slices.Concat(r.Suites, r.LeftOut)
	if i := slices.IndexFunc(all, func(s Standing) bool { return s.Suite == suite }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (a *Assessor) readiness(ctx context.Context, q querier, target Target) (Readiness, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := Readiness{Target: target, Answer: Unknown, Reason: "no suite has run on it", Suites: []Standing{}}
	counts, err := a.suitesOf(ctx, q, target.Name)
	if err != nil {
		return r, err
	}
	for _, suite := range slices.Sorted(maps.Keys(counts)) {
		standing, err := a.standing(ctx, q, target, suite, a.ledger.runs[placement{suite, target.Name}])
		if err != nil {
			return r, err
		}
		if counts[suite] {
			r.Suites = append(r.Suites, standing)
		} else {
			r.LeftOut, r.Reason = append(r.LeftOut, standing), "no suite counts for it"
		}
	}
	if len(r.Suites) > 0 {
		deciding := worst(r.Suites)
		if r.Answer, r.Reason = deciding.Answer, deciding.Suite+" "+deciding.Reason; r.Answer == Ready {
			r.Reason = view.Plural(len(r.Suites), "suite") + " passed"
		}
	}
	return r, nil
}

// suitesOf updates the ledger, and returns whether each suite counts that has run on a target or was chosen for it.
func (a *Assessor) suitesOf(ctx context.Context, q querier, target string) (map[string]bool, error) {
	choices, choicesErr := docs[SuiteChoice](ctx, q, `SELECT json_object('suite', suite, 'counts', json(iif(counts, 'true', 'false'))) FROM counted WHERE target = ?`, target)
	deleted, err := docs[string](ctx, q, `SELECT json_quote(name) FROM suites WHERE archived`)
	if err = cmp.Or(choicesErr, err, a.ledger.update(ctx, q)); err != nil {
		return nil, err
	}
	counts := map[string]bool{}
	for place := range a.ledger.runs {
		if place.target == target {
			counts[place.suite] = true
		}
	}
	for _, choice := range choices {
		counts[choice.Suite] = choice.Counts
	}
	for _, suite := range deleted {
		delete(counts, suite)
	}
	return counts, nil
}

// SuiteChoice says whether a suite counts for a target.
type SuiteChoice struct {
	Suite  string `json:"suite"`
	Counts bool   `json:"counts"`
}

// Choose leaves a suite out of a target's answer, or makes it count even before it has run there.
func (a *Assessor) Choose(ctx context.Context, actor Actor, targetName string, choice SuiteChoice) error {
	action := &auditedAction{actor: actor, least: Editor, name: "readiness.choose", object: targetName, detail: choice.Suite}
	return a.audit.change(ctx, action, func(tx *sql.Tx) error {
		target, err := a.targets.find(ctx, tx, targetName)
		if err != nil {
			return err
		}
		before, err := a.readiness(ctx, tx, target)
		if err != nil {
			return err
		}
		if _, err := suiteOf(ctx, tx, choice.Suite); err != nil && before.Of(choice.Suite) == nil {
			return blame("suite", err)
		}
		counted := slices.ContainsFunc(before.Suites, func(s Standing) bool { return s.Suite == choice.Suite })
		action.changes = changesOf(SuiteChoice{choice.Suite, counted}, choice)
		return exec(ctx, tx, `REPLACE INTO counted VALUES (?, ?, ?)`, target.Name, choice.Suite, choice.Counts)
	})
}

// SetAside takes a run out of the state of its suite, for good. It is for a failure with settings that will not be used again.
func (a *Assessor) SetAside(ctx context.Context, actor Actor, id string) error {
	action := &auditedAction{actor: actor, least: Editor, name: "run.set_aside", object: id}
	return a.audit.change(ctx, action, func(tx *sql.Tx) error {
		run, err := loadIfSaved(ctx, a.ledger.history, id)
		if run == nil {
			return cmp.Or(err, notFound("saved run", id))
		}
		standing, err := a.standingOf(ctx, tx, placement{run.Suite, run.Target})
		if err != nil {
			return err
		}
		if standing.Run.ID != id || !standing.CanSetAside {
			return conflict("a run can be set aside only while it keeps its suite from being ready, and the whole suite has run since")
		}
		action.detail = run.Suite + " on " + run.Target + " " + standing.Reason
		return exec(ctx, tx, `INSERT INTO set_aside VALUES (?)`, id)
	})
}

// standingOf returns the state of one suite on a target.
func (a *Assessor) standingOf(ctx context.Context, q querier, place placement) (Standing, error) {
	target, err := a.targets.find(ctx, q, place.target)
	if err != nil {
		return Standing{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.ledger.update(ctx, q); err != nil {
		return Standing{}, err
	}
	return a.standing(ctx, q, target, place.suite, a.ledger.runs[place])
}

// RunsInUse returns the ids of the runs that the app in a folder needs: its baselines, and those that
// its answers rest on. It returns none where no app has been there.
func RunsInUse(ctx context.Context, folder string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(folder, DatabaseName)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	a, err := Open(ctx, Options{Folder: folder})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	ids, err := docs[string](ctx, a.db, `SELECT json_quote(run) FROM baselines`)
	err = errors.Join(err, a.Readiness.ledger.update(ctx, a.db))
	for _, runs := range a.Readiness.ledger.runs {
		for _, run := range runs {
			ids = append(ids, run.ID, cmp.Or(run.job.HeldTo, run.ID))
		}
	}
	return ids, err
}
