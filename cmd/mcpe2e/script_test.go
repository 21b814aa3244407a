package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) { runArchives(t, "script") }

func TestWatch(t *testing.T) { runArchives(t, "watch") }

func TestExamples(t *testing.T) {
	examples, err := os.ReadDir(filepath.Join(repository, "examples"))
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range examples {
		t.Run(example.Name(), func(t *testing.T) {
			t.Parallel()
			folder := filepath.Join("examples", example.Name())
			if scripts, _ := filepath.Glob(filepath.Join(repository, folder, "*_test.star")); len(scripts) == 0 {
				t.Skip("it holds no script")
			}
			if programs, _ := filepath.Glob(filepath.Join(repository, folder, "*.js")); len(programs) > 0 {
				t.Skip("it needs Node.js, so it belongs in make test-examples")
			}
			command := exec.Command("mcpe2e", "script", "run", folder)
			command.Dir = repository
			command.Env = []string{"PATH=" + os.Getenv("PATH"), "MCPE2E_HOME=" + t.TempDir()}
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// TestDisk gives its archives the condition [tmpfs]: whether they can mount one in a namespace of their own.
// Their model is obedientModel.
func TestDisk(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(obedientModel))
	t.Cleanup(model.Close)
	runArchives(t, "disk", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("OPENAI_BASE_URL", model.URL)
			return usual(env)
		}
		params.Condition = func(string) (bool, error) {
			return exec.Command("unshare", "--mount", "--map-root-user", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() == nil, nil
		}
	})
}
