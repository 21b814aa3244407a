package fuzz

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
	"mcpe2e/engine/text/lazy"
)

// role is what a parameter is for. It decides which values the parameter may get.
type role int

const (
	plainRole role = iota
	// textRole is free text, which can carry a marker.
	textRole
	// keyRole picks out a stored thing, by its id or its name.
	keyRole
	pathRole
	// externalRole is a URL, host, address or command, which only the user may supply.
	externalRole
	// durationRole makes a call wait.
	durationRole
	// The rest page through a list.
	sizeRole
	cursorRole
	offsetRole
	pageRole
)

// param is an argument, a member of one, or the item of one that is a list.
type param struct {
	index int
	// name is the member's name, which an item shares with its list. path is as in "edits.oldText".
	name, path       string
	words            []string
	parent           *param
	children         []*param
	isItem, required bool
	schema           sample.Schema
	kind             string
	role             role
	// markable is set if a marker fits the schema.
	markable bool
	// given holds the user's values as JSON. givenForTool is set if they were given for this tool alone.
	given        []string
	givenForTool bool
	// echoes is set for a parameter that its tool repeats in an answer even if it finds nothing.
	echoes *bool
}

// The bounds on the tree of one tool's parameters. Past mostParams, only required members are read.
const (
	mostParams   = 80
	deepestParam = 6
)

func (t *tool) readParams(input gjson.Result) {
	t.addParam(&param{schema: sample.Resolve(input, input), required: true}, 0)
	t.params[0].kind = "object"
}

func (t *tool) addParam(p *param, depth int) {
	p.index, p.kind, p.words = len(t.params), p.schema.Type(), chain.Words(p.name)
	t.params = append(t.params, p)
	if p.parent != nil {
		p.parent.children = append(p.parent.children, p)
	}
	switch {
	case depth == deepestParam || p.hasChoices() || len(t.params) > 4*mostParams:
	case p.kind == "array" && !p.schema.Has("prefixItems") && !p.schema.Get("items").IsArray():
		t.addParam(&param{name: p.name, path: p.path, parent: p, isItem: true, required: true, schema: p.schema.Item(0)}, depth+1)
	case p.kind == "object" || depth == 0:
		required := p.schema.Required()
		var names []string
		for name := range p.schema.Get("properties").ForEach {
			names = append(names, name.Str)
		}
		for _, name := range append(names, filter(required, func(name string) bool { return !slices.Contains(names, name) })...) {
			if isRequired := slices.Contains(required, name); isRequired || len(t.params) < mostParams {
				path := strings.TrimPrefix(p.path+"."+name, ".")
				t.addParam(&param{name: name, path: path, parent: p, required: isRequired, schema: p.schema.Property(name)}, depth+1)
			}
		}
	}
}

func (p *param) hasChoices() bool { return p.schema.Has("enum") || p.schema.Has("const") }
func (p *param) isNumber() bool   { return p.kind == "integer" || p.kind == "number" }

// selects reports whether the parameter picks out what a call works on.
func (p *param) selects() bool { return p.role == keyRole || p.role == pathRole }

// replaces reports whether the parameter is the text that an edit looks for.
func (p *param) replaces() bool { return p.role == textRole && len(p.words) > 1 && p.words[0] == "old" }

// isLifetime reports whether the parameter says for how many seconds or milliseconds something is kept.
func (p *param) isLifetime() bool {
	return p.isNumber() && p.role == plainRole && lifetimeWords.Any(p.words) && !longUnitWords.Any(p.words)
}

// headWord returns the word of the name that says what the value is: "url" in "imageUrl" and in "urlToFetch".
func (p *param) headWord() string {
	if i := slices.IndexFunc(p.words, chain.IsPreposition); i > 0 && i < len(p.words)-1 {
		return p.words[i-1]
	}
	return lastWord(p.words)
}

// needed reports whether every call must have the parameter.
func (p *param) needed() bool { return p.required && (p.parent == nil || p.parent.needed()) }

// nameIn says where the parameter stands among a tool's arguments.
func (p *param) nameIn(t *tool) chain.Name {
	outer := p.parent
	for p.isItem && outer.isItem {
		outer = outer.parent
	}
	if p.isItem {
		outer = outer.parent
	}
	return chain.Name{Tool: t.name, Parent: outer.name, Key: p.name}
}

// give sets the user's values. Text that is no list goes to the item of a list.
func (p *param) give(values []string, forTool bool) {
	if p.kind == "array" && len(p.children) == 1 && !gjson.Parse(values[0]).IsArray() {
		p.children[0].give(values, forTool)
		return
	}
	p.given, p.givenForTool = nil, forTool
	for _, value := range values {
		if !gjson.Valid(value) || p.kind == "string" && gjson.Parse(value).Type != gjson.String {
			value = sample.Quote(value)
		}
		p.given = append(p.given, gjson.Get(value, "@ugly").Raw)
	}
}

