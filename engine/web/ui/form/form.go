// Package form holds what a user has typed, so that a page can be drawn again with nothing lost.
package form

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/web/app/fault"
)

// maxRows bounds one list of a form.
const maxRows = 200

// Form is the values of a page's fields, and what is wrong with them.
type Form struct {
	url.Values
	Problem *fault.Error
	// Changes are set by Rebase.
	Changes []Change
}

// Invalid returns the error of one field.
func Invalid(field, format string, args ...any) error { return fault.BadField(field, format, args...) }

// Line gives a value without the spaces around it.
func (f *Form) Line(name string) string { return strings.TrimSpace(f.Get(name)) }

// Text gives a value with the line ends that the user saw, not the CRLF that browsers send.
func (f *Form) Text(name string) string { return strings.ReplaceAll(f.Get(name), "\r\n", "\n") }

// Split gives the parts of a value that are not blank, trimmed.
func (f *Form) Split(name, separator string) (parts []string) {
	for part := range strings.SplitSeq(f.Get(name), separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// Settings reads lines of NAME=value.
func (f *Form) Settings(name string) (map[string]string, error) {
	settings := map[string]string{}
	for _, line := range f.Split(name, "\n") {
		key, value, found := strings.Cut(line, "=")
		if !found {
			return nil, fault.BadField(name, "write each as NAME=value, on a line of its own")
		}
		settings[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return settings, nil
}

// SetSettings is the reverse of Settings.
func (f *Form) SetSettings(name string, settings map[string]string) {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, key+"="+settings[key])
	}
	f.Set(name, strings.Join(lines, "\n"))
}

// Count reads a whole number that is not negative. A blank is 0.
func (f *Form) Count(name string) (int, error) {
	if f.Line(name) == "" {
		return 0, nil
	}
	number, err := strconv.ParseUint(f.Line(name), 10, 31)
	if err != nil {
		return 0, fault.BadField(name, "enter a whole number, from 0 up")
	}
	return int(number), nil
}

// SetCount is the reverse of Count.
func (f *Form) SetCount(name string, number int) {
	if number != 0 {
		f.Set(name, strconv.Itoa(number))
	}
}

// Tick sets a checkbox, which Has reads.
func (f *Form) Tick(name string, on bool) {
	if on {
		f.Set(name, "on")
	}
}

// Row is one entry of a list that the user can add to. Its number stays when others are removed.
type Row struct {
	List   string
	Number int
}

// Name gives the name of one of the row's fields, or of a list within it.
func (r Row) Name(field string) string { return r.List + "." + strconv.Itoa(r.Number) + "." + field }

// Rows gives a list, whose own value is the numbers of its rows.
func (f *Form) Rows(list string) (rows []Row) {
	for _, text := range f.Values[list] {
		number, err := strconv.ParseUint(text, 10, 16)
		if row := (Row{list, int(number)}); err == nil && len(rows) < maxRows && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// AddRow appends a blank row.
func (f *Form) AddRow(list string) Row {
	added := Row{list, 1}
	for _, row := range f.Rows(list) {
		added.Number = max(added.Number, row.Number+1)
	}
	f.Add(list, strconv.Itoa(added.Number))
	return added
}

// Reshape obeys the button "add", whose value is a list, or "remove", whose value is a row's Name(""),
// and says whether either was pressed.
func (f *Form) Reshape() bool {
	if list := f.Get("add"); len(f.Rows(list)) == maxRows {
		f.Problem = fault.Invalid.Errorf("a list of this form holds at most %d entries", maxRows)
	} else if list != "" {
		f.AddRow(list)
	}
	if prefix := f.Get("remove"); prefix != "" {
		maps.DeleteFunc(f.Values, func(name string, _ []string) bool { return strings.HasPrefix(name, prefix) })
		for list, numbers := range f.Values {
			f.Values[list] = slices.DeleteFunc(numbers, func(number string) bool { return list+"."+number+"." == prefix })
		}
	}
	return f.Has("add") || f.Has("remove")
}
