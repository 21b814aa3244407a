package registry

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const clean = `servers:
  - name: files
    install: pip
    package: files-mcp
    version: 1.10
    tier: core
    command: files-mcp --root "/tmp/a b"
    env_vars: [API_KEY, MODE=fast]
    test_config:
      sample_tools:
        - name: read
          args: {id: 9007199254740993, zip: "007", deep: [true, null, 1.5]}
          setup: |
            touch a
            touch b
`

func parse(t *testing.T, text string) *Registry {
	t.Helper()
	registry, mistakes := Parse("registry.yaml", []byte(text))
	if len(mistakes) > 0 {
		t.Fatalf("line %d: %v", mistakes[0].Line, mistakes[0])
	}
	return registry
}

func TestValuesKeepTheirSpelling(t *testing.T) {
	want := &Server{
		Name: "files", About: About{Package: "files-mcp", Tier: Core}, Install: Pip, Versions: []string{"1.10"},
		Command: []string{"files-mcp", "--root", "/tmp/a b"}, Env: map[string]string{"API_KEY": DummyCredential, "MODE": "fast"},
		Transports: []string{Stdio}, Serve: map[string]Serving{},
		Samples: []Sample{{Name: "read", Args: []byte(`{"deep":[true,null,1.5],"id":9007199254740993,"zip":"007"}`), Setup: "touch a\ntouch b"}},
	}
	if diff := cmp.Diff(want, parse(t, clean).Servers[0]); diff != "" {
		t.Error(diff)
	}
}

func TestAFileAsPeopleSaveItReadsAlike(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "mark": "\ufeff" + clean, "UTF-16": utf16,
		"title": "# Ours\n\n---\n" + clean + "\n\n", "no last line break": strings.TrimSpace(clean),
		"case":      strings.NewReplacer("tier: core", "Tier: Core", "env_vars", "env-vars").Replace(clean),
		"directive": "%YAML 1.2\n---\n" + clean, "switched off": clean + "    skip: no\n    requires_service: None\n",
	} {
		if diff := cmp.Diff(parse(t, clean), parse(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAnAliasMeansTheAnchorAboveIt(t *testing.T) {
	servers := parse(t, `servers:
  - {name: a, install: local, command: a, args: &args --mode "first one"}
  - {name: b, install: local, command: b, args: *args}
  - {name: c, install: local, command: c, args: &args [second]}
`).Servers
	if diff := cmp.Diff([]string{"--mode", "first one"}, servers[1].Args); diff != "" {
		t.Error(diff)
	}
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	_, mistakes := Parse("registry.yaml", []byte(strings.Replace(clean, "name: files", "name:\u00a0files", 1)))
	if len(mistakes) != 1 || !strings.HasPrefix(mistakes[0].Hint, "line 2 has a tab or a no-break space") {
		t.Errorf("got %v", mistakes)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add("servers: [&a {<<: *a, name: !!str x}, *b, ]\n? [k]\n: v\n")
	f.Fuzz(func(t *testing.T, text string) {
		if registry, mistakes := Parse("registry.yaml", []byte(text)); (registry == nil) == (len(mistakes) == 0) {
			t.Errorf("got %v and %d mistakes", registry, len(mistakes))
		}
	})
}
