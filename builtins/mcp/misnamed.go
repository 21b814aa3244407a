package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
	"mcpe2e/engine/text/suggest"
)

// This file finds the expected errors that come from a misspelt prompt or resource. That takes
// further requests, so it is not done under load.

// doubtName is doubt for the scope's latest request, if that was for a prompt or a resource.
func (want expectation) doubtName(connection client, c *api.Call, reply wire.Reply, err error) error {
	s := c.Scope
	caught := reply.Error != nil && errors.Is(err, reply.Error) && slices.Contains(s.Catching, reply.Error.Kind)
	if reply.Error == nil || err != nil && !caught || s.UnderLoad || script.CalledFromStd(c.Thread) {
		return err
	}
	lister, request := lister{s, connection}, s.Latest
	refusal := &Refusal{Failure: reply.Error, misnamed: func(demanded string) string {
		switch {
		case request.Method == promptMethod:
			return lister.wrongPrompt(request.Name, gjson.GetBytes(request.Arguments, "arguments"), demanded)
		case request.Method == readMethod && !strings.Contains(demanded, stem(request.Name)):
			return lister.wrongResource(request.Name)
		}
		return ""
	}}
	if caught {
		return refusal
	}
	if doubt := refusal.Doubt(want.pattern); doubt != "" {
		s.Warn(result.Warning{Kind: result.WarnScript, Message: doubt})
	}
	return nil
}

// lister reads a server's catalogs without a trace in the test's report.
type lister struct {
	scope      *runner.Scope
	connection client
}

// list returns nothing where the server cannot list the catalog, which is not this test's concern.
func (l lister) list(catalog wire.Catalog, key string) (keys []string, items [][]byte) {
	items, _ = l.connection.Client.List(l.scope.Ctx, nil, catalog)
	for _, item := range items {
		keys = append(keys, gjson.GetBytes(item, key).Str)
	}
	return keys, items
}

func (l lister) wrongPrompt(name string, arguments gjson.Result, demanded string) string {
	if strings.Contains(demanded, name) || isMadeUp(name) {
		return ""
	}
	names, prompts := l.list(wire.Prompts, "name")
	at := slices.Index(names, name)
	if at < 0 {
		if meant := meantTool(name, names); meant != "" && !mentions(demanded, "prompt") {
			return fmt.Sprintf("the server has no prompt %q; did you mean %q?", name, meant)
		}
		return ""
	}
	given := arguments.Map()
	var declared []string
	for _, argument := range gjson.GetBytes(prompts[at], "arguments.#.name").Array() {
		declared = append(declared, argument.Str)
	}
	for key := range arguments.ForEach {
		meant := suggest.Misspelt(key.Str, declared)
		if meant != "" && !given[meant].Exists() && !mentions(demanded, key.Str) && !aboutArgument().MatchString(demanded) {
			return fmt.Sprintf("the prompt %s has no argument %q; did you mean %q?", name, key.Str, meant)
		}
	}
	return ""
}

// wrongResource looks only at a URI's stem, since the rest is what a test of a missing item makes up.
func (l lister) wrongResource(uri string) string {
	resources, _ := l.list(wire.Resources, "uri")
	templates, _ := l.list(wire.ResourceTemplates, "uriTemplate")
	own := stem(uri)
	var stems []string
	for _, known := range slices.Concat(resources, templates) {
		fixed, _, variable := strings.Cut(stem(known), "{")
		if variable && strings.HasPrefix(own, fixed) {
			return ""
		}
		// With notes://item-a listed, notes://item-b is another item.
		if words := suggest.Words(fixed); len(words) > 0 && len(words[len(words)-1]) > 3 || fixed == own {
			stems = append(stems, fixed)
		}
	}
	if meant := suggest.Misspelt(own, stems); meant != "" {
		return fmt.Sprintf("the server has no resource at %q; did you mean %q?", own, meant)
	}
	return ""
}

// stem returns a URI up to the end of its host: "shop://orders" for "shop://orders/7".
func stem(uri string) string {
	scheme, rest, _ := strings.Cut(uri, "://")
	host, _, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host, "?")
	return scheme + "://" + host
}
