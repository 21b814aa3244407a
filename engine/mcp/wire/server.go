// Package wire is the MCP client: one for every transport, revision and mode.
//
// What the specification allows passes. What it forbids but can be understood passes with a warning.
// What cannot be understood fails with its cause. Errors are *result.Failure.
package wire

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

const (
	batchRevision  = "2025-03-26" // the only one with JSON-RPC batches
	newestLegacy   = "2025-11-25" // the last with a handshake
	modernRevision = "2026-07-28"

	transportStdio  = "stdio"
	transportHTTP   = "http"
	transportSSE    = "sse"
	transportSocket = "ws"

	defaultTimeout        = 30 * time.Second
	defaultStartupTimeout = 60 * time.Second
	defaultMessageBytes   = 64 << 20
)

// Revisions lists the revisions of MCP that the client speaks, oldest first.
var Revisions = []string{"2024-11-05", batchRevision, "2025-06-18", newestLegacy, modernRevision}

// ClientVersion is the version that servers are told. Set it before connecting.
var ClientVersion = "dev"

// Server says how to reach a server. Zero values mean defaults.
type Server struct {
	Name       string            `json:"name,omitempty"`
	Command    string            `json:"command,omitempty"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	InheritEnv bool              `json:"inherit_env,omitempty"`
	Cwd        string            `json:"cwd,omitempty"`
	URL        string            `json:"url,omitempty"`
	// Transport is "stdio", "http", "sse" or "ws", or "" to find out.
	Transport string            `json:"transport,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	TLS       TLS               `json:"tls,omitzero"`
	OAuth     oauth.Config      `json:"oauth,omitzero"`
	// Keyring gives OAuth its tokens, and finds a stored login. Without one, no token is sent.
	Keyring *oauth.Keyring `json:"-"`
	// Guard, where set, refuses what could change anything on the server.
	Guard *Guard `json:"-"`
	// Proxy is an http, https or socks5 URL, or "" to follow the environment.
	Proxy string `json:"proxy,omitempty"`
	// Protocol demands a revision.
	Protocol        string        `json:"protocol,omitempty"`
	Timeout         time.Duration `json:"timeout,omitempty"`
	StartupTimeout  time.Duration `json:"startup_timeout,omitempty"`
	MaxMessageBytes int           `json:"max_message_bytes,omitempty"`
	// KeepLogLevel sends no logging/setLevel, which some servers apply to all their clients.
	KeepLogLevel bool `json:"keep_log_level,omitempty"`
}

// TLS holds the options of https. CA, Cert and Key are PEM; CA replaces the system's authorities.
type TLS struct {
	CA         []byte `json:"ca,omitempty"`
	Cert       []byte `json:"cert,omitempty"`
	Key        []byte `json:"key,omitempty"`
	ServerName string `json:"server_name,omitempty"`
	Insecure   bool   `json:"insecure,omitempty"`
}

// IsStdio reports whether the server is a child process.
func (s Server) IsStdio() bool { return s.URL == "" }

func (s Server) isSocket() bool { return s.Transport == transportSocket || isURL(s.URL, "ws", "wss") }

// CallTimeout is how long a request may take unless it says otherwise.
func (s Server) CallTimeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

// Target is the command line, or the URL without its password.
func (s Server) Target() string {
	if !s.IsStdio() {
		if address, err := url.Parse(s.URL); err == nil {
			return address.Redacted()
		}
		return s.URL
	}
	words := append([]string{s.Command}, s.Args...)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Validate reports, as kind config, what would keep any connection from working.
func (s Server) Validate() error {
	transports := []string{transportStdio, transportHTTP, transportSSE, transportSocket}
	switch {
	case (s.Command == "") == (s.URL == ""):
		return misconfigured("a server needs either a command or a url")
	case s.Transport != "" && !slices.Contains(transports, s.Transport):
		return misconfigured("unknown transport %q", s.Transport).WithHint(suggest.Hint(s.Transport, transports, "transports"))
	case s.Transport != "" && ((s.Transport == transportStdio) != s.IsStdio() || s.isSocket() && s.Transport != transportSocket):
		return misconfigured("transport %q does not fit %s", s.Transport, s.Target()).WithHint("the stdio transport needs a command and the others need a url; a ws:// url needs the ws transport")
	case s.Protocol != "" && !slices.Contains(Revisions, s.Protocol):
		return misconfigured("unknown protocol revision %q", s.Protocol).WithHint("the revisions are " + strings.Join(Revisions, ", "))
	case s.Protocol == modernRevision && s.Transport == transportSSE:
		return misconfigured("revision %s does not run over the sse transport", modernRevision)
	case s.Timeout < 0, s.StartupTimeout < 0, s.MaxMessageBytes < 0:
		return misconfigured("a server's timeouts and message limit cannot be negative")
	case s.IsStdio() && s.OAuth.Demanded():
		_, err := s.Protected()
		return err
	case s.IsStdio():
		return s.validateEnv()
	default:
		return s.validateHTTP()
	}
}

func (s Server) validateEnv() error {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(s.Env[name], "\x00") {
			return misconfigured("%q cannot be set as an environment variable", name)
		}
	}
	return nil
}

func (s Server) validateHTTP() error {
	if !isURL(s.URL, "http", "https", "ws", "wss") {
		return misconfigured("%q is not an http or https URL", s.Target()).WithHint("write it like http://localhost:3000/mcp")
	}
	if s.Proxy != "" && !isURL(s.Proxy, "http", "https", "socks5", "socks5h") {
		return misconfigured("the proxy is not an http, https or socks5 URL")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return misconfigured("%q is not a valid header name", name)
		case !httpguts.ValidHeaderFieldValue(s.Headers[name]):
			return misconfigured("the value of header %s holds a line break or another control character", name)
		case strings.EqualFold(name, "Content-Length"), strings.EqualFold(name, "Transfer-Encoding"):
			return misconfigured("header %s cannot be set: it depends on each message", name)
		}
	}
	_, err := s.TLS.config()
	return cmp.Or(err, s.OAuth.Validate())
}

func isURL(text string, schemes ...string) bool {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || !slices.Contains(schemes, address.Scheme) {
		return false
	}
	_, err = strconv.ParseUint(cmp.Or(address.Port(), "0"), 10, 16)
	return err == nil
}

func (t TLS) config() (*tls.Config, error) {
	config := &tls.Config{ServerName: t.ServerName, InsecureSkipVerify: t.Insecure}
	if len(t.CA) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(t.CA) {
			return nil, misconfigured("the TLS ca holds no PEM certificate")
		}
	}
	if len(t.Cert) > 0 || len(t.Key) > 0 {
		pair, err := tls.X509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, misconfigured("the TLS cert and key are not a PEM pair: %v", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func misconfigured(format string, args ...any) *result.Failure {
	return result.Failf(result.KindConfig, format, args...)
}
