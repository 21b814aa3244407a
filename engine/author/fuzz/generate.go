package fuzz

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/mcp/sample"
	"mcpe2e/engine/text/lazy"
)

// scratchFolder tags the one literal that a path may have: the scratch folder itself.
var scratchFolder = &handle{}

// complete gives every required parameter under p a value, unless it has one. It reports false if there is
// one that it cannot make up. Attempt 0 is the plainest, and later ones try more of the tool's hints.
func (f *fuzzer) complete(t *tool, args arguments, p *param, attempt int) bool {
	for _, child := range p.children {
		if args[child.index].form == absent && (child.required || isWanted(t, child)) {
			if args[child.index] = f.generate(t, child, attempt); args[child.index].form == absent && child.required {
				return false
			}
		}
		if args[child.index].form == container && !f.complete(t, args, child, attempt) {
			return false
		}
	}
	return true
}

// isWanted reports whether every call should have an optional parameter: the user gave it, or its default may be a long wait.
func isWanted(t *tool, p *param) bool {
	return p.role == durationRole && p.schema.Get("default").Num > 0 && t.effect != deletes ||
		p.given != nil || slices.ContainsFunc(p.children, func(child *param) bool { return child.given != nil })
}

// with returns a copy of args in which p has a value, or nil if what that requires cannot be made up.
func (f *fuzzer) with(t *tool, args arguments, p *param, v value) arguments {
	args = slices.Clone(args)
	for outer := p.parent; outer.parent != nil; outer = outer.parent {
		args[outer.index] = value{form: container}
	}
	if args[p.index] = v; v.form != absent && !f.complete(t, args, t.params[0], 0) {
		return nil
	}
	return args
}

// generate returns a value for a parameter, which is absent if the run may not or cannot make one.
func (f *fuzzer) generate(t *tool, p *param, attempt int) value {
	switch {
	case p.given != nil:
		return value{form: literal, json: pickOne(f, p.given), given: true}
	case len(p.children) > 0:
		return value{form: container}
	case p.role == externalRole, p.role == pathRole && f.Scratch == "":
		return value{}
	case p.role == pathRole:
		return f.generatePath(t, p, attempt)
	case p.role == durationRole:
		low, _, _ := p.schema.Limits()
		return literalOf(strconv.FormatFloat(max(low, 0), 'f', -1, 64))
	case p.isLifetime():
		return literalOf(longLifetime(p))
	case p.role == keyRole && !t.readOnly:
		if p.markable {
			return value{form: marked}
		}
		return value{}
	}
	if hints := t.hintsFor(p); attempt > 0 && len(hints) > 0 && t.effect <= creates && (attempt == 1 || !f.chance(3)) {
		return literalOf(sample.Quote(hints[(attempt-1+f.random.IntN(attempt))%len(hints)]))
	}
	if p.markable {
		return value{form: marked}
	}
	if low, _, _ := p.schema.Limits(); attempt%2 == 0 && p.isNumber() && low <= 0 && slices.Contains(p.words, "index") {
		return literalOf("0") // What the run has made may have one part only.
	}
	if attempt == 0 {
		return literalOf(p.schema.Value(func(int) int { return 0 }, 1))
	}
	return literalOf(p.schema.Value(f.random.IntN, 1))
}

// longLifetime returns ten minutes, or the nearest that the schema allows, so that nothing expires while a check looks at it.
func longLifetime(p *param) string {
	lifetime := 600.0
	if millisecondWords.Any(p.words) {
		lifetime *= 1000
	}
	low, high, _ := p.schema.Limits()
	return strconv.FormatFloat(min(max(lifetime, low), high), 'f', -1, 64)
}

var extension = lazy.Regexp(`(?:^|[\s(*'"\w])(\.[a-z][a-z0-9]{1,5})\b`)

func (f *fuzzer) generatePath(t *tool, p *param, attempt int) value {
	if t.readOnly && attempt%2 == 1 {
		return value{form: literal, json: sample.Quote(f.Scratch), handle: scratchFolder}
	}
	path := value{form: marked, before: f.Scratch + string(filepath.Separator)}
	if found := extension().FindStringSubmatch(strings.ReplaceAll(p.description(), "e.g", "")); found != nil {
		path.after = found[1]
	} else if quoted := filter(t.hints, func(hint string) bool { return hint[0] == '.' && !strings.Contains(hint, "/") }); len(quoted) > 0 {
		path.after = quoted[0]
	}
	return path
}

var (
	// quotedWord matches an example in a description, or a choice in a refusal. It takes single words
	// only, so that no example of a command or a statement is ever sent.
	quotedWord = lazy.Regexp(`['"\x60]([\w@.][\w/@.:+-]{0,39})['"\x60]|(?i:such as|e\.g\.,?|for example,?|one of:?|available(?: \w+)?:) ([\w@][\w/@.:+-]{0,38}\w)|\s(\.[a-z]{2,5})\b`)
	urlText    = lazy.Regexp(`://|^www\.|@.+\.|\.\.`)
	// usualValues suit parameters that many servers have.
	usualValues = map[string]string{
		"query": "a", "search": "a", "keyword": "a", "pattern": "*", "glob": "*", "timezone": "UTC", "tz": "UTC", "zone": "UTC", "time": "12:00",
		"date": "2024-02-29", "language": "en", "lang": "en", "locale": "en-US", "currency": "USD", "country": "US", "cell": "A1", "range": "A1:B2", "color": "000000",
	}
)

// hintsFor lists texts that a parameter may accept.
func (t *tool) hintsFor(p *param) (hints []string) {
	if p.kind != "string" || p.hasChoices() || p.schema.Has("format") || p.role == cursorRole {
		return nil
	}
	if usual := usualValues[lastWord(p.words)]; usual != "" {
		hints = append(hints, usual)
	}
	for _, suggested := range p.schema.Suggested() {
		hints = append(hints, suggested.Str)
	}
	return filter(slices.Concat(hints, quotedWords(p.description()), t.hints), func(hint string) bool { return hint != "" && !urlText().MatchString(hint) })
}

func quotedWords(text string) (words []string) {
	const most = 8
	for _, match := range quotedWord().FindAllStringSubmatch(text, most) {
		if word := match[1] + match[2] + match[3]; !anyMarker().MatchString(word) {
			words = append(words, word)
		}
	}
	return words
}

func lastWord(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
