package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Before 2026-07-28 the SDK's HTTP handlers refuse an unknown method with a 400 and plain text, where JSON-RPC
// demands an error object. The demo holds that refusal back, and sends the request to a method that returns
// the error, so that the reply travels as any other does.

const (
	unknownMethod = "demo/unknown"
	// notHandled begins the text of the SDK's refusal.
	notHandled = "JSON RPC not handled"
)

type unknownParams struct{ mcp.ParamsBase }

type unknownResult struct{ mcp.ResultBase }

func addUnknownMethod(server *mcp.Server) {
	// The only error is for a standard method's name.
	_ = mcp.AddReceivingCustomMethod(server, unknownMethod, func(context.Context, *mcp.ServerSession, *unknownParams) (*unknownResult, error) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not found"}
	})
}

func answeringUnknownMethods(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
		held := &refusalHolder{ResponseWriter: w}
		if next.ServeHTTP(held, r); !held.refused {
			return
		}
		var request struct{ ID json.RawMessage }
		if !bytes.HasPrefix(held.text, []byte(notHandled)) || json.Unmarshal(body.Bytes(), &request) != nil || request.ID == nil {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write(held.text)
			return
		}
		clear(w.Header())
		r.Body = io.NopCloser(bytes.NewReader(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q}`, request.ID, unknownMethod)))
		next.ServeHTTP(w, r)
	})
}

// refusalHolder keeps a response with the status 400, and passes any other on.
type refusalHolder struct {
	http.ResponseWriter
	refused bool
	text    []byte
}

func (h *refusalHolder) WriteHeader(status int) {
	if h.refused = status == http.StatusBadRequest; !h.refused {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *refusalHolder) Write(data []byte) (int, error) {
	if !h.refused {
		return h.ResponseWriter.Write(data)
	}
	h.text = append(h.text, data...)
	return len(data), nil
}

func (h *refusalHolder) Flush() { _ = http.NewResponseController(h.ResponseWriter).Flush() }

func (h *refusalHolder) Unwrap() http.ResponseWriter { return h.ResponseWriter }
