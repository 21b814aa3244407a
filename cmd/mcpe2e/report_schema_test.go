package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/result"
)

var reportSchemaPath = filepath.Join(repository, "docs", "report.schema.json")

// schemaDefinitions holds a schema for each struct, by name. The library's own inference repeats
// a struct at every use, and refuses fields that it does not know.
type schemaDefinitions map[string]*jsonschema.Schema

func (d schemaDefinitions) of(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case reflect.TypeFor[result.Status]():
		return &jsonschema.Schema{Enum: []any{result.Passed, result.Failed, result.Errored, result.Skipped, result.Interrupted}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.of(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: d.of(t.Elem())}
	case reflect.Struct:
		if d[t.Name()] == nil {
			d[t.Name()] = &jsonschema.Schema{}
			d[t.Name()] = d.object(t)
		}
		return &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
	}
	scalar, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err)
	}
	return scalar
}

func (d schemaDefinitions) object(t reflect.Type) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		property := d.of(field.Type)
		if !strings.Contains(options, "omit") {
			object.Required = append(object.Required, name)
			if kind := field.Type.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
				property = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{property, {Type: "null"}}}
			}
		}
		object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
	}
	return object
}

func TestReportSchemaReferenceIsCurrent(t *testing.T) {
	definitions := schemaDefinitions{}
	schema := definitions.object(reflect.TypeFor[result.Run]())
	schema.Schema, schema.Title, schema.Defs = "https://json-schema.org/draft/2020-12/schema", "The JSON report of mcpe2e", definitions
	schema.Description = "Fields that are not listed may appear, and are to be ignored. reports.md explains those that are."
	schema.Properties["format"].Const = new(any(result.Format))
	want, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(reportSchemaPath, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(reportSchemaPath)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(got), "\r\n", "\n"), string(want)); diff != "" {
		t.Errorf("docs/report.schema.json is out of date; -update rewrites it:\n%s", diff)
	}
}

// TestReports gives its archives one more command: "conforms FILE" holds a report to the published schema.
func TestReports(t *testing.T) {
	runArchives(t, "reports", func(params *testscript.Params) {
		params.Cmds["conforms"] = func(ts *testscript.TestScript, negated bool, args []string) {
			schema, err := validator.NewCompiler().Compile(reportSchemaPath)
			ts.Check(err)
			document, err := validator.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
			ts.Check(err)
			if err := schema.Validate(document); (err != nil) != negated {
				ts.Fatalf("against the schema, %s gives: %v", args[0], err)
			}
		}
	})
}
