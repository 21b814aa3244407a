package selection

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/suggest"
)

const (
	// defaultKeyColumn identifies cases where the test names no column and its values all differ.
	defaultKeyColumn = "key"
	caseHashBytes    = 6
	shownRowBytes    = 1024
)

// Located is a row that knows where in a file it stands.
type Located interface {
	Location() (file string, line int)
}

// Cases are the rows of a test. KeyColumn, if set, names the column that identifies each.
type Cases struct {
	Rows      []starlark.Value
	KeyColumn string
	// Position is that of the test, for a failure in a row that has no position of its own.
	Position result.Position
}

// Keys identifies each case by what it holds, never by its position.
func (c Cases) Keys() ([]string, error) {
	if c.KeyColumn != "" {
		return c.keysFromColumn(c.KeyColumn)
	}
	if keys, err := c.keysFromColumn(defaultKeyColumn); err == nil {
		return keys, nil
	}
	keys, uses := make([]string, len(c.Rows)), make(map[string]int, len(c.Rows))
	for i, row := range c.Rows {
		keys[i] = Numbered(rowHash(row), uses)
	}
	return keys, nil
}

func (c Cases) keysFromColumn(column string) ([]string, error) {
	keys, seen := make([]string, len(c.Rows)), map[string]bool{}
	for i, row := range c.Rows {
		cell, found, _ := row.(starlark.Mapping).Get(starlark.String(column)) // a CSV row's error says "not found"
		if !found {
			return nil, c.failure(i, "has no column %q to be its key", column).WithHint(suggest.Hint(column, columnsOf(row), "columns"))
		}
		keys[i] = textOf(cell)
		switch {
		case keys[i] == "" || cell == starlark.None:
			return nil, c.failure(i, "has a blank key in column %q", column)
		case seen[keys[i]]:
			return nil, c.failure(i, "repeats the key %q", keys[i]).WithHint("key = names a column that has a different value in every row; without it, each case is named by a hash of its row")
		}
		seen[keys[i]] = true
	}
	return keys, nil
}

func (c Cases) failure(index int, format string, args ...any) *result.Failure {
	failure := result.Failf(result.KindData, "case "+strconv.Itoa(index+1)+" "+format, args...)
	failure.Position = c.Position
	if located, ok := c.Rows[index].(Located); ok {
		failure.File, failure.Line = located.Location()
	}
	return failure
}

// Numbered returns name the first time, then "name#2" and so on.
func Numbered(name string, uses map[string]int) string {
	if uses[name]++; uses[name] > 1 {
		return name + "#" + strconv.Itoa(uses[name])
	}
	return name
}

// rowHash does not depend on the order or the letter case of the columns.
func rowHash(row starlark.Value) string {
	var cells []string
	for _, item := range row.(starlark.IterableMapping).Items() {
		cells = append(cells, strings.ToLower(textOf(item[0]))+"\x00"+string(rendered(item[1])))
	}
	slices.Sort(cells)
	sum := sha256.Sum256([]byte(strings.Join(cells, "\x00")))
	return hex.EncodeToString(sum[:caseHashBytes])
}

func columnsOf(row starlark.Value) (columns []string) {
	for _, item := range row.(starlark.IterableMapping).Items() {
		columns = append(columns, textOf(item[0]))
	}
	return columns
}

func textOf(value starlark.Value) string {
	if text, ok := starlark.AsString(value); ok {
		return text
	}
	return value.String()
}

// rendered returns a value as JSON where it can be, else as Starlark shows it.
func rendered(value starlark.Value) []byte {
	if encoded, err := jsonvalue.Append(nil, value); err == nil {
		return encoded
	}
	return []byte(value.String())
}

// DescribeCase returns a case as reports show it.
func DescribeCase(key string, row starlark.Value) *result.Case {
	described := &result.Case{Key: key, Row: result.Shorten(rendered(row), shownRowBytes)}
	if located, ok := row.(Located); ok {
		described.File, described.Line = located.Location()
	}
	return described
}
