package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// AuditChange is one field that an action changed.
type AuditChange struct {
	// Field is named as in the API, such as "run.target".
	Field string `json:"field"`
	// Was and Now are "" where the field is not set. A text is in quotes, and any other value is JSON.
	Was string `json:"was"`
	Now string `json:"now"`
}

func (c AuditChange) String() string {
	return fmt.Sprintf("%s: %s → %s", c.Field, cmp.Or(c.Was, "not set"), cmp.Or(c.Now, "not set"))
}

// changesOf returns the fields in which two values differ. Neither may hold a credential.
// It returns nothing where before is the zero value, since a new thing has no earlier values.
func changesOf[T any](before, after T) (changes []AuditChange) {
	var zero T
	if jsonOf(before) == jsonOf(zero) {
		return nil
	}
	was, now := fieldsOf("", gjson.Parse(jsonOf(before))), fieldsOf("", gjson.Parse(jsonOf(after)))
	all := maps.Clone(was)
	maps.Copy(all, now)
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if was[field] != now[field] {
			changes = append(changes, AuditChange{field, result.Shorten(was[field], maxParagraph), result.Shorten(now[field], maxParagraph)})
		}
	}
	return changes
}

// changedSecret notes that a stored credential was replaced or removed, without its values.
func (a *auditedAction) changedSecret(field, was, now string) {
	switch {
	case was == "" || was == now:
	case now == "":
		a.changes = append(a.changes, AuditChange{Field: field, Was: "a secret"})
	default:
		a.changes = append(a.changes, AuditChange{field, "a secret", "another secret"})
	}
}

// removalOf returns the changes that deleting a thing makes.
func removalOf[T any](thing T) []AuditChange {
	var zero T
	return changesOf(thing, zero)
}

// fieldsOf returns the JSON of each value in nested objects, by its path.
func fieldsOf(path string, value gjson.Result) map[string]string {
	fields := map[string]string{}
	switch {
	case value.IsObject():
		for name, member := range value.Map() {
			maps.Copy(fields, fieldsOf(path+"."+name, member))
		}
	case value.Type == gjson.String:
		if value.Str != "" {
			fields[strings.TrimPrefix(path, ".")] = fmt.Sprintf("%q", value.Str)
		}
	default:
		fields[strings.TrimPrefix(path, ".")] = value.Raw
	}
	return fields
}
