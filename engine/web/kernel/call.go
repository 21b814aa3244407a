package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"mcpe2e/engine/web/app"
)

// Call is one request that a route may answer.
type Call struct {
	W     http.ResponseWriter
	R     *http.Request
	App   *app.App
	Actor app.Actor
	// Lapsed is set for a form whose session has ended. See Route.TakesLapsed.
	Lapsed bool

	kernel *kernel
	// session is the cookie's secret, where that made the actor known.
	session string
	secure  bool
}

// Context is the request's.
func (c *Call) Context() context.Context { return c.R.Context() }

func (c *Call) inAPI() bool { return strings.HasPrefix(c.R.URL.Path, APIPrefix+"/") }

// Redirect sends the browser to a path of this server. Anything else, as a parameter may hold, leads to "/".
func (c *Call) Redirect(path string) error {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || r < ' ' }) {
		path = "/"
	}
	http.Redirect(c.W, c.R, path, http.StatusSeeOther)
	return nil
}

// JSON answers with a value.
func JSON[T any](c *Call, status int, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	c.W.Header().Set("Content-Type", "application/json")
	c.W.WriteHeader(status)
	_, err = c.W.Write(append(text, '\n'))
	return err
}

// ReadJSON reads the body as one value. A misspelt field is an error.
func ReadJSON[T any](c *Call, value *T) error {
	return c.withBodyTimeout(func() error {
		decoder := json.NewDecoder(c.R.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(value); errors.Is(err, io.EOF) {
			return errors.New("it is empty, and must be JSON")
		} else if err != nil {
			return err
		}
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return errors.Join(errors.New("more follows its JSON"), err)
		}
		return nil
	})
}
