package compare

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// shortID is the length up to which an id may also occur by chance, as a count or a part of a word.
const shortID = 5

var (
	idName  = lazy.Regexp(`(?:^|[_-])(?i:ids?|token|handle|cursor)$|[a-z](?:Ids?|IDs?|Token|Handle|Cursor)$`)
	idShape = lazy.Regexp(`^\S*\d\S*$`)
	// jsonField matches a name and a one-word value, also in JSON that is inside a JSON string.
	jsonField  = lazy.Regexp(`"([\w-]+)\\?":\s*(?:\\?")?([\w-]+)`)
	word       = lazy.Regexp(`[\pL\pN]+|[^\pL\pN]+`)
	figure     = lazy.Regexp(`[\d.,]+ ?[µm]?s?`)
	lineNumber = lazy.Regexp(`\.star:\d+`)
)

// idPairs holds the ids that a test sent in the baseline, each with the one that it sent in its place
// in the later run. A server that numbers its orders says "order-17" in one run and "order-18" in the next.
type idPairs [][2]string

func pairIDs(old, now *result.Outcome) (pairs idPairs) {
	before, after := idsSent(old), idsSent(now)
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			pairs = append(pairs, [2]string{before[i], after[i]})
		}
	}
	return pairs
}

// idsSent lists the distinct ids in a test's arguments, in order. A value is an id if its
// argument is named like one, if an earlier reply named it so, or if it looks like one and came from an earlier reply.
func idsSent(outcome *result.Outcome) (ids []string) {
	var replies []string
	seen, replied := map[string]bool{}, map[string]bool{}
	var visit func(name string, value gjson.Result)
	visit = func(name string, value gjson.Result) {
		if value.IsObject() || value.IsArray() {
			for key, member := range value.ForEach {
				if value.IsObject() {
					name = key.Str
				}
				visit(name, member)
			}
			return
		}
		text := value.String()
		if text == "" || seen[text] {
			return
		}
		seen[text] = true
		if idName().MatchString(name) || replied[text] || value.Type == gjson.String && len(text) > shortID && idShape().MatchString(text) &&
			slices.ContainsFunc(replies, func(reply string) bool { return strings.Contains(reply, text) }) {
			ids = append(ids, text)
		}
	}
	for _, exchange := range outcome.Trace {
		if !exchange.FromServer {
			visit("", gjson.Get(exchange.Request, "params.arguments"))
			visit("", gjson.Get(exchange.Request, "params.uri"))
			replies = append(replies, exchange.Response)
			for _, field := range jsonField().FindAllStringSubmatch(gjson.Get(exchange.Response, "result").Raw, -1) {
				replied[field[2]] = replied[field[2]] || idName().MatchString(field[1])
			}
		}
	}
	if call := outcome.Error.Call; call != nil { // A report may have dropped the trace.
		visit("", gjson.Parse(call.Arguments))
	}
	return ids
}

// replaceLong puts the later run's ids in a text of the baseline.
func (p idPairs) replaceLong(old string) string {
	var replacements []string
	for _, ids := range slices.SortedStableFunc(slices.Values(p), func(a, b [2]string) int { return len(b[0]) - len(a[0]) }) {
		if len(ids[0]) > shortID {
			replacements = append(replacements, ids[0], ids[1])
		}
	}
	return strings.NewReplacer(replacements...).Replace(old)
}

// match compares two texts word by word, and lets a short id stand for its partner.
func (p idPairs) match(old, now string) bool {
	if old == now || len(p) == 0 {
		return old == now
	}
	words := func(text string) []string { return word().FindAllString(text, -1) }
	partners := map[[2]string]bool{}
	for _, ids := range p {
		before, after := words(ids[0]), words(ids[1])
		if len(ids[0]) <= shortID && len(before) == len(after) {
			for i := range before {
				partners[[2]string{before[i], after[i]}] = true
			}
		}
	}
	return slices.EqualFunc(words(old), words(now), func(a, b string) bool { return a == b || partners[[2]string{a, b}] })
}
