package wire

import (
	"context"
	"fmt"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const maxPages = 1000

// Catalog is something that a server lists.
type Catalog int

// The catalogs.
const (
	Tools Catalog = iota
	Resources
	ResourceTemplates
	Prompts
)

var catalogs = [...]struct{ method, member, key string }{
	Tools:             {"tools/list", "tools", "name"},
	Resources:         {"resources/list", "resources", "uri"},
	ResourceTemplates: {"resources/templates/list", "resourceTemplates", "uriTemplate"},
	Prompts:           {"prompts/list", "prompts", "name"},
}

// List asks the server for every page of a catalog, and gives the items as they came.
// Over modern HTTP it leaves out, with a warning, the tools that the specification forbids a client to use.
func (c *Client) List(ctx context.Context, observer *Observer, catalog Catalog) ([][]byte, error) {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return nil, err
	}
	if catalog != Tools {
		return conn.list(ctx, observer, catalog)
	}
	tools, err := conn.listTools(ctx, observer)
	if err != nil {
		return nil, err
	}
	if !c.load {
		conn.tools.current.Store(tools)
	}
	return tools.usable, nil
}

func (c *connection) list(ctx context.Context, observer *Observer, catalog Catalog) ([][]byte, error) {
	q := query{observer: observer, method: catalogs[catalog].method}
	var items [][]byte
	cursors, size := map[string]bool{}, 0
	for {
		reply, err := c.ask(ctx, q)
		if err != nil {
			return nil, err
		}
		if reply.Error != nil {
			return nil, reply.Error
		}
		if items, err = appendPage(items, observer, catalog, reply.Result); err != nil {
			return nil, c.describe(err, &q, reply.Result)
		}
		cursor := jsonrpc.Get(reply.Result, "nextCursor")
		size += len(reply.Result)
		switch limit := c.client.endpoint.messageLimit(); {
		case jsonrpc.IsAbsent(cursor), string(cursor) == `""` && c.revision() != modernRevision:
			return items, nil
		case !jsonrpc.IsString(cursor):
			err = violation("%s gave the cursor %s, which is not a string", q.method, quote(cursor))
		case cursors[string(cursor)]:
			err = violation("%s gave the cursor %s twice, so its pages never end", q.method, quote(cursor))
		case len(cursors)+1 >= maxPages || size > limit:
			err = result.Failf(result.KindTooLarge, "%s still gives a cursor at the limit of %d pages or %d bytes", q.method, maxPages, limit)
		}
		if err != nil {
			return nil, c.describe(err, &q, reply.Result)
		}
		cursors[string(cursor)] = true
		q.params = fmt.Appendf(nil, `{"cursor":%s}`, cursor)
	}
}

func appendPage(items [][]byte, observer *Observer, catalog Catalog, page []byte) ([][]byte, error) {
	of := catalogs[catalog]
	list := jsonrpc.Get(page, of.member)
	if string(list) == "null" {
		observer.warnf("%s gives null instead of an empty list", of.method)
	} else if !jsonrpc.IsArray(list) {
		return nil, violation("the result of %s has no %q list", of.method, of.member)
	}
	for item := range jsonrpc.Items(list) {
		if !jsonrpc.IsObject(item) {
			return nil, violation("an item of %s is %s, not an object", of.method, quote(item))
		}
		if !jsonrpc.IsString(jsonrpc.Get(item, of.key)) {
			observer.warnf("an item of %s has no %s", of.method, of.key)
		}
		items = append(items, item)
	}
	return items, nil
}
