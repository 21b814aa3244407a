package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/jsonfile"
	"mcpe2e/engine/text/textfile"
)

// format is the version of the file.
const format = 1

// Offer is what a server lists.
type Offer struct {
	Tools             []json.RawMessage `json:"tools,omitempty"`
	Prompts           []json.RawMessage `json:"prompts,omitempty"`
	Resources         []json.RawMessage `json:"resources,omitempty"`
	ResourceTemplates []json.RawMessage `json:"resourceTemplates,omitempty"`
}

type document struct {
	Format float64 `json:"mcpe2e_contract"`
	Offer
}

// Encode gives the content of a contract file. Items are sorted, so that a server's order makes no diff.
func (o Offer) Encode() ([]byte, error) {
	sorted := func(items []json.RawMessage, key string) []json.RawMessage {
		return slices.SortedStableFunc(slices.Values(items), func(a, b json.RawMessage) int {
			return strings.Compare(gjson.GetBytes(a, key).Str, gjson.GetBytes(b, key).Str)
		})
	}
	return jsonfile.Encode(document{format, Offer{
		sorted(o.Tools, "name"), sorted(o.Prompts, "name"), sorted(o.Resources, "uri"), sorted(o.ResourceTemplates, "uriTemplate"),
	}})
}

// Decode reads a contract file, which may have gained comments and trailing commas.
func Decode(content []byte) (Offer, error) {
	var stored document
	content, err := textfile.Decode(content)
	if err == nil {
		// Unlike a Decoder, this names a mistake's line, and refuses what follows the document.
		content, err = hujson.Standardize(content)
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(content))
		decoder.DisallowUnknownFields() // A misspelt list would otherwise promise nothing.
		err = decoder.Decode(&stored)
	}
	if err == nil && stored.Format != format {
		err = fmt.Errorf("it is not a contract of format %d", format)
	}
	return stored.Offer, err
}
