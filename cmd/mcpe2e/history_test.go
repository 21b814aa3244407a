package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A post to $HOOKS/NAME lands in the file NAME.
func TestHistory(t *testing.T) {
	runArchives(t, "history", func(params *testscript.Params) {
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			hooks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if os.WriteFile(filepath.Join(env.WorkDir, path.Base(r.URL.Path)), body, 0o600) != nil {
					w.WriteHeader(http.StatusInternalServerError)
				}
			}))
			env.Defer(hooks.Close)
			env.Setenv("HOOKS", hooks.URL)
			return setup(env)
		}
	})
}
