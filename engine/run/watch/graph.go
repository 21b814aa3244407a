package watch

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// graph knows which scripts each file concerns. Paths are relative to the working directory, with
// their links unresolved, since a link may lead elsewhere tomorrow.
type graph struct {
	scripts []string
	// readers holds, for each file, the scripts that have read it. A run that failed early has read
	// only some of a script's files, so none is forgotten.
	readers         map[string]map[string]bool
	folders, shared []string
	// outputs holds the files that runs write, both as written and by canonical path.
	outputs map[string]bool
}

func newGraph(options Options) *graph {
	g := &graph{folders: relatives(options.Folders), shared: relatives(options.EnvFiles), readers: map[string]map[string]bool{}, outputs: map[string]bool{}}
	g.learnOutputs(options.Output.Files())
	return g
}

// adopt takes the scripts that there are now, and returns the new ones.
func (g *graph) adopt(scripts []string) (added []string) {
	known := map[string]bool{}
	for _, script := range g.scripts {
		known[script] = true
	}
	for _, script := range scripts {
		if !known[script] {
			added = append(added, script)
			g.learnInput(script, script)
		}
	}
	g.scripts = scripts
	return added
}

func (g *graph) learnInput(script, file string) {
	if g.readers[file] == nil {
		g.readers[file] = map[string]bool{}
	}
	g.readers[file][script] = true
}

func (g *graph) learnOutputs(outputs []string) {
	for _, output := range relatives(outputs) {
		g.outputs[output], g.outputs[canonical(output)] = true, true
	}
}

// concerned returns the scripts to rerun after a file has changed.
func (g *graph) concerned(file string) []string {
	switch {
	case g.outputs[file] || g.outputs[canonical(file)]:
		return nil
	case slices.Contains(g.shared, file):
		return g.scripts
	}
	readers := slices.DeleteFunc(slices.Clone(g.scripts), func(script string) bool { return !g.readers[file][script] })
	// The server may use a file that a script reads too, but it uses no script.
	if g.isSource(file) && (len(readers) == 0 || path.Ext(file) != ".star") {
		return g.scripts
	}
	return readers
}

// scratchEndings mark what editors, compilers and running programs leave beside source.
var scratchEndings = []string{"~", ".swp", ".swx", ".tmp", ".bak", ".log", ".pyc", ".pid", ".lock", "-journal", "-wal", "-shm", "___jb_tmp___", "___jb_old___"}

// isSource reports whether a file was named by --watch-path, or is the user's work below a folder that was.
func (g *graph) isSource(file string) bool {
	if slices.Contains(g.folders, file) {
		return true
	}
	name := path.Base(file)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || name == "4913" || // Vim's probe of a folder
		slices.ContainsFunc(scratchEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return false
	}
	return slices.ContainsFunc(g.folders, func(folder string) bool {
		below, err := filepath.Rel(folder, file)
		return err == nil && filepath.IsLocal(below) && !strings.Contains(below, "__snapshots__")
	})
}
