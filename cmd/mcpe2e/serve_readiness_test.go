package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

// changingShop is a server with the tools echo and spare, which a test can break and mend.
type changingShop struct {
	*mcp.Server
	// wrong makes echo answer with another text.
	wrong atomic.Bool
}

type shopMessage struct {
	Message string `json:"message"`
}

// registerChangingShop registers one as the target shop, with the suite smoke.
func registerChangingShop(t *testing.T, admin *webtest.Client) *changingShop {
	shop := &changingShop{Server: mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)}
	shop.offer("echo")
	shop.offer("spare")
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return shop.Server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(site.Close)
	admin.Want(200, "PUT /targets/shop", app.Target{Connection: app.Connection{Address: app.Address{URL: site.URL}}})
	saveScript(admin, "smoke", 0, echoScript+"    client.tools()\n")
	return shop
}

func (s *changingShop) offer(name string) {
	mcp.AddTool(s.Server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in shopMessage) (*mcp.CallToolResult, any, error) {
		if s.wrong.Load() {
			in.Message = "something else"
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Message}}}, nil, nil
	})
}

func runNightly(admin *webtest.Client) webtest.Answer {
	return admin.Finish(admin.Want(202, "POST /schedules/nightly/runs", nil).Get("id").Str)
}

func wantOnPage(t *testing.T, c *webtest.Client, path string, texts ...string) {
	t.Helper()
	page := c.Do("GET", path, nil).Body
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("%s lacks %q: %s", path, text, page)
		}
	}
}

func TestServeKeepsOneStateAndTellsOfEachChangeOnce(t *testing.T) {
	t.Parallel()
	server, admin, folder := serveForTest(t)
	shop := registerChangingShop(t, admin)
	var hanging atomic.Bool
	received := make(chan gjson.Result, 20)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); hanging.Load() {
			<-r.Context().Done()
		} else {
			received <- gjson.ParseBytes(body)
		}
	}))
	t.Cleanup(hook.Close)
	t.Cleanup(hook.CloseClientConnections)
	hanging.Store(true)
	admin.Want(200, "PUT /channels/team", app.Channel{Kind: "webhook", URL: hook.URL})
	admin.Want(200, "PUT /schedules/nightly", app.Schedule{Cron: "@yearly", Run: app.RunRequest{Suite: "smoke", Target: "shop"}, Channels: []string{"team"}})
	baseline := runNightly(admin).Get("id").Str
	admin.Want(204, "PUT /runs/"+baseline+"/baseline", nil)

	shop.RemoveTools("spare")
	regressed := runNightly(admin)
	wantValues(t, regressed, "report.status", "passed", "job.regressed", "true")
	id := regressed.Get("id").Str
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "not_ready", "0.reason", "~worse than its baseline", "0.suites.0.details.0", "~spare")
	wantOnPage(t, admin, "/", "Not ready", "spare")
	wantOnPage(t, admin, "/runs/"+id, "Not ready", "worse than its baseline")
	wantOnPage(t, admin, "/runs", "Not ready", ">regression<", ">baseline<")
	wantOnPage(t, admin, "/runs/"+baseline+"/compare?with="+id, `/runs/`+baseline+`">The old run`, "1 regression")
	runNightly(admin)
	shop.offer("spare")
	runNightly(admin)
	shop.wrong.Store(true)
	runNightly(admin)
	runNightly(admin)

	other := app.RunRequest{Suite: "smoke", Target: "shop"}
	other.Vars, other.Match = map[string]string{"want": "something else"}, "echo"
	wantValues(t, admin.Finish(startRun(admin, other)), "report.status", "passed")
	other.Match = ""
	wantOnPage(t, admin, "/runs/"+admin.Finish(startRun(admin, other)).Get("id").Str, "want=something else", "Not ready", "Set that run aside")
	wantOnPage(t, admin, "/runs", ">filtered<")
	wantValues(t, admin.Want(200, "GET /notices", nil), "#.event", `["regression","recovery","regression"]`, "#.pending", `[["team"],["team"],["team"]]`)

	firstURL := server.URL
	server.End(os.Kill)
	hanging.Store(false)
	admin = webtest.Serve(t, "mcpe2e", folder).SignIn("admin@example.com")
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "not_ready")
	shop.wrong.Store(false)
	runNightly(admin)
	for i, want := range []string{"regression", "recovery", "regression", "recovery"} {
		select {
		case got := <-received:
			if got.Get("event").Str != want || i == 0 && got.Get("url").Str != firstURL+"/runs/"+id {
				t.Fatalf("notice %d: got %s, want a %s", i, got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("notice %d, a %s, did not come", i, want)
		}
	}
	wantOnPage(t, admin, "/audit.csv?q=SHOP+baseline.set", "\uFEFFseq,", ",changes\n", "smoke on shop")
}

func TestPruningSparesTheBaselinesOfTheWebApp(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "smoke", 0, echoScript)
	var ids [3]string
	for i := range ids {
		ids[i] = startRun(admin, app.RunRequest{Suite: "smoke", Target: "shop"})
		admin.Finish(ids[i])
	}
	admin.Want(204, "PUT /runs/"+ids[0]+"/baseline", nil)
	prune := exec.Command("mcpe2e", "runs", "prune", "--keep=0")
	prune.Env = append(os.Environ(), "MCPE2E_HOME="+folder)
	if output, err := prune.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wantValues(t, admin.Want(200, "GET /runs", nil), "#.id", `["`+ids[2]+`","`+ids[0]+`"]`)
}

func TestServeIsNotReadyWhereTestsLackedAModel(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	admin.Want(200, "PUT /models/openai/keyless", app.Model{})
	for version, step := range [][2]string{
		{`skip("not on this plan")`, "ready"}, {`agent.ask("hi")`, "unknown"}, {`agent.ask("hi", model = "openai/keyless")`, "unknown"},
	} {
		saveScript(admin, "mixed", version, echoScript+"def test_other():\n    "+step[0]+"\n")
		wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "mixed", Target: "shop"})), "report.status", "passed", "report.summary.skipped", "1")
		wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", step[1])
	}
}
