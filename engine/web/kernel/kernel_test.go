package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpe2e/engine/web/app"
)

func TestPagesBehindAProxy(t *testing.T) {
	a, err := app.Open(t.Context(), app.Options{Folder: t.TempDir(), BaseURL: "https://tests.example.com"})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	link, _ := a.Accounts.RecoverAdmin(t.Context(), "a@example.com")
	_, token, _ := strings.Cut(link.URL, "token=")
	handler, err := New(Options{
		App: a, BehindProxy: true, ErrorPage: func(c *Call, err *Error) { http.Error(c.W, err.Message, err.Status) },
		Routes: []Route{
			{Method: http.MethodPost, Path: "/in", Handle: func(c *Call) error {
				session, err := a.Accounts.UseLink(c.Context(), c.Actor, app.Welcome{Token: token, Password: "twelve letters"})
				c.BeginSession(session)
				fmt.Fprint(c.W, c.CSRF())
				return err
			}},
			{Method: http.MethodPost, Path: "/form", Role: app.Viewer, MaxBody: 1000, Handle: func(c *Call) error {
				_, err := fmt.Fprint(c.W, c.R.FormValue("text"), " from ", c.Actor.Address)
				return err
			}},
			{Method: http.MethodPost, Path: "/fault", Handle: func(*Call) error { return errors.New("a detail of the server") }},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	var cookie *http.Cookie
	post := func(path, contentType, body string) *httptest.ResponseRecorder {
		request := httptest.NewRequest(http.MethodPost, path, io.NopCloser(strings.NewReader(body))) // of no stated length
		request.Header = http.Header{"Content-Type": {contentType}, "Origin": {"https://tests.example.com"}, "X-Forwarded-For": {"192.0.2.7", "192.0.2.8, 192.0.2.9"}}
		if cookie != nil {
			request.AddCookie(cookie)
		}
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, request)
		return answer
	}
	in := post("/in", "", "")
	cookie, err = http.ParseSetCookie(in.Header().Get("Set-Cookie"))
	if err != nil || !strings.HasPrefix(cookie.Name, "__Host-") || !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the cookie is %v: %v", cookie, err)
	}
	const plain = "application/x-www-form-urlencoded"
	csrf := CSRFField + "=" + in.Body.String()
	var parts bytes.Buffer
	form := multipart.NewWriter(&parts)
	_, _, _ = form.WriteField(CSRFField, in.Body.String()), form.WriteField("text", "parts"), form.Close()
	for _, c := range []struct{ path, contentType, body, want string }{
		{"/form", plain, csrf + "&text=plain", "200 plain from 192.0.2.9"},
		{"/form", form.FormDataContentType(), parts.String(), "200 parts from 192.0.2.9"},
		{"/form?" + csrf, plain, "text=plain", "403 the request lacks"},
		{"/form", plain, csrf + "&text=" + strings.Repeat("x", 1000), "413 "},
		{"/form", form.FormDataContentType(), strings.Replace(parts.String(), "parts", strings.Repeat("x", 1000), 1), "413 "},
		{"/fault", plain, "", "500 the server failed; its log says why\n"},
	} {
		answer := post(c.path, c.contentType, c.body)
		if got := fmt.Sprint(answer.Code, " ", answer.Body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s as %s: got %q, want %q", c.path, c.contentType, got, c.want)
		}
	}
}
