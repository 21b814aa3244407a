// Package ui is the web app's pages. They only call the service layer, and work without JavaScript,
// which adds live updates. A file holds the routes and handlers of one part, and templates/ its pages.
package ui

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/form"
)

// Routes are the pages and their files. They must include kernel.SignInPath and app.LinkPath.
func Routes(a *app.App) []kernel.Route {
	return slices.Concat(assetRoutes(), homeRoutes(), readinessRoutes(a), accountRoutes(a), targetRoutes(a), suiteRoutes(), fileRoutes(),
		builderRoutes(), draftRoutes(), runRoutes(), historyRoutes(), scheduleRoutes(a), adminRoutes(a))
}

// ErrorPage shows an error that a route left to the kernel.
func ErrorPage(c *kernel.Call, err *kernel.Error) {
	v := &visit{Call: c, Form: &form.Form{}, status: err.Status}
	if render(v, "error", http.StatusText(err.Status), err) != nil {
		http.Error(c.W, err.Message, err.Status)
	}
}

// visit is a request for a page.
type visit struct {
	*kernel.Call
	// Form starts as the query of a GET, and the body of a POST.
	Form *form.Form
	// Posted is set if the page answers a form, and so holds what the user typed.
	Posted bool
	// Forgotten is set if the address names an answer that is no longer kept.
	Forgotten bool
	// Seen is the revision that the page's forms send.
	Seen app.Revision
	// Stale is set if the form was refused for that reason.
	Stale *app.StaleError
	// Conflicts are those that the editor's text has with someone else's.
	Conflicts []editConflict

	status int
	// flashWarns is set if the page has bad news about the action that its flash reports.
	flashWarns bool
	// redirects is set while a rendered page must be kept for the next GET, and showsSecret if it may be shown only once.
	redirects, showsSecret bool
}

type handler func(*visit) error

// get returns the route of a page. If its address names the kept answer to a form, it shows that instead.
func get(path string, role app.Role, draw handler) kernel.Route {
	return kernel.Route{Method: http.MethodGet, Path: path, Role: role, Handle: func(c *kernel.Call) (err error) {
		sent := takeSent(c.R)
		v := &visit{Call: c, Form: &form.Form{Values: c.R.URL.Query()}, status: http.StatusOK}
		if sent != "" {
			if answer, kept := c.KeptAnswer(sent); kept {
				return answer.Show(c)
			}
			v.Forgotten = true
		}
		if role != app.Nobody {
			if v.Seen, err = c.App.Audit.Revision(c.Context()); err != nil {
				return err
			}
		}
		return draw(v)
	}}
}

// large lets a route take a whole suite.
func large(route kernel.Route) kernel.Route {
	route.MaxBody = kernel.MaxUpload
	return route
}

// fresh says that the form is shown for the first time, and so takes its values from what is stored.
func (v *visit) fresh() bool { return !v.Posted }

func (v *visit) name() string { return v.R.PathValue("name") }

// suggest fills a field of a fresh form, unless the link did.
func (v *visit) suggest(field, value string) {
	if v.fresh() && v.Form.Get(field) == "" {
		v.Form.Set(field, value)
	}
}

const flashCookie = "mcpe2e_flash"

// done ends an action: unless it failed, the page at path follows, and shows the message once.
func (v *visit) done(err error, path, message string) error {
	if err != nil {
		return err
	}
	if message != "" {
		v.SetCookie(flashCookie, url.QueryEscape(message), time.Minute)
	}
	return v.Redirect(path)
}

func (v *visit) takeFlash() string {
	message, _ := url.QueryUnescape(v.Cookie(flashCookie)) // a damaged one is dropped
	if message != "" {
		v.SetCookie(flashCookie, "", -time.Second)
	}
	return message
}

// link adds a query, given as names and values in turn, to a path. Blank values are left out.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func missing(err error) bool { return fault.Is(err, fault.NotFound) }

// vacant refuses to make a thing under a name that get finds, since saving would replace it.
func vacant[T any](v *visit, what, name string, get func(context.Context, app.Actor, string) (T, error)) error {
	if _, err := get(v.Context(), v.Actor, name); !missing(err) {
		return cmp.Or(err, fault.BadField("name", "there is a %s called %q already", what, name))
	}
	return nil
}

// onName returns the handler that applies a method of the app to the name in the path, and then leads to path.
func onName(method func(context.Context, app.Actor, string) error, path, message string) handler {
	return func(v *visit) error { return v.done(method(v.Context(), v.Actor, v.name()), path, message) }
}

func namesOf[T any](things []T, name func(T) string) (names []string) {
	for _, thing := range things {
		names = append(names, name(thing))
	}
	return names
}

// catalog is the names that forms offer.
type catalog struct {
	Targets, Suites, Models []string
	HasWorkers              bool
}

func (v *visit) catalog() (catalog, error) {
	targets, err := v.App.Targets.List(v.Context(), v.Actor)
	if err != nil {
		return catalog{}, err
	}
	suites, err := v.App.Suites.List(v.Context(), v.Actor)
	if err != nil {
		return catalog{}, err
	}
	models, err := v.App.Models.List(v.Context(), v.Actor)
	return catalog{
		Targets:    namesOf(targets, func(target app.Target) string { return target.Name }),
		Suites:     namesOf(suites, func(suite app.Suite) string { return suite.Name }),
		Models:     namesOf(models, func(model app.Model) string { return model.Name }),
		HasWorkers: v.App.Options().NATS.URL != "",
	}, err
}
