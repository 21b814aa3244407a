package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/run"
	"mcpe2e/engine/text/yamlfile"
)

func TestProject(t *testing.T) { runArchives(t, "project") }

var projectSchemaPath = filepath.Join(repository, "docs", "project.schema.json")

func TestProjectSchemaReference(t *testing.T) {
	want, err := projectSchema(newRootCommand(new(run.Program)))
	if err == nil && *update {
		err = os.WriteFile(projectSchemaPath, []byte(want), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(projectSchemaPath); string(got) != want {
		t.Error("docs/project.schema.json is out of date; run make docs")
	}
}

func TestProjectSchemaJudgesFiles(t *testing.T) {
	schema, err := validator.NewCompiler().Compile(projectSchemaPath)
	if err != nil {
		t.Fatal(err)
	}
	example, err := os.ReadFile(filepath.Join(repository, "examples", "project", "mcpe2e.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		string(example):                       true,
		"flags: {tag: [a, b], var: {a: b}}":   true,
		"enviroment: a":                       false, //nolint:misspell // That is the mistake.
		"environments: {a: {readonly: true}}": false,
		"servers: {a: {ulr: x}}":              false,
		"flags: {stritc: true}":               false,
	} {
		encoded, err := yamlfile.AsJSON("mcpe2e.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		document, err := validator.UnmarshalJSON(strings.NewReader(string(encoded)))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); (err == nil) != valid {
			t.Errorf("%s: got the error %v, want valid = %t", text, err, valid)
		}
	}
}
