//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const debugPrompt = `\(debug\) $`

// startDebugging runs one script, which is in a subfolder, on the demo server.
func startDebugging(t *testing.T, script string, flags ...string) *terminal {
	t.Helper()
	folder := folderWith(t, map[string]string{"tests/a_test.star": "defaults(server = mcp.demo())\n" + script, "tests/lib.star": "beside = True\n"})
	return startInTerminal(t, folder, append([]string{"script", "run", "--debug", "--no-save", "--json", "run.json"}, flags...)...)
}

// reported checks a value of the run's JSON report, by gjson path.
func (term *terminal) reported(path, want string) {
	term.t.Helper()
	content, err := os.ReadFile(filepath.Join(term.command.Dir, "run.json"))
	if got := gjson.GetBytes(content, path+"|@ugly").Raw; got != want {
		term.t.Errorf("%s is %s, want %s (%v)", path, got, want, err)
	}
}

func TestDebugShowsWhyAFixtureOfTheRunFailed(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
database = fixture(lambda: fail("no " + "database"), scope = "run")
def test_a(): database()
`)
	term.expect(`Stopped in tests/a_test.star::test_a.*failed: no database.*` + debugPrompt)
	term.enter(`1 + 1`, `2`)
}

func TestDebugOpensWithTheTestsVariablesAndConnection(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
LIMIT = 10

def check(cart):
    total = cart["total"]
    assert.lt(total, LIMIT)
    never = 1

def buy(client, row):
    token = secret("SHOP_TOKEN")
    cart = client.call("add_to_cart", row).data["id"]
    cleanup(lambda: write_note(cart))
    check(client.call("view_cart", {"cart": cart}).data)

def write_note(cart):
    print("cleaned", cart)

test(buy, cases = [{"sku": "00742"}], key = "sku")

def test_passes(client):
    client.call("echo", {"message": "hi"})
`)
	term.expect(`Stopped in tests/a_test.star::buy\[00742\].*assert.lt\(total, LIMIT\).*Variables of buy: cart, client, row, token\nVariables of check: cart, total\n.*` + debugPrompt)
	term.enter(`total, LIMIT, row["sku"], token`, `\(34.5, 10, "00742", "\*\*\*"\)`)
	term.enter(`never`, `script: undefined: never.*`)
	// The clean-up captures buy's cart, which check's hides.
	term.enter(`cart["id"], locals("buy")["cart"]`, `\("cart-1", "cart-1"\)`)
	// Each demo process has its own shop, so only the test's own connection knows the cart.
	term.enter(`client.call("checkout", {"cart": "cart-1"}).data["status"]`, `"paid"`)
	term.enter(`load("lib.star", "beside"); beside`, "True")
	term.enter(`print("typed"); assert.true(True); skip("not now")`, "typed\n.*")
	term.enter(`defaults(timeout = "1s")`, `.*cannot be used inside the debugger.*`)
	term.neverShowed("cleaned cart")
	term.press("continue\r")
	term.exits(1)
	term.neverShowed("sesame")
	term.reported("tests.#.status", `["failed","passed"]`)
	term.reported("tests.0.[calls,checks,output]", `[2,1,["cleaned cart-1"]]`)
	term.reported(`tests.0.trace.#(name=="checkout")#`, `[]`)
}

func TestDebugOpensAtEveryKindOfFailure(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
def test_missing_key(client):
    where = "key"
    client.call("echo", {"message": "hi"}).data["absent"]

def test_tool_error(client):
    where = "tool"
    client.call("get_product", {"sku": "none"})

def test_eventually():
    def attempt():
        where = "eventually"
        assert.eq(1, 2)
    eventually(attempt, timeout = "1ms")

def test_returns_false():
    where = "returned"
    return False

def test_skips():
    skip("no prompt")
`)
	term.expect(debugPrompt)
	term.enter(`_["structuredContent"]`, `\{"message": "hi"\}`)
	for i, where := range []string{"key", "tool", "eventually", "returned"} {
		if i > 0 {
			term.expect(`Stopped in.*` + debugPrompt)
		}
		term.enter(`where, client.info["name"]`, `\("`+where+`", "demo-shop"\)`)
		term.press(keyEnd)
	}
	term.exits(1)
	term.reported("tests.#.status", `["failed","failed","failed","failed","skipped"]`)
}

func TestDebugShowsEverySoftFailure(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
def test_soft():
    assert.eq(1, 2, "first", soft = True)
    assert.eq(1, 2, "second", soft = True)
    where = "end"
`)
	term.expect(`assertion: first.*assertion: second.*` + debugPrompt)
	term.enter(`where`, `"end"`)
	term.enter(`assert.eq(1, 2, "typed", soft = True)`, `assertion: typed.*`)
	term.press(keyEnd)
	term.exits(1)
	term.reported("tests.0.more_errors.#", "1")
}

func TestDebugStopsTheTimeout(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
def waits():
    where = "waiting"
    sleep("1h")

def fails():
    fail("at once")

def later():
    assert.true(True)

test(waits, timeout = "1s")
test(fails, timeout = "1s")
test(later, timeout = "1s")
`)
	term.expect(`timeout: .*` + debugPrompt)
	term.enter(`sleep("10ms"); where`, `"waiting"`)
	term.press("continue\r")
	term.expect(`Stopped in \S+fails.*` + debugPrompt)
	term.enter(`sleep("1500ms"); "awake"`, `"awake"`)
	term.press("continue\r")
	term.exits(1)
	term.reported("tests.#.status", `["failed","failed","passed"]`)
	term.reported("tests.#.error.kind", `["timeout","assertion"]`)
}

func TestDebugOpensOnlyOnceATestCannotPass(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
def retried():
    fail("always")

def mostly(ctx):
    assert.ne(ctx.trial, 1)

def rarely(ctx):
    assert.eq(ctx.trial, 4)

test(retried, retries = 2)
test(mostly, trials = 4, pass_rate = 0.75)
test(rarely, trials = 4, pass_rate = 0.5)
`)
	term.expect(`Stopped in \S+retried.*` + debugPrompt)
	term.press("continue\r")
	term.expect(`Stopped in \S+rarely.*` + debugPrompt)
	term.enter(`ctx.trial`, "3")
	term.press("continue\r")
	term.exits(1)
	if stops := strings.Count(term.screen(), "Stopped in"); stops != 2 {
		t.Errorf("%d stops, want 2", stops)
	}
	term.reported("tests.#.status", `["failed","passed","failed"]`)
}

func TestDebugStoresNoSnapshot(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, "count = 2\nassert.eq(count, 1)\n", "--update-snapshots")
	term.expect(debugPrompt)
	term.enter(`assert.snapshot(count); count`, "2")
	term.press(keyEnd)
	term.exits(1)
	if stored, _ := filepath.Glob(filepath.Join(term.command.Dir, "tests", "__snapshots__", "*.json")); len(stored) > 0 {
		t.Errorf("%s was stored", stored)
	}
}

// A failure in quarantine does not gate, so a run that was left there must not count as a pass.
func TestDebugQuitIsNoPass(t *testing.T) {
	t.Parallel()
	term := startDebugging(t, `
def known():
    cleanup(lambda: print("cleaned"))
    fail("known")

test(known, quarantine = "it is known")

def test_later():
    fail("never run")
`)
	term.expect(debugPrompt)
	term.press("quit\r")
	term.exits(130)
	term.reported("tests.#.status", `["failed","skipped"]`)
	term.reported("tests.0.output", `["cleaned"]`)
}
