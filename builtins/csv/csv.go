// Package csv gives scripts the rows of CSV files.
package csv

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/text/data"
)

// Library is the csv module.
var Library = api.Library{
	Title: "Data",
	Modules: []*api.Module{{
		Name: "csv",
		Doc:  "Reads test data from CSV files, as spreadsheets save them. [Test data](data.md) has the details.",
		Funcs: []*api.Func{{
			Name: "read", Params: "path, *, types = None, delimiter = None, encoding = None, header_row = None, decimal = None, totals = None", Run: read,
			Doc: "Returns a list of rows. Read a cell as from a dict, with `row[\"name\"]`; column names are not case-sensitive. " +
				"Cells are strings unless `types` converts a column to `int`, `float`, `bool`, `date`, `datetime` or `json`.",
			Example: `products = csv.read("products.csv", types = {"price": "float"})`,
		}},
	}},
}

func read(c *api.Call) (starlark.Value, error) {
	path := c.Arg("path")
	rows, err := ReadTable(&loads.Table{Path: path.Path(), Options: data.Options{
		Types: c.Arg("types").WordMap(), Delimiter: c.Arg("delimiter").Text(), Encoding: c.Arg("encoding").Text(),
		HeaderRow: c.Arg("header_row").Count(), Decimal: c.Arg("decimal").Text(), Totals: c.Arg("totals").Text(),
	}}, path.File(result.KindData))
	return starlark.NewList(rows), err
}

// ReadTable gives the rows of a file's content.
func ReadTable(source *loads.Table, content []byte) ([]starlark.Value, error) {
	table, err := data.Read(source.Path, content, source.Options)
	if err != nil {
		return nil, err
	}
	rows, values := make([]row, len(table.Rows)), make([]starlark.Value, len(table.Rows))
	for i := range rows {
		rows[i] = row{table, source, i}
		values[i] = &rows[i]
	}
	return values, nil
}
