package result

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/text/lazy"
)

// Masked stands in for a secret.
const Masked = "***"

// indexWidth is how many leading bytes of a secret's spelling index it.
const indexWidth = 4

// Masker hides secrets by value. The zero value is ready, and safe for concurrent use.
type Masker struct {
	mu      sync.RWMutex
	secrets map[string]bool
	// A load may add a token for every iteration, so spellings are indexed, not scanned.
	opens   [256]bool
	byStart map[string][]spelling
	short   []spelling
	// escapable is set once a spelling has a character that some encoder escapes.
	escapable bool
	// guard goes first, where Guard has made one. Its own Masker is onlyWhole: it knows no secret that was cut.
	guard     *guard
	onlyWhole bool
}

// spelling is one way in which a secret may be written.
type spelling struct{ text, secret string }

// Add hides each secret from now on, however it is encoded.
func (m *Masker) Add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		if strings.TrimSpace(secret) == "" || m.secrets[secret] {
			continue
		}
		if m.secrets == nil {
			m.secrets, m.byStart = map[string]bool{}, map[string][]spelling{}
		}
		m.secrets[secret] = true
		for _, text := range spellings(secret) {
			m.opens[text[0]] = true
			m.escapable = m.escapable || escapable().MatchString(text)
			if len(text) < indexWidth {
				m.short = append(m.short, spelling{text, secret})
			} else {
				start := text[:indexWidth]
				m.byStart[start] = append(m.byStart[start], spelling{text, secret})
			}
		}
	}
}

// Secrets lists what Add was given, so that another process can mask the same.
func (m *Masker) Secrets() []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Sorted(maps.Keys(m.secrets))
}

// Mask gives text with every secret replaced.
func (m *Masker) Mask(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.mask(text)
}

// jsonScalar matches a string or a number in valid JSON.
var jsonScalar = lazy.Regexp(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// MaskJSON masks valid JSON and keeps it valid: a number that holds a secret becomes a string.
func (m *Masker) MaskJSON(document []byte) []byte {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.maskJSON(document)
}

func (m *Masker) maskJSON(document []byte) []byte {
	if text := string(document); m.mask(text) == text {
		return document
	}
	return RewriteJSON(document, m.mask)
}

// RewriteJSON passes each string, member name and number of valid JSON through rewrite. A number that changes becomes a string.
func RewriteJSON(document []byte, rewrite func(string) string) []byte {
	return jsonScalar().ReplaceAllFunc(document, func(scalar []byte) []byte {
		text := string(scalar)
		_ = json.Unmarshal(scalar, &text) // a number stays as it is written
		if changed := rewrite(text); changed != text {
			return []byte(`"` + escapeJSON(changed) + `"`)
		}
		return scalar
	})
}

func (m *Masker) mask(text string) string {
	return m.conceal(text, func(string) string { return Masked })
}

// span is where a text spells a secret.
type span struct {
	start, end int
	secret     string
}

// find returns the places of the secrets in text, in order. Secrets that overlap count as one.
func (m *Masker) find(text string) []span {
	found := m.scan(text, !m.onlyWhole)
	if m.escapable {
		for view := range unescapedViews(text) {
			// A guard cannot see escaped guesses before a cut, so they must not be matched.
			for _, s := range m.scan(view.text, !m.onlyWhole && m.guard == nil) {
				found = append(found, span{view.origin(s.start), view.origin(s.end), s.secret})
			}
		}
		slices.SortStableFunc(found, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	}
	merged := found[:0]
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (m *Masker) scan(text string, cutToo bool) (found []span) {
	for i := range len(text) {
		if m.opens[text[i]] {
			if length, secret := m.secretAt(text[i:], cutToo); length > 0 {
				found = append(found, span{i, i + length, secret})
			}
		}
	}
	return found
}

// secretAt returns the longest secret that text starts with, whole or cut by Shorten, and its length in text.
func (m *Masker) secretAt(text string, cutToo bool) (longest int, secret string) {
	found := func(length int, s spelling) {
		// Where two secrets share a spelling, the order in which they were added must not decide.
		if length > longest || length == longest && s.secret < secret {
			longest, secret = length, s.secret
		}
	}
	for _, s := range m.short {
		if strings.HasPrefix(text, s.text) {
			found(len(s.text), s)
		}
	}
	if len(text) < indexWidth {
		return longest, secret
	}
	for _, s := range m.byStart[text[:indexWidth]] {
		span := text[:min(len(text), len(s.text)+len(cutMark))]
		if strings.HasPrefix(span, s.text) {
			found(len(s.text), s)
		} else if kept, _, cut := strings.Cut(span, cutMark); cut && cutToo && strings.HasPrefix(s.text, kept) {
			found(len(kept), s)
		}
	}
	return longest, secret
}

// MaskAll gives a deep copy of value with every plain string in it masked, or value itself where
// there are no secrets. Named string types, such as Status and Kind, are ours and stay whole.
func MaskAll[T any](m *Masker, value T) T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if len(m.secrets) > 0 {
		m.maskInPlace(reflect.ValueOf(&value).Elem())
	}
	return value
}

// maskInPlace masks a settable value, copying whatever it shares with others on the way down.
func (m *Masker) maskInPlace(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(m.mask(v.String()))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				m.maskInPlace(field)
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			m.maskInPlace(v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(m.maskedCopy(v.Elem()).Addr())
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes(m.maskJSON(v.Bytes()))
		} else if v.Len() > 0 && v.Type().Elem().Kind() != reflect.Uint8 {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			for i := range v.Len() {
				m.maskInPlace(v.Index(i))
			}
		}
	case reflect.Map:
		if v.Len() > 0 {
			masked := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, entry := range v.Seq2() {
				masked.SetMapIndex(m.maskedCopy(key), m.maskedCopy(entry))
			}
			v.Set(masked)
		}
	}
}

func (m *Masker) maskedCopy(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	m.maskInPlace(duplicate)
	return duplicate
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
