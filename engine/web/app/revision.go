package app

import (
	"context"
	"slices"
	"strings"

	"mcpe2e/engine/web/app/fault"
)

// Revision is the version of all stored data: the number of the latest entry of the audit trail.
// Every change writes an entry in its own transaction, so one number serves every form.
type Revision int64

// Revision returns the current one. Read it before the data that a page shows.
func (t *AuditTrail) Revision(ctx context.Context) (revision Revision, err error) {
	err = t.db.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM audit`).Scan(&revision)
	return revision, err
}

// StaleError refuses a change to something that has changed since Actor.Seen.
type StaleError struct {
	// Kind is such as "target".
	Kind string
	// Changes are the latest of those that the actor has not seen, newest first.
	Changes []AuditEntry
}

func (e *StaleError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the error that the user is shown.
func (e *StaleError) Unwrap() error {
	subject := e.Kind + " " + e.Changes[0].Object
	switch e.Kind {
	case "baseline":
		subject = "baseline"
	case "readiness":
		subject = "choice of suites for " + e.Changes[0].Object
	}
	return fault.Conflict.Errorf("the %s has changed since you opened the page, so nothing was done", subject)
}

// harmlessVerbs end the names of the actions that neither overwrite an edit nor make a form stale.
// Every other action is checked, so a new one is safe by default.
var harmlessVerbs = []string{"inspect", "call", "test", "start", "stop", "skip", "open", "close", "link", "password", "welcome"}

// checkSeen returns a *StaleError if the action's object has changed since its actor's form was drawn.
func checkSeen(ctx context.Context, q querier, action *auditedAction) error {
	kind, verb, _ := strings.Cut(action.name, ".")
	if action.actor.Seen == nil || action.object == "" || slices.Contains(harmlessVerbs, verb) {
		return nil
	}
	changes, err := docs[AuditEntry](ctx, q, `
		SELECT json_object('at', strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch'), 'actor', actor, 'action', action, 'object', object, 'detail', detail,
			'changes', json(changes))
		FROM audit WHERE seq > ?1 AND outcome = ?2 AND object = ?3 COLLATE NOCASE AND action LIKE ?4 || '.%'
			AND substr(action, length(?4) + 2) NOT IN (SELECT value FROM json_each(?5))
		ORDER BY seq DESC LIMIT 5`, *action.actor.Seen, Done, action.object, kind, jsonOf(harmlessVerbs))
	if err != nil || len(changes) == 0 {
		return err
	}
	return &StaleError{kind, changes}
}
