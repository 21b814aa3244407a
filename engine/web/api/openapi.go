package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/version"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

// These are the parts of OpenAPI 3.1 in use.
type (
	document struct {
		OpenAPI    string                          `json:"openapi"`
		Info       map[string]string               `json:"info"`
		Paths      map[string]map[string]operation `json:"paths"`
		Components components                      `json:"components"`
	}
	components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
	}
	operation struct {
		ID         string                `json:"operationId"`
		Summary    string                `json:"summary"`
		Role       app.Role              `json:"x-least-role,omitempty"`
		Security   []map[string][]string `json:"security"`
		Parameters []parameter           `json:"parameters,omitempty"`
		Body       *body                 `json:"requestBody,omitempty"`
		Responses  map[string]*body      `json:"responses"`
	}
	parameter struct {
		Name     string             `json:"name"`
		In       string             `json:"in"`
		Required bool               `json:"required"`
		Schema   *jsonschema.Schema `json:"schema"`
	}
	body struct {
		Description string           `json:"description,omitempty"`
		Required    bool             `json:"required,omitempty"`
		Content     map[string]media `json:"content,omitempty"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
)

var (
	pathParameter = lazy.Regexp(`\{(\w+)(?:\.\.\.)?\}`)
	notInID       = lazy.Regexp(`\W+`)
)

var schemaOptions = &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[json.RawMessage](): {},
	reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
	reflect.TypeFor[app.Role]():        {Type: "string", Enum: []any{app.Viewer, app.Editor, app.Admin}},
}}

// builder keeps the first error, so that drawing a schema needs no check.
type builder struct {
	schemas map[string]*jsonschema.Schema
	err     error
}

// schemaOf names each struct once, among the components.
func (b *builder) schemaOf(t reflect.Type) *jsonschema.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return b.schemaOf(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: b.schemaOf(t.Elem())}
	}
	schema, err := jsonschema.ForType(t, schemaOptions)
	if err != nil {
		b.err = err
		return nil
	}
	if schema.Type != "object" {
		return schema
	}
	b.schemas[t.Name()] = schema
	return &jsonschema.Schema{Ref: "#/components/schemas/" + t.Name()}
}

func (b *builder) jsonOf(t reflect.Type) map[string]media {
	return map[string]media{"application/json": {b.schemaOf(t)}}
}

func (b *builder) operationOf(e *endpoint) operation {
	answer := &body{Description: http.StatusText(e.status), Content: map[string]media{}}
	op := operation{
		ID:      strings.ToLower(e.Method) + strings.TrimRight(notInID().ReplaceAllString(strings.TrimPrefix(e.Path, kernel.APIPrefix), "_"), "_"),
		Summary: e.summary, Role: e.Role, Security: []map[string][]string{},
		Responses: map[string]*body{
			strconv.Itoa(e.status): answer,
			"default":              {Description: "An error", Content: b.jsonOf(reflect.TypeFor[kernel.ErrorBody]())},
		},
	}
	if e.Role != app.Nobody {
		op.Security = []map[string][]string{{"token": {}}}
	}
	for _, match := range pathParameter().FindAllStringSubmatch(e.Path, -1) {
		op.Parameters = append(op.Parameters, parameter{match[1], "path", true, &jsonschema.Schema{Type: "string"}})
	}
	if e.Method == http.MethodGet {
		fields := parameters(e.in)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			op.Parameters = append(op.Parameters, parameter{name, "query", false, b.schemaOf(fields[name].Type)})
		}
	} else if e.in != reflect.TypeFor[none]() {
		op.Body = &body{Required: true, Content: b.jsonOf(e.in)}
	}
	if e.out != reflect.TypeFor[none]() {
		answer.Content = b.jsonOf(e.out)
	}
	for _, kind := range e.media {
		answer.Content[kind] = media{}
	}
	return op
}

func openAPI(a *app.App) (document, error) {
	b := &builder{schemas: map[string]*jsonschema.Schema{}}
	paths := map[string]map[string]operation{}
	for _, e := range endpoints(a) {
		path := pathParameter().ReplaceAllString(e.Path, "{$1}")
		if paths[path] == nil {
			paths[path] = map[string]operation{}
		}
		paths[path][strings.ToLower(e.Method)] = b.operationOf(e)
	}
	return document{
		OpenAPI: "3.1.0", Info: map[string]string{"title": "mcpe2e", "version": version.Current()}, Paths: paths,
		Components: components{b.schemas, map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}},
	}, b.err
}
