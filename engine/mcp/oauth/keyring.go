package oauth

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// mostSources bounds a keyring, since a server function may give new credentials for every connection.
const mostSources = 100_000

// Keyring holds the tokens of a process, so that all who reach a server in the same way share one.
// It is safe for concurrent use.
type Keyring struct {
	masker *result.Masker
	gate   *host.Gate

	mu      sync.Mutex
	sources map[string]*Source
}

// NewKeyring makes a keyring that masks every secret that it meets, and puts every URL and file to the gate.
func NewKeyring(masker *result.Masker, gate *host.Gate) *Keyring {
	return &Keyring{masker: masker, gate: gate, sources: map[string]*Source{}}
}

// Mask hides other credentials of a server, such as its cookies, as its tokens are hidden. A nil keyring does nothing.
func (k *Keyring) Mask(secrets ...string) {
	if k != nil {
		k.masker.Add(secrets...)
	}
}

// Server is one that may sit behind OAuth.
type Server struct {
	URL *url.URL
	// Header goes to the server's own origin only.
	Header http.Header
	// Transport reaches the server and its issuer.
	Transport http.RoundTripper
}

// canonical is the server's URL as tokens name it.
func (s Server) canonical() string {
	address := url.URL{Scheme: s.URL.Scheme, Host: strings.ToLower(s.URL.Host), Path: s.URL.Path, RawPath: s.URL.RawPath, RawQuery: s.URL.RawQuery}
	return address.String()
}

// Source gives the source of a server's tokens, or nil where none are to be sent. It reaches nobody.
func (k *Keyring) Source(server Server, config Config) (*Source, error) {
	if config.Grant == Anonymous {
		return nil, nil
	}
	demanded := config.Demanded()
	if config.Grant == LoginIfAny || config.Grant == StoredLogin {
		config = Config{Grant: StoredLogin}
	}
	settings, _ := json.Marshal(config) // Strings always encode.
	key := server.canonical() + " " + string(settings)
	k.mu.Lock()
	defer k.mu.Unlock()
	if known := k.sources[key]; known != nil {
		return known, nil
	}
	source := k.newSource(server, config)
	if config.Grant == StoredLogin {
		stored, err := source.load()
		switch {
		case err != nil:
			return nil, err
		case stored == nil && demanded:
			return nil, misconfigured("there is no stored login for %s", server.canonical()).WithHint(server.LoginHint())
		case stored == nil:
			return nil, nil
		}
		source.adopt(stored)
	}
	if len(k.sources) < mostSources {
		k.sources[key] = source
	}
	return source, nil
}

func (k *Keyring) newSource(server Server, config Config) *Source {
	k.masker.Add(config.ClientSecret, config.PrivateKey)
	source := &Source{keyring: k, server: server, config: config}
	source.client = &http.Client{Transport: gated{source}, CheckRedirect: checkRedirect}
	return source
}
