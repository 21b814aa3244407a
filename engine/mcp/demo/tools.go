package demo

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type searchInput struct {
	Query string `json:"query" jsonschema:"words to find in a product's name, category or SKU; empty lists everything"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most products to return"`
}

type searchItem struct {
	SKU   string  `json:"sku"`
	Name  string  `json:"name"`
	Price float64 `json:"price" jsonschema:"in US dollars"`
	Stock int     `json:"stock" jsonschema:"0 means sold out"`
}

type searchOutput struct {
	Items []searchItem `json:"items"`
	Total int          `json:"total" jsonschema:"how many products match, whatever the limit"`
}

type productInput struct {
	SKU string `json:"sku" jsonschema:"a product's five digits, such as 00742"`
}

type addInput struct {
	productInput
	Quantity int    `json:"quantity,omitempty" jsonschema:"how many to add"`
	Cart     string `json:"cart,omitempty" jsonschema:"the cart to add to; leave it out to start a new one"`
}

type cartInput struct {
	Cart string `json:"cart" jsonschema:"the id that add_to_cart returned"`
}

type orderInput struct {
	Order string `json:"order" jsonschema:"the order that checkout returned"`
}

type trackInput struct {
	Order   string  `json:"order,omitempty" jsonschema:"the order that checkout returned; leave it out to follow a sample parcel"`
	Seconds float64 `json:"seconds,omitempty" jsonschema:"how long the delivery takes"`
}

type delivery struct {
	Status string `json:"status" jsonschema:"always delivered"`
	Order  string `json:"order,omitempty"`
}

type message struct {
	Message string `json:"message" jsonschema:"any text"`
}

var deliveryStages = []string{"packed", "shipped", "out for delivery", "delivered"}

func addTools(server *mcp.Server, s *shop) {
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	adds := &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	pays := &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}

	addTool(server, &mcp.Tool{
		Name: "search", Title: "Search products", Annotations: reads,
		Description: "Find products by name, category or SKU. Returns each one's SKU, price and stock.",
		InputSchema: withRange[searchInput]("limit", 1, 100, "20"),
	}, search)
	addTool(server, &mcp.Tool{
		Name: "get_product", Title: "Get a product", Annotations: reads,
		Description: "Get one product's description, category, price and stock by its SKU.",
	}, getProduct)
	addTool(server, &mcp.Tool{
		Name: "add_to_cart", Title: "Add to a cart", Annotations: adds,
		Description: "Add a product to a cart, or to a new one. Returns the cart. Fails if the product is sold out.",
		InputSchema: withRange[addInput]("quantity", 1, 1000, "1"),
	}, func(in addInput) (cartView, error) { return s.add(in.Cart, in.SKU, in.Quantity) })
	addTool(server, &mcp.Tool{
		Name: "view_cart", Title: "View a cart", Annotations: reads,
		Description: "List the items in a cart, with their total.",
	}, func(in cartInput) (cartView, error) { return s.viewCart(in.Cart) })
	addTool(server, &mcp.Tool{
		Name: "checkout", Title: "Check out", Annotations: pays,
		Description: "Pay for a cart and place its order. This cannot be undone, and works once for each cart.",
	}, func(in cartInput) (receipt, error) { return s.checkout(in.Cart) })
	addTool(server, &mcp.Tool{
		Name: "get_order", Title: "Get an order", Annotations: reads,
		Description: "Get the status, items and total of an order that checkout placed.",
	}, func(in orderInput) (orderView, error) { return s.order(in.Order) })
	mcp.AddTool(server, &mcp.Tool{
		Name: "cancel_order", Title: "Cancel an order", Annotations: pays,
		Description: "Cancel an order that checkout placed. Asks the user to confirm first.",
	}, s.cancelOrder)
	mcp.AddTool(server, &mcp.Tool{
		Name: "track_delivery", Title: "Track a delivery", Annotations: reads,
		Description: "Follow a parcel until it is delivered. Slow: it reports progress and logs each stage.",
		InputSchema: withRange[trackInput]("seconds", 0, 600, "1"),
	}, s.trackDelivery)
	mcp.AddTool(server, &mcp.Tool{
		Name: "echo", Title: "Echo", Annotations: reads,
		Description: "Return the message unchanged, to check the connection.",
	}, echo)
}

// addTool adds a tool that needs only its arguments, and answers with structured output or a tool error.
func addTool[In, Out any](server *mcp.Server, tool *mcp.Tool, answer func(In) (Out, error)) {
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		out, err := answer(in)
		return nil, out, err
	})
}

// withRange gives the schema of In with bounds and a default for one number, which struct tags cannot say.
func withRange[In any](name string, least, most float64, byDefault string) *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	number := schema.Properties[name]
	number.Minimum, number.Maximum, number.Default = &least, &most, json.RawMessage(byDefault)
	return schema
}

func search(in searchInput) (searchOutput, error) {
	found := matching(in.Query)
	out := searchOutput{Items: []searchItem{}, Total: len(found)}
	for _, p := range found[:min(in.Limit, len(found))] {
		out.Items = append(out.Items, searchItem{p.SKU, p.Name, p.Price, p.Stock})
	}
	return out, nil
}

func getProduct(in productInput) (product, error) {
	index, err := findProduct(in.SKU)
	return catalog[index], err
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in message) (*mcp.CallToolResult, message, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Message}}}, in, nil
}

func (s *shop) trackDelivery(ctx context.Context, request *mcp.CallToolRequest, in trackInput) (*mcp.CallToolResult, delivery, error) {
	if in.Order != "" {
		if _, err := s.order(in.Order); err != nil {
			return nil, delivery{}, err
		}
	}
	pause := time.Duration(in.Seconds*float64(time.Second)) / time.Duration(len(deliveryStages))
	for i, stage := range deliveryStages {
		select {
		case <-ctx.Done():
			return nil, delivery{}, ctx.Err()
		case <-time.After(pause):
		}
		// A notification that cannot be sent does not stop the parcel.
		_ = request.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Logger: "delivery", Data: stage}) //nolint:staticcheck // Deprecated in 2026-07-28, but every revision still has logs.
		if token := request.Params.GetProgressToken(); token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(i + 1), Total: float64(len(deliveryStages)), Message: stage,
			})
		}
	}
	return nil, delivery{"delivered", in.Order}, nil
}
