package app

import (
	"encoding/csv"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/web/app/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var passing = []File{{Path: "a_test.star", Text: "assert(True)"}}

// openForTest returns an app whose queue stands still, with the target shop and the suite smoke.
func openForTest(t testing.TB) *App {
	a := must(Open(t.Context(), Options{Folder: t.TempDir()}))
	t.Cleanup(func() { _ = a.Close() })
	if err := a.Keys.check(t.Context()); err != nil {
		t.Fatal(err)
	}
	must(a.Targets.Save(t.Context(), Operator, Target{Name: "shop", Connection: Connection{Address: Address{Demo: true}}}))
	must(a.Suites.Save(t.Context(), Operator, SuiteInput{Name: "smoke", Files: passing}))
	return a
}

// Pages call these methods too, so the roles must hold whatever a route says.
func TestEveryMethodEnforcesItsRole(t *testing.T) {
	least := map[string]Role{}
	for role, names := range map[Role]string{
		Viewer: `Targets.List Targets.Get Targets.LastInspection Models.List Suites.List Suites.Deleted Suites.Get Suites.Versions Suites.Snapshot Suites.Diff
			Queue.List Queue.Job Queue.Follow Queue.Progress Runs.List Runs.Get Runs.Compare Runs.Report Runs.Describe Readiness.List Readiness.Get Schedules.List Schedules.Get
			Notices.List Accounts.ChangePassword Accounts.SignOut Accounts.CreateToken Accounts.Tokens Accounts.RevokeToken`,
		Editor: `Targets.Inspect Targets.TryCall Targets.TryCallInTurn Checker.TryScripts
			Suites.Save Suites.Restore Suites.Delete Checker.Check Queue.Start Queue.StartDraft Queue.Stop
			Runs.SetBaseline Readiness.Choose Readiness.SetAside Schedules.Save Schedules.Delete Schedules.RunNow Channels.List`,
		Admin: `Targets.Save Targets.Delete Models.Save Models.Delete Channels.Save Channels.Delete Channels.Test
			Accounts.Users Accounts.AddUser Accounts.UpdateUser Accounts.ResetLink Audit.Search Audit.Export Keys.Rotate`,
	} {
		for _, name := range strings.Fields(names) {
			least[name] = role
		}
	}
	methods := methodsWithAnActor(openForTest(t))
	for _, open := range []string{"Audit.Allow", "Audit.Refuse", "Accounts.SignIn", "Accounts.SignInAs", "Accounts.UseLink"} {
		delete(methods, open)
	}
	if got, want := slices.Sorted(maps.Keys(methods)), slices.Sorted(maps.Keys(least)); !slices.Equal(got, want) {
		t.Fatalf("the methods are %v, but this test states a role for %v", got, want)
	}
	for name, call := range methods {
		for _, role := range append([]Role{Nobody}, Roles...) {
			allowed := role.AtLeast(least[name])
			if name == "Checker.Check" && allowed {
				continue // it would start this test as a child
			}
			args := []reflect.Value{reflect.ValueOf(t.Context()), reflect.ValueOf(Actor{Role: role})}
			for i := 2; i < call.Type().NumIn(); i++ {
				if args = append(args, reflect.Zero(call.Type().In(i))); call.Type().In(i) == reflect.TypeFor[io.Writer]() {
					args[i] = reflect.ValueOf(io.Discard)
				}
			}
			results := call.Call(args)
			err, _ := results[len(results)-1].Interface().(error)
			if refused := fault.Is(err, fault.Unauthenticated) || fault.Is(err, fault.Forbidden); refused == allowed || fault.Is(err, fault.Internal) {
				t.Errorf("%s as %q: got %v", name, role, err)
			}
		}
	}
}

// methodsWithAnActor returns those of the App and of each of its parts, by names such as "Suites.Save".
func methodsWithAnActor(a *App) map[string]reflect.Value {
	parts := map[string]reflect.Value{"App": reflect.ValueOf(a)}
	for field, part := range reflect.ValueOf(a).Elem().Fields() {
		if field.IsExported() {
			parts[field.Name] = reflect.Indirect(part).Addr()
		}
	}
	methods := map[string]reflect.Value{}
	for name, part := range parts {
		for method, call := range part.Methods() {
			if call.Type().NumIn() >= 2 && call.Type().In(1) == reflect.TypeFor[Actor]() {
				methods[name+"."+method.Name] = call
			}
		}
	}
	return methods
}

func TestAuditTrail(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	for _, statement := range []string{`UPDATE audit SET actor = 'other'`, `DELETE FROM audit`} {
		if err := exec(ctx, a.db, statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	_ = a.Targets.Delete(ctx, Actor{Email: "v@example.com", Role: Viewer}, "=1+1")
	for want, filters := range map[int][]AuditFilter{
		0: {{Text: "%"}, {Since: now().Add(time.Hour)}, {Until: now().Add(-time.Hour)}, {Action: "save"}},
		1: {{Actor: "V@example.com"}, {Outcome: Refused}, {Text: "SMOKE"}, {Page: Page{Offset: 2}}},
		2: {{Action: "target"}},
		3: {{}, {Since: now().Add(-time.Hour), Until: now().Add(time.Hour)}},
	} {
		for _, filter := range filters {
			if got := must(a.Audit.Search(ctx, Operator, filter)); len(got) != want {
				t.Errorf("%+v finds %d entries, want %d", filter, len(got), want)
			}
		}
	}
	for range strangerRefusals + 10 {
		_, _ = a.Accounts.Users(ctx, Actor{})
	}
	var out strings.Builder
	if err := a.Audit.Export(ctx, Operator, AuditFilter{Outcome: Refused}, false, &out); err != nil {
		t.Fatal(err)
	}
	if rows := must(csv.NewReader(strings.NewReader(out.String())).ReadAll()); len(rows) != strangerRefusals+2 || rows[len(rows)-1][6] != "'=1+1" {
		t.Errorf("the export has %d rows, and ends %q", len(rows), rows[len(rows)-1])
	}
}

func TestAttemptsAreForgottenInTime(t *testing.T) {
	var counted attempts
	start, limit := time.Now(), quota{"key", 1}
	got := []bool{counted.take(start, limit), counted.take(start.Add(attemptWindow/2), limit), counted.take(start.Add(2*attemptWindow), limit)}
	if !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestPassesExpireAndAreOfOneKind(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	_, link, _ := strings.Cut(must(a.Accounts.RecoverAdmin(ctx, "a@example.com")).URL, "token=")
	if actor := must(a.Accounts.SessionActor(ctx, "", link)); actor.Role != Nobody {
		t.Error("a link is taken for a session")
	}
	session := must(a.Accounts.UseLink(ctx, Actor{}, Welcome{Token: link, Password: "twelve letters"}))
	token := must(a.Accounts.CreateToken(ctx, must(a.Accounts.SessionActor(ctx, "", session.Secret)), TokenInput{Name: "ci"}))
	_, link, _ = strings.Cut(must(a.Accounts.ResetLink(ctx, must(a.Accounts.TokenActor(ctx, "", token.Secret)), "a@example.com")).URL, "token=")
	must(a.db.Exec(`UPDATE passes SET expires = ?`, now().UnixMilli()))
	if _, err := a.Accounts.LinkOwner(ctx, link); err == nil || must(a.Accounts.SessionActor(ctx, "", session.Secret)).Role != Nobody || must(a.Accounts.TokenActor(ctx, "", token.Secret)).Role != Nobody {
		t.Error("something works past its time")
	}
}

func TestSuiteFiles(t *testing.T) {
	for _, paths := range [][]string{
		{""}, {"../a"}, {"/a"}, {"a/../../b"}, {`a\b`}, {"C:a"}, {".mcp.json"}, {"a/.git/config"}, {"-a"}, {"a/"}, {"a//b"}, {"a."}, {"a\n"}, {"a", "A"}, {"a", "a/b"},
		{"@std/a"}, {"a "}, {"a*"}, {"a\u202eb"}, {"a\xffb"}, {strings.Repeat("ก", 86)},
	} {
		var files []File
		for _, path := range paths {
			files = append(files, File{Path: path})
		}
		if checkFiles(files) == nil {
			t.Errorf("%q were accepted", paths)
		}
	}
	if checkFiles([]File{{Path: "a", Bytes: make([]byte, MaxSuiteBytes+1)}}) == nil {
		t.Error("too large a suite was accepted")
	}
	a := openForTest(t)
	files := []File{FileOf("__snapshots__/a.json", nil), FileOf("data/Größen (1).csv", []byte("\xff\xfea\x00\r\x00\n\x00"))}
	must(a.Suites.Save(t.Context(), Operator, SuiteInput{Name: "smoke", Base: 1, Files: files}))
	if got := must(a.Suites.Snapshot(t.Context(), Operator, "smoke", 0)).Files; !reflect.DeepEqual(got, files) {
		t.Errorf("got %q, want %q", got, files)
	}
	if diffs := must(a.Suites.Diff(t.Context(), Operator, "smoke", 0, 0)); len(diffs) != 3 || diffs[1].Change != "removed" || !strings.HasSuffix(diffs[2].Unified, "+a\n") {
		t.Errorf("got %q", diffs)
	}
}

func TestCommandDoesNotStartInTheSuitesFolder(t *testing.T) {
	if server := must(Connection{Address: Address{Command: "npx"}}.server("a")); server.Cwd != must(os.Getwd()) {
		t.Errorf("it starts in %q", server.Cwd)
	}
}

func TestAPlainSettingMovesATarget(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	save := func(address, key string) (Target, error) {
		env := []Setting{{Name: "API_URL", Value: address, Plain: true}, {Name: "API_KEY", Value: key}}
		return a.Targets.Save(ctx, Operator, Target{Name: "api", Connection: Connection{Address: Address{Command: "server"}, Env: env}})
	}
	must(save("https://staging.example.com", "the staging key"))
	must(a.db.Exec(`UPDATE registry SET doc = json_remove(doc, '$.moved_at')`))
	if !must(save("https://staging.example.com", "")).MovedAt.IsZero() || !must(save("https://staging.example.com", "its next key")).MovedAt.IsZero() {
		t.Error("it moved, with the same settings")
	}
	if _, err := save("https://other.example.com", ""); err == nil || fault.Of(err).Field != "env" {
		t.Errorf("the key would follow it to another address: %v", err)
	}
	if must(save("https://other.example.com", "the other key")).MovedAt.IsZero() {
		t.Error("passes at the old address would still count")
	}
}

func TestATokenRevokesNoneAboveIt(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	must(a.Accounts.RecoverAdmin(ctx, "a@example.com"))
	owner := Actor{Email: "a@example.com", Role: Admin}
	strong, weak := must(a.Accounts.CreateToken(ctx, owner, TokenInput{Name: "ci"})), must(a.Accounts.CreateToken(ctx, owner, TokenInput{Name: "wall", Role: Viewer}))
	reader := must(a.Accounts.TokenActor(ctx, "", weak.Secret))
	if a.Accounts.RevokeToken(ctx, reader, strong.ID) == nil || must(a.Accounts.TokenActor(ctx, "", strong.Secret)).Role != Admin {
		t.Error("a viewer's token ended an admin's")
	}
	must(0, a.Accounts.RevokeToken(ctx, reader, weak.ID))
}
