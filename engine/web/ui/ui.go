// Package ui is the web app's pages.
package ui

import (
	"fmt"
	"net/http"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

// Routes are the pages and their files. They must include kernel.SignInPath and app.LinkPath.
func Routes() []kernel.Route {
	return []kernel.Route{
		{Method: http.MethodGet, Path: "/{$}", Role: app.Viewer, Handle: func(c *kernel.Call) error {
			_, err := fmt.Fprintln(c.W, "Signed in as", c.Actor)
			return err
		}},
	}
}

// ErrorPage shows an error that a route left to the kernel.
func ErrorPage(c *kernel.Call, err *app.Error) { http.Error(c.W, err.Message, err.Status) }
