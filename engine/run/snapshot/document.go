package snapshot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/jsonfile"
	"mcpe2e/engine/text/textfile"
)

// format is the version of the file. Format 1 has *** for every secret, where format 2 has a placeholder for each.
const format = 2

// longestShown bounds each value in the list of changes.
const longestShown = 80

type document struct {
	Format int `json:"format"`
	// Format1 lists the snapshots that were stored in format 1, have not been updated since, and still compare that way.
	Format1   []string                   `json:"format_1,omitempty"`
	Snapshots map[string]json.RawMessage `json:"snapshots"`
}

// decode reads a file of either format. content is nil if the file is missing.
func decode(path string, content []byte) (*document, error) {
	stored := &document{Snapshots: map[string]json.RawMessage{}}
	if content == nil {
		return stored, nil
	}
	content, err := textfile.Decode(content)
	if err == nil {
		err = json.Unmarshal(content, stored)
	}
	switch {
	case err != nil:
		return nil, result.Failf(result.KindData, "cannot read the snapshots in %s: %v", path, err)
	case stored.Format < 1 || stored.Format > format || stored.Snapshots == nil:
		return nil, result.Failf(result.KindData, "%s does not hold snapshots of format 1 or %d", path, format)
	case stored.Format == 1:
		// The formats agree on a value that has neither mark.
		for _, key := range slices.Sorted(maps.Keys(stored.Snapshots)) {
			if value := canonical(stored.Snapshots[key]); bytes.Contains(value, []byte(result.Masked)) || bytes.Contains(value, []byte(opening)) {
				stored.Format1 = append(stored.Format1, key)
			}
		}
	}
	return stored, nil
}

// with returns the content of the file with these values stored, and a line for each that is new or different.
func (d *document) with(values map[string][]byte) (content []byte, changes []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		old, had := d.Snapshots[key]
		switch {
		case !had:
			changes = append(changes, fmt.Sprintf("%q was added", key))
		case bytes.Equal(canonical(old), canonical(values[key])):
			continue
		default:
			changes = append(changes, fmt.Sprintf("%q changed: %s", key, describeChange(old, values[key])))
		}
		d.Snapshots[key] = values[key]
	}
	d.Format, d.Format1 = format, slices.DeleteFunc(d.Format1, func(key string) bool { return values[key] != nil })
	content, err = jsonfile.Encode(d)
	return content, changes, err
}

// describeChange names the first place in which two JSON values differ, and counts the others.
func describeChange(old, now []byte) string {
	found := differences("", gjson.ParseBytes(canonical(old)), gjson.ParseBytes(canonical(now)))
	if len(found) > 1 {
		return fmt.Sprintf("%s, and %d more", found[0], len(found)-1)
	}
	return found[0]
}

func differences(path string, old, now gjson.Result) (found []string) {
	switch {
	case old.Raw == now.Raw:
	case old.IsObject() && now.IsObject():
		before, after, all := old.Map(), now.Map(), old.Map()
		maps.Copy(all, after)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			found = append(found, differences(path+"."+name, before[name], after[name])...)
		}
	case old.IsArray() && now.IsArray():
		before, after := old.Array(), now.Array()
		length := max(len(before), len(after))
		before, after = append(before, make([]gjson.Result, length-len(before))...), append(after, make([]gjson.Result, length-len(after))...)
		for i := range length {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), before[i], after[i])...)
		}
	default:
		found = []string{fmt.Sprintf("value%s was %s and is now %s", result.Shorten(path, longestShown), show(old), show(now))}
	}
	return found
}

func show(value gjson.Result) string {
	if !value.Exists() {
		return "absent"
	}
	return result.Shorten(value.Raw, longestShown)
}

// canonical spells valid JSON in one way, with the members of objects sorted.
func canonical(value []byte) []byte {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil {
		return value
	}
	indented, _ := jsonfile.Encode(decoded) // What was decoded can be encoded.
	var compact bytes.Buffer
	_ = json.Compact(&compact, indented)
	return compact.Bytes()
}
