package mcp

import (
	"cmp"
	"context"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script/jsonvalue"
)

func notify(connection client, c *api.Call) (starlark.Value, error) {
	s, method, params := c.Scope, c.Arg("method").Text(), c.Arg("params").JSON(nil)
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	return nil, connection.Client.Notify(s.Ctx, s.Observer(connection), method, params)
}

func sendRaw(connection client, c *api.Call) (starlark.Value, error) {
	s, text, wait := c.Scope, c.Arg("text").Text(), c.Arg("timeout").Timeout()
	// Raw messages could open a session of their own, and give it roots.
	if err := s.RefuseIfConfined("send raw messages"); err != nil {
		return nil, err
	}
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	start := time.Now()
	reply, err := connection.Client.SendRaw(s.Ctx, s.Observer(connection), []byte(text), wait)
	count(s, record.Called{Name: "(raw)", Took: time.Since(start)}, err)
	s.Latest.Connection = nil
	if err != nil {
		return nil, err
	}
	fields := starlark.StringDict{"status": starlark.None, "headers": api.Headers(reply.Header), "text": starlark.None, "data": starlark.None}
	if reply.Status != 0 {
		fields["status"] = starlark.MakeInt(reply.Status)
	}
	if reply.Body != nil {
		fields["text"] = starlark.String(reply.Body)
	}
	if data, err := jsonvalue.Decode(reply.Body); err == nil {
		fields["data"] = data
	}
	return api.Struct(fields), nil
}

// subscription makes the method that begins or ends one. It is counted under one name in every revision.
func subscription(method string, change func(*wire.Client, context.Context, *wire.Observer, string) (wire.Reply, error)) func(client, *api.Call) (starlark.Value, error) {
	return func(connection client, c *api.Call) (starlark.Value, error) {
		s, uri := c.Scope, c.Arg("uri").Text()
		if uri == "" {
			c.Arg("uri").Reject("a resource's URI")
		}
		if err := s.Exercise("a call"); err != nil {
			return nil, err
		}
		reply, err := change(connection.Client, s.Ctx, s.Observer(connection), uri)
		s.Latest = runner.Request{Connection: connection, Method: method, Name: uri, Reply: reply.Result}
		_, err = expectation{}.settle(s, method, reply, err)
		return nil, err
	}
}

// refuseUnderLoad keeps a check on notifications from passing for the reason that none are kept.
func refuseUnderLoad(connection client, c *api.Call) error {
	if !connection.Client.KeepsNotifications() {
		return result.Failf(result.KindScript, "a load's clients keep no notifications").WithHint("check notifications in a test, or call client.subscribe first")
	}
	return c.Scope.Exercise("a call")
}

func notifications(connection client, c *api.Call) (starlark.Value, error) {
	method := c.Arg("method").Text()
	if err := refuseUnderLoad(connection, c); err != nil {
		return nil, err
	}
	if _, err := connection.Client.Connect(c.Scope.Ctx, c.Scope.Observer(connection)); err != nil {
		return nil, err
	}
	var found []starlark.Value
	for _, notification := range connection.Client.Notifications() {
		if method == "" || notification.Method == method {
			value, err := notificationValue(notification)
			if err != nil {
				return nil, err
			}
			found = append(found, value)
		}
	}
	return starlark.NewList(found), nil
}

func waitFor(connection client, c *api.Call) (starlark.Value, error) {
	s, method := c.Scope, c.Arg("method").Text()
	timeout := cmp.Or(c.Arg("timeout").Timeout(), connection.Server.Config.CallTimeout())
	if err := refuseUnderLoad(connection, c); err != nil {
		return nil, err
	}
	s.Check()
	notification, err := connection.Client.WaitFor(s.Ctx, s.Observer(connection), method, timeout)
	if err != nil {
		return nil, err
	}
	return notificationValue(notification)
}

func notificationValue(notification wire.Notification) (starlark.Value, error) {
	params, err := api.FromJSON(notification.Params)
	if err != nil {
		return nil, err
	}
	if params == starlark.None {
		params = new(starlark.Dict)
	}
	return api.Dict(starlark.StringDict{"method": starlark.String(notification.Method), "params": params}), nil
}
