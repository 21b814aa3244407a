package proxy

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

const (
	sessionHeader      = "Mcp-Session-Id"
	revisionHeader     = "Mcp-Protocol-Version"
	codeHeaderMismatch = -32020
	codeParse          = -32700
	codeInvalid        = -32600
)

// front is the proxy's Streamable HTTP side.
type front struct {
	proxy *Proxy

	mu   sync.Mutex
	byID map[string]*webSession
	// shared serves all the requests of the revisions that have no sessions.
	shared *webSession
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if origin := r.Header.Get("Origin"); origin != "" && !isLocalOrigin(origin) {
		refuse(w, http.StatusForbidden, codeInvalid, "only pages on localhost may call this server")
		return
	}
	id := r.Header.Get(sessionHeader)
	f.mu.Lock()
	s := f.byID[id]
	f.mu.Unlock()
	switch {
	case id != "" && (s == nil || s.link.Err() != nil):
		refuse(w, http.StatusNotFound, codeInvalid, "session not found")
	case s != nil && !s.speaks(r.Header.Get(revisionHeader)):
		refuse(w, http.StatusBadRequest, codeInvalid, "the "+revisionHeader+" header names an unknown revision")
	case r.Method == http.MethodPost:
		f.post(w, r, s)
	case r.Method == http.MethodGet && s != nil:
		s.listen(w, r)
	case r.Method == http.MethodDelete && s != nil:
		s.close()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, codeInvalid, "without a session only POST is allowed")
	}
}

// isLocalOrigin reports whether the Origin header of a request names a page on this machine.
func isLocalOrigin(origin string) bool {
	address, err := url.Parse(origin)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

func (f *front) post(w http.ResponseWriter, r *http.Request, s *webSession) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, codeInvalid, err.Error())
		return
	}
	if body = bytes.TrimSpace(body); err != nil || jsonrpc.Check(body) != nil {
		refuse(w, http.StatusBadRequest, codeParse, "the body is not JSON")
		return
	}
	body = oneLine(body)
	messages, m := [][]byte{body}, envelopeOf(body)
	if jsonrpc.IsArray(body) {
		messages = slices.Collect(jsonrpc.Items(body))
	}
	switch {
	case s != nil:
		s.post(w, r, messages)
	case m.isRequest() && m.method == "initialize":
		f.initialize(w, r, body)
	case m.isRequest() && gjson.GetBytes(body, revisionPath).Exists():
		f.postStateless(w, r, body)
	default:
		refuse(w, http.StatusBadRequest, codeInvalid, "the "+sessionHeader+" header is missing")
	}
}

func (f *front) initialize(w http.ResponseWriter, r *http.Request, request []byte) {
	s, err := f.open()
	if err != nil {
		refuse(w, http.StatusBadGateway, codeNoReply, err.Error())
		return
	}
	id := rand.Text()
	f.mu.Lock()
	f.byID[id] = s
	f.mu.Unlock()
	go func() {
		<-s.done
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.byID, id)
	}()
	defer s.closeIfUseless()
	w.Header().Set(sessionHeader, id)
	s.post(w, r, [][]byte{request})
}

func (f *front) postStateless(w http.ResponseWriter, r *http.Request, request []byte) {
	if header := mismatchedHeader(r.Header, request); header != "" {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(errorReply(envelopeOf(request).id, codeHeaderMismatch, "mcpe2e proxy: the "+header+" header does not match the body"))
		return
	}
	var err error
	f.mu.Lock()
	if f.shared == nil || !f.shared.enter() {
		if f.shared, err = f.open(); err == nil {
			f.shared.enter()
		}
	}
	s := f.shared
	f.mu.Unlock()
	if err != nil {
		refuse(w, http.StatusBadGateway, codeNoReply, err.Error())
		return
	}
	// Clients probe for these revisions, and a server that knows none of them would be left running.
	defer s.closeIfUseless()
	defer s.leave()
	s.postAliased(w, r, request)
}

// mismatchedHeader names a header that does not repeat what a request without a session says, or gives "".
// The server cannot judge those, since it gets headers of the proxy's making, or none.
func mismatchedHeader(header http.Header, request []byte) string {
	method := envelopeOf(request).method
	paths := map[string]string{revisionHeader: revisionPath, "Mcp-Method": "method"}
	switch method {
	case "tools/call", "prompts/get":
		paths["Mcp-Name"] = "params.name"
	case "resources/read":
		paths["Mcp-Name"] = "params.uri"
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		want := gjson.GetBytes(request, paths[name]).Str
		if got := header.Get(name); got != want && got != "=?base64?"+base64.StdEncoding.EncodeToString([]byte(want))+"?=" {
			return name
		}
	}
	return ""
}

// refuse answers for the proxy itself. The error has no id, so that no client takes it for the server's reply.
func refuse(w http.ResponseWriter, status, code int, message string) {
	w.Header().Del(sessionHeader)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(errorReply("", code, "mcpe2e proxy: "+message)) // The client may have gone.
}
