package oauthtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

const deviceGrant = "urn:ietf:params:oauth:grant-type:device_code"

// Dialect is how an issuer departs from what MCP expects of it. The zero value does not.
type Dialect struct {
	// Path follows the issuer's origin in its name, and StatedPath replaces it in the issuer's own metadata.
	Path, StatedPath string
	// ChallengeMethods replaces S256 in the metadata. An empty list leaves that member out. S256 is demanded all the same.
	ChallengeMethods []string
	// Resource is the value that the resource parameter must have, if that is not the server's URL.
	Resource string

	RefusesResource, NoRegistration, NoDeviceFlow bool
}

// Stand-ins for two hosted issuers, which follow public reports of them.
var (
	Entra   = Dialect{Path: "/organizations/v2.0", StatedPath: "/{tenantid}/v2.0", ChallengeMethods: []string{}, RefusesResource: true, NoRegistration: true}
	Cognito = Dialect{Path: "/eu-west-1_pool", ChallengeMethods: []string{}, NoRegistration: true, NoDeviceFlow: true}
)

func (s *Site) describe(w http.ResponseWriter, _ *http.Request) {
	d := s.dialect
	metadata := map[string]any{
		"issuer": s.Issuer + cmp.Or(d.StatedPath, d.Path), "authorization_endpoint": s.Issuer + "/authorize", "token_endpoint": s.Issuer + "/token",
		"token_endpoint_auth_methods_supported": []string{"client_secret_post", "none"},
	}
	if d.ChallengeMethods == nil {
		d.ChallengeMethods = []string{"S256"}
	}
	if len(d.ChallengeMethods) > 0 {
		metadata["code_challenge_methods_supported"] = d.ChallengeMethods
	}
	if !d.NoRegistration {
		metadata["registration_endpoint"] = s.Issuer + "/register"
	}
	if !d.NoDeviceFlow {
		metadata["device_authorization_endpoint"] = s.Issuer + "/device"
	}
	_ = json.NewEncoder(w).Encode(metadata) // The client finds out.
}

// checkResource returns the OAuth error for a request's resource parameter, or nil.
func (s *Site) checkResource(form url.Values) url.Values {
	switch refuses := s.dialect.RefusesResource; {
	case refuses && form.Has("resource"):
		return url.Values{"error": {"invalid_target"}, "error_description": {"AADSTS9010010: the resource does not match the scopes"}}
	case !refuses && form.Get("resource") != cmp.Or(s.dialect.Resource, s.URL):
		return url.Values{"error": {"invalid_target"}}
	default:
		return nil
	}
}

// refuse answers with an OAuth error, which is invalid_grant if problem is nil.
func refuse(w http.ResponseWriter, problem url.Values) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprintf(w, `{"error":%q,"error_description":%q}`, cmp.Or(problem.Get("error"), "invalid_grant"), problem.Get("error_description"))
}

// startDevice makes a device code from the user code, so that approveDevice can find it.
func (s *Site) startDevice(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("client_id") == ClientID && r.PostFormValue("client_secret") != ClientSecret {
		refuse(w, url.Values{"error": {"invalid_client"}})
		return
	}
	if problem := s.checkResource(r.PostForm); problem != nil {
		refuse(w, problem)
		return
	}
	code := rand.Text()[:8]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.codes["device-"+code] = r.PostForm
	fmt.Fprintf(w, `{"device_code":"device-%s","user_code":"%[1]s","verification_uri":"%s/device/approve","expires_in":600,"interval":1}`, code, s.Issuer)
}

// approveDevice takes the parameters code, and answer, which is "yes" or "no".
func (s *Site) approveDevice(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if request := s.codes["device-"+r.FormValue("code")]; request != nil {
		request.Set("answer", r.FormValue("answer"))
	} else {
		http.NotFound(w, r)
	}
}

// pollDevice returns the request that a device code was granted for, or an OAuth error. The caller holds the lock.
func (s *Site) pollDevice(code string) (granted, problem url.Values) {
	switch request := s.codes[code]; {
	case request == nil:
		return nil, nil
	case request.Get("answer") == "":
		return nil, url.Values{"error": {"authorization_pending"}}
	case request.Get("answer") == "no":
		return nil, url.Values{"error": {"access_denied"}}
	default:
		delete(s.codes, code)
		return request, nil
	}
}
