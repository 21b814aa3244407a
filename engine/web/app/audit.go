package app

import (
	"context"
	"database/sql/driver"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"modernc.org/sqlite"

	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app/fault"
)

// Outcome says how an action ended.
type Outcome string

// The outcomes.
const (
	Done Outcome = "done"
	// Refused: the actor was not allowed, or not known.
	Refused Outcome = "refused"
	// Failed: the input was wrong, or this server or the one that was called failed.
	Failed Outcome = "failed"
)

// AuditEntry is one line of the audit trail.
type AuditEntry struct {
	Seq   int64     `json:"seq"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	// Token names the API token that was used.
	Token   string `json:"token,omitempty"`
	Address string `json:"address,omitempty"`
	// Action is such as "target.save", or a request's method and route.
	Action  string  `json:"action"`
	Object  string  `json:"object,omitempty"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
	// Changes holds the earlier values of what the action changed or deleted.
	Changes []AuditChange `json:"changes,omitempty"`
}

// AuditFilter chooses entries. The zero value takes all.
type AuditFilter struct {
	// Text is words that must all be in the entry, in any order, field and letter case.
	Text  string `json:"q,omitempty"`
	Actor string `json:"actor,omitempty"`
	// Action is the start of one, such as "target".
	Action  string    `json:"action,omitempty"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	Page
}

// columns returns the time, actor, via, address, action, object and detail of the action's entry.
func (a *auditedAction) columns() []any {
	return []any{now().UnixMilli(), a.actor.String(), a.actor.Token, a.actor.Address, a.name, result.Shorten(a.object, maxLine), result.Shorten(a.detail, maxParagraph)}
}

func record(ctx context.Context, q querier, action *auditedAction, outcome Outcome) error {
	return exec(ctx, q, `INSERT INTO audit (at, actor, via, address, action, object, detail, outcome, changes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		append(action.columns(), outcome, jsonOf(action.changes))...)
}

// Refuse records why an action was not done, and returns that error. Of those who have not signed
// in it records only so many, since anyone could fill the disk.
func (t *AuditTrail) Refuse(ctx context.Context, actor Actor, action, object string, err error) error {
	refusal, outcome := fault.Of(err), Failed
	switch refusal.Kind {
	case fault.Unauthenticated, fault.Forbidden, fault.TooMany:
		outcome = Refused
	}
	if actor.Role != Nobody || t.refusals.take(time.Now(), quota{actor.Address, strangerRefusals}) {
		refused := &auditedAction{actor: actor, name: action, object: object, detail: refusal.Message}
		logFailure("writing the audit trail", record(context.WithoutCancel(ctx), t.db, refused, outcome))
	}
	return err
}

// Search returns the entries that the filter takes, newest first.
func (t *AuditTrail) Search(ctx context.Context, actor Actor, filter AuditFilter) ([]AuditEntry, error) {
	return read(ctx, t, actor, Admin, "audit.read", func() ([]AuditEntry, error) { return t.search(ctx, filter, math.MaxInt64) })
}

func (t *AuditTrail) search(ctx context.Context, f AuditFilter, before int64) ([]AuditEntry, error) {
	return docs[AuditEntry](ctx, t.db, `
		SELECT json_object('seq', seq, 'at', strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch'), 'actor', actor, 'token', via,
			'address', address, 'action', action, 'object', object, 'outcome', outcome, 'detail', detail, 'changes', json(changes))
		FROM audit WHERE seq < ?1 AND at >= ?2 AND (?3 OR at < ?4) AND (?5 = '' OR actor = ?5 COLLATE NOCASE) AND ?6 IN ('', outcome)
			AND substr(action, 1, length(?7)) = ?7
			AND (?8 = '' OR has_words(concat_ws(' ', actor, via, address, action, object, outcome, detail,
				(SELECT group_concat(atom, ' ') FROM json_tree(changes))), ?8))
		ORDER BY seq DESC LIMIT ?9 OFFSET ?10`,
		before, f.Since.UnixMilli(), f.Until.IsZero(), f.Until.UnixMilli(), f.Actor, f.Outcome, f.Action, f.Text, f.size(), f.Offset)
}

// The SQL function has_words(TEXT, WORDS) exists because SQLite's own lower and LIKE know the case of ASCII letters only.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("has_words", 2, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		folded := func(value driver.Value) string {
			text, _ := value.(string)
			return norm.NFC.String(cases.Fold().String(text))
		}
		text := folded(args[0])
		return !slices.ContainsFunc(strings.Fields(folded(args[1])), func(word string) bool { return !strings.Contains(text, word) }), nil
	})
}
