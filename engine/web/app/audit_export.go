package app

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/report"
)

// Export writes as CSV every entry that the filter takes, whatever its page. For a spreadsheet it adds the
// column changes, and the byte order mark without which Excel reads UTF-8 as another encoding.
func (t *AuditTrail) Export(ctx context.Context, actor Actor, filter AuditFilter, forSpreadsheet bool, w io.Writer) error {
	filter.Page = Page{}
	if err := t.announce(ctx, &auditedAction{actor: actor, least: Admin, name: "audit.export", detail: jsonOf(filter)}); err != nil {
		return err
	}
	header := []string{"seq", "at", "actor", "token", "address", "action", "object", "outcome", "detail"}
	if forSpreadsheet {
		header[0] = "\uFEFF" + header[0]
		header = append(header, "changes")
	}
	out := csv.NewWriter(w) // It keeps its first error for Error.
	_ = out.Write(header)
	filter.Limit = math.MaxInt
	for before := int64(math.MaxInt64); ; {
		entries, err := t.search(ctx, filter, before)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			_ = out.Write(entry.cells()[:len(header)])
			before = entry.Seq
		}
		if out.Flush(); len(entries) == 0 || out.Error() != nil {
			return out.Error()
		}
	}
}

func (e AuditEntry) cells() []string {
	var changes []string
	for _, change := range e.Changes {
		changes = append(changes, change.String())
	}
	cells := []string{strconv.FormatInt(e.Seq, 10), e.At.Format(time.RFC3339Nano)}
	for _, text := range []string{e.Actor, e.Token, e.Address, e.Action, e.Object, string(e.Outcome), e.Detail, strings.Join(changes, " | ")} {
		cells = append(cells, report.TextCell(text))
	}
	return cells
}
