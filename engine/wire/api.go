package wire

import (
	"context"
	"mcpe2e/engine/result"
	"net/http"
	"time"
)

var errUnbuilt = result.Failf(result.KindConfig, "the client is not built yet")

type Endpoint struct{ server Server }
type Options struct{ Load bool }
type Client struct{ server Server }
type Session struct {
	Protocol, Transport, Name, Version, Instructions string
	Info, Capabilities                               []byte
}
type ToolCall struct {
	Name                            string
	Arguments                       []byte
	Timeout                         time.Duration
	ValidateInput, SkipOutputSchema bool
}
type Reply struct {
	Result         []byte
	Error          *result.Failure
	ErrorData      []byte
	Duration       time.Duration
	Progress, Logs [][]byte
}
type Catalog int

const (
	Tools Catalog = iota
	Resources
	ResourceTemplates
	Prompts
)

type Tool struct {
	Name                           string
	Raw, InputSchema, OutputSchema []byte
}
type RawReply struct {
	Status int
	Header http.Header
	Body   []byte
}
type Notification struct {
	Method string
	Params []byte
}

func NewEndpoint(s Server) (*Endpoint, error)                          { return &Endpoint{s}, s.Validate() }
func (e *Endpoint) Server() Server                                     { return e.server }
func (e *Endpoint) Usage() (time.Duration, int64, bool)                { return 0, 0, false }
func (e *Endpoint) Close()                                             {}
func (e *Endpoint) NewClient(Options) *Client                          { return &Client{e.server} }
func (r Reply) Text() string                                           { return "" }
func (r Reply) Structured() []byte                                     { return nil }
func (c *Client) Server() Server                                       { return c.server }
func (c *Client) Connect(context.Context, *Observer) (*Session, error) { return nil, errUnbuilt }
func (c *Client) CallTool(context.Context, *Observer, ToolCall) (Reply, error) {
	return Reply{}, errUnbuilt
}
func (c *Client) Request(context.Context, *Observer, string, []byte, time.Duration) (Reply, error) {
	return Reply{}, errUnbuilt
}
func (c *Client) Notify(context.Context, *Observer, string, []byte) error    { return errUnbuilt }
func (c *Client) List(context.Context, *Observer, Catalog) ([][]byte, error) { return nil, errUnbuilt }
func (c *Client) Tool(context.Context, *Observer, string) (*Tool, error)     { return nil, errUnbuilt }
func (c *Client) SendRaw(context.Context, *Observer, []byte, time.Duration) (RawReply, error) {
	return RawReply{}, errUnbuilt
}
func (c *Client) Notifications() []Notification { return nil }
func (c *Client) WaitFor(context.Context, *Observer, string, time.Duration) (Notification, error) {
	return Notification{}, errUnbuilt
}
func (c *Client) ForgetNotifications() {}
func (c *Client) Close() error         { return nil }
