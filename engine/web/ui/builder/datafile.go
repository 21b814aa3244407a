package builder

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/data"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
	"mcpe2e/engine/web/ui/wording"
)

// cellType is how a column is read, as csv.read names it.
type cellType string

const (
	anyCell   cellType = ""
	textCell  cellType = "text"
	intCell   cellType = "int"
	floatCell cellType = "float"
	boolCell  cellType = "bool"
	jsonCell  cellType = "json"
)

// dataFile is the CSV file that a script reads, and the columns that it has used so far.
type dataFile struct {
	app.File
	options data.Options
	table   *data.Table
	used    map[string]cellType
}

// openData gives nil where the form chooses no file.
func openData(f *form.Form, files []app.File) (*dataFile, error) {
	if f.Line("data") == "" {
		return nil, nil
	}
	i := slices.IndexFunc(files, func(file app.File) bool { return file.Path == f.Line("data") })
	if i < 0 {
		return nil, form.Invalid("data", "choose a data file that this suite has")
	}
	headerRow, err := f.Count("header_row")
	if err != nil {
		return nil, err
	}
	d := &dataFile{File: files[i], used: map[string]cellType{}}
	d.options = data.Options{Encoding: f.Line("encoding"), Delimiter: f.Get("delimiter"), Decimal: f.Get("decimal"), Totals: f.Get("totals"), HeaderRow: headerRow}
	return d, d.read()
}

// read finds now what the script would find at its run.
func (d *dataFile) read() (err error) {
	if d.table, err = data.Read(d.Path, d.Content(), d.options); err == nil {
		return nil
	}
	failure := wording.Failure(result.AsFailure(err, result.KindData), true)
	message := failure.Message
	if failure.Line > 0 && !strings.HasPrefix(message, "line ") {
		message = fmt.Sprintf("line %d: %s", failure.Line, message)
	}
	if failure.Hint != "" {
		message += " (" + failure.Hint + ")"
	}
	return form.Invalid("data", "in %s, %s", d.Path, message)
}

// cell gives the expression for a column, which is then read as that type throughout.
func (d *dataFile) cell(name string, kind cellType) (string, error) {
	i, found := d.table.Column(name)
	if !found {
		return "", fmt.Errorf("the file %s has no column %q: %s", d.Path, name, suggest.Hint(name, d.table.Columns, "columns"))
	}
	switch column := d.table.Columns[i]; {
	case d.used[column] == anyCell, d.used[column] == floatCell && kind == intCell:
		d.used[column] = kind
	case kind == anyCell, kind == d.used[column], d.used[column] == intCell && kind == floatCell:
	default:
		return "", fmt.Errorf("the column %s is used as %s and as %s: give each use a column of its own", column, d.used[column], kind)
	}
	return "row[" + emit.String(name) + "]", nil
}

func (d *dataFile) unused() []string {
	return slices.DeleteFunc(slices.Clone(d.table.Columns), func(column string) bool {
		_, used := d.used[column]
		return used
	})
}

// call gives the script's csv.read, once all its cells are known.
func (d *dataFile) call() (string, error) {
	if len(d.used) == 0 {
		return "", form.Invalid("data", "every row would do the same: use a column, as in ${row.%s}, or choose no data file", d.table.Columns[0])
	}
	arguments := []string{emit.String(d.Path)}
	var types []string
	d.options.Types = map[string]string{}
	for _, column := range slices.Sorted(maps.Keys(d.used)) {
		if kind := d.used[column]; kind != anyCell && kind != textCell {
			d.options.Types[column], types = string(kind), append(types, emit.String(column)+": "+emit.String(string(kind)))
		}
	}
	if types != nil {
		arguments = append(arguments, "types = {"+strings.Join(types, ", ")+"}")
	}
	for _, option := range [][2]string{{"encoding", d.options.Encoding}, {"delimiter", d.options.Delimiter}, {"decimal", d.options.Decimal}, {"totals", d.options.Totals}} {
		if option[1] != "" {
			arguments = append(arguments, option[0]+" = "+emit.String(option[1]))
		}
	}
	if d.options.HeaderRow > 0 {
		arguments = append(arguments, fmt.Sprint("header_row = ", d.options.HeaderRow))
	}
	return "csv.read(" + strings.Join(arguments, ", ") + ")", d.read()
}
