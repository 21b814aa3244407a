package contract

import (
	"encoding/json"
	"fmt"
	"strings"
)

// kinds are the lists of an Offer.
var kinds = []struct {
	name string
	list func(*Offer) *[]json.RawMessage
	diff func(old, now []json.RawMessage) []Change
}{
	{"tool", func(o *Offer) *[]json.RawMessage { return &o.Tools }, DiffTools},
	{"prompt", func(o *Offer) *[]json.RawMessage { return &o.Prompts }, DiffPrompts},
	{"resource", func(o *Offer) *[]json.RawMessage { return &o.Resources }, DiffResources},
	{"resource template", func(o *Offer) *[]json.RawMessage { return &o.ResourceTemplates }, DiffResourceTemplates},
}

// OfferChange is a Change with the kind of item that it concerns, such as "tool".
type OfferChange struct {
	Kind string
	Change
}

// Since compares an offer with an earlier one. A nil list is left out, whereas an empty one says that the server has none.
func (o Offer) Since(old Offer) (changes []OfferChange) {
	for _, kind := range kinds {
		if now := *kind.list(&o); now != nil {
			for _, change := range kind.diff(*kind.list(&old), now) {
				changes = append(changes, OfferChange{kind.name, change})
			}
		}
	}
	return changes
}

// Kinds names the lists that the offer does not leave out.
func (o Offer) Kinds() string {
	var names []string
	for _, kind := range kinds {
		if *kind.list(&o) != nil {
			names = append(names, kind.name)
		}
	}
	return strings.Join(names, ", ")
}

// Update returns a contract file's new content, and a line for each change, breaking ones first.
// stored is nil if there is no file yet. The lists that the offer leaves out are kept.
func (o Offer) Update(stored []byte) (content []byte, changes []string, err error) {
	var old Offer
	if stored != nil {
		if old, err = Decode(stored); err != nil {
			old, changes = Offer{}, []string{fmt.Sprintf("the earlier contract could not be read, so it was replaced without being compared: %v", err)}
		}
	}
	var compatible []string
	for _, change := range o.Since(old) {
		if line := fmt.Sprintf("%s %q: %s", change.Kind, change.Name, change.Message); change.Breaking {
			changes = append(changes, "breaking: "+line)
		} else {
			compatible = append(compatible, line)
		}
	}
	for _, kind := range kinds {
		if list := kind.list(&o); *list == nil {
			*list = *kind.list(&old)
		}
	}
	content, err = o.Encode()
	return content, append(changes, compatible...), err
}
