package app

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"unicode/utf8"

	"mcpe2e/engine/result"
)

// Error is a refusal that a user can understand.
type Error struct {
	// Status is the HTTP status that fits it.
	Status  int    `json:"status"`
	Message string `json:"message"`
	// Field is the JSON name of the input at fault, if one is.
	Field string `json:"field,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// AsError gives what a user may be told of err. Of a fault in the server that is nothing.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Errorf(http.StatusRequestEntityTooLarge, "the request is larger than %d bytes", large.Limit)
	}
	return Errorf(http.StatusInternalServerError, "the server failed; its log says why")
}

func invalid(field, format string, args ...any) error {
	return &Error{Status: http.StatusBadRequest, Field: field, Message: fmt.Sprintf(format, args...)}
}

func notFound(what, name string) error {
	return Errorf(http.StatusNotFound, "there is no %s %q", what, result.Shorten(name, maxLine))
}

func conflict(format string, args ...any) error { return Errorf(http.StatusConflict, format, args...) }

// maxLine and maxParagraph bound free text, in characters.
const (
	maxLine      = 200
	maxParagraph = 2000
)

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
var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return invalid("name", "a name is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	}
	return nil
}
