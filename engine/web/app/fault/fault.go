// Package fault defines the errors that the web app shows to its users. They say what went wrong, and know no HTTP.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what went wrong.
type Kind int

// The kinds of error.
const (
	Internal        Kind = iota // the server failed
	Invalid                     // the input is wrong
	Unauthenticated             // the user is not signed in, or could not be
	Forbidden                   // the user is not allowed to do this
	NotFound                    // the thing does not exist
	Conflict                    // the stored state does not permit this
	TooLarge                    // the input is over its size limit
	TooMany                     // a limit on attempts or on waiting work is reached
	Upstream                    // another service failed
)

// Error is an error whose message can be shown to a user.
type Error struct {
	Kind    Kind
	Message string
	// Field is the JSON name of the input at fault, if one is.
	Field string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of this kind.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// Of returns what a user may be told of err. Anything but an *Error is Internal, and its text is withheld.
func Of(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return Internal.Errorf("the server failed; its log says why")
}

// Is reports whether err is an error of a kind.
func Is(err error, kind Kind) bool { return err != nil && Of(err).Kind == kind }

// BadField returns an Invalid error that names the field at fault.
func BadField(field, format string, args ...any) error {
	return &Error{Kind: Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
}
