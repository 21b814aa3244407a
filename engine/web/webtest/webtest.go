// Package webtest drives a real mcpe2e serve, for tests.
package webtest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/system/httpclient"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
)

// Password is that of every account made here.
const Password = "a long enough password"

// Server is one process of mcpe2e serve.
type Server struct {
	URL string
	// Link is the first admin's, or "" where there is one.
	Link string

	t       testing.TB
	process *exec.Cmd
}

// Serve starts a server on a free port with its data in a folder, and ends it with the test.
func Serve(t testing.TB, binary, folder string, flags ...string) *Server {
	t.Helper()
	s := &Server{t: t, process: exec.Command(binary, append([]string{"serve", "--addr=127.0.0.1:0", "--data", folder}, flags...)...)}
	s.process.Dir, s.process.Stderr = filepath.Dir(folder), os.Stderr
	stdout, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.End(os.Interrupt) })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		address := lines.Text()[strings.LastIndex(lines.Text(), " ")+1:]
		if !strings.Contains(address, app.LinkPath) {
			s.URL = address
			return s
		}
		s.Link = address
	}
	t.Fatal("the server did not start")
	return nil
}

// End signals the server, or kills it where it cannot, and waits for it.
func (s *Server) End(signal os.Signal) {
	if s.process.Process.Signal(signal) != nil {
		_ = s.process.Process.Kill()
	}
	_ = s.process.Wait()
}

// Client is a browser, or with Token a program. It follows no redirect.
type Client struct {
	HTTP        *http.Client
	CSRF, Token string

	server *Server
}

// Server returns the server that the client talks to.
func (c *Client) Server() *Server { return c.server }

// Stranger gives a client that has not signed in.
func (s *Server) Stranger() *Client {
	browser := httpclient.NoRedirects(nil)
	browser.Jar, _ = cookiejar.New(nil) // it never fails
	browser.Timeout = 2 * time.Minute
	return &Client{server: s, HTTP: browser}
}

// Welcome uses a one-time link. Only the first admin needs an email.
func (s *Server) Welcome(link, email string) *Client {
	s.t.Helper()
	_, token, _ := strings.Cut(link, "token=")
	c := s.Stranger()
	c.CSRF = c.Want(http.StatusOK, "POST /welcome", app.Welcome{Token: token, Email: email, Password: Password}).Get("csrf").Str
	return c
}

// FirstAdmin makes admin@example.com.
func (s *Server) FirstAdmin() *Client { return s.Welcome(s.Link, "admin@example.com") }

// SignIn signs in with Password.
func (s *Server) SignIn(email string) *Client {
	s.t.Helper()
	c := s.Stranger()
	c.CSRF = c.Want(http.StatusOK, "POST /session", app.Login{Email: email, Password: Password}).Get("csrf").Str
	return c
}

// AddUser makes ROLE@example.com, signed in.
func (c *Client) AddUser(role app.Role) *Client {
	c.server.t.Helper()
	link := c.Want(http.StatusCreated, "POST /users", app.UserInput{Email: string(role) + "@example.com", Role: role})
	return c.server.Welcome(link.Get("url").Str, "")
}

// Answer is a response, read to its end.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Get reads the body as JSON, by a gjson path.
func (a Answer) Get(path string) gjson.Result { return gjson.Get(a.Body, path) }

// Open sends a request to a path of the server. Headers are names and values in turn.
func (c *Client) Open(method, path string, body []byte, headers ...string) *http.Response {
	c.server.t.Helper()
	request, err := http.NewRequest(method, c.server.URL+path, bytes.NewReader(body))
	if err != nil {
		c.server.t.Fatal(err)
	}
	request.Header.Set(kernel.CSRFHeader, c.CSRF)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		c.server.t.Fatal(err)
	}
	return response
}

// Do is Open, and reads the answer.
func (c *Client) Do(method, path string, body []byte, headers ...string) Answer {
	c.server.t.Helper()
	response := c.Open(method, path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.server.t.Fatal(err)
	}
	return Answer{response.StatusCode, response.Header, string(text)}
}

// Want calls the API, as in "GET /runs", with any value as its JSON body, and demands a status.
func (c *Client) Want(status int, call string, value any) Answer {
	c.server.t.Helper()
	body, err := json.Marshal(value)
	if err != nil {
		c.server.t.Fatal(err)
	}
	method, path, _ := strings.Cut(call, " ")
	if value == nil {
		body = nil
	}
	answer := c.Do(method, kernel.APIPrefix+path, body)
	if answer.Status != status {
		c.server.t.Fatalf("%s: got status %d, want %d: %.500s", call, answer.Status, status, answer.Body)
	}
	return answer
}

// Finish waits for a job's end, and gives its run.
func (c *Client) Finish(id string) Answer {
	c.server.t.Helper()
	c.Want(http.StatusOK, "GET /runs/"+id+"/events", nil)
	return c.Want(http.StatusOK, "GET /runs/"+id, nil)
}