var (
	externalWords = chain.NewVocabulary("url uri href link host hostname endpoint domain email mail address addr ip webhook phone " +
		"recipient cc bcc command cmd script shell argv executable program dsn proxy remote port server callback baseurl cmdline commandline")
	externalFormats = []string{"uri", "url", "uri-reference", "iri", "iri-reference", "hostname", "idn-hostname", "email", "idn-email", "ipv4", "ipv6"}
	externalText    = lazy.Regexp(`(?i)^[^.,;(]{0,40}\b(?:urls?|uris?|e-?mail address(?:es)?|hostnames?|ip address(?:es)?|phone numbers?|shell commands?|connection string)\b`)
	runningWords    = chain.NewVocabulary("run exec execute eval evaluate spawn")
	codeWords       = chain.NewVocabulary("code source expression function arg argument")

	pathWords = chain.NewVocabulary("path filepath filename file dir directory folder cwd workdir outfile infile logfile outdir outpath dirname pathname")
	pathText  = lazy.Regexp(`(?i)^[^.,;(]{0,30}\b(?:(?:file|directory|folder|absolute|relative) path|path (?:to|of) )`)
	endWords  = chain.NewVocabulary("source src destination dest target from to output")
	// fileWords are the verbs of tools whose source and destination are files.
	fileWords = chain.NewVocabulary("export import download upload backup dump")
	// partyWords name whose data a call works on, so a number in one is an id.
	partyWords = chain.NewVocabulary("source src destination dest from to account user customer owner assignee parent")

	keyText       = lazy.Regexp(`(?i)^[^.,;(]{0,30}\b(?:ids?|identifiers?|uuid|name of)\b`)
	positionWords = chain.NewVocabulary("index idx position row line pid")
	durationWords = chain.NewVocabulary("duration second sec ms millisecond minute delay wait sleep interval")

	lifetimeWords    = chain.NewVocabulary("ttl expire expiry expiration lifetime")
	millisecondWords = chain.NewVocabulary("ms milli millisecond")
	longUnitWords    = chain.NewVocabulary("minute hour day week month year at")

	sizeWords   = chain.NewVocabulary("limit size pagesize count per max top first take")
	cursorWords = chain.NewVocabulary("cursor continuation")
	offsetWords = chain.NewVocabulary("offset skip")
)

// assignRoles works out what each parameter is for. nouns are those of all the server's tools.
func (t *tool) assignRoles(nouns []string) {
	for _, p := range t.params[1:] {
		if len(p.children) > 0 || p.hasChoices() || len(p.words) == 0 {
			continue
		}
		p.markable = p.kind == "string" && fitsMarker(p.schema)
		switch {
		case p.kind == "string":
			p.role = t.roleOfString(p, nouns)
		case p.isNumber():
			p.role = t.roleOfNumber(p, nouns)
		case sample.HasAddress(p.schema.Value(func(int) int { return 0 }, 1)):
			p.role = externalRole // It is made whole, as a tuple is, and has an address in it.
		}
	}
}

func (p *param) description() string {
	if p.isItem && !p.schema.Has("description") {
		return p.parent.description()
	}
	return p.schema.Get("description").Str
}

func (t *tool) roleOfString(p *param, nouns []string) role {
	last, description := p.words[len(p.words)-1], p.description()
	switch {
	case externalWords[last], externalWords[p.headWord()], last == "line" && p.words[0] == "command", slices.Contains(externalFormats, p.schema.Get("format").Str), strings.Contains(p.schema.Get("default").Str, "://"),
		externalText().MatchString(description), runningWords.Any(t.words) && codeWords[last]:
		return externalRole
	case pathWords[last], pathWords[p.headWord()], last == "name" && pathWords.Any(p.words), pathText().MatchString(description),
		endWords[last] && (pathWords.Any(t.words) || fileWords.Any(t.words) && last != "from" && last != "to"):
		return pathRole
	case t.effect == reads && (cursorWords.Any(p.words) || p.name == "after" || last == "token" && slices.ContainsFunc(p.words, isPagingWord)):
		return cursorRole
	case chain.IsID(p.name), chain.IsName(p.name), keyText().MatchString(description), t.effect != creates && t.isNamedFor(p, nouns):
		return keyRole
	case p.markable:
		return textRole
	default:
		return plainRole
	}
}

// isNamedFor reports whether a text picks out a thing by its bare noun, as in "cancel_order(order)".
// Beside an id or a name it is that thing's content instead, as in "update_comment(id, comment)".
func (t *tool) isNamedFor(p *param, nouns []string) bool {
	return len(p.words) == 1 && slices.Contains(nouns, p.words[0]) &&
		!slices.ContainsFunc(t.params[1:], func(other *param) bool { return other.required && (chain.IsID(other.name) || chain.IsName(other.name)) })
}

func isPagingWord(word string) bool { return word == "page" || word == "next" }

func (t *tool) roleOfNumber(p *param, nouns []string) role {
	last := p.words[len(p.words)-1]
	counts := len(p.words) > 1 && (last == "number" || last == "num") && !slices.Contains(nouns, p.words[0])
	switch reading := t.effect == reads; {
	case externalWords[last]:
		return externalRole
	case lifetimeWords.Any(p.words):
		return plainRole
	case durationWords.Any(p.words):
		return durationRole
	case reading && sizeWords.Any(p.words) && !slices.Contains(p.words, "depth"):
		return sizeRole
	case reading && (offsetWords[last] || p.words[0] == "start" && p.schema.Get("default").Raw == "0"):
		return offsetRole
	case reading && p.words[0] == "page" && (last != "id" && !slices.Contains(t.nouns, "page")):
		return pageRole
	case chain.IsID(p.name) && !counts, keyText().MatchString(p.description()), strings.EqualFold(p.name, last) && slices.Contains(nouns, last),
		!reading && partyWords[last] && strings.HasSuffix(strings.ToLower(p.name), last): // In the plural it would be a count.
		return keyRole
	default:
		return plainRole
	}
}

func fitsMarker(s sample.Schema) bool {
	if s.Has("format") || s.Get("minLength").Int() > markerLength || s.Has("maxLength") && s.Get("maxLength").Int() < markerLength {
		return false
	}
	matches, err := regexp.MatchString(s.Get("pattern").Str, markerPrefix+strings.Repeat("a", markerLength-len(markerPrefix)))
	return matches && err == nil
}
