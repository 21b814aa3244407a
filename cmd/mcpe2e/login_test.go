package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/mcp/oauth/oauthtest"
)

func TestOAuth(t *testing.T) {
	runArchives(t, "oauth", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			site := oauthtest.Protect(t, demo.Handler(), 3600)
			env.Setenv("SHOP", site.URL)
			env.Setenv("ISSUER", site.Issuer)
			for name, dialect := range map[string]oauthtest.Dialect{
				"ENTRA": oauthtest.Entra, "COGNITO": oauthtest.Cognito, "PLAIN_PKCE": {ChallengeMethods: []string{"plain"}}, "NAMED": {Resource: "api://shop"},
			} {
				other := dialect.Protect(t, demo.Handler(), 3600)
				env.Setenv(name, other.URL)
				env.Setenv(name+"_ISSUER", other.Issuer)
			}
			open := httptest.NewServer(demo.Handler())
			env.Defer(open.Close)
			env.Setenv("OPEN", open.URL+"/mcp")
			return nil
		}
		params.Cmds["private"] = func(ts *testscript.TestScript, _ bool, args []string) {
			paths, _ := filepath.Glob(ts.MkAbs(args[0]))
			if len(paths) != 1 {
				ts.Fatalf("%s matches %v", args[0], paths)
			}
			if info, err := os.Stat(paths[0]); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				ts.Fatalf("others can read %s: %v", paths[0], err)
			}
		}
	})
}
