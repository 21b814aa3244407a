package fuzz

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
)

// isSafe reports whether a call can change nothing but what the run itself has made. It checks
// every call before that is sent, whichever probe made it and however it was shrunk.
func isSafe(t *tool, args arguments) bool {
	onOwnData, marks, positional := false, false, false
	for p, v := range args.sent(t) {
		if !mayTake(t, p, v) {
			return false
		}
		own := v.form == reference || v.form == placeholder
		onOwnData = onOwnData || own || p.selects() && (v.form == marked && isMarkerSafe(t, p) || v.given && p.givenForTool)
		marks = marks || v.form == marked || v.given
		positional = positional || p.isNumber() && !v.given && positionWords.Any(p.words)
	}
	switch {
	case t.effect == reads:
		return true
	case lacksKey(t.params[0], args):
		return false
	case t.effect == creates:
		return true
	case t.effect == changes && setsOneThing(t) && !t.params[1].givenForTool:
		return false
	case t.effect == unknown:
		return onOwnData || (marks || t.named) && !positional
	default:
		return onOwnData
	}
}

// sweepingWords are in the names of tools, flags and choices that reach past the thing that a call names,
// as "move_all_notes(folder_id)" and "apply_to_all" do.
var sweepingWords = chain.NewVocabulary("all every everything everyone")

// sweeps reports whether a literal asks a tool to work on everything.
func sweeps(p *param, json string) bool {
	return p.kind == "boolean" && sweepingWords.Any(p.words) && json != "false" || p.hasChoices() && sweepingWords.Any(chain.Words(json))
}

// mayShare reports whether a parameter gets the values that the user gave for all tools.
// "--arg id=7" is meant for reading, or for making things in that one. To have it changed or deleted, the user must name the tool.
func (f *fuzzer) mayShare(t *tool, p *param, values []string) bool {
	switch {
	case t.effect == reads:
		return true
	case holds(p, pathRole):
		return !slices.ContainsFunc(values, func(value string) bool {
			below, err := filepath.Rel(f.Scratch, cmp.Or(gjson.Parse(value).Str, value))
			return f.Scratch == "" || err != nil || !filepath.IsLocal(below)
		})
	default:
		return t.effect == creates || !holds(p, keyRole)
	}
}

// upsertingWords are the verbs of tools that make what their key names, if it is not there.
var upsertingWords = chain.NewVocabulary("set put write save store upsert create")

// isMarkerSafe reports whether a new marker in a key leaves a call with nothing of the user's to work on.
// In "update_profile(name, bio)" it does not: that name is the new value of the one profile there is.
func isMarkerSafe(t *tool, p *param) bool {
	return t.effect != changes || p.role == pathRole || chain.IsID(p.name) || p.needed() && chain.IsName(p.name) && upsertingWords.Any(t.words)
}

// setsOneThing reports whether a tool is like "set_name(name)", whose only argument is the new value of a setting.
func setsOneThing(t *tool) bool {
	return len(t.params) == 2 && !chain.IsID(t.params[1].name) && slices.Contains(t.words, "set")
}

// mayTake reports whether one parameter may have a value.
func mayTake(t *tool, p *param, v value) bool {
	switch {
	case v.given:
		return true // mayShare has decided which parameters get it.
	case p.role == externalRole:
		return false
	case v.form == placeholder, v.form == reference:
		return t.readOnly || !v.handle.preexisting
	case v.form != literal:
		return true
	case p.role == pathRole:
		return t.readOnly && v.handle == scratchFolder
	case t.effect == reads:
		return !holds(p, pathRole, externalRole) || !holdsText(v.json)
	case sweeps(p, v.json):
		return false
	case t.effect == creates && p.role == keyRole:
		return v.json == runtimeWord || v.json == `""`
	default:
		return !holds(p, keyRole, pathRole, externalRole) && (t.effect != deletes || p.role != textRole)
	}
}

// holdsText reports whether a literal for a list or an object may have a made-up text in it.
func holdsText(json string) bool { return json != "[]" && json != "null" && json != "7" }

// holds reports whether a parameter, or any member of it, has one of the roles.
func holds(p *param, roles ...role) bool {
	return slices.Contains(roles, p.role) || slices.ContainsFunc(p.children, func(child *param) bool { return holds(child, roles...) })
}

// lacksKey reports whether a required id or path is missing, which a careless server may take to mean "all".
func lacksKey(p *param, args arguments) bool {
	return slices.ContainsFunc(p.children, func(child *param) bool {
		form := args[child.index].form
		return form == absent && child.required && holds(child, keyRole, pathRole) || form == container && lacksKey(child, args)
	})
}

// skipReason returns why the run may not call a tool whatever it learns, and what would help.
func (f *fuzzer) skipReason(t *tool) (why, remedy string) {
	if t.effect != reads && sweepingWords.Any(t.words) && !t.named {
		return "it may change or delete data that the run did not make", "if it keeps to the thing that it is given, pass --allow-tool " + t.name
	}
	for _, p := range t.params[1:] {
		fallback := p.schema.Get("default").Str
		switch {
		case isGiven(p):
		case p.role == externalRole && (p.needed() || urlText().MatchString(fallback)):
			return "it needs a URL, host, address or command in " + p.path + ", and the fuzzer makes up none", argHint(t, p)
		case p.role == pathRole && p.needed() && f.Scratch == "":
			return "it needs a path in " + p.path, "pass --scratch DIR, a folder that the server may use"
		}
	}
	return "", ""
}

func isGiven(p *param) bool { return p != nil && (p.given != nil || isGiven(p.parent)) }

func argHint(t *tool, p *param) string { return "pass --arg " + t.name + "." + p.path + "=VALUE" }
