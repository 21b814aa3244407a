// Package kernel is the web app's HTTP: one table of routes, each with its least role, behind
// sessions, protection from forged requests, a content security policy and limits on size.
package kernel

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
)

// Paths that the kernel, the pages and single sign-on agree on.
const (
	// APIPrefix starts every route that speaks JSON, errors included.
	APIPrefix = "/api/v1"
	// SignInPath is where nobody is sent from a page, with the way back in the parameter "next".
	SignInPath = "/signin"
	// SingleSignOnPath starts a sign-in at the OIDC provider. Link to it; it takes "next" too.
	SingleSignOnPath = "/auth/oidc"
)

// Limits on a request's body, in bytes.
const (
	DefaultMaxBody = 1 << 20
	// MaxUpload fits the largest suite, however it is encoded.
	MaxUpload = 3*app.MaxSuiteBytes + DefaultMaxBody
)

// bodyTimeout is how long a client has to send a body.
const bodyTimeout = 2 * time.Minute

// policy allows only this server's own files: no inline script or style, and no style attribute.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; " +
	"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Route is one thing that the server answers.
type Route struct {
	// Method and Path are as http.ServeMux takes them. A GET must change nothing.
	Method, Path string
	// Role is the least that may use it. With app.Nobody, anyone may.
	Role app.Role
	// MaxBody is 0 for DefaultMaxBody.
	MaxBody int64
	// TakesLapsed lets a form through whose session has ended, with Call.Lapsed set and perhaps no actor.
	// Handle must then do nothing but keep what was typed.
	TakesLapsed bool
	// Handle may leave its error to be shown. A form has been parsed by then.
	Handle func(*Call) error
}

// Options set the kernel up.
type Options struct {
	App    *app.App
	Routes []Route
	// ErrorPage shows an error outside the API. It must write the error's status.
	ErrorPage func(*Call, *Error)
	// BehindProxy takes a client's address from the end of X-Forwarded-For.
	BehindProxy bool
}

type kernel struct {
	Options
	secure  bool
	origins *http.CrossOriginProtection
	mux     *http.ServeMux
	answers answerStore
}

// New returns the server's handler.
func New(options Options) (http.Handler, error) {
	base := options.App.Options().BaseURL
	k := &kernel{Options: options, secure: strings.HasPrefix(base, "https:"), origins: http.NewCrossOriginProtection()}
	if err := k.origins.AddTrustedOrigin(base); err != nil {
		return nil, err
	}
	k.mux = http.NewServeMux()
	for _, route := range options.Routes {
		k.mux.Handle(route.Method+" "+route.Path, k.handler(route))
	}
	k.mux.Handle("/", k.handler(Route{Handle: func(c *Call) error {
		return fault.NotFound.Errorf("there is nothing to %s here", c.R.Method)
	}}))
	return k.mux, nil
}

func (k *kernel) handler(route Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if k.secure {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		response := &response{ResponseWriter: w}
		c := &Call{W: response, R: r, App: k.App, kernel: k, secure: k.secure}
		err := k.admit(c, route)
		if err == nil {
			err = route.Handle(c)
		}
		if err == nil || r.Context().Err() != nil {
			return
		}
		known := ErrorOf(err)
		if known.Status == http.StatusInternalServerError {
			slog.Error("answering "+r.Pattern, "error", err)
		}
		if response.begun {
			panic(http.ErrAbortHandler) // so that half an answer is not taken for a whole one
		}
		k.show(c, known)
	}
}

// admit finds the actor, and refuses what must not reach the route.
func (k *kernel) admit(c *Call, route Route) error {
	if err := k.identify(c); err != nil {
		return err
	}
	reads := c.R.Method == http.MethodGet || c.R.Method == http.MethodHead
	if reads && route.Role != app.Nobody && c.Actor.Role == app.Nobody && !c.inAPI() {
		return fault.Unauthenticated.Errorf("sign in first") // no refusal, only a visit
	}
	if err := k.App.Audit.Allow(c.Context(), c.Actor, route.Role, c.R.Pattern, c.R.URL.Path); err != nil || reads {
		if route.TakesLapsed && c.Actor.Role == app.Nobody && k.origins.Check(c.R) == nil && c.readBody(DefaultMaxBody) == nil && c.lapse() {
			return nil
		}
		return err
	}
	err := k.origins.Check(c.R)
	if err != nil {
		err = fault.Forbidden.Errorf("the request came from another site")
	} else if err = c.readBody(cmp.Or(route.MaxBody, DefaultMaxBody)); err == nil && route.Role != app.Nobody {
		if err = c.checkCSRF(); err != nil && route.TakesLapsed && c.lapse() {
			_ = k.App.Audit.Refuse(c.Context(), c.Actor, c.R.Pattern, c.R.URL.Path, err) // it returns err
			return nil
		}
	}
	if err != nil {
		return k.App.Audit.Refuse(c.Context(), c.Actor, c.R.Pattern, c.R.URL.Path, err)
	}
	return nil
}

// readBody bounds the body and, outside the API, parses it as a form.
func (c *Call) readBody(limit int64) error {
	if c.R.ContentLength > limit {
		return tooLarge(limit)
	}
	c.R.Body = http.MaxBytesReader(c.W, c.R.Body, limit)
	if c.inAPI() {
		return nil
	}
	return c.withBodyTimeout(func() error {
		err := c.R.ParseForm()
		if err == nil {
			err = c.R.ParseMultipartForm(limit)
		}
		if errors.Is(err, http.ErrNotMultipart) {
			return nil
		}
		return err
	})
}

// withBodyTimeout reads the body under a deadline, which must not outlast it: that would end the request's context.
func (c *Call) withBodyTimeout(read func() error) error {
	control := http.NewResponseController(c.W)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // only a test's recorder has none
	err := read()
	_ = control.SetReadDeadline(time.Time{})
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(large.Limit)
	} else if err != nil {
		return fault.Invalid.Errorf("the request's body cannot be read: %v", err)
	}
	return nil
}

func tooLarge(limit int64) error {
	return fault.TooLarge.Errorf("the request is larger than %d bytes", limit)
}

// statuses holds the HTTP status of each kind of error.
var statuses = map[fault.Kind]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Invalid:         http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.TooMany:         http.StatusTooManyRequests,
	fault.Upstream:        http.StatusBadGateway,
}

// Error is an error as a client receives it.
type Error struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
}

// ErrorOf returns what a client may be told of err.
func ErrorOf(err error) *Error {
	known := fault.Of(err)
	return &Error{statuses[known.Kind], known.Message, known.Field}
}

// ErrorBody is how the API tells of an error.
type ErrorBody struct {
	Error *Error `json:"error"`
}

func (k *kernel) show(c *Call, err *Error) {
	c.W.Header().Del("Content-Disposition")
	switch {
	case c.inAPI():
		if err.Status == http.StatusUnauthorized {
			c.W.Header().Set("WWW-Authenticate", "Bearer")
		}
		_ = JSON(c, err.Status, ErrorBody{err}) // the client has gone
	case err.Status == http.StatusUnauthorized && c.R.Method == http.MethodGet && c.R.URL.Path != SignInPath:
		_ = c.Redirect(SignInPath + "?next=" + url.QueryEscape(c.R.URL.RequestURI()))
	default:
		k.ErrorPage(c, err)
	}
}

// response knows whether it is too late to show an error.
type response struct {
	http.ResponseWriter
	begun bool
}

func (r *response) WriteHeader(status int) {
	r.begun = true
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(data []byte) (int, error) {
	r.begun = true
	return r.ResponseWriter.Write(data)
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
