package form

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Change is what someone else did to one field, or to one list, while the form was open.
type Change struct {
	Label, Was, Now string
	// Contested is set if this user changed it too. The form then keeps this user's value.
	Contested bool

	name string
}

// Rebase takes into the form what changed from was to now, except where the user changed the same
// field, and lists it in Changes. A list counts as one field, since its rows may have moved.
func (f *Form) Rebase(was, now url.Values) {
	var names []string
	for _, values := range []url.Values{was, now} {
		for key := range values {
			name, _, _ := strings.Cut(key, ".")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, after, typed := part(was, name), part(now, name), part(f.Values, name).Encode()
		if before.Encode() == after.Encode() {
			continue
		}
		change := Change{name: name, Label: name, Was: describe(before, name), Now: describe(after, name)}
		if change.Contested = typed != before.Encode() && typed != after.Encode(); !change.Contested {
			maps.DeleteFunc(f.Values, func(key string, _ []string) bool { return belongs(key, name) })
			maps.Copy(f.Values, after)
		}
		f.Changes = append(f.Changes, change)
	}
}

func belongs(key, name string) bool { return key == name || strings.HasPrefix(key, name+".") }

// part returns the values of one field or list, without blanks and with the line ends that the user saw.
func part(values url.Values, name string) url.Values {
	found := url.Values{}
	for key, list := range values {
		for _, value := range list {
			if belongs(key, name) && value != "" {
				found.Add(key, strings.ReplaceAll(value, "\r\n", "\n"))
			}
		}
	}
	return found
}

// describe puts a part into words. Of a list it leaves out the numbers of the rows.
func describe(values url.Values, name string) string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key != name || len(values) == 1 {
			words = append(words, values[key]...)
		}
	}
	return strings.Join(words, ", ")
}
