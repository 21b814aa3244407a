package wire

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// finishLegacy goes on from the answer to initialize.
func (h *handshake) finishLegacy(ctx context.Context, conn *connection, greeting outcome) error {
	if other := newestLegacyOf(greeting.supportedRevisions()); other != "" && other != h.revision && h.server.Protocol == "" {
		h.revision = other
		greeting = h.initialize(ctx, conn, other)
	}
	agreed := jsonrpc.String(jsonrpc.Get(greeting.Result, "protocolVersion"))
	switch {
	case isKind(greeting.err, result.KindTimeout) && ctx.Err() == nil && asFailure(greeting.err).Hint == "":
		return asFailure(greeting.err).WithHint("check that this is an MCP server and that it uses this transport; if it is slow to start, raise startup_timeout")
	case greeting.err != nil:
		return greeting.err
	case greeting.Error != nil:
		return h.refusal(greeting.Error, "the server refused initialize: error %d: %s%s", greeting.Error.Code,
			quote([]byte(greeting.Error.Message)), prefixed("; it offers ", strings.Join(greeting.supportedRevisions(), ", ")))
	case agreed == "":
		return violation("the server's answer to initialize has no protocolVersion: %s", quote(greeting.Result))
	case h.server.Protocol != "" && agreed != h.server.Protocol:
		return h.refusal(nil, "the server answered with revision %s, not %s", quote([]byte(agreed)), h.server.Protocol)
	case newestLegacyOf([]string{agreed}) == "":
		return violation("the server answered initialize with revision %q; those with that handshake are %s",
			quote([]byte(agreed)), strings.Join(Revisions[:slices.Index(Revisions, modernRevision)], ", "))
	}
	info := jsonrpc.Get(greeting.Result, "serverInfo")
	if !jsonrpc.IsString(jsonrpc.Get(info, "name")) || !jsonrpc.IsString(jsonrpc.Get(info, "version")) {
		h.observer.warnf("the server's answer to initialize lacks its name or version")
	}
	session := h.establish(conn, agreed, greeting.Result, info)
	if err := conn.notify(ctx, h.observer, methodInitialized, nil, h.timeLeft()); err != nil {
		return err
	}
	h.listenAfterHandshake(ctx, conn)
	if !h.client.load && !h.server.KeepLogLevel && jsonrpc.IsObject(jsonrpc.Get(session.Capabilities, "logging")) {
		return h.askForLogs(ctx, conn)
	}
	return nil
}

func (h *handshake) askForLogs(ctx context.Context, conn *connection) error {
	reply, err := conn.ask(ctx, query{
		observer: h.observer, method: "logging/setLevel", params: []byte(`{"level":"debug"}`), timeout: min(h.timeLeft(), 2*probePatience),
	})
	if err != nil && (ctx.Err() != nil || isClosed(conn.over)) {
		return err
	}
	if err != nil || reply.Error != nil {
		h.observer.warnf("the server declares logging, but logging/setLevel failed")
	}
	return nil
}

// establish records what the server said in either era's handshake.
func (h *handshake) establish(conn *connection, revision string, answer, info []byte) *Session {
	capabilities := jsonrpc.Get(answer, "capabilities")
	if !jsonrpc.IsObject(capabilities) {
		h.observer.warnf("the server declares no capabilities object")
		capabilities = []byte("{}")
	}
	if !jsonrpc.IsObject(info) {
		info = []byte("{}")
	}
	session := &Session{
		Protocol: revision, Transport: h.transport,
		Name: jsonrpc.String(jsonrpc.Get(info, "name")), Version: jsonrpc.String(jsonrpc.Get(info, "version")),
		Instructions: jsonrpc.String(jsonrpc.Get(answer, "instructions")),
		Info:         bytes.Clone(info), Capabilities: bytes.Clone(capabilities),
	}
	conn.session.Store(session)
	return session
}
