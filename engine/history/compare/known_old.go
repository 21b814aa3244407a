package compare

import (
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// This file compares a failure with one from a report that has no result.Identity. Such a report
// has one line of source and shortened texts, so it excuses whatever those cannot tell apart.

var (
	// bound matches the Want of assert.lt, le, gt and ge.
	bound = lazy.Regexp(`^[<>]=? `)
	// ignoresValue matches the messages of the checks whose Got holds more than they looked at.
	ignoresValue = lazy.Regexp(`the value breaks the schema: |the length is \d+, not|the values are equal, but`)
	hunkHeader   = lazy.Regexp(`(?m)^@@.*@@$`)
)

func (f failures) samePlaceInOldReport() bool {
	old, now := f.old.Error, f.now.Error
	return failingCode(old) == failingCode(now) && slices.Equal(f.linesInUneditedFile(old), f.linesInUneditedFile(now))
}

// failingCode returns what the caret covers, if that is in a user's file.
func failingCode(failure *result.Failure) string {
	if strings.HasPrefix(failure.File, "@std/") {
		return ""
	}
	line := []rune(failure.Source)
	line = line[min(max(failure.Column-1, 0), len(line)):]
	return string(line[:min(max(failure.Width, 0), len(line))])
}

func (f failures) linesInUneditedFile(failure *result.Failure) (lines []int) {
	for _, frame := range append([]result.Frame{{File: failure.File, Line: failure.Line}}, failure.Stack...) {
		if frame.File == f.uneditedFile && frame.File != "" && !strings.HasPrefix(frame.File, "@std/") {
			lines = append(lines, frame.Line)
		}
	}
	return lines
}

func (f failures) newMessageInOldReport() string {
	old, now := f.old.Error, f.now.Error
	var same bool
	switch {
	case bound().MatchString(now.Want), f.variesByChance() && now.Kind == result.KindAssertion:
		same = f.same(old.Want, now.Want)
	case old.Diff != "" || now.Diff != "": // Got has the fields that assert.subset ignores, and Diff does not.
		same = f.same(hunkHeader().ReplaceAllString(old.Diff, ""), hunkHeader().ReplaceAllString(now.Diff, ""))
	case ignoresValue().MatchString(now.Message):
		same = f.same(old.Message, now.Message)
	default:
		same = f.same(old.Message, now.Message) && f.same(old.Got, now.Got)
	}
	if same {
		return ""
	}
	return now.Message
}

// sameOnceMasked allows for a word that an old report shows, and that later releases take for a secret.
func sameOnceMasked(old, now string) bool {
	if !strings.Contains(now, result.Masked) {
		return false
	}
	pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(now), regexp.QuoteMeta(result.Masked), `\S+`) + "$")
	return err == nil && pattern.MatchString(old)
}
