package schema

import (
	"cmp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/mcp/formats"
)

// firstWithDialect is the revision of the protocol that made 2020-12 the default dialect.
const firstWithDialect = "2025-11-25"

// Formats says what the keyword "format" does.
type Formats int

// The ways to treat it.
const (
	// FormatsByDialect checks formats up to draft-07, and takes them for annotations from 2019-09 on.
	FormatsByDialect Formats = iota
	// FormatsChecked checks them in any dialect, as the package formats defines them.
	FormatsChecked
	FormatsIgnored
)

// Options say how a schema is read. The zero value is what Compile uses.
type Options struct {
	// Revision is that of the server which sent the schema, if any. Before 2025-11-25 the protocol named no
	// default dialect, so a schema that declares none and is invalid in 2020-12 is read in an older one.
	Revision string
	Formats  Formats
}

// Compile is the function of that name, with options.
func (o Options) Compile(raw []byte) (*Schema, error) {
	schema, err := compile(raw, jsonschema.Draft2020, o.Formats)
	if err == nil || o.Revision == "" || o.Revision >= firstWithDialect {
		return schema, err
	}
	// The dialect is only a guess here, so it must not turn formats into rules.
	for _, draft := range []*jsonschema.Draft{jsonschema.Draft7, jsonschema.Draft4} {
		if older, err := compile(raw, draft, cmp.Or(o.Formats, FormatsIgnored)); err == nil {
			return older, nil
		}
	}
	return nil, err
}

// validatorFormats are those that the validator would check by itself, and that the package formats does not know.
var validatorFormats = []string{"iri", "iri-reference", "period", "semver"}

func (f Formats) configure(compiler *jsonschema.Compiler) {
	if f == FormatsByDialect {
		return
	}
	compiler.AssertFormat()
	for _, name := range slices.Concat(formats.Names(), validatorFormats) {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(value any) error {
			if f == FormatsIgnored {
				return nil
			}
			return formats.Check(name, value)
		}})
	}
}
