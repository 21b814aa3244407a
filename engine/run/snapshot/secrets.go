package snapshot

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// opening starts every placeholder. Where ordinary text has it, it is stored with a backslash after it.
const opening = "<secret"

// Secrets records where a top level, a test or a fixture got the values that may be secrets.
// A placeholder names that source, because the value itself may differ on the next run, and numbering
// secrets as they appear would take one user's token for another's. A nil Secrets records nothing.
type Secrets struct {
	// prefix tells the numbers of a top level or a fixture from those of a test.
	prefix string

	mu        sync.Mutex
	variables map[string]string
	masked    []string
	servers   []map[string]string
}

// source is a value and the name that placeholders use for it.
type source struct{ name, value string }

// fixture is the record of one fixture's function.
type fixture struct {
	fn      *starlark.Function
	secrets *Secrets
}

// Secrets returns the attempt's own record.
func (a *Attempt) Secrets() *Secrets { return a.secrets }

// Fixture returns the record of a fixture. Those of one name, such as lambdas, are numbered in the order of their first mention here.
func (a *Attempt) Fixture(fn *starlark.Function) *Secrets {
	f := a.file
	f.mu.Lock()
	defer f.mu.Unlock()
	namesakes := 0
	for _, known := range f.fixtures {
		if known.fn == fn {
			return known.secrets
		} else if known.fn.Name() == fn.Name() {
			namesakes++
		}
	}
	secrets := &Secrets{prefix: fn.Name() + "() "}
	if namesakes > 0 {
		secrets.prefix += fmt.Sprintf("#%d ", namesakes+1)
	}
	f.fixtures = append(f.fixtures, fixture{fn, secrets})
	return secrets
}

// NewSecrets returns a record for a fixture that several files share.
func NewSecrets(name string) *Secrets { return &Secrets{prefix: name + " "} }

// ShareFixture adds the record of a fixture that several files share.
func (a *Attempt) ShareFixture(fn *starlark.Function, secrets *Secrets) {
	a.file.mu.Lock()
	defer a.file.mu.Unlock()
	a.file.fixtures = append(a.file.fixtures, fixture{fn, secrets})
}

func (s *Secrets) edit(change func()) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		change()
	}
}

// Variable records a value that the script read by name.
func (s *Secrets) Variable(name, value string) {
	s.edit(func() {
		if s.variables == nil {
			s.variables = map[string]string{}
		}
		s.variables[name] = value
	})
}

// Masked records an argument of mask().
func (s *Secrets) Masked(value string) {
	s.edit(func() {
		if !slices.Contains(s.masked, value) {
			s.masked = append(s.masked, value)
		}
	})
}

// Server records the settings of a server that the script defined, by name.
func (s *Secrets) Server(settings map[string]string) {
	s.edit(func() { s.servers = append(s.servers, settings) })
}

func (s *Secrets) mark() (rewind func()) {
	var masked, servers int
	s.edit(func() { masked, servers = len(s.masked), len(s.servers) })
	return func() { s.edit(func() { s.masked, s.servers = s.masked[:masked], s.servers[:servers] }) }
}

// sources lists what the attempt can see, variables first. The order does not depend on which other tests run.
func (a *Attempt) sources() []source {
	records := []*Secrets{a.file.topLevel, a.secrets}
	for _, fixture := range a.file.fixtures {
		records = append(records, fixture.secrets)
	}
	var variables, others []source
	for _, s := range records {
		s.edit(func() {
			variables = appendSources(variables, "", s.variables)
			for i, value := range s.masked {
				others = append(others, source{fmt.Sprintf("%smask %d", s.prefix, i+1), value})
			}
			for i, settings := range s.servers {
				others = appendSources(others, fmt.Sprintf("%sserver %d ", s.prefix, i+1), settings)
			}
		})
	}
	return append(variables, others...)
}

func appendSources(sources []source, prefix string, values map[string]string) []source {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		sources = append(sources, source{prefix + name, values[name]})
	}
	return sources
}

// hide returns JSON with a placeholder for each secret.
func (a *Attempt) hide(value []byte, parallel bool) []byte {
	masker := a.file.masker
	if !bytes.Contains(value, []byte(opening[1:])) && bytes.Equal(masker.MaskJSON(value), value) {
		return value
	}
	sources, unnamed := a.sources(), &a.unnamed
	if parallel {
		unnamed = new(slices.Clone(a.unnamed))
	}
	replace := func(text string) string {
		var out strings.Builder
		for _, part := range masker.Split(text) {
			if part.Secret == "" {
				out.WriteString(strings.ReplaceAll(part.Text, opening, opening+`\`))
			} else {
				out.WriteString(placeholder(part.Secret, sources, unnamed))
			}
		}
		return out.String()
	}
	// The order of an object's members is not compared, so it must not decide the numbers.
	result.RewriteJSON(canonical(value), replace)
	return result.RewriteJSON(value, replace)
}

func placeholder(secret string, sources []source, unnamed *[]string) string {
	// A header or a URL holds its secret among other text.
	for _, holds := range []func(value, secret string) bool{func(a, b string) bool { return a == b }, strings.Contains} {
		if i := slices.IndexFunc(sources, func(s source) bool { return holds(s.value, secret) }); i >= 0 {
			return opening + ":" + sources[i].name + ">"
		}
	}
	if !slices.Contains(*unnamed, secret) {
		*unnamed = append(*unnamed, secret)
	}
	return fmt.Sprintf("%s-%d>", opening, slices.Index(*unnamed, secret)+1)
}
