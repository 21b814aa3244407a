package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire/wiretest"
)

var update = flag.Bool("update", false, "rewrite golden files and generated pages")

// repository is the top of the checkout.
var repository, _ = filepath.Abs("../..")

// TestMain puts the program on the tests' PATH as mcpe2e.
func TestMain(m *testing.M) {
	wiretest.Init()
	testscript.Main(m, map[string]func(){"mcpe2e": main, "nats-server": natsServer, "memos": memosServer, "socket-server": socketServer})
}

// runArchives runs each archive of testdata/cli/FOLDER. Beside testscript's own commands, and any
// that the caller adds, they have:
//
//	exits CODE COMMAND...   runs a command, which must exit with this code
//	json FILE PATH WANT     a value of a JSON file, by gjson path and on one line, is WANT; "!" negates it
//	await FILE REGEX        waits until a file matches
//
// $REPO is the top of the checkout.
func runArchives(t *testing.T, folder string, customise ...func(*testscript.Params)) {
	t.Helper()
	params := testscript.Params{
		Dir: filepath.Join(repository, "testdata", "cli", folder), RequireExplicitExec: true, UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonValue, "await": await},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repository)
			return nil
		},
	}
	for _, change := range customise {
		change(&params)
	}
	testscript.Run(t, params)
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func jsonValue(ts *testscript.TestScript, negated bool, args []string) {
	got := gjson.Get(ts.ReadFile(args[0]), args[1])
	if got.Type == gjson.JSON {
		got = got.Get("@ugly")
	}
	if (got.String() == args[2]) == negated {
		ts.Fatalf("%s is %s, against %s", args[1], got, args[2])
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?ms)" + args[1])
	var content []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if content, _ = os.ReadFile(ts.MkAbs(args[0])); pattern.Match(content) {
			return
		}
	}
	ts.Fatalf("%s never matched; it holds:\n%s", args[0], strings.TrimSpace(string(content)))
}
