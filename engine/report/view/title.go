package view

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

var hashedKey = lazy.Regexp(`^[0-9a-f]{12}(#\d+)?$`)

// Title returns a test's label for people. A case that only a hash identifies is named by its line and its first cells.
func Title(test *result.Test) string {
	row := test.Case
	if row == nil || row.Row == "" || !hashedKey().MatchString(row.Key) || strings.Contains(row.Row, row.Key) {
		return test.Label()
	}
	var cells []string
	gjson.Parse(row.Row).ForEach(func(_, cell gjson.Result) bool {
		if cell.String() != "" {
			cells = append(cells, cell.String())
		}
		return true
	})
	name := Brief(strings.Join(cells, ", "), 50)
	if row.Line > 0 {
		name = fmt.Sprintf("line %d: %s", row.Line, name)
	}
	named := *test
	named.Case = &result.Case{Key: name}
	return named.Label()
}
