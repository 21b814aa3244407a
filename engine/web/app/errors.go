package app

import (
	"net/url"
	"unicode/utf8"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/web/app/fault"
)

// maxLine and maxParagraph bound free text, in characters.
const (
	maxLine      = 200
	maxParagraph = 2000
)

func invalid(field, format string, args ...any) error { return fault.BadField(field, format, args...) }

func conflict(format string, args ...any) error { return fault.Conflict.Errorf(format, args...) }

func notFound(what, name string) error {
	return fault.NotFound.Errorf("there is no %s %q", what, result.Shorten(name, maxLine))
}

func checkLength(field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return invalid(field, "the %s is longer than %d characters", field, limit)
	}
	return nil
}

// checkPlainURL takes "", or a URL that can be shown to every viewer.
func checkPlainURL(field, address string) error {
	if u, err := url.Parse(address); address != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "") {
		return invalid(field, "this URL starts with http:// or https://, and has no password or query")
	}
	return nil
}

// namePattern keeps a name usable as it is in a URL's path, a command line and a script.
var namePattern = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

func checkName(name string) error {
	if !namePattern().MatchString(name) {
		return invalid("name", "a name is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	}
	return nil
}
