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
	errs := []error{
		save("matrix.json", func(w io.Writer) error { return jsonfile.Write(w, newest) }),
		save("index.html", func(w io.Writer) error {
			return writeOverview(w, overview{Matrix: newest, Linked: true, Trend: trend(history)})
		}),
	}
	if base != "" {
		base = strings.TrimSuffix(base, "/") + "/"
	}
	for _, server := range newest.Servers() {
		badge, own := "badges/"+server.Name+".svg", "servers/"+server.Name+".html"
		details := serverPage{server, fmt.Sprintf("[![MCP compatibility](%s)](%s)", base+badge, base+own), tables[server.Name]}
		errs = append(errs,
			save(badge, func(w io.Writer) error { return report.DrawBadge(w, server.Standing(), server.Status.Tone()) }),
			save(own, func(w io.Writer) error {
				return write(w, page.Frame{Title: server.Name, Home: "../index.html"}, "server", details)
			}),
		)
	}
	return errors.Join(errs...)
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
