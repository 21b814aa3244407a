package ui

import (
	"time"

	"mcpe2e/engine/web/app"
)

type auditPage struct {
	Entries []app.AuditEntry
	Pager   pager
	Export  string
}

// day reads a date field in UTC, and returns the start of a day so many later.
// A browser sends a date or nothing; nothing is the zero time.
func (v *visit) day(field string, later int) time.Time {
	day, err := time.Parse(time.DateOnly, v.Form.Get(field))
	if err != nil {
		v.Form.Del(field)
		return time.Time{}
	}
	return day.AddDate(0, 0, later)
}

func (v *visit) auditFilter() app.AuditFilter {
	return app.AuditFilter{Text: v.Form.Line("q"), Outcome: app.Outcome(v.Form.Get("outcome")), Since: v.day("since", 0), Until: v.day("until", 1), Page: v.listPage()}
}

func showAudit(v *visit) error {
	entries, err := v.App.Audit.Search(v.Context(), v.Actor, v.auditFilter())
	data := auditPage{Export: link("/audit.csv", "q", v.Form.Line("q"), "outcome", v.Form.Get("outcome"), "since", v.Form.Get("since"), "until", v.Form.Get("until"))}
	data.Entries, data.Pager = paged(v, entries)
	return show(v, "audit", "Audit trail", data, err)
}

func exportAudit(v *visit) error {
	v.W.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.W.Header().Set("Content-Disposition", "attachment; filename=mcpe2e-audit.csv")
	return v.App.Audit.Export(v.Context(), v.Actor, v.auditFilter(), true, v.W)
}
