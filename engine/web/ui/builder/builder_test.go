package builder

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/ui/form"
)

var testTools = ToolsOf([]json.RawMessage{[]byte(`{"name": "t", "inputSchema": {"type": "object", "required": ["s"], "properties": {
	"s": {"type": "string"}, "n": {"type": "integer"}, "b": {"type": ["boolean", "null"]}, "o": {"type": "object"}, "x": {}}}}`)})

func formOf(t *testing.T, query string) *form.Form {
	t.Helper()
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	return &form.Form{Values: values}
}

func TestAnyTextComesBackAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"`, `\`, "\n", "${", "}", "$", `"""`}))).Draw(t, "parts"), "")
		code, err := scope{}.text(strings.ReplaceAll(text, "${", "$${"))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "value", code, nil); err != nil || got != starlark.String(text) {
			t.Fatalf("%s gives %v, %v", code, got, err)
		}
	})
}

func TestArgumentsTakeTheSchemasTypes(t *testing.T) {
	f := formOf(t, `steps=1&steps.1.tool=t&steps.1.arg.s=42&steps.1.arg.n=9007199254740993&steps.1.arg.b=false&steps.1.arg.o={"k":[null,"${unique}"]}&steps.1.arg.x=00742`)
	arguments, err := testTools[0].Arguments(f, f.Rows("steps")[0])
	if want := `{"b":false,"n":9007199254740993,"o":{"k":[null,"${unique}"]},"s":"42","x":"00742"}`; err != nil || string(arguments) != want {
		t.Errorf("got %s, %v", arguments, err)
	}
	script, err := Kinds[0].Script(f, testTools, nil)
	want := "def test_test(client, ctx):\n" + `    step1 = client.call("t", {"s": "42", "n": 9007199254740993, "b": False, "o": {"k": [None, ctx.unique()]}, "x": "00742"})` + "\n"
	if err != nil || script.Text != want {
		t.Errorf("got %s, %v", script.Text, err)
	}
}

var testFiles = []app.File{
	{Path: "a.csv", Text: "query;expected;n;b;note\nhi;hello;1.234;WAHR;\n"},
	app.FileOf("old.csv", []byte("query,expected\nGr\xf6\xdfe,x\n")),
}

func TestCellsTakeTheTypesOfTheirUses(t *testing.T) {
	f := formOf(t, `title=Größe+prüfen&data=a.csv&decimal=,&steps=1&steps.1.tool=t&steps.1.arg.s=${row.Query}&steps.1.arg.n=${row.n}&steps.1.arg.b=${row.b}`)
	script, err := Kinds[0].Script(f, testTools, testFiles)
	if want := `csv.read("a.csv", types = {"b": "bool", "n": "int"}, decimal = ",")`; err != nil || !strings.Contains(script.Text, want) {
		t.Errorf("got %s, %v", script.Text, err)
	}
	if got := fmt.Sprint(script.Path, script.Unused); got != "größe_prüfen_test.star[expected note]" {
		t.Errorf("got %s", got)
	}
}

func TestAFaultNamesItsField(t *testing.T) {
	const step = "&steps=1&steps.1.tool=t&steps.1.arg.s=a&steps.1.checks=1&steps.1.checks.1.is=eq&steps.1.checks.1.value=1"
	const load = "&groups=1&groups.1.steps=1&groups.1.steps.1.tool=t&groups.1.steps.1.arg.s=a&vus=1&duration=1&limits=1&limits.1.p95=1"
	for kind, faults := range [][]string{
		{"steps.1.tool=gone", "steps.1.arg.s=", "steps.1.arg.n=1.5", "steps.1.arg.o=[]", "steps.1.arg.s=${step1.id}", "steps.1.arg.s=${row.a}",
			"steps.1.arg.s=${fail(1)}", "steps.1.checks.1.path=a[b]", "steps.1.checks.1.value=", "steps.1.checks.1.value=1)&steps.1.checks.1.is=ge",
			"steps.1.checks.1.path=a&steps.1.checks.1.is=time", "steps.1.checks.1.value=${step1.a}&steps.1.checks.1.path=a", "steps.1.checks.1.value=${unique}",
			"steps.1.checks.1.value=${row.a", `steps.1.checks.1.value=\d*&steps.1.checks.1.is=matches`, "steps.1.error=${row.a}",
			"steps.1.error=${empty}", "steps.1.checks.1.value=${empty}&steps.1.checks.1.is=contains", "steps.1.arg.s=${step2.id}",
			"data=a.csv", "data=gone.csv", "data=a.csv&steps.1.arg.n=${row.n}", "steps.1.arg.s=${row.gone}&data=a.csv",
			"steps.1.arg.b=${row.b}&steps.1.arg.s=${row.b}&data=a.csv"},
		{"pairs.1.expected=&pairs=1&pairs.1.query=q", "pass_percent=0&data=a.csv", "pass_percent=80&data=a.csv", "data=old.csv"},
		{"vus=0", "ramp=1m", "groups.1.weight=0", "limits.1.tool=other", "limits.1.p95=", "limits.1.errors=-1", "limits.1.errors=100", "data=a.csv"},
	} {
		for _, mistake := range faults {
			_, err := Kinds[kind].Script(formOf(t, mistake+step+load), testTools, testFiles)
			if field, _, _ := strings.Cut(mistake, "="); err == nil || fault.Of(err).Field != field {
				t.Errorf("%s: got %v", mistake, err)
			}
		}
	}
}

func TestAStoredFormComesBackUntilItsScriptChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := url.Values{"title": {"t"}, "steps": {"1"}, "steps.1.tool": {"t"}, "steps.1.arg.s": {"a" + strings.ReplaceAll(rapid.String().Draw(t, "text"), "$", "")}}
		f := &form.Form{Values: url.Values{"csrf": {"token"}, "steps.1.answer": {"{}"}, "steps.1.arg.n": {""}}}
		maps.Copy(f.Values, want)
		script, err := Kinds[0].Script(f, testTools, nil)
		if err != nil {
			t.Fatal(err)
		}
		file, err := Kinds[0].Store(script, f)
		if _, parseErr := (&syntax.FileOptions{}).Parse(file.Path, file.Text, 0); err != nil || parseErr != nil {
			t.Fatal(err, parseErr)
		}
		resaved := app.File{Path: file.Path, Text: "\ufeff" + strings.ReplaceAll(file.Text, "\n", "\r\n") + "\r\n"}
		if kind, got, built := Reopen(resaved); !built || kind.Name != "test" || got.Encode() != want.Encode() {
			t.Fatalf("got %v, %v from %s", got, built, file.Text)
		}
		at := rapid.IntRange(0, len(file.Text)).Draw(t, "at")
		if _, _, built := Reopen(app.File{Path: file.Path, Text: file.Text[:at] + "#" + file.Text[at:]}); built {
			t.Fatalf("a change at %d of %s is not seen", at, file.Text)
		}
	})
}

func TestReferencesFollowTheirSteps(t *testing.T) {
	const steps = "&groups=1&groups.1.steps=1&groups.1.steps=2&groups.1.steps=3&groups.1.steps.1.arg.s=one&groups.1.steps.2.arg.s=two" +
		"&groups.1.steps.3.arg.s=${step1.a} ${ step2 } $${step1} ${step12.a}"
	for button, want := range map[string]string{
		"move=groups.1.steps.2.up":   "two|one|${step2.a} ${ step1 } $${step1} ${step12.a}",
		"move=groups.1.steps.1.up":   "one|two|${step1.a} ${ step2 } $${step1} ${step12.a}",
		"move=groups.1.steps.2.down": "one|${step1.a} ${ step3 } $${step1} ${step12.a}|two",
		"insert=groups.1.steps.2.":   "one||two|${step1.a} ${ step3 } $${step1} ${step12.a}",
		"remove=groups.1.steps.1.":   "two|${removed step.a} ${ step1 } $${step1} ${step12.a}",
	} {
		f := formOf(t, button+steps)
		f.Reshape()
		Arrange(f, testTools)
		var got []string
		for i := range f.Rows("groups.1.steps") {
			got = append(got, f.Get(fmt.Sprintf("groups.1.steps.%d.arg.s", i+1)))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q", button, got)
		}
	}
}

func TestAnArgumentThatTheToolLacksGoesOnlyWithAChangeOfTool(t *testing.T) {
	for drawn, kept := range map[string]bool{"t": true, "other": false} {
		f := formOf(t, "steps=1&steps.1.tool=t&steps.1.arg.s=a&steps.1.arg.gone=b&steps.1.drawn="+drawn)
		Arrange(f, testTools)
		shown := slices.ContainsFunc(testTools.Fields(f, f.Rows("steps")[0]), func(field form.Field) bool { return field.Value == "b" })
		if _, err := Kinds[0].Script(f, testTools, nil); shown != kept || (err != nil) != kept {
			t.Errorf("drawn for %s: shown is %v, and the error %v", drawn, shown, err)
		}
	}
}

func TestAPickedFieldEqualsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "42", "0", "true", `"a"`, " a", "a.b", "a\nb", "${unique}", "$${"}))
		name, text := texts.Draw(t, "name"), texts.Draw(t, "text")
		line, _ := json.Marshal(map[string]any{"fields": []any{map[string]any{"path": []any{name, 0}, "value": text}}})
		answer := answerOf(string(line), "")
		if answer.More {
			return
		}
		subject, err := placeIn(1, answer.Fields[0].Path)
		if err != nil || subject.arguments != ", "+emit.String(name)+", 0" {
			t.Fatalf("the path %s is %s, %v", answer.Fields[0].Path, subject.arguments, err)
		}
		if code, err := (scope{}).equal("", answer.Fields[0].Value, false); err != nil || code != emit.String(text) {
			t.Fatalf("%q is typed as %s, which is %s, %v", text, answer.Fields[0].Value, code, err)
		}
	})
}
