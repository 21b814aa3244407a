package app

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/charmap"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
)

// The limits of a suite's version.
const (
	MaxSuiteFiles = 200
	MaxSuiteBytes = 10 << 20
)

// File is a script or a data file, kept byte for byte.
type File struct {
	// Path has slashes.
	Path string `json:"path"`
	Text string `json:"text,omitempty"`
	// Bytes stands in for Text in a file that is not UTF-8, as spreadsheets often save.
	Bytes []byte `json:"bytes,omitempty"`
}

// FileOf makes a File.
func FileOf(path string, content []byte) File {
	if utf8.Valid(content) {
		return File{Path: path, Text: string(content)}
	}
	return File{Path: path, Bytes: content}
}

// Content returns the file's bytes.
func (f File) Content() []byte {
	if len(f.Bytes) > 0 {
		return f.Bytes
	}
	return []byte(f.Text)
}

// fileNamePattern matches the name of a file or a folder that is safe on every system. A leading dot would let a suite
// bring settings, such as a server config; a leading - would read as a flag, and @ as a library. Of the invisible
// characters it takes only the two joiners, which Persian and Indic scripts need.
var fileNamePattern = lazy.Regexp(`^[^-.@~\pC\pZ<>:"|?*\\](([^\pC\p{Zl}\p{Zp}<>:"|?*\\]|\x{200C}|\x{200D})*[^.\pC\pZ<>:"|?*\\])?$`)

// maxFileName is the most bytes that common file systems allow in one name.
const maxFileName = 255

func checkPath(path string) error {
	if utf8.RuneCountInString(path) > maxLine {
		return invalid("files", "a file's path has at most %d characters", maxLine)
	}
	for name := range strings.SplitSeq(path, "/") {
		if len(name) > maxFileName {
			return invalid("files", "the name %q is too long for a file", name)
		}
		if !utf8.ValidString(name) || !fileNamePattern().MatchString(name) || !filepath.IsLocal(name) {
			return invalid("files", `%q cannot be a file's path: put / between folders, use none of < > : " | ? * \, start no name with . - @ or ~, and end none with a dot`, path)
		}
	}
	return nil
}

func checkFiles(files []File) error {
	if len(files) > MaxSuiteFiles {
		return invalid("files", "a suite has at most %d files", MaxSuiteFiles)
	}
	size, seen := 0, map[string]bool{}
	for _, file := range files {
		if err := checkPath(file.Path); err != nil {
			return err
		}
		switch folded := strings.ToLower(file.Path); {
		case seen[folded]:
			return invalid("files", "there are two files %s", file.Path)
		case file.Text != "" && len(file.Bytes) > 0:
			return invalid("files", "%s has both text and bytes", file.Path)
		default:
			seen[folded] = true
		}
		if size += len(file.Text) + len(file.Bytes); size > MaxSuiteBytes {
			return invalid("files", "a suite's files hold at most %d MiB", MaxSuiteBytes>>20)
		}
	}
	for file := range seen {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if seen[folder] {
				return invalid("files", "%s is both a file and a folder", folder)
			}
		}
	}
	return nil
}

// unpack writes files that passed checkFiles into a new folder.
func unpack(folder string, files []File) error {
	for _, file := range files {
		target := filepath.Join(folder, filepath.FromSlash(file.Path))
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(target, file.Content(), 0o600); err != nil {
			return err
		}
	}
	return os.MkdirAll(folder, 0o700)
}

// FileDiff is how one file differs between two versions.
type FileDiff struct {
	Path string `json:"path"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	// Unified is a unified diff. It is "" where only the encoding or the line ends differ.
	Unified string `json:"unified"`
}

// Diff compares two versions. A to of 0 is the latest, and a from of 0 the one before to.
func (s *Suites) Diff(ctx context.Context, actor Actor, suite string, from, to int) ([]FileDiff, error) {
	after, err := s.Snapshot(ctx, actor, suite, to)
	if err != nil {
		return nil, err
	}
	var before Snapshot
	if from = cmp.Or(from, after.Number-1); from != 0 {
		if before, err = s.Snapshot(ctx, actor, suite, from); err != nil {
			return nil, err
		}
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before.Hashes)), maps.Keys(after.Hashes))
	slices.Sort(paths)
	diffs := []FileDiff{}
	for _, path := range slices.Compact(paths) {
		diff := FileDiff{Path: path, Change: "changed"}
		switch {
		case before.Hashes[path] == after.Hashes[path]:
			continue
		case before.Hashes[path] == "":
			diff.Change = "added"
		case after.Hashes[path] == "":
			diff.Change = "removed"
		}
		diff.Unified = udiff.Unified("a/"+path, "b/"+path, before.readable(path), after.readable(path))
		diffs = append(diffs, diff)
	}
	return diffs, nil
}

// readable returns a file as text, or "" where the version lacks it.
func (s Snapshot) readable(path string) string {
	i := slices.IndexFunc(s.Files, func(file File) bool { return file.Path == path })
	if i < 0 {
		return ""
	}
	text, err := textfile.Decode(s.Files[i].Content())
	if err != nil {
		text = withEveryByteShown(s.Files[i].Content())
	}
	return string(textfile.WithLF(text))
}

// withEveryByteShown reads the bytes that are not UTF-8 as windows-1252, the commonest other encoding.
// Where that is the wrong one, lines that differ still do.
func withEveryByteShown(raw []byte) (text []byte) {
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			if r = charmap.Windows1252.DecodeByte(raw[0]); r == utf8.RuneError {
				r = rune(raw[0])
			}
		}
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}
