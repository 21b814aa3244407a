package oauthtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
)

// Token is the only one that a Flawed server takes, and the one that its issuer gives to everybody.
const Token = "let-me-in"

// Flaw is one way in which a protected server or its issuer departs from the usual.
type Flaw string

// The flaws. The specification allows the first four.
const (
	NoFlaw         Flaw = "has no flaw"
	OnlyWellKnown  Flaw = "names no metadata in its challenge"
	RootMetadata   Flaw = "describes its origin at the root"
	OpenID         Flaw = "has an OpenID Connect issuer"
	Refuses403     Flaw = "refuses strangers with 403"
	Refuses400     Flaw = "refuses strangers with 400"
	LoginPage      Flaw = "redirects strangers to a page"
	WrongToken500  Flaw = "answers a wrong token with 500"
	AnyToken       Flaw = "takes any token"
	APIKey         Flaw = "has a plain API key"
	OwnIssuer      Flaw = "is its own issuer, with no resource metadata"
	NoChallenge    Flaw = "sends no WWW-Authenticate"
	NoMetadata     Flaw = "names metadata that it does not serve"
	DeadLink       Flaw = "names a wrong address for its metadata"
	OtherResource  Flaw = "describes another resource"
	ParentResource Flaw = "calls itself by its origin"
	NoIssuer       Flaw = "names no issuer"
	SilentIssuer   Flaw = "has an issuer with no metadata"
	OtherIssuer    Flaw = "has an issuer that calls itself otherwise"
	IssuerSlash    Flaw = "adds a slash to its issuer"
	NoEndpoint     Flaw = "has an issuer with no token endpoint"
	PKCEUnlisted   Flaw = "has an issuer that lists no PKCE methods"
	PlainPKCE      Flaw = "has an issuer with only plain PKCE"
	NoRegistration Flaw = "has an issuer that registers no clients"
)

type members = map[string]any

// Flawed serves a handler at /mcp, behind an issuer on the same origin that approves everybody at once.
func Flawed(flaw Flaw, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, authorization := "http://"+r.Host, r.Header.Get("Authorization")
		switch document := flaw.documents(origin)[r.URL.Path]; {
		case document != nil:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(document) // The client finds out.
		case r.URL.Path == "/issuer/register":
			registration := members{}
			_ = json.NewDecoder(r.Body).Decode(&registration) // What cannot be read is not repeated.
			registration["client_id"] = ClientID
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			_ = json.NewEncoder(w).Encode(registration)
		case r.URL.Path == "/issuer/authorize":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"granted"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
		case r.URL.Path == "/login":
			fmt.Fprint(w, "<h1>Sign in</h1>")
		case r.URL.Path != "/mcp":
			http.NotFound(w, r)
		case authorization == "Bearer "+Token, authorization != "" && flaw == AnyToken:
			handler.ServeHTTP(w, r)
		case authorization != "" && flaw == WrongToken500:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			flaw.refuse(w, r, origin)
		}
	})
}

func (f Flaw) refuse(w http.ResponseWriter, r *http.Request, origin string) {
	status, challenge := http.StatusUnauthorized, fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp"`, origin)
	switch f {
	case Refuses403:
		status = http.StatusForbidden
	case Refuses400:
		status = http.StatusBadRequest
	case LoginPage:
		http.Redirect(w, r, "/login", http.StatusFound)
		return
	case OnlyWellKnown, RootMetadata, OwnIssuer:
		challenge = "Bearer"
	case DeadLink:
		challenge = fmt.Sprintf(`Bearer resource_metadata="%s/gone"`, origin)
	}
	if f != APIKey && f != NoChallenge {
		w.Header().Set("WWW-Authenticate", challenge)
	}
	w.WriteHeader(status)
}

// documents returns the JSON that is served, by path.
func (f Flaw) documents(origin string) map[string]members {
	resourcePath, issuerPath := "/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-authorization-server/issuer"
	resource := members{"resource": origin + "/mcp", "authorization_servers": []string{origin + "/issuer"}}
	issuer := members{
		"issuer": origin + "/issuer", "authorization_endpoint": origin + "/issuer/authorize", "token_endpoint": origin + "/issuer/token",
		"registration_endpoint": origin + "/issuer/register", "response_types_supported": []string{"code"},
		"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"none"},
	}
	switch f {
	case RootMetadata:
		resourcePath, resource["resource"] = "/.well-known/oauth-protected-resource", origin
	case OpenID:
		issuerPath = "/issuer/.well-known/openid-configuration"
		maps.Copy(issuer, members{"jwks_uri": origin + "/issuer/keys", "subject_types_supported": []string{"public"}, "id_token_signing_alg_values_supported": []string{"RS256"}})
	case APIKey:
		return nil
	case OwnIssuer:
		resource, issuerPath, issuer["issuer"] = nil, "/.well-known/oauth-authorization-server", origin
	case NoMetadata:
		resource = nil
	case OtherResource:
		resource["resource"] = origin + "/other"
	case ParentResource:
		resource["resource"] = origin
	case NoIssuer:
		resource["authorization_servers"] = []string{}
	case SilentIssuer:
		issuer = nil
	case OtherIssuer:
		issuer["issuer"] = origin + "/other"
	case IssuerSlash:
		resource["authorization_servers"] = []string{origin + "/issuer/"}
	case NoEndpoint:
		delete(issuer, "token_endpoint")
	case PKCEUnlisted:
		delete(issuer, "code_challenge_methods_supported")
	case PlainPKCE:
		issuer["code_challenge_methods_supported"] = []string{"plain"}
	case NoRegistration:
		delete(issuer, "registration_endpoint")
	}
	return map[string]members{resourcePath: resource, issuerPath: issuer, "/issuer/token": {"access_token": Token, "token_type": "Bearer", "expires_in": 3600}}
}
