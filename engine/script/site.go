package script

import (
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

const longestSite = 500

// site describes a place in a script in a way that survives edits elsewhere in the file.
type site struct {
	// code is the expression's text. The second such text in a function ends in " #2", and so on.
	code   string
	inLoop bool
}

// identify describes the frames of a stack that are in users' files. The standard library's
// are left out, since its text changes between releases.
func (c *Compiler) identify(stack starlark.CallStack) (identity result.Identity) {
	for _, frame := range slices.Backward(stack) {
		src, ok := c.sources.Load(frame.Pos.Filename())
		if !ok || frame.Pos.Line == 0 || isStd(frame.Pos.Filename()) {
			continue
		}
		at := src.(*source).siteAt(placeOf(frame.Pos))
		if identity.InLoop = identity.InLoop || at.inLoop; len(identity.Code) < mostFrames {
			identity.Code = append(identity.Code, at.code)
		}
	}
	return identity
}

// Identify describes the calls that are in progress on a thread.
func (c *Compiler) Identify(t *Thread) result.Identity { return c.identify(t.thread.CallStack()) }

// siteAt caches its answers, since a load may fail at one place many times a second.
func (s *source) siteAt(point place) site {
	if known, ok := s.sites.Load(point); ok {
		return known.(site)
	}
	s.indexOnce.Do(s.index)
	at := site{code: s.text(s.spans[point])}
	function, earlier := s.functionAt(point), 0
	for other, text := range s.spans {
		if other.compare(point) < 0 && s.text(text) == at.code && s.functionAt(other) == function {
			earlier++
		}
	}
	if earlier > 0 {
		at.code += " #" + strconv.Itoa(earlier+1)
	}
	syntax.Walk(s.tree, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ForStmt, *syntax.WhileStmt, *syntax.Comprehension:
			at.inLoop = at.inLoop || spanOf(node).contains(point)
		}
		return !at.inLoop
	})
	s.sites.Store(point, at)
	return at
}

func (s span) contains(point place) bool {
	return s.start.compare(point) <= 0 && point.compare(s.end) <= 0
}

// functionAt returns the top-level function that holds a place, or nil.
func (s *source) functionAt(point place) *syntax.DefStmt {
	for _, statement := range s.tree.Stmts {
		if def, ok := statement.(*syntax.DefStmt); ok && spanOf(def).contains(point) {
			return def
		}
	}
	return nil
}

// text returns the source of a span, with its lines joined.
func (s *source) text(at span) string {
	var parts []string
	for number := max(at.start.line, 1); number <= min(at.end.line, len(s.lines)); number++ {
		line := s.lines[number-1]
		if number == at.end.line {
			line = line[:offsetOf(line, at.end.column)]
		}
		if number == at.start.line {
			line = line[offsetOf(line, at.start.column):]
		}
		parts = append(parts, strings.TrimSpace(line))
	}
	return result.Shorten(strings.Join(parts, " "), longestSite)
}

// offsetOf returns the byte offset of a column, which counts runes from 1.
func offsetOf(line string, column int) int {
	for offset := range line {
		if column--; column <= 0 {
			return offset
		}
	}
	return len(line)
}
