// Package api is the JSON API, and the OpenAPI document that is drawn from its routes.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

// none stands for no input, or no output.
type none struct{}

// endpoint is a route with what the document says of it.
type endpoint struct {
	kernel.Route
	summary string
	// in is the body, or the query of a GET.
	in, out reflect.Type
	status  int
	// media is set where the answer is not JSON.
	media []string
}

// on declares an endpoint, such as "GET /runs".
func on[In, Out any](pattern string, role app.Role, summary string, handle func(*kernel.Call, In) (Out, error)) *endpoint {
	method, path, _ := strings.Cut(pattern, " ")
	e := &endpoint{summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](), status: http.StatusOK}
	if e.out == reflect.TypeFor[none]() {
		e.status = http.StatusNoContent
	}
	e.Route = kernel.Route{Method: method, Path: kernel.APIPrefix + path, Role: role, Handle: func(c *kernel.Call) (err error) {
		var in In
		if method == http.MethodGet {
			err = readQuery(c.R.URL.Query(), &in)
		} else if e.in != reflect.TypeFor[none]() {
			err = kernel.ReadJSON(c, &in)
		}
		if err != nil {
			return err
		}
		out, err := handle(c, in)
		switch {
		case err != nil || e.media != nil:
			return err
		case e.status == http.StatusNoContent:
			c.W.WriteHeader(e.status)
			return nil
		}
		return kernel.JSON(c, e.status, out)
	}}
	return e
}

// list returns the handler for a method of the app that takes no input.
func list[Out any](method func(context.Context, app.Actor) (Out, error)) func(call, none) (Out, error) {
	return func(c call, _ none) (Out, error) { return method(c.Context(), c.Actor) }
}

// withInput returns the handler for a method that takes the body, or the query of a GET.
func withInput[In, Out any](method func(context.Context, app.Actor, In) (Out, error)) func(call, In) (Out, error) {
	return func(c call, in In) (Out, error) { return method(c.Context(), c.Actor, in) }
}

// withPath returns the handler for a method that takes one parameter of the path.
func withPath[Out any](parameter string, method func(context.Context, app.Actor, string) (Out, error)) func(call, none) (Out, error) {
	return func(c call, _ none) (Out, error) { return method(c.Context(), c.Actor, c.R.PathValue(parameter)) }
}

// noContent is withPath for a method that has no result.
func noContent(parameter string, method func(context.Context, app.Actor, string) error) func(call, none) (none, error) {
	return func(c call, _ none) (none, error) {
		return none{}, method(c.Context(), c.Actor, c.R.PathValue(parameter))
	}
}

// withName is withInput for a body whose name comes from the path. The body may repeat it, as what was read does.
func withName[In, Out any](method func(context.Context, app.Actor, In) (Out, error), field func(*In) *string) func(call, In) (Out, error) {
	return func(c call, in In) (out Out, err error) {
		if inBody := *field(&in); inBody != "" && inBody != name(c) {
			return out, fault.BadField("name", "the name in the body differs from that in the path")
		}
		*field(&in) = name(c)
		return method(c.Context(), c.Actor, in)
	}
}

func (e *endpoint) answering(status int) *endpoint {
	e.status = status
	return e
}

// writing marks an endpoint whose handler writes the answer itself.
func (e *endpoint) writing(media ...string) *endpoint {
	e.status, e.media = http.StatusOK, media
	return e
}

func (e *endpoint) large() *endpoint {
	e.MaxBody = kernel.MaxUpload
	return e
}

// parameters returns the fields of a query's type, by their JSON names.
func parameters(query reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(query) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field
		}
	}
	return fields
}

// readQuery refuses a misspelt parameter, which would silently filter nothing.
func readQuery[T any](query url.Values, into *T) error {
	fields := parameters(reflect.TypeFor[T]())
	for name := range query {
		field, known := fields[name]
		if !known {
			return fault.BadField(name, "there is no parameter %q", name)
		}
		text := []byte(query.Get(name))
		if len(text) == 0 {
			continue
		}
		want := "a whole number"
		switch {
		case field.Type.Kind() == reflect.Bool:
			want = "true or false"
		case field.Type.Kind() != reflect.Int:
			want = "a time such as " + time.Unix(0, 0).UTC().Format(time.RFC3339)
			text, _ = json.Marshal(string(text))
		}
		if json.Unmarshal(text, reflect.ValueOf(into).Elem().FieldByIndex(field.Index).Addr().Interface()) != nil {
			return fault.BadField(name, "%s must be %s", name, want)
		}
	}
	return nil
}

// Routes are those of the API.
func Routes(a *app.App) []kernel.Route {
	var routes []kernel.Route
	for _, e := range endpoints(a) {
		routes = append(routes, e.Route)
	}
	return routes
}
