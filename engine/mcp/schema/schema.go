// Package schema checks JSON values against the JSON Schemas that servers and scripts give.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// A schema has no address of its own, so relative references resolve against this one.
const (
	base     = "mcpe2e:///"
	location = base + "schema"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	// readsNumbers is set if a keyword may need a number's exact value.
	readsNumbers bool
	// overdue counts the validations that have run past their timeout.
	overdue atomic.Int32
}

// Compile reads a schema in the dialect that it declares, or else in 2020-12.
// It reads no file and no network address: a reference to one is an error.
func Compile(raw []byte) (*Schema, error) { return Options{}.Compile(raw) }

func compile(raw []byte, draft *jsonschema.Draft, formats Formats) (schema *Schema, err error) {
	defer recoverUnchecked(&err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	if hasVastNumbers(document) {
		return nil, fmt.Errorf("the schema could not be checked: %w", errVastNumbers)
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	formats.configure(compiler)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, document); err != nil {
		return nil, compileError(err, document)
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, compileError(err, document)
	}
	schema = &Schema{compiled: compiled, readsNumbers: numericKeyword().Match(raw)}
	schema.addCheckpoints(reflect.ValueOf(compiled), map[*jsonschema.Schema]bool{})
	return schema, nil
}

func compileError(err error, document any) error {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return fmt.Errorf("the schema is invalid: %s", describe(invalid.Err, document))
	}
	unloaded, ok := errors.AsType[*jsonschema.LoadURLError](err)
	if !ok {
		return fmt.Errorf("the schema is invalid: %s", result.Shorten(strings.ReplaceAll(err.Error(), location, ""), longestProblem))
	}
	address := strings.TrimPrefix(unloaded.URL, base)
	root, _ := document.(map[string]any)
	if dialect, _ := root["$schema"].(string); strings.TrimSuffix(dialect, "#") == address {
		return fmt.Errorf("the schema's dialect %q is not supported: use 2020-12, 2019-09, draft-07, draft-06 or draft-04", result.Shorten(dialect, longestProblem))
	}
	return fmt.Errorf("the schema refers to %q, which is outside it and is never loaded", result.Shorten(address, longestProblem))
}

// Validate says, in one short line, how the JSON in value breaks the schema.
// A value that cannot be checked to the end is an error too.
func (s *Schema) Validate(value []byte) (err error) {
	defer recoverUnchecked(&err)
	if err := jsonrpc.Check(value); err != nil {
		return fmt.Errorf("the value %w", err)
	}
	document := decode(bytes.TrimSpace(value))
	if s.readsNumbers && hasVastNumbers(document) {
		return fmt.Errorf("could not be checked: %w", errVastNumbers)
	}
	defer s.startTimeout(len(value))()
	if err := s.compiled.Validate(document); err != nil {
		return &Violation{cause: err, document: document}
	}
	return nil
}

// decode gives for checked JSON what jsonschema.UnmarshalJSON would, at a fraction of its cost.
func decode(value []byte) any {
	switch value[0] {
	case '{':
		object := map[string]any{}
		for name, member := range jsonrpc.Members(value) {
			object[string(name)] = decode(member)
		}
		return object
	case '[':
		array := []any{}
		for item := range jsonrpc.Items(value) {
			array = append(array, decode(item))
		}
		return array
	case '"':
		return jsonrpc.String(value)
	case 't', 'f':
		return value[0] == 't'
	case 'n':
		return nil
	}
	return json.Number(value)
}

// recoverUnchecked ends a check that could not be finished. The validator can be stopped only by a panic.
func recoverUnchecked(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("could not be checked: %s", result.Shorten(fmt.Sprint(cause), longestProblem))
	}
}
