package watch

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/run/testfiles"
)

// mostRestarts is how often in a row a file below a watched folder may cut a run short. One that
// does so every time is being written by the server under test.
const mostRestarts = 3

// graph knows which scripts each file concerns. Paths are as canonical gives them.
type graph struct {
	say             func(string)
	scripts         []string
	inputs          map[string][]string
	folders, shared []string
	outputs         map[string]bool
	// restarts counts, for each file, the runs in a row during which it changed.
	restarts map[string]int
	// unclaimed are the files that changed during the current run, and concerned no script then.
	unclaimed map[string]bool
}

// canonical gives one spelling for a file, whatever links lead to its folder.
func canonical(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	return testfiles.Relative(file)
}

func canonicals(files []string) (spelt []string) {
	for _, file := range files {
		spelt = append(spelt, canonical(file))
	}
	return spelt
}

func newGraph(options Options) *graph {
	g := &graph{
		say: options.Say, folders: canonicals(options.Folders), shared: canonicals(options.Shared),
		inputs: map[string][]string{}, outputs: map[string]bool{}, restarts: map[string]int{}, unclaimed: map[string]bool{},
	}
	g.learnOutputs(options.Outputs)
	return g
}

// adopt takes the scripts that there are now, and gives the new ones.
func (g *graph) adopt(scripts []string) (added []string) {
	for _, script := range scripts {
		if !slices.Contains(g.scripts, script) {
			added, g.inputs[script] = append(added, script), []string{canonical(script)}
		}
	}
	g.scripts = scripts
	return added
}

// learn adds to what a script is known to read. A run that failed early has read only some of it.
func (g *graph) learn(script string, inputs, outputs []string) {
	g.inputs[script] = slices.Compact(slices.Sorted(slices.Values(append(g.inputs[script], canonicals(inputs)...))))
	g.learnOutputs(outputs)
}

func (g *graph) learnOutputs(outputs []string) {
	for _, output := range canonicals(outputs) {
		g.outputs[output] = true
	}
}

// concerned gives the scripts to rerun after changes, and the changes that are the cause.
func (g *graph) concerned(changed []string, running bool) (scripts, causes []string) {
	for _, file := range canonicals(changed) {
		if g.outputs[file] {
			continue
		}
		readers := slices.DeleteFunc(slices.Clone(g.scripts), func(script string) bool { return !slices.Contains(g.inputs[script], file) })
		if slices.Contains(g.shared, file) || len(readers) == 0 && g.isSource(file) {
			readers = g.scripts
		}
		switch {
		case len(readers) == 0:
			if running {
				g.unclaimed[file] = true
			}
		case g.keepsRestarting(file, running):
		default:
			scripts, causes = append(scripts, readers...), append(causes, file)
		}
	}
	return scripts, causes
}

// keepsRestarting forgives a file as soon as it changes between runs, when only its user can have saved it.
func (g *graph) keepsRestarting(file string, running bool) bool {
	if !running || strings.HasSuffix(file, ".star") {
		delete(g.restarts, file)
		return false
	}
	if g.restarts[file]++; g.restarts[file] == mostRestarts+1 {
		g.say(file + " changes during every run, so from now on only a change between runs counts.")
	}
	return g.restarts[file] > mostRestarts
}

// takeUnclaimed gives, and forgets, the changes that concerned no script when they came.
func (g *graph) takeUnclaimed() []string {
	missed := slices.Sorted(maps.Keys(g.unclaimed))
	clear(g.unclaimed)
	return missed
}

// scratchEndings mark what editors, compilers and running programs leave beside source.
var scratchEndings = []string{"~", ".swp", ".swx", ".tmp", ".bak", ".log", ".pyc", ".pid", ".lock", "-journal", "-wal", "-shm", "___jb_tmp___", "___jb_old___"}

// isSource says whether a file is the user's work below a watched folder.
func (g *graph) isSource(file string) bool {
	name := path.Base(file)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || name == "4913" || // Vim's probe of a folder
		slices.ContainsFunc(scratchEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return false
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return false
	}
	return slices.ContainsFunc(g.folders, func(folder string) bool {
		below, err := filepath.Rel(folder, file)
		return err == nil && filepath.IsLocal(below) && !strings.Contains(below, "__snapshots__")
	})
}
