//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpe2e/engine/web/app"
)

func TestTheAuditExportOpensInLibreOffice(t *testing.T) {
	_, admin := serve(t)
	for _, description := range []string{"Müller à Zürich 東京", "other"} {
		admin.Want(200, "PUT /targets/shop", app.Target{Description: description, Connection: app.Connection{Address: app.Address{Demo: true}}})
	}
	admin.Want(404, "DELETE /targets/=1+1", nil)
	export := write(t, "audit.csv", admin.Do("GET", "/audit.csv", nil).Body)

	// Only the comma and the quote are given, so LibreOffice detects the encoding. With no options at all,
	// its converter takes every file for Latin-1.
	output(t, "soffice", "--headless", "--infilter=CSV:44,34", "--convert-to", "fods", "--outdir", filepath.Dir(export), export)
	_, sheet, _ := strings.Cut(string(must(os.ReadFile(strings.TrimSuffix(export, "csv")+"fods"))), "<office:body>")
	for _, text := range []string{"<text:p>seq</text:p>", "description: &quot;Müller à Zürich 東京&quot; → &quot;other&quot;", "=1+1"} {
		if !strings.Contains(sheet, text) {
			t.Errorf("the sheet lacks %s: %s", text, sheet)
		}
	}
	if strings.Contains(sheet, "table:formula") {
		t.Error("a cell became a formula")
	}
}
