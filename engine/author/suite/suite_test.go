package suite

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/yamlfile"
)

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		file, text string
		line       int
		want       string
	}{
		{"s.json", "{\n\"test_cases\": [\n{\"query\": \"a\" \"expected\": \"b\"}]}", 3, "not valid JSON"},
		{"s.json", "\n\n{\"test_cases\": [\n{\"query\": \"a\",\n\"expectd\": \"b\"}]}", 5, `unknown member "expectd"`},
		{"s.json", "{\"test_cases\": [\r\n{\"query\": \"a\"}]}", 2, "expects nothing"},
		{"s.json", "{\"test_cases\": [{\"query\": \"a\", \"expected\": \"b\",\n\"Expected\": \"c\"}]}", 2, "twice"},
		{"s.json", "{\n\"test_cases\": []}", 2, "at least one case"},
		{"s.json", " \n", 1, "is empty"},
		{"s.yaml", "x-a: b\ntest_cases:\u00a0\n  - query: a\n", 3, "line 2 has a tab or a no-break space"},
		{"s.json", "[]", 1, "must be an object"},
		{"s.yaml", "test_cases:\n  - query: a\n    expected: b\n  - expected: b\n", 4, `no "query"`},
		{"s.yaml", "test_cases:\n  - query: |\n      a\n      b\n    expected: <important>b\n", 5, "</important>"},
		{"s.yaml", "# note\ntrials: many\ntest_cases: [{query: a, expected: b}]", 2, "whole number"},
		{"s.yaml", `test_cases: [{setup: {tool: add}, query: a, final_state: {tool: get, args: {id: "{{cart.id}}"}, error: gone}}]`, 1, `saved as "cart"`},
		{"s.yaml", "test_cases: [{query: a, expected: b}]\nmodel: gpt-5", 2, "PROVIDER/NAME"},
		{"s.yaml", "test_cases:\n  - query: a\n    query: b\n", 3, "not valid YAML"},
		{"s.yaml", "test_cases:\n  - query: a # 1st\n    expected: Order #12 is paid\n", 3, "for a comment"},
		{"s.yaml", "test_cases:\n  - turns: [{query: a}]\n", 2, "expects nothing"},
		{"s.yaml", "test_cases:\n  - query: a\n    turns: [{query: a, expected: b}]\n", 2, "in each turn"},
		{"s.yaml", "test_cases:\n  - query: a\n    final_state: {tool: b, data: {}}\n", 3, `needs "data"`},
		{"s.yaml", "test_cases:\n  - query: a\n    expected: b\n    elicit: maybe\n", 4, "accept, decline"},
		{"s.yaml", "test_cases:\n  - query: a {{crat.id}}\n    expected: b\n    setup: {tool: c, save: cart}\n", 2, `saved as "crat"`},
		{"s.yaml", "test_cases:\n  - query: a\n    expected: b\n    setup:\n      - tool: c\n        args:\n          id: {{cart.id}}\n", 7, ""},
		{"s.yaml", "test_cases:\n  - *none\n", 2, "no anchor"},
		{"s.yaml", "test_cases: []\n---\ntest_cases: []\n", 1, "2 YAML documents"},
	} {
		_, err := Script(c.file, []byte(c.text))
		if err == nil {
			t.Errorf("%q was taken", c.text)
		} else if failure := result.AsFailure(err, ""); failure.Line != c.line || !strings.Contains(failure.Message+failure.Hint, c.want) {
			t.Errorf("%q: got %s: %s, want line %d: %s", c.text, failure.Position, failure.Message, c.line, c.want)
		}
	}
}

func TestYAMLKeepsWhatWasTyped(t *testing.T) {
	converted, err := yamlfile.AsJSON("s.yml", []byte("x-a: &a {sku: 00742, v: 1.10}\nb:\n  <<: *a\n  v: no\n  text: >-\n    one\n    two\n  none:\n"))
	if want := `{"v":"no","text":"one two","none":null,"sku":"00742"}`; err != nil || gjson.GetBytes(converted, "b|@ugly").Raw != want {
		t.Errorf("got %s, %v, want b to be %s", converted, err, want)
	}
}

func TestLabelledTracesAreReadInEachForm(t *testing.T) {
	const one = `{"answer": "5", "expected": "5", "Passed": "no"}`
	for file, text := range map[string]string{"a.jsonl": one + "\r\n\r\n", "b.jsonl": "[\n" + one + "\n]", "c.yaml": "- " + one} {
		if examples, err := Labelled(file, []byte(text)); err != nil || len(examples) != 1 || examples[0].Passed || examples[0].Trace[0].Text != "5" {
			t.Errorf("%s gave %v, %v", file, examples, err)
		}
	}
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	text := "a: &a [" + strings.Repeat("x", 1000) + "]\n"
	for level := 'a'; level < 'm'; level++ {
		text += string(level+1) + ": &" + string(level+1) + " [" + strings.Repeat("*"+string(level)+", ", 9) + "]\n"
	}
	if _, err := yamlfile.AsJSON("s.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "expand too far") {
		t.Errorf("got %v", err)
	}
}
