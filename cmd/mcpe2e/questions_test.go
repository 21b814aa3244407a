package main

import (
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpe2e/engine/mcp/wire/wiretest"
)

func TestQuestions(t *testing.T) {
	runArchives(t, "questions", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			server := httptest.NewServer(wiretest.AskingHandler())
			env.Defer(server.Close)
			env.Setenv("ASKING", server.URL)
			return nil
		}
	})
}
