package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/report"
	"mcpe2e/engine/report/page"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/jsonfile"
)

// ReadMatrix reads a file that can be part of a site.
func ReadMatrix(path string) (*matrix.Matrix, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := matrix.Read(raw)
	if err == nil && m.Metadata.RunStatus == result.Interrupted {
		err = errors.New("its run was interrupted")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Build adds matrices, of which there is at least one, to the history that a folder keeps, and draws the newest of all.
// base is the URL at which the folder will be served, or "". A server that has left the registry keeps its last page.
func Build(folder, base string, added []*matrix.Matrix) error {
	save := func(name string, draw func(io.Writer) error) error {
		return host.Replace(filepath.Join(folder, name), draw)
	}
	for _, m := range added {
		if err := save("history/"+m.Metadata.RunID+".json", func(w io.Writer) error { return jsonfile.Write(w, m) }); err != nil {
			return err
		}
	}
	history, err := readHistory(filepath.Join(folder, "history"))
	if err != nil {
		return err
	}
	newest, tables := history[len(history)-1], historyTables(history)
	if base != "" {
		base = strings.TrimSuffix(base, "/") + "/"
	}
	embed := func(badge, page string) string {
		return fmt.Sprintf("[![MCP compatibility](%s)](%s)", base+badge, base+page)
	}
	saveBadge := func(name string, words view.Span) error {
		return save(name, func(w io.Writer) error { return report.DrawBadge(w, words.Text, words.Tone) })
	}
	errs := []error{
		save("matrix.json", func(w io.Writer) error { return jsonfile.Write(w, newest) }),
		saveBadge("badge.svg", overall(newest.Summary)),
		save("index.html", func(w io.Writer) error {
			return writeOverview(w, overview{Matrix: newest, Linked: true, Trend: trend(history), Embed: embed("badge.svg", "index.html")})
		}),
	}
	for _, server := range newest.Servers() {
		badge, own := "badges/"+server.Name+".svg", "servers/"+server.Name+".html"
		checked := slices.ContainsFunc(server.Results, func(r *matrix.Result) bool { return r.Check != nil })
		details := serverPage{server, embed(badge, own), tables[server.Name], timings(server, history), checked}
		errs = append(errs,
			saveBadge(badge, server.Standing()),
			save(own, func(w io.Writer) error {
				return write(w, page.Frame{Title: server.Name, Home: "../index.html"}, "server", details)
			}),
		)
	}
	return errors.Join(errs...)
}

// overall words the badge of a whole run. It is green only if servers were called, and none failed or was flaky.
func overall(s matrix.Summary) view.Span {
	words, failing := view.Span{Text: fmt.Sprintf("%d of %d compatible", s.Called, s.TotalServers), Tone: view.Good}, s.Partial+s.Incompatible
	for _, part := range []struct {
		count int
		name  string
	}{{s.ListedOnly, matrix.OnlyListed}, {s.Flaky, "flaky"}, {failing, "failing"}, {s.Skipped, "skipped"}} {
		if part.count > 0 {
			words.Text += fmt.Sprintf(", %d %s", part.count, part.name)
		}
	}
	switch {
	case failing > s.Called:
		words.Tone = view.Bad
	case failing+s.Flaky > 0:
		words.Tone = view.Warn
	case s.Called == 0:
		words.Tone = view.Muted
	}
	return words
}

// readHistory gives the latest runs, the oldest first.
func readHistory(folder string) (history []*matrix.Matrix, err error) {
	names, err := fs.Glob(os.DirFS(folder), "*.json")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		m, err := ReadMatrix(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		history = append(history, m)
		slices.SortStableFunc(history, func(a, b *matrix.Matrix) int { return a.Metadata.StartedAt.Compare(b.Metadata.StartedAt) })
		history = history[max(len(history)-shownRuns, 0):]
	}
	return history, nil
}
