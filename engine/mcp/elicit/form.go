package elicit

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// form is an elicitation's requestedSchema.
type form []byte

func (f form) fields() (names []string) {
	for name := range jsonrpc.Members(jsonrpc.Get(f, "properties")) {
		names = append(names, string(name))
	}
	return names
}

// fill gives the values with the defaults of the fields that they leave out.
func (f form) fill(values []byte, check bool) ([]byte, error) {
	var members [][]byte
	add := func(name, value []byte) {
		members = append(members, slices.Concat(jsonrpc.AppendString(nil, string(name)), []byte(":"), value))
	}
	fields := f.fields()
	for name, value := range jsonrpc.Members(values) {
		if check && !slices.Contains(fields, string(name)) {
			return nil, fmt.Errorf("the form has no field %q; %s", name, suggest.Hint(string(name), fields, "fields"))
		}
		add(name, value)
	}
	for name, field := range jsonrpc.Members(jsonrpc.Get(f, "properties")) {
		if fallback := jsonrpc.Get(field, "default"); !jsonrpc.IsAbsent(fallback) && jsonrpc.Get(values, string(name)) == nil {
			add(name, fallback)
		}
	}
	content := slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	if !check {
		return content, nil
	}
	compiled, err := f.compile()
	if err != nil {
		return nil, fmt.Errorf("the form's schema %s cannot be used: %w", result.Shorten([]byte(f), 300), err)
	}
	return content, compiled.Validate(content)
}

const mostCompiledForms = 256

// compiledForms spares a load from compiling the same form for every call.
var compiledForms = struct {
	sync.Mutex
	byText map[string]*schema.Schema
}{byText: map[string]*schema.Schema{}}

func (f form) compile() (*schema.Schema, error) {
	cache := &compiledForms
	cache.Lock()
	defer cache.Unlock()
	if compiled := cache.byText[string(f)]; compiled != nil {
		return compiled, nil
	}
	compiled, err := schema.Compile(f)
	if len(cache.byText) >= mostCompiledForms {
		clear(cache.byText)
	}
	if err == nil {
		cache.byText[string(f)] = compiled
	}
	return compiled, err
}
