package main

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/result"
)

// protectedFixtures are those that a client must sign in to. None is about a wrong token, since no client here sends one,
// nor about an issuer with no metadata, where the outcome depends on whether a client guesses its endpoints.
func protectedFixtures() (all []*fixture) {
	for _, flaw := range []oauthtest.Flaw{
		oauthtest.NoFlaw, oauthtest.OnlyWellKnown, oauthtest.RootMetadata, oauthtest.OpenID, oauthtest.Refuses403, oauthtest.Refuses400,
		oauthtest.LoginPage, oauthtest.OwnIssuer, oauthtest.NoChallenge, oauthtest.NoMetadata, oauthtest.DeadLink, oauthtest.OtherResource,
		oauthtest.ParentResource, oauthtest.NoIssuer, oauthtest.OtherIssuer, oauthtest.IssuerSlash, oauthtest.NoEndpoint,
		oauthtest.PKCEUnlisted, oauthtest.PlainPKCE, oauthtest.NoRegistration,
	} {
		all = append(all, &fixture{name: "uses OAuth and " + string(flaw), authorization: flaw})
	}
	return all
}

// orWithClientID runs the driver, and again with a registered client where it could not sign in. If that helps, the client is degraded.
func (drive driver) orWithClientID(targets []target) ([]outcome, error) {
	outcomes, err := drive(targets)
	var again []target
	var places []int
	for i, happened := range outcomes {
		if t := targets[i]; t.SignsIn && happened.Verdict == result.Breaks {
			t.ClientID = oauthtest.ClientID
			again, places = append(again, t), append(places, i)
		}
	}
	if err != nil || again == nil {
		return outcomes, err
	}
	second, err := drive(again)
	for i, happened := range second {
		if happened.Verdict == result.Works {
			outcomes[places[i]].Verdict = result.Degraded
		}
	}
	return outcomes, err
}

// goSignIn returns the Go SDK's handler for a target, or nil if that needs none.
func goSignIn(t target) (auth.OAuthHandler, error) {
	if !t.SignsIn {
		return nil, nil
	}
	const redirect = "http://127.0.0.1/callback" // Nothing goes there.
	config := &auth.AuthorizationCodeHandlerConfig{RedirectURL: redirect, AuthorizationCodeFetcher: approve}
	if t.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: t.ClientID}
	} else {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{redirect}}}
	}
	return auth.NewAuthorizationCodeHandler(config)
}

// approve visits the issuer's page, and reads the answer from its redirect.
func approve(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, args.URL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := response.Location()
	if err != nil {
		return nil, err
	}
	return &auth.AuthorizationResult{Code: answer.Query().Get("code"), State: answer.Query().Get("state")}, nil
}
