package csv

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/data"
	"mcpe2e/engine/text/suggest"
)

// row reads like a dict that cannot change. A cell becomes a value each time that it is read.
type row struct {
	table  *data.Table
	source *loads.Table
	index  int
}

var (
	_ starlark.IterableMapping = (*row)(nil)
	_ starlark.Comparable      = (*row)(nil)
	_ starlark.HasAttrs        = (*row)(nil)
)

func (r *row) String() string        { return r.dict().String() }
func (r *row) Type() string          { return "row" }
func (r *row) Freeze()               {}
func (r *row) Truth() starlark.Bool  { return true }
func (r *row) Hash() (uint32, error) { return 0, errors.New("unhashable type: row") }
func (r *row) Len() int              { return len(r.table.Columns) }

func (r *row) Iterate() starlark.Iterator { return api.Strings(r.table.Columns).Iterate() }

// Location implements selection.Located.
func (r *row) Location() (file string, line int) { return r.table.Path, r.table.Rows[r.index].Line }

// Origin implements loads.TableRow.
func (r *row) Origin() (table *loads.Table, index int) { return r.source, r.index }

// Arguments converts the row for a call.
func (r *row) Arguments(properties []schema.Property) ([]byte, error) {
	return r.table.Arguments(r.table.Rows[r.index], properties)
}

// MisspeltColumn describes a column that Arguments leaves out by mistake, or returns "".
func (r *row) MisspeltColumn(properties []schema.Property) string {
	return r.table.MisspeltColumn(properties)
}

func (r *row) cell(index int) starlark.Value {
	cell := r.table.Rows[r.index].Cells[index]
	if cell.JSON != "" {
		if value, err := jsonvalue.Decode([]byte(cell.JSON)); err == nil {
			return value
		}
	}
	return starlark.String(cell.Text)
}

// Get gives an error, with a hint, for a missing column. Starlark's `in` takes that for False.
func (r *row) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, _ := starlark.AsString(key)
	index, found := r.table.Column(name)
	if !found {
		return nil, false, result.Failf(result.KindScript, "%s has no column %s", r.table.Path, key).WithHint(suggest.Hint(name, r.table.Columns, "columns"))
	}
	return r.cell(index), true, nil
}

func (r *row) Items() []starlark.Tuple {
	items := make([]starlark.Tuple, r.Len())
	for i, name := range r.table.Columns {
		items[i] = starlark.Tuple{starlark.String(name), r.cell(i)}
	}
	return items
}

func (r *row) dict() *starlark.Dict {
	dict := starlark.NewDict(r.Len())
	for _, item := range r.Items() {
		_ = dict.SetKey(item[0], item[1]) // a string key and a new dict cannot fail
	}
	return dict
}

func (r *row) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return starlark.CompareDepth(op, r.dict(), other.(*row).dict(), depth)
}

func (r *row) AttrNames() []string { return []string{"get", "items", "keys", "values"} }

func (r *row) Attr(name string) (starlark.Value, error) {
	switch {
	case name == "get":
		return starlark.NewBuiltin(name, r.getOrDefault), nil
	case slices.Contains(r.AttrNames(), name):
		return r.dict().Attr(name)
	default:
		return nil, result.Failf(result.KindScript, "a row has no .%s", name).WithHint(`read a cell with row["` + name + `"], or make a copy that you can change with dict(row)`)
	}
}

func (r *row) getOrDefault(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	var fallback starlark.Value = starlark.None
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &name, &fallback); err != nil {
		return nil, err
	}
	if index, found := r.table.Column(name); found {
		return r.cell(index), nil
	}
	if s := runner.ScopeOf(thread); api.LooksForSlips(s) {
		if meant := suggest.Misspelt(name, r.table.Columns); meant != "" {
			s.Warn(result.Warnf(result.WarnScript, "row.get(%q) finds no such column in %s; did you mean %q?", name, r.table.Path, meant))
		}
	}
	return fallback, nil
}
