package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/web/app"
)

// readingScript prints in capitals, which masking does not know, whatever might quote the target's URL.
// Its guesses at the key's start are one right and one wrong.
const readingScript = `
def caught(fn):
    return assert.fails(fn, kind = ["config", "assertion"]).message

def test_cut_guess():
    right, wrong = [caught(lambda: fail(guess + "…(+1 bytes)")) for guess in ["k3y-o", "k3y-x"]]
    assert.eq(right.upper(), wrong.upper())

def test_overlapping_guess():
    def refusal():
        return caught(lambda: mcp.connect("shop", headers = {"A": "b"}).tools()).upper()
    before = refusal()
    mask("?api_key=k3")
    assert.eq(refusal(), before)

def test_errors(client):
    client.call("echo", {"message": "hang up from now on"})
    print(probe.go_client(client).upper())
    print(str(probe.attempt(lambda: mcp.connect().tools())).upper())
    print(str(probe.attempt(lambda: client.call("echo", {"message": "hi"}))).upper())
`

// fickleShop is the demo shop until it is told to hang up.
func fickleShop(t *testing.T) string {
	var broken atomic.Bool
	shop := demo.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); broken.Load() {
			panic(http.ErrAbortHandler)
		}
		broken.CompareAndSwap(false, bytes.Contains(body, []byte("hang up")))
		shop.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func TestServeLetsNoScriptReadOrGuessACredential(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", app.Target{Connection: app.Connection{Address: app.Address{URL: fickleShop(t) + "?api_key=" + shopKey}}})
	echo := func(guess string) string {
		call := app.Call{Tool: "echo", Arguments: fmt.Appendf(nil, `{"message": "%s…(+1 bytes)"}`, guess)}
		return admin.Want(200, "POST /targets/shop/calls", call).Get("text").Str
	}
	if right, wrong := echo("k3y-o"), echo("k3y-x"); right != wrong {
		t.Errorf("a tried call tells a right guess, %q, from a wrong one, %q", right, wrong)
	}
	saveScript(admin, "reading", 0, readingScript)
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "reading", Target: "shop"}))
	for _, test := range run.Get("report.tests").Array() {
		if test.Get("status").Str != "passed" || strings.Contains(test.Raw, strings.ToUpper(shopKey)) {
			t.Errorf("%s: %s %s", test.Get("name"), test.Get("error"), test.Get("output"))
		}
	}
	wantValues(t, run, "report.summary.total", "3")
}
