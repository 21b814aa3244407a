package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// Document is the outcome of looking for metadata at some addresses.
type Document struct {
	// URL and JSON are empty where none was found.
	URL  string
	JSON []byte
	// Misses says of each address that was tried in vain what it answered.
	Misses []string
	// Unreachable is set if one of those gave no answer at all, so that the document may exist after all.
	Unreachable bool
}

// Survey is what a server and its issuer publish for signing in. It holds their documents unjudged.
type Survey struct {
	// Named is the address of resource metadata in the server's challenge, or "".
	Named    string
	Resource Document
	// Canonical is the server's URL as tokens name it. Fits reports whether the server lies at or below
	// the metadata's resource, or that is the one in the config.
	Canonical string
	Fits      bool
	// IssuerName is the URL that the resource metadata lists first. If it is "", Issuer is sought at the server's origin.
	IssuerName string
	Issuer     Document
}

// Survey reads the documents that a client would after a refusal with this WWW-Authenticate header.
// It only sends GETs, to the server's origin and to the addresses that the server names.
func (k *Keyring) Survey(ctx context.Context, server Server, config Config, authenticate []string) Survey {
	s := k.newSource(server, config)
	challenge, _ := ReadChallenge(http.StatusUnauthorized, http.Header{"Www-Authenticate": authenticate})
	survey := Survey{Named: challenge.metadata, Canonical: server.canonical()}
	survey.Resource = s.search(ctx, server.metadataAddresses(challenge), "resource", "authorization_servers")
	issuerAddresses := []string{server.origin() + "/.well-known/oauth-authorization-server"}
	if metadata := survey.Resource.JSON; metadata != nil {
		survey.Fits = s.fits(gjson.GetBytes(metadata, "resource").Str)
		name := gjson.GetBytes(metadata, "authorization_servers.0").Str
		if issuer, isWeb := parseWebURL(name); isWeb {
			survey.IssuerName, issuerAddresses = name, issuerWellKnown(issuer)
		}
	}
	survey.Issuer = s.search(ctx, issuerAddresses, "issuer", "token_endpoint")
	return survey
}

// search finds the first document that has one of the members. Some servers answer every path with JSON of their own.
func (s *Source) search(ctx context.Context, addresses []string, members ...string) (found Document) {
	for _, address := range addresses {
		status, body, err := fetch(ctx, s.client, address)
		miss := fmt.Sprintf("answers HTTP %d", status)
		switch refused, isOurs := errors.AsType[*result.Failure](err); {
		case isOurs && refused.Kind == result.KindAuth:
			miss = "cannot be used: " + refused.Message
		case err != nil:
			miss, found.Unreachable = "cannot be read: "+err.Error(), true
		case status != http.StatusOK:
		case gjson.ValidBytes(body) && slices.ContainsFunc(members, func(name string) bool { return gjson.GetBytes(body, name).Exists() }):
			found.URL, found.JSON = address, body
			return found
		default:
			miss = "answers with something else"
		}
		found.Misses = append(found.Misses, quote(address)+" "+quote(miss))
	}
	return found
}
