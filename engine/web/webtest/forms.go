package webtest

import (
	"bytes"
	"cmp"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

// Page opens a page.
func (c *Client) Page(path string) Answer {
	c.server.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post sends a form, with files in its field "files". If it is redirected to its kept answer, Post returns that page.
func (c *Client) Post(path string, values url.Values, files ...app.File) Answer {
	c.server.t.Helper()
	var body bytes.Buffer
	parts := multipart.NewWriter(&body) // writing to a buffer cannot fail
	for name, list := range values {
		for _, value := range list {
			_ = parts.WriteField(name, value)
		}
	}
	for _, file := range files {
		part, _ := parts.CreateFormFile("files", file.Path)
		_, _ = part.Write(file.Content())
	}
	_ = parts.Close()
	answer := c.Do(http.MethodPost, path, body.Bytes(), "Content-Type", parts.FormDataContentType())
	if next, err := url.Parse(answer.Header.Get("Location")); err == nil && next.Query().Has(kernel.SentParameter) {
		answer = c.Page(next.String())
		answer.Header.Set("Content-Location", next.String())
	}
	return answer
}

// Form returns what a browser would send from the page's form with this action, or nil if there is none.
func (a Answer) Form(action string) url.Values { return a.Forms()[action] }

// Forms returns what a browser would send from each form that the page can post, by its action.
func (a Answer) Forms() map[string]url.Values {
	forms := map[string]url.Values{}
	page, _ := html.Parse(strings.NewReader(a.Body)) // it fails only if reading does
	for form := range page.Descendants() {
		if attributes := attributesOf(form); form.Data == "form" && attributes.Get("method") == "post" {
			forms[attributes.Get("action")] = valuesOf(form)
		}
	}
	return forms
}

func attributesOf(node *html.Node) url.Values {
	attributes := url.Values{}
	for _, attribute := range node.Attr {
		attributes.Set(attribute.Key, attribute.Val)
	}
	return attributes
}

func textOf(node *html.Node) string {
	if node.FirstChild == nil {
		return ""
	}
	return node.FirstChild.Data
}

func valuesOf(form *html.Node) url.Values {
	values := url.Values{}
	for control := range form.Descendants() {
		attributes := attributesOf(control)
		name, kind := attributes.Get("name"), attributes.Get("type")
		switch {
		case name == "" || kind == "file":
		case kind == "checkbox" || kind == "radio":
			if attributes.Has("checked") {
				values.Add(name, cmp.Or(attributes.Get("value"), "on"))
			}
		case control.Data == "input":
			values.Add(name, attributes.Get("value"))
		case control.Data == "textarea":
			values.Add(name, strings.ReplaceAll(textOf(control), "\n", "\r\n"))
		case control.Data == "select":
			for option := range control.ChildNodes() {
				if attributes := attributesOf(option); option.Data == "option" && (attributes.Has("selected") || !values.Has(name)) {
					if values.Set(name, textOf(option)); attributes.Has("value") {
						values.Set(name, attributes.Get("value"))
					}
				}
			}
		}
	}
	return values
}
