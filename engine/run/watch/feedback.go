package watch

import (
	"crypto/sha256"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

// A server that writes below a watched folder would restart its own run for ever, and nothing tells
// its writes from a user's saves except that they never stop. These are how many runs in a row a file
// may restart. Servers seldom rewrite code with new content, and users often do.
const (
	maxRestarts     = 6
	maxCodeRestarts = 50
)

// largestCompared is the size up to which a file's content is compared.
const largestCompared = 16 << 20

var codeExtensions = strings.Fields(".star .js .mjs .cjs .jsx .ts .mts .cts .tsx .py .go .rs .java .kt .scala .cs .fs .rb .php .swift .c .cc .cpp .h .ex .exs .dart .lua .sh .ps1")

// feedback keeps the files that runs write from causing reruns without end.
type feedback struct {
	// streaks counts the runs in a row during which each file changed, and current holds those of this run.
	streaks map[string]int
	current map[string]bool
	// sums holds the content of each file when it last changed.
	sums map[string][sha256.Size]byte
}

func newFeedback() *feedback {
	return &feedback{streaks: map[string]int{}, current: map[string]bool{}, sums: map[string][sha256.Size]byte{}}
}

// runStarts ends the streak of every file that the previous run, if it was complete, left alone.
func (f *feedback) runStarts(previousCompleted bool) {
	for key := range f.streaks {
		if previousCompleted && !f.current[key] {
			delete(f.streaks, key)
		}
	}
	clear(f.current)
}

// sameContent reports whether a file holds what it held at its previous change, as a build's output often does.
func (f *feedback) sameContent(file string) bool {
	before, known := f.sums[file]
	delete(f.sums, file)
	opened, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = opened.Close() }()
	hash := sha256.New()
	if size, err := io.Copy(hash, io.LimitReader(opened, largestCompared)); err != nil || size == largestCompared {
		return false
	}
	f.sums[file] = [sha256.Size]byte(hash.Sum(nil))
	return known && f.sums[file] == before
}

// isEndless counts a change, and reports whether the file has changed during too many runs in a row.
// A change between runs is the user's, and ends the streak.
func (f *feedback) isEndless(c change, duringRun bool) bool {
	key, most := c.path, maxRestarts
	if extension := path.Ext(c.path); !c.edited {
		key = path.Dir(c.path) + "/*" + extension // Each run may choose a new name.
	} else if slices.Contains(codeExtensions, strings.ToLower(extension)) {
		most = maxCodeRestarts
	}
	if !duringRun {
		delete(f.streaks, key)
		return false
	}
	if !f.current[key] {
		f.current[key] = true
		f.streaks[key]++
	}
	return f.streaks[key] > most
}
