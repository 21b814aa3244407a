// Package inspect finds out what a server offers, without calling a tool.
package inspect

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// Offer is what a server says of itself, with each definition as it was sent.
type Offer struct {
	Name              string            `json:"name"`
	Version           string            `json:"version"`
	Transport         string            `json:"transport"`
	Protocol          string            `json:"protocol"`
	Instructions      string            `json:"instructions,omitempty"`
	Capabilities      json.RawMessage   `json:"capabilities"`
	Tools             []json.RawMessage `json:"tools"`
	Resources         []json.RawMessage `json:"resources"`
	ResourceTemplates []json.RawMessage `json:"resource_templates"`
	Prompts           []json.RawMessage `json:"prompts"`
	Warnings          []result.Warning  `json:"warnings,omitempty"`
}

const codeNoSuchMethod = -32601

// Server connects, reads every list that the server declares, and disconnects.
func Server(ctx context.Context, server wire.Server) (offer Offer, err error) {
	endpoint, err := wire.NewEndpoint(server)
	if err != nil {
		return offer, err
	}
	defer endpoint.Close()
	var mu sync.Mutex
	var warnings []result.Warning
	observer := &wire.Observer{Warn: func(warning result.Warning) {
		mu.Lock()
		defer mu.Unlock()
		if !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}}
	offer, err = read(ctx, endpoint.NewClient(wire.Options{}), observer)
	mu.Lock()
	defer mu.Unlock()
	offer.Warnings = slices.Clone(warnings)
	return offer, err
}

func read(ctx context.Context, client *wire.Client, observer *wire.Observer) (Offer, error) {
	session, err := client.Connect(ctx, observer)
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{
		Name: session.Name, Version: session.Version, Transport: session.Transport, Protocol: session.Protocol,
		Instructions: session.Instructions, Capabilities: session.Capabilities,
	}
	for _, list := range []struct {
		capability string
		catalog    wire.Catalog
		into       *[]json.RawMessage
	}{
		{"tools", wire.Tools, &offer.Tools},
		{"resources", wire.Resources, &offer.Resources},
		{"resources", wire.ResourceTemplates, &offer.ResourceTemplates},
		{"prompts", wire.Prompts, &offer.Prompts},
	} {
		*list.into = []json.RawMessage{}
		if !gjson.GetBytes(session.Capabilities, list.capability).Exists() {
			continue
		}
		items, err := client.List(ctx, observer, list.catalog)
		// Many servers with resources have no templates, and no method for them.
		if err != nil && (list.catalog != wire.ResourceTemplates || result.AsFailure(err, result.KindProtocol).Code != codeNoSuchMethod) {
			return offer, err
		}
		for _, item := range items {
			*list.into = append(*list.into, item)
		}
	}
	return offer, nil
}
