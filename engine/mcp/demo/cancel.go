package demo

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type cancellation struct {
	Status string `json:"status" jsonschema:"cancelled, or paid if the user did not confirm"`
	Reason string `json:"reason,omitempty"`
}

const confirmationForm = `{"type":"object","required":["confirm"],"properties":{
	"confirm":{"type":"boolean","title":"Cancel the order"},
	"reason":{"type":"string","title":"Why?","enum":["changed my mind","too slow","wrong item"],"default":"changed my mind"}}}`

// cancelOrder asks first. In the revisions with a handshake the SDK turns its interim result into a request.
func (s *shop) cancelOrder(_ context.Context, request *mcp.CallToolRequest, in orderInput) (*mcp.CallToolResult, cancellation, error) {
	order, err := s.order(in.Order)
	if err != nil {
		return nil, cancellation{}, err
	}
	if can := request.ClientCapabilities(); can == nil || can.Elicitation == nil {
		return nil, cancellation{}, errors.New("the user must confirm this, and the client declares no elicitation to ask with")
	}
	answer, answered := request.Params.InputResponses["confirmation"].(*mcp.ElicitResult)
	if !answered {
		question := &mcp.ElicitParams{Mode: "form", Message: "Cancel " + in.Order + "?", RequestedSchema: json.RawMessage(confirmationForm)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"confirmation": question}}, cancellation{}, nil
	}
	if answer.Action != "accept" || answer.Content["confirm"] != true {
		return nil, cancellation{Status: order.Status}, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find("order", in.Order)
	if err != nil {
		return nil, cancellation{}, err
	}
	found.cancelled = true
	reason, _ := answer.Content["reason"].(string)
	return nil, cancellation{"cancelled", reason}, nil
}
