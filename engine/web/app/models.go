package app

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"mcpe2e/engine/run/runner"
)

// Model is one that scripts may use.
type Model struct {
	// Name is as scripts spell it, such as "openai/gpt-5".
	Name string `json:"name,omitempty"`
	// BaseURL is "" for the provider's own.
	BaseURL string `json:"base_url,omitempty"`
	// APIKey reads as "". Saving "" keeps it as long as BaseURL stays the same.
	APIKey string `json:"api_key,omitempty"`
	// HasKey is set by the app.
	HasKey bool `json:"has_key,omitempty"`
}

const models shelf[Model, runner.ConfinedModel] = "model"

// Models lists them by name.
func (a *App) Models(ctx context.Context, actor Actor) ([]Model, error) {
	return read(ctx, a, actor, Viewer, "model.list", func() ([]Model, error) { return models.list(ctx, a.db) })
}

// SaveModel registers a model, or replaces the one of that name.
func (a *App) SaveModel(ctx context.Context, actor Actor, in Model) (shown Model, err error) {
	d := &deed{actor: actor, least: Admin, action: "model.save", object: in.Name}
	err = a.change(ctx, d, func(tx *sql.Tx) error {
		if provider, name, _ := strings.Cut(in.Name, "/"); provider == "" || name == "" || len(in.Name) > maxLine || strings.ContainsAny(in.Name, " \t\r\n") {
			return invalid("name", "a model's name is PROVIDER/NAME, such as openai/gpt-5")
		}
		if _, err := runner.NamedModel(in.Name); err != nil {
			return invalid("name", "%v", err)
		}
		if err := checkPlainURL("base_url", in.BaseURL); err != nil {
			return err
		}
		_, old, err := models.earlier(ctx, a, tx, in.Name)
		if err != nil {
			return err
		}
		secret := runner.ConfinedModel{Name: in.Name, BaseURL: in.BaseURL, APIKey: strings.TrimSpace(in.APIKey)}
		if old.BaseURL == in.BaseURL {
			secret.APIKey = cmp.Or(secret.APIKey, old.APIKey)
		}
		shown = Model{Name: in.Name, BaseURL: in.BaseURL, HasKey: secret.APIKey != ""}
		d.detail = jsonOf(shown)
		return models.put(ctx, a, tx, in.Name, shown, secret)
	})
	return shown, err
}

// DeleteModel forgets a model and its key.
func (a *App) DeleteModel(ctx context.Context, actor Actor, name string) error {
	return models.remove(ctx, a, actor, name, func(s Schedule) bool { return slices.Contains(s.Run.Models, name) || s.Run.JudgeModel == name })
}
