package app

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/servers"
)

// Model is one that scripts may use.
type Model struct {
	// Name is as scripts spell it, such as "openai/NAME".
	Name string `json:"name,omitempty"`
	// BaseURL is "" for the provider's own.
	BaseURL string `json:"base_url,omitempty"`
	// APIKey reads as "". Saving "" keeps it as long as BaseURL stays the same.
	APIKey string `json:"api_key,omitempty"`
	// HasKey is set by the app.
	HasKey bool `json:"has_key,omitempty"`
	// DropKey is how a form says that a blank APIKey means none.
	DropKey bool `json:"-"`
}

// Models manages the registered models.
type Models struct {
	registry[Model, servers.ConfinedModel]
}

// Save registers a model, or replaces the one of that name.
func (m *Models) Save(ctx context.Context, actor Actor, in Model) (Model, error) {
	action := &auditedAction{actor: actor, least: Admin, name: "model.save", object: in.Name}
	return write(ctx, m.audit, action, func(tx *sql.Tx) (Model, error) {
		if provider, name, _ := strings.Cut(in.Name, "/"); provider == "" || name == "" || len(in.Name) > maxLine || strings.ContainsAny(in.Name, " \t\r\n") {
			return Model{}, invalid("name", "a model's name is PROVIDER/NAME, with a provider such as openai")
		}
		if _, err := agents.NamedModel(in.Name); err != nil {
			return Model{}, invalid("name", "%v", err)
		}
		if err := checkPlainURL("base_url", in.BaseURL); err != nil {
			return Model{}, err
		}
		was, old, err := m.earlier(ctx, tx, in.Name)
		if err != nil {
			return Model{}, err
		}
		secret := servers.ConfinedModel{Name: in.Name, BaseURL: in.BaseURL, APIKey: strings.TrimSpace(in.APIKey)}
		if !in.DropKey {
			if old.BaseURL == in.BaseURL {
				secret.APIKey = cmp.Or(secret.APIKey, old.APIKey)
			}
			if err := checkSecretKept(actor, "api_key", old.APIKey, secret.APIKey, "enter the key again, or remove it: a stored one is not sent to another base URL"); err != nil {
				return Model{}, err
			}
		}
		shown := Model{Name: in.Name, BaseURL: in.BaseURL, HasKey: secret.APIKey != ""}
		action.detail, action.changes = jsonOf(shown), changesOf(was, shown)
		action.changedSecret("api_key", old.APIKey, secret.APIKey)
		return shown, m.put(ctx, tx, in.Name, shown, secret)
	})
}
