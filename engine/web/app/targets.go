package app

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
)

// The caps of a target that allows load and states none.
const (
	DefaultMaxVUs         = 50
	DefaultMaxLoadSeconds = 600
)

// Target is a registered server. What is read from the app holds no credential, and can be saved back as it is.
type Target struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// Environment is a label, such as "staging".
	Environment string `json:"environment,omitempty"`
	Connection
	AllowLoad      bool `json:"allow_load,omitempty"`
	MaxVUs         int  `json:"max_vus,omitempty"`
	MaxLoadSeconds int  `json:"max_load_seconds,omitempty"`
	// MovedAt is when its address, its OAuth client or a plain setting last changed. The app sets it.
	MovedAt time.Time `json:"moved_at,omitzero"`
}

// Connection says how to reach a server.
type Connection struct {
	Address
	// Transport is "http" or "sse", or "" to find out.
	Transport      string      `json:"transport,omitempty"`
	Protocol       string      `json:"protocol,omitempty"`
	TimeoutSeconds int         `json:"timeout_seconds,omitempty"`
	Headers        []Setting   `json:"headers,omitempty"`
	Env            []Setting   `json:"env,omitempty"`
	OAuth          OAuthClient `json:"oauth,omitzero"`
}

// Address is where a target's credentials go: exactly one of Demo, URL and Command.
type Address struct {
	// Demo is the built-in demo shop.
	Demo    bool     `json:"demo,omitempty"`
	URL     string   `json:"url,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// Cwd defaults to the working directory of mcpe2e serve.
	Cwd string `json:"cwd,omitempty"`
	// CA holds PEM certificates to trust for URL.
	CA string `json:"ca,omitempty"`
}

func (a Address) equal(other Address) bool { return jsonOf(a) == jsonOf(other) }

// Setting is a header or a variable. Unless Plain, its Value is a credential: it reads as "", and
// saving "" keeps it as long as the Address, the OAuthClient and the plain settings stay the same.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	Plain bool   `json:"plain,omitempty"`
}

// Targets manages the registered servers.
type Targets struct {
	registry[Target, Connection]
	probing *semaphore.Weighted
	kept    *keptConnections
}

func table(settings []Setting) (values map[string]string) {
	for _, setting := range settings {
		if values == nil {
			values = map[string]string{}
		}
		values[setting.Name] = setting.Value
	}
	return values
}

// sameWay reports whether two lead to the same server. A plain setting, such as Host or API_URL, may choose it as an address does.
func (c Connection) sameWay(other Connection) bool {
	plain := func(settings []Setting) map[string]string {
		return table(slices.DeleteFunc(slices.Clone(settings), func(setting Setting) bool { return !setting.Plain }))
	}
	return c.Address.equal(other.Address) && jsonOf(c.OAuth.shown()) == jsonOf(other.OAuth.shown()) &&
		maps.Equal(plain(c.Headers), plain(other.Headers)) && maps.Equal(plain(c.Env), plain(other.Env))
}

// secrets returns the values to mask.
func (c Connection) secrets() []string {
	found := serverconfig.Credentials(table(c.Env), table(c.Headers), c.Args, c.URL)
	for _, setting := range slices.Concat(c.Headers, c.Env, []Setting{{Value: c.OAuth.ClientSecret}}) {
		if !setting.Plain {
			// Whatever its name. A value so short that masking it would garble reports is left out.
			found = append(found, serverconfig.Credentials(map[string]string{"secret": setting.Value}, nil, nil, "")...)
		}
	}
	return found
}

func maskerOf(secrets ...string) *result.Masker {
	masker := new(result.Masker)
	masker.Guard(secrets...)
	return masker
}

func (c Connection) shown() Connection {
	hide := func(settings []Setting) (hidden []Setting) {
		for _, setting := range settings {
			if !setting.Plain {
				setting.Value = ""
			}
			hidden = append(hidden, setting)
		}
		return hidden
	}
	c.Address = result.MaskAll(maskerOf(c.secrets()...), c.Address)
	c.Headers, c.Env, c.OAuth = hide(c.Headers), hide(c.Env), c.OAuth.shown()
	return c
}

const keptWhile = "a stored one is kept only while the address, the OAuth client and the plain values stay the same"

// keeping fills in the credentials that a save left as they were shown. None follows a change of
// address, or an admin could read it by sending it somewhere.
func (c Connection) keeping(old Connection) (kept Connection, err error) {
	if c.Address.equal(old.shown().Address) {
		c.Address = old.Address
	} else if strings.Contains(jsonOf(c.Address), result.Masked) {
		return c, invalid("url", "enter the part shown as %s again", result.Masked)
	}
	if !c.sameWay(old) {
		old = Connection{}
	}
	if c.OAuth, err = c.OAuth.keeping(old.OAuth); err != nil {
		return c, err
	}
	if c.Headers, err = keepSettings("headers", c.Headers, old.Headers); err == nil {
		c.Env, err = keepSettings("env", c.Env, old.Env)
	}
	return c, err
}

func keepSettings(field string, settings, old []Setting) (kept []Setting, err error) {
	for _, setting := range settings {
		setting.Name = strings.TrimSpace(setting.Name)
		named := func(other Setting) bool { return strings.EqualFold(other.Name, setting.Name) }
		if i := slices.IndexFunc(old, named); i >= 0 && setting.Value == "" && !setting.Plain {
			setting.Value = old[i].Value
		}
		switch {
		case setting.Name == "" || slices.ContainsFunc(kept, named):
			return nil, invalid(field, "each of the %s needs a name of its own", field)
		case setting.Value == "" && !setting.Plain:
			return nil, invalid(field, "enter the value of %s; %s", setting.Name, keptWhile)
		case setting.Plain && len(serverconfig.Credentials(table([]Setting{setting}), nil, nil, "")) > 0:
			return nil, invalid(field, "%s looks like a credential, so it cannot be plain", setting.Name)
		}
		kept = append(kept, setting)
	}
	return kept, nil
}

// checkSettingsKept is checkSecretKept for the stored secrets that a save makes plain.
func checkSettingsKept(actor Actor, field string, stored, saved []Setting) (err error) {
	for _, old := range stored {
		for _, setting := range saved {
			if !old.Plain && strings.EqualFold(old.Name, setting.Name) {
				err = cmp.Or(err, checkSecretKept(actor, field, old.Value, setting.Value, "enter the value of "+setting.Name+" again: a stored secret is never shown, so it cannot become plain"))
			}
		}
	}
	return err
}

// server returns the settings to connect with. A command gets a folder of its own: left in the suite's, it could load code from there.
func (c Connection) server(name string) (wire.Server, error) {
	server := wire.Server{
		Name: name, URL: c.URL, Command: c.Command, Args: c.Args, Env: table(c.Env), Headers: table(c.Headers), TLS: wire.TLS{CA: []byte(c.CA)},
		Transport: c.Transport, Protocol: c.Protocol, Timeout: time.Duration(c.TimeoutSeconds) * time.Second, OAuth: c.OAuth.config(),
	}
	if c.CA == "" {
		server.TLS = wire.TLS{}
	}
	switch {
	case c.Demo:
		demo, err := servers.Demo()
		if err != nil {
			return server, err
		}
		server.Command, server.Args = demo.Config.Command, demo.Config.Args
	case c.Command != "":
		here, err := os.Getwd()
		if server.Cwd = c.Cwd; !filepath.IsAbs(c.Cwd) {
			server.Cwd = filepath.Join(here, c.Cwd)
		}
		return server, err
	}
	return server, nil
}

func (t Target) check() error {
	given := 0
	for _, set := range []bool{t.Demo, t.URL != "", t.Command != ""} {
		if set {
			given++
		}
	}
	const day = 24 * 60 * 60
	switch {
	case given != 1:
		return invalid("url", "give one of a URL, a command, or the demo")
	case t.MaxVUs < 0:
		return invalid("max_vus", "the most users cannot be negative")
	case t.MaxLoadSeconds < 0 || t.MaxLoadSeconds > 30*day:
		return invalid("max_load_seconds", "the longest load is from a second to 30 days")
	case t.TimeoutSeconds < 0 || t.TimeoutSeconds > day:
		return invalid("timeout_seconds", "the timeout is from a second to a day")
	}
	server, err := t.server(t.Name)
	if err != nil {
		return err
	}
	if err := server.Validate(); err != nil {
		return invalid("url", "%s", maskerOf(t.secrets()...).Mask(err.Error()))
	}
	return cmp.Or(checkName(t.Name), checkLength("description", t.Description, maxParagraph), checkLength("environment", t.Environment, maxLine))
}

// Get returns the target of a name.
func (t *Targets) Get(ctx context.Context, actor Actor, name string) (Target, error) {
	return read(ctx, t.audit, actor, Viewer, "target.read", func() (Target, error) { return t.find(ctx, t.db, name) })
}

// Save registers a target, or replaces the one of that name.
func (t *Targets) Save(ctx context.Context, actor Actor, target Target) (Target, error) {
	action := &auditedAction{actor: actor, least: Admin, name: "target.save", object: target.Name}
	return write(ctx, t.audit, action, func(tx *sql.Tx) (Target, error) {
		old, stored, err := t.earlier(ctx, tx, target.Name)
		if err != nil {
			return Target{}, err
		}
		target.URL, target.Command = strings.TrimSpace(target.URL), strings.TrimSpace(target.Command)
		if target.Connection, err = target.keeping(stored); err != nil {
			return Target{}, err
		}
		if err := cmp.Or(checkSettingsKept(actor, "headers", stored.Headers, target.Headers), checkSettingsKept(actor, "env", stored.Env, target.Env)); err != nil {
			return Target{}, err
		}
		if err := target.check(); err != nil {
			return Target{}, err
		}
		target.MaxVUs, target.MaxLoadSeconds = cmp.Or(target.MaxVUs, DefaultMaxVUs), cmp.Or(target.MaxLoadSeconds, DefaultMaxLoadSeconds)
		secret := target.Connection
		target.Connection, target.MovedAt = secret.shown(), old.MovedAt
		if !target.sameWay(old.Connection) {
			target.MovedAt = now()
			if err := exec(ctx, tx, `UPDATE registry SET offer = NULL WHERE kind = ? AND name = ?`, t.kind, target.Name); err != nil {
				return Target{}, err
			}
		}
		action.detail = fmt.Sprintf("connection changed %t: %s", jsonOf(secret) != jsonOf(stored), jsonOf(target))
		action.changes = changesOf(old, target)
		action.changedSecret("credentials", strings.Join(slices.Sorted(slices.Values(stored.secrets())), "\n"), strings.Join(slices.Sorted(slices.Values(secret.secrets())), "\n"))
		return target, t.put(ctx, tx, target.Name, target, secret)
	})
}
