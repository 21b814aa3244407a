package fuzz

import (
	"slices"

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
		// "--arg id=7" is meant for reading. To have that thing changed or deleted, the user must name the tool.
		return p.givenForTool || !p.selects() || t.effect < changes || p.role == pathRole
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
	for _, p := range t.params[1:] {
		fallback := p.schema.Get("default").Str
		switch {
		case isGiven(p):
		case p.role == externalRole && (p.needed() || urlText.MatchString(fallback)):
			return "it needs a URL, host, address or command in " + p.path + ", and the fuzzer makes up none", argHint(t, p)
		case p.role == pathRole && p.needed() && f.Scratch == "":
			return "it needs a path in " + p.path, "pass --scratch DIR, a folder that the server may use"
		}
	}
	return "", ""
}

func isGiven(p *param) bool { return p != nil && (p.given != nil || isGiven(p.parent)) }

func argHint(t *tool, p *param) string { return "pass --arg " + t.name + "." + p.path + "=VALUE" }
