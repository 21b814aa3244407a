// Package web puts the web app together. Its package app does the work, kernel guards the routes,
// and api, ui and sso bring them.
package web

import (
	"fmt"
	"net/http"
	"slices"

	"mcpe2e/engine/web/api"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/sso"
	"mcpe2e/engine/web/ui"
)

// Options are the settings that concern HTTP.
type Options struct {
	OIDC sso.Settings
	// BehindProxy takes a client's address from the end of X-Forwarded-For.
	BehindProxy bool
}

// Routes lists all that the server answers. To serve them, use Handler.
func Routes(options Options) []kernel.Route { return routes(&app.App{}, options) }

func routes(a *app.App, options Options) []kernel.Route {
	return slices.Concat(api.Routes(a), ui.Routes(a), sso.Routes(options.OIDC), []kernel.Route{{Method: http.MethodGet, Path: "/healthz", Handle: health}})
}

func health(c *kernel.Call) error {
	if err := c.App.Healthy(c.Context()); err != nil {
		return err
	}
	_, err := fmt.Fprintln(c.W, "ok")
	return err
}

// Handler serves an app.
func Handler(a *app.App, options Options) (http.Handler, error) {
	return kernel.New(kernel.Options{App: a, Routes: routes(a, options), ErrorPage: ui.ErrorPage, BehindProxy: options.BehindProxy})
}
