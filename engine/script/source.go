package script

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
)

const (
	stdPrefix   = "@std/"
	longestLine = 2000
)

func isStd(path string) bool { return strings.HasPrefix(path, stdPrefix) }

// place is a line and a column in runes, both from 1.
type place struct{ line, column int }

func placeOf(pos syntax.Position) place { return place{int(pos.Line), int(pos.Col)} }

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.line, q.line), cmp.Compare(p.column, q.column))
}

// after gives the place that follows text written at p.
func (p place) after(text string) place {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p, text = place{p.line + strings.Count(text, "\n"), 1}, text[last+1:]
	}
	return place{p.line, p.column + utf8.RuneCountInString(text)}
}

// span is the text from start up to, but without, end.
type span struct{ start, end place }

func (t token) span() span { return span{t.at, t.at.after(t.text)} }

func spanOf(node syntax.Node) span {
	start, _ := node.Span()
	return span{placeOf(start), endOf(node)}
}

// endOf mends Node.Span, which leaves out the closing bracket of an index or a slice.
func endOf(node syntax.Node) place {
	switch node := node.(type) {
	case *syntax.IndexExpr:
		return placeOf(node.Rbrack).after("]")
	case *syntax.SliceExpr:
		return placeOf(node.Rbrack).after("]")
	case *syntax.BinaryExpr:
		return endOf(node.Y)
	case *syntax.AssignStmt:
		return endOf(node.RHS)
	case *syntax.CondExpr:
		return endOf(node.False)
	case *syntax.UnaryExpr:
		if node.X != nil {
			return endOf(node.X)
		}
	}
	return placeOf(syntax.End(node))
}

// source is a file as messages show it.
type source struct {
	path  string
	lines []string
	tree  *syntax.File
	// captioned is set for a script that ends in emit.CaptionedEnd.
	captioned bool

	indexOnce sync.Once
	// spans holds, for each place at which the interpreter reports errors, the text concerned.
	spans map[place]span
	// sites caches the site of each place at which a script has failed.
	sites sync.Map
}

// position shows the first line of a span.
func (s *source) position(at span) result.Position {
	position := result.Position{File: s.path, Line: at.start.line, Column: at.start.column}
	if position.Line < 1 || position.Line > len(s.lines) {
		return position
	}
	if s.captioned {
		position.Column, position.Source = 0, result.Shorten(emit.CaptionOf(s.lines[position.Line-1]), longestLine)
		return position
	}
	position.Source = result.Shorten(s.lines[position.Line-1], longestLine)
	end := utf8.RuneCountInString(position.Source) + 1
	if at.end.line == at.start.line {
		end = min(end, at.end.column)
	}
	position.Width = max(end-position.Column, 1)
	return position
}

func (s *source) failf(at span, format string, args ...any) *result.Failure {
	failure := result.Failf(result.KindScript, format, args...)
	failure.Position = s.position(at)
	return failure
}

// widen gives the position of the whole expression that the interpreter names by one point,
// such as a call by its opening parenthesis.
func (s *source) widen(point place) result.Position {
	s.indexOnce.Do(s.index)
	whole, ok := s.spans[point]
	if !ok {
		whole = span{point, point}
	} else if whole.start.line != point.line {
		whole.start = point
	}
	return s.position(whole)
}

func (s *source) index() {
	s.spans = map[place]span{}
	syntax.Walk(s.tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Ident:
			s.spans[placeOf(node.NamePos)] = spanOf(node)
		case *syntax.CallExpr:
			s.spans[placeOf(node.Lparen)] = spanOf(node)
		case *syntax.DotExpr:
			s.spans[placeOf(node.Dot)] = spanOf(node)
		case *syntax.IndexExpr:
			s.spans[placeOf(node.Lbrack)] = spanOf(node)
		case *syntax.SliceExpr:
			s.spans[placeOf(node.Lbrack)] = spanOf(node)
		case *syntax.BinaryExpr:
			s.spans[placeOf(node.OpPos)] = spanOf(node)
		case *syntax.UnaryExpr:
			s.spans[placeOf(node.OpPos)] = spanOf(node)
		case *syntax.AssignStmt:
			s.spans[placeOf(node.OpPos)] = spanOf(node)
		case *syntax.DictEntry:
			s.spans[placeOf(node.Colon)] = spanOf(node.Key)
		case *syntax.ForStmt:
			s.spans[placeOf(node.For)] = span{placeOf(node.For), endOf(node.X)}
		case *syntax.ForClause:
			s.spans[placeOf(node.For)] = span{placeOf(node.For), endOf(node.X)}
		}
		return true
	})
}

// markLoops makes every `while` a place that the interpreter can report. It records only the
// places of operations that may fail, so a stopped `while True: pass` would name another line,
// or none. The condition c becomes `(not c) == (not 1)`, which has the same truth.
func markLoops(tree *syntax.File) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if loop, ok := node.(*syntax.WhileStmt); ok {
			not := func(x syntax.Expr) syntax.Expr { return &syntax.UnaryExpr{OpPos: loop.While, Op: syntax.NOT, X: x} }
			one := &syntax.Literal{Token: syntax.INT, TokenPos: loop.While, Raw: "while", Value: int64(1)}
			loop.Cond = &syntax.BinaryExpr{X: not(loop.Cond), OpPos: loop.While, Op: syntax.EQL, Y: not(one)}
		}
		return true
	})
}
