//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func startRepl(t *testing.T, folder string, args ...string) *terminal {
	t.Helper()
	term := startInTerminal(t, folder, append([]string{"repl"}, args...)...)
	term.expect(`>>> $`)
	return term
}

func TestReplRunsWhatIsTyped(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, map[string]string{"lib.star": "version = 1\n"})
	term := startRepl(t, folder, "demo")
	term.enter(`cart = client.call("add_to_cart", {`, "")
	term.enter(`"sku": "00742"}).data`, "")
	term.enter(`client.call("view_cart", {"cart": cart["id"]}).data["total"]`, "34.5")
	term.enter(`_ * 2`, "69.0")

	term.enter(`def twice(n):`, "")
	term.enter("\treturn 2 * n", "")
	term.enter("", "")
	term.enter(`twice(4)`, "8")
	term.enter(`len("""a`, "")
	term.enter(`b""")`, "3")

	term.enter(`assert.eq(twice(1), 3)`, `assertion: .*\^+.*`)
	term.enter(`twise(1)`, `script: undefined: twise.*did you mean "twice".*`)
	term.enter(`print("open`, `script: unexpected .* in string.*`)
	term.enter(`kept = 1; fail("no")`, `assertion: no\n.*`)
	term.enter(`kept`, "1")

	term.enter(`load("lib.star", "version"); version`, "1")
	if err := os.WriteFile(filepath.Join(folder, "lib.star"), []byte("version = 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	term.enter(`load("lib.star", "version"); version`, "2")

	term.enter(`cleanup(lambda: print("cart", client.call("view_cart", {"cart": cart["id"]}).ok))`, "")
	term.press(keyEnd)
	term.expect("cart True")
	term.exits(0)
}

func TestReplCompletes(t *testing.T) {
	t.Parallel()
	term := startRepl(t, t.TempDir(), "demo")
	term.enter("found = cli\t.cal\t(\"get_p\t\", {\"s\t\": \"00742\"})", "")
	term.enter("fou\t.da\t[\"pr\t\"]", "34.5")
	term.enter("asse\t.not_co\t([1], 2)", "")
	term.enter("client.read(\"shop://c\t\").ok", "True")
	term.enter("client.prompt(\"r\t\", {\"category\": \"home\"}).ok", "True")
	term.press("client.call(\"get_\t\t")
	term.expect(`\nget_order +get_product`)

	// A name that would act on the terminal is not offered, which leaves one candidate.
	term = startRepl(t, t.TempDir(), mirrorServer(t))
	term.enter("client.tool(\"a\t\")[\"name\"]", `"answer"`)
}

func TestReplSurvivesCtrlC(t *testing.T) {
	t.Parallel()
	term := startRepl(t, t.TempDir(), "demo")
	term.enter(`cart = client.call("add_to_cart", {"sku": "00742"}).data["id"]`, "")

	term.enter("if True:", "")
	term.press(`  fail("discarded")`)
	term.expect(`discarded"\)`)
	term.press(keyInterrupt)
	term.expect(`\^C.*>>> $`)

	for _, endless := range []string{
		`print("busy"); client.call("track_delivery", {"seconds": 60}, timeout = "10m")`,
		`print("busy"); [0 for a in range(1000000) for b in range(1000000) if False]`,
	} {
		term.press(endless + "\r")
		term.expect(`\nbusy\n`)
		term.press(keyInterrupt)
		term.expect(`interrupted\n>>> $`)
	}
	term.enter(`client.call("view_cart", {"cart": cart}).ok`, "True")
	term.press("exit()\r")
	term.exits(0)
}

func TestReplCleansUpWhenTerminated(t *testing.T) {
	t.Parallel()
	term := startRepl(t, t.TempDir())
	term.enter(`cleanup(lambda: print("cleaned"))`, "")
	if err := term.command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.expect(`\ncleaned\n`)
	term.exits(130)
}

func TestReplKeepsHistoryWithoutSecrets(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	term := startRepl(t, folder, "demo")
	term.enter(`token = secret("SHOP_TOKEN")`, "")
	term.enter(`token`, `"\*\*\*"`)
	term.enter(`print(token); client.call("get_product", {"sku": token})`, `\*\*\*\ntool_error: unknown SKU "\*\*\*".*`)
	term.neverShowed("sesame")
	term.enter(`early = "known-later"`, "")
	term.enter(`headers = {"Authorization": "Bearer typed-by-hand"}`, "")
	term.enter(`mask(early)`, `"\*\*\*"`)
	term.enter(`6 * 7`, "42")
	term.enter(`"last"`, `"last"`)
	term.press(keyEnd)
	term.exits(0)

	const want = `token = secret("SHOP_TOKEN")
token
print(token); client.call("get_product", {"sku": token})
early = "***"
headers = {"Authorization": "Bearer ***"}
mask(early)
6 * 7
"last"
`
	if got, err := os.ReadFile(filepath.Join(folder, ".mcpe2e", "repl", "history")); string(got) != want {
		t.Errorf("the history holds (%v):\n%s", err, got)
	}
	term = startRepl(t, folder)
	term.enter(keyUp, `"last"`)
	term.enter(keySearch+"6 *", "42")
}
