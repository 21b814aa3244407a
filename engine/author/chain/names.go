// Package chain finds the values in one tool's answer that another tool's argument wants, for generate and fuzz.
package chain

import (
	"slices"
	"strings"
	"unicode"

	"mcpe2e/engine/text/lazy"
)

// word matches "Page", "page", "URL" or "IDs". afterAcronym finds the gap in "HTMLPage".
var (
	word         = lazy.Regexp(`[A-Z]*[a-z]+|[A-Z]+`)
	afterAcronym = lazy.Regexp(`([A-Z])([A-Z][a-z]{2})`)
)

// Words splits a name or a sentence into lower-case words in the singular: "listEntities" into "list" and "entity".
func Words(name string) []string {
	if strings.ContainsFunc(name, unicode.IsUpper) {
		name = afterAcronym().ReplaceAllString(name, "$1 $2")
	}
	words := word().FindAllString(name, -1)
	for i, w := range words {
		words[i] = singular(strings.ToLower(w))
	}
	return words
}

func singular(word string) string {
	switch {
	case len(word) < 3 || endsIn(word, "ss", "us", "sis"):
		return word
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case endsIn(word, "sses", "ches", "shes", "xes"):
		return word[:len(word)-2]
	default:
		return strings.TrimSuffix(word, "s")
	}
}

func endsIn(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// Vocabulary is a set of words, in the form that Words returns.
type Vocabulary map[string]bool

// NewVocabulary returns the set of the words in a text.
func NewVocabulary(text string) Vocabulary {
	set := Vocabulary{}
	for _, word := range Words(text) {
		set[word] = true
	}
	return set
}

// Any reports whether the vocabulary has any of the words.
func (v Vocabulary) Any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return v[word] })
}

// The verbs of tools' names, by what they do to what is stored.
var (
	Reading  = NewVocabulary("get list read search find show view fetch describe query lookup look browse count export inspect recall retrieve peek has exists")
	Creating = NewVocabulary("create add new make insert append post register remember record submit start begin open book place upload")
	Changing = NewVocabulary("update set edit change modify rename move replace write put patch save store upsert mark toggle assign close " +
		"archive cancel complete finish approve reject enable disable stop kill reset restore revert apply overwrite")
	Deleting = NewVocabulary("delete del remove rm destroy drop forget erase discard purge clear wipe prune flush truncate unlink")
)

var (
	idWords = NewVocabulary("id uuid guid pk number num no ref reference handle identifier")
	// nameWords say that a value names a thing, and that its creator chooses it.
	nameWords    = NewVocabulary("name key slug path filename filepath")
	prepositions = NewVocabulary("to from in into for by of on with")
	fillers      = NewVocabulary("a the all my one many multiple data result value content response item tool mcp api detail info created")
)

// IsID reports whether a member's name says that it holds an id, which a server usually chooses.
func IsID(name string) bool { return idWords[kindOf(name)] }

// IsIDOrKey is IsID, but is also true of a key.
func IsIDOrKey(name string) bool { return IsID(name) || kindOf(name) == "key" }

// IsName reports whether a member's name says that it names a thing, as "entityName" and "key" do.
func IsName(name string) bool { return nameWords[kindOf(name)] }

// kindOf returns the last word of a name if that is a word for an id or a name, and otherwise "".
func kindOf(name string) string {
	words := Words(name)
	if n := len(words); n > 0 && (idWords[words[n-1]] || nameWords[words[n-1]]) {
		return words[n-1]
	}
	return ""
}

// Nouns returns the words of a tool's name that say what it works on. Only the first verb is dropped, since
// "add_book" has two words that can be verbs. What follows a preposition comes first, so that the last
// noun of "add_comment_to_ticket" is "comment".
func Nouns(tool string) []string {
	words := Words(tool)
	if i := slices.IndexFunc(words, IsVerb); i >= 0 {
		words = slices.Delete(words, i, i+1)
	}
	if i := slices.IndexFunc(words, func(word string) bool { return prepositions[word] }); i >= 0 {
		words = slices.Concat(words[i:], words[:i])
	}
	return slices.DeleteFunc(words, isEmptyWord)
}

// IsVerb reports whether a word is one of the verbs of tools' names.
func IsVerb(word string) bool {
	return Reading[word] || Creating[word] || Changing[word] || Deleting[word]
}

// IsPreposition reports whether a word joins two parts of a name, as "to" does.
func IsPreposition(word string) bool { return prepositions[word] }

func isEmptyWord(word string) bool {
	return idWords[word] || nameWords[word] || prepositions[word] || fillers[word]
}

// Name says where a value stands: under Key, inside the member Parent, in the arguments or the answer of Tool.
type Name struct{ Tool, Parent, Key string }

// Subject returns the nouns of the thing that the value belongs to, from the nearest name that has any.
// own is set if that is the key itself, as for "ticket_id".
func (n Name) Subject() (nouns []string, own bool) {
	if nouns = slices.DeleteFunc(Words(n.Key), isEmptyWord); len(nouns) > 0 {
		return nouns, true
	}
	if nouns = slices.DeleteFunc(Words(n.Parent), isEmptyWord); len(nouns) > 0 {
		return nouns, false
	}
	return Nouns(n.Tool), false
}

// Fit grades how likely it is that an argument wants a value.
type Fit int

// The grades, in rising order.
const (
	None Fit = iota
	// Possible means that both are ids, or both names, though of things that are called differently.
	Possible
	// Likely means that nothing in the names speaks against it.
	Likely
	// Certain means that both name the same thing, as "ticket_id" and the "id" from "create_ticket" do.
	Certain
)

// FitOf grades an offered value for an argument.
func FitOf(argument, offered Name) Fit {
	wanted, wantedOwn := argument.Subject()
	// What was the "new_name" in one call is the name in the next.
	offered.Key = strings.TrimPrefix(offered.Key, "new_")
	given, givenOwn := offered.Subject()
	wantedKind, givenKind := kindOf(argument.Key), kindOf(offered.Key)
	sameKind := wantedKind == givenKind || idWords[wantedKind] && idWords[givenKind]
	// "cart" stands for a cart's id or name.
	compatible := sameKind || wantedKind == "" && wantedOwn || givenKind == "" && givenOwn
	switch {
	case compatible && last(wanted) == last(given) && (wantedKind+givenKind != "" || slices.Equal(Words(argument.Key), Words(offered.Key))):
		return Certain
	case compatible && !givenOwn && slices.Contains(given, last(wanted)), sameKind && wantedKind != "" && (len(wanted) == 0 || len(given) == 0):
		return Likely
	case wantedKind != "" && givenKind != "" && (sameKind || last(wanted) == last(given)):
		return Possible
	default:
		return None
	}
}

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
