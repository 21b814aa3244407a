//go:build integration

package integration

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/sso"
)

const glewlwydSettings = `
port = %[1]d
bind_address = "127.0.0.1"
external_url = "http://127.0.0.1:%[1]d"
login_url = "login.html"
api_prefix = "api"
log_mode = "console"
log_level = "DEBUG"
cookie_secure = 0
admin_scope = "g_admin"
profile_scope = "g_profile"
hash_algorithm = "SHA512"
user_module_path = "%[2]s/user"
client_module_path = "%[2]s/client"
user_auth_scheme_module_path = "%[2]s/scheme"
plugin_module_path = "%[2]s/plugin"
database = { type = "sqlite3"; path = "%[3]s" };
`

const oidcPlugin = `{"module": "oidc", "name": "oidc", "display_name": "OIDC", "enabled": true, "parameters": {
	"iss": %q, "jwt-type": "rsa", "jwt-key-size": "256", "key": %s, "cert": %s,
	"access-token-duration": 3600, "refresh-token-duration": 3600, "code-duration": 600, "refresh-token-rolling": false,
	"allow-non-oidc": false, "auth-type-code-enabled": true, "auth-type-token-enabled": false, "auth-type-id-token-enabled": true,
	"auth-type-none-enabled": false, "auth-type-password-enabled": false, "auth-type-client-enabled": false, "auth-type-refresh-enabled": true,
	"pkce-allowed": true, "pkce-required": true, "subject-type": "public", "scope": [], "claims": [], "allowed-scope": ["openid", "email", "profile"],
	"name-claim": "mandatory", "email-claim": "mandatory"}}`

// provider is a browser's view of Glewlwyd.
type provider struct {
	t       *testing.T
	api     string
	browser *http.Client
}

// as returns a browser of its own, in which a user has signed in to Glewlwyd.
func (p provider) as(user, password string) provider {
	p.browser = &http.Client{Jar: must(cookiejar.New(nil))}
	p.send("POST /auth/", `{"username": %q, "password": %q}`, user, password)
	return p
}

func (p provider) send(call, format string, args ...any) {
	p.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request := must(http.NewRequest(method, p.api+path, strings.NewReader(fmt.Sprintf(format, args...))))
	request.Header.Set("Content-Type", "application/json")
	if status, body := readAll(p.browser.Do(request)); status != http.StatusOK {
		p.t.Fatalf("%s: status %d: %s", call, status, body)
	}
}

func readAll(response *http.Response, err error) (status int, body string) {
	defer must(response, err).Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// startGlewlwyd returns it with its administrator signed in, and its OpenID Connect plugin on.
func startGlewlwyd(t *testing.T) provider {
	folder, root := t.TempDir(), filepath.Join(installed, "debian/usr")
	database, private, public := filepath.Join(folder, "glewlwyd.db"), filepath.Join(folder, "private.pem"), filepath.Join(folder, "public.pem")
	db := must(sql.Open("sqlite", database+"?_pragma=synchronous(off)"))
	must(db.Exec(string(must(os.ReadFile(filepath.Join(root, "share/dbconfig-common/data/glewlwyd/install/sqlite3"))))))
	must(0, db.Close())
	output(t, "openssl", "genrsa", "-out", private, "2048")
	output(t, "openssl", "rsa", "-in", private, "-pubout", "-out", public)

	// Its settings must name its port, so the system assigns one beforehand.
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	must(0, listener.Close())
	settings := write(t, "glewlwyd.conf", fmt.Sprintf(glewlwydSettings, listener.Addr().(*net.TCPAddr).Port, filepath.Join(root, "lib/glewlwyd"), database))
	libraries := strings.Join(must(filepath.Glob(filepath.Join(root, "lib/*-linux-gnu"))), ":")
	process := start(t, "env", "LD_LIBRARY_PATH="+libraries, filepath.Join(root, "bin/glewlwyd"), "--config-file="+settings)

	admin := provider{t: t, api: "http://" + addressOf(t, process, "127.0.0.1") + "/api"}.as("admin", "password") // as its new database has them
	quoted := func(path string) []byte { return must(json.Marshal(string(must(os.ReadFile(path))))) }
	admin.send("POST /mod/plugin/", oidcPlugin, admin.api+"/oidc", quoted(private), quoted(public))
	for _, scope := range []string{"email", "profile"} {
		admin.send("POST /scope/", `{"name": %q, "password_required": true, "scheme": {}}`, scope)
	}
	return admin
}

func TestSignInThroughGlewlwyd(t *testing.T) {
	glewlwyd := startGlewlwyd(t)
	t.Setenv("MCPE2E_OIDC_CLIENT_SECRET", "a-client-secret")
	flags := []string{"--oidc-issuer", glewlwyd.api + "/oidc", "--oidc-client-id", "mcpe2e"}
	wary, waryAdmin := serve(t, flags...)
	trusting, admin := serve(t, append(flags, "--oidc-trust-email")...)
	glewlwyd.send("POST /client/", `{"client_id": "mcpe2e", "name": "mcpe2e", "confidential": true, "password": "a-client-secret", "enabled": true, "scope": [],
		"authorization_type": ["code"], "token_endpoint_auth_method": ["client_secret_basic"], "redirect_uri": [%q, %q]}`, wary.URL+sso.CallbackPath, trusting.URL+sso.CallbackPath)
	for _, name := range []string{"added", "stranger"} {
		glewlwyd.send("POST /user/", `{"username": %q, "email": "%[1]s@example.com", "name": "Zoë", "password": "a-user-password", "enabled": true, "scope": ["openid", "email", "profile"]}`, name)
	}
	added := app.UserInput{Email: "added@example.com", Role: app.Editor}
	admin.Want(201, "POST /users", added)
	waryAdmin.Want(201, "POST /users", added)

	for _, c := range []struct {
		url, user string
		status    int
		want      string
	}{
		{trusting.URL, "added", http.StatusOK, `"role":"editor"`},
		{trusting.URL, "stranger", http.StatusForbidden, "stranger@example.com"},
		{wary.URL, "added", http.StatusForbidden, "verified"}, // Glewlwyd sends no email_verified
	} {
		user := glewlwyd.as(c.user, "a-user-password")
		user.send("PUT /auth/grant/mcpe2e/", `{"scope": "openid email profile"}`)
		// Glewlwyd's login page makes the two calls above, and then repeats the request with this parameter.
		user.browser.CheckRedirect = func(request *http.Request, _ []*http.Request) error {
			if strings.HasPrefix(request.URL.String(), user.api) {
				request.URL.RawQuery += "&g_continue"
			}
			return nil
		}
		status, body := readAll(user.browser.Get(c.url + kernel.SingleSignOnPath + "?next=/api/v1/session"))
		if status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s: got status %d, want %d and %s: %s", c.user, status, c.status, c.want, body)
		}
	}
}
