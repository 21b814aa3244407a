package app

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"time"

	"mcpe2e/engine/report"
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
	// Failed: the input was wrong, or the server failed.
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
}

// AuditFilter chooses entries. The zero value takes all.
type AuditFilter struct {
	// Text is looked for in every field, whatever its case.
	Text  string `json:"q,omitempty"`
	Actor string `json:"actor,omitempty"`
	// Action is the start of one, such as "target".
	Action  string    `json:"action,omitempty"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	Page
}

func record(ctx context.Context, q querier, action *auditedAction, outcome Outcome) error {
	return exec(ctx, q, `INSERT INTO audit (at, actor, via, address, action, object, outcome, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		now().UnixMilli(), action.actor.String(), action.actor.Token, action.actor.Address, action.name,
		result.Shorten(action.object, maxLine), outcome, result.Shorten(action.detail, maxParagraph))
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
			'address', address, 'action', action, 'object', object, 'outcome', outcome, 'detail', detail)
		FROM audit WHERE seq < ?1 AND at >= ?2 AND (?3 OR at < ?4) AND (?5 = '' OR actor = ?5 COLLATE NOCASE) AND ?6 IN ('', outcome)
			AND substr(action, 1, length(?7)) = ?7
			AND (?8 = '' OR instr(lower(concat_ws(' ', actor, via, address, action, object, outcome, detail)), lower(?8)))
		ORDER BY seq DESC LIMIT ?9 OFFSET ?10`,
		before, f.Since.UnixMilli(), f.Until.IsZero(), f.Until.UnixMilli(), f.Actor, f.Outcome, f.Action, f.Text, f.size(), f.Offset)
}

// Export writes as CSV every entry that the filter takes, whatever its page.
func (t *AuditTrail) Export(ctx context.Context, actor Actor, filter AuditFilter, w io.Writer) error {
	filter.Page = Page{}
	if err := t.announce(ctx, &auditedAction{actor: actor, least: Admin, name: "audit.export", detail: jsonOf(filter)}); err != nil {
		return err
	}
	out := csv.NewWriter(w) // It keeps its first error for Error.
	_ = out.Write([]string{"seq", "at", "actor", "token", "address", "action", "object", "outcome", "detail"})
	filter.Limit = math.MaxInt
	for before := int64(math.MaxInt64); ; {
		entries, err := t.search(ctx, filter, before)
		if err != nil {
			return err
		}
		for _, e := range entries {
			row := []string{strconv.FormatInt(e.Seq, 10), e.At.Format(time.RFC3339Nano)}
			for _, text := range []string{e.Actor, e.Token, e.Address, e.Action, e.Object, string(e.Outcome), e.Detail} {
				row = append(row, report.TextCell(text))
			}
			_ = out.Write(row)
			before = e.Seq
		}
		if out.Flush(); len(entries) == 0 || out.Error() != nil {
			return out.Error()
		}
	}
}
