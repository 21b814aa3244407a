package project

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// The keys of the file. Read accepts exactly these, and Schema describes them to editors.
var (
	fileKeys = keys{
		"server":       text("The server of the tests that name none: a name from servers, a URL, a command line, or demo."),
		"servers":      table("Servers by name, as in an mcpServers file. ${NAME} and ${NAME:-default} read a variable.", object(serverKeys)),
		"mcpServers":   table("Another spelling of servers, so that an editor's config can be pasted.", object(serverKeys)),
		"environment":  text("The default for --environment."),
		"environments": table("The deployments that the tests can run against, by name.", object(environmentKeys)),
		"flags":        {Description: "Defaults for the flags of script run. The command line wins.", Ref: "#/$defs/flags"},
	}
	environmentKeys = keys{
		"env":       table("Variables, which win over the shell's. ${NAME} reads one from the shell or an env file.", scalar()),
		"env_file":  text("A .env file, relative to this file. It wins over the shell's variables."),
		"read_only": {Type: "boolean", Description: "Refuse every load, and every call of a tool that is neither marked read-only nor named under allow."},
		"allow":     {Types: []string{"array", "string"}, Items: scalar(), Description: "The tools that read_only lets through although they are not marked read-only."},
		"flags":     {Description: "Defaults for the flags of script run in this environment. They win over the file's.", Ref: "#/$defs/flags"},
	}
	serverKeys = keys{
		"command":       text("The program that serves over stdio."),
		"args":          {Type: "array", Items: scalar(), Description: "The program's arguments."},
		"env":           table("The program's variables.", scalar()),
		"envFile":       text("A .env file with more of the program's variables."),
		"cwd":           text("The folder in which the program runs. The default is the project's root."),
		"url":           text("The address of a remote server."),
		"serverUrl":     text("Another spelling of url."),
		"httpUrl":       text("Another spelling of url."),
		"headers":       table("The headers of each request.", scalar()),
		"type":          text("The transport: stdio, http, sse or ws. The default is to find out."),
		"transport":     text("Another spelling of type."),
		"transportType": text("Another spelling of type."),
		"disabled":      {Type: "boolean", Description: "If true, the server is left out."},
		"enabled":       {Type: "boolean", Description: "If false, the server is left out."},
	}
)

func text(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description}
}

func scalar() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
}

func table(description string, value *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"object", "null"}, Description: description, AdditionalProperties: value}
}

func object(properties keys) *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"object", "null"}, Properties: properties, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
}

// FlagInfo describes a flag that the file may set.
type FlagInfo struct {
	Name, Usage        string
	IsBool, Repeatable bool
}

// Schema returns the JSON Schema of the project file.
func Schema(flags []FlagInfo) (string, error) {
	flagKeys := keys{}
	for _, flag := range flags {
		value := scalar()
		if flag.IsBool {
			value.Types = []string{"boolean"}
		} else if flag.Repeatable {
			value.Types = append(value.Types, "array", "object")
		}
		value.Description, flagKeys[flag.Name] = flag.Usage, value
	}
	schema := object(fileKeys)
	schema.Schema, schema.Title, schema.Defs = "https://json-schema.org/draft/2020-12/schema", FileName, keys{"flags": object(flagKeys)}
	encoded, err := json.MarshalIndent(schema, "", "  ")
	return string(encoded) + "\n", err
}
