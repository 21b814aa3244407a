package ui

import (
	"slices"
	"strings"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/form"
)

func adminRoutes(a *app.App) []kernel.Route {
	return []kernel.Route{
		get("/users", app.Admin, showUsers),
		post("/users", app.Admin, addUser, showUsers),
		post("/users/{name}", app.Admin, updateUser, showUsers),
		post("/users/{name}/link", app.Admin, func(v *visit) error {
			made, err := v.App.Accounts.ResetLink(v.Context(), v.Actor, v.name())
			if err != nil {
				return err
			}
			return usersWith(v, &made)
		}, showUsers),
		get("/models", app.Admin, showModels),
		post("/models", app.Admin, saveModel, showModels),
		post("/models/{name}/delete", app.Admin, onName(a.Models.Delete, "/models", "The model is deleted."), showModels),
		get("/channels", app.Admin, showChannels),
		post("/channels", app.Admin, saveChannel, showChannels),
		post("/channels/{name}/test", app.Admin, onName(a.Channels.Test, "/channels", "A test notice was sent."), showChannels),
		post("/channels/{name}/delete", app.Admin, onName(a.Channels.Delete, "/channels", "The channel is deleted."), showChannels),
		get("/audit", app.Admin, showAudit),
		get("/audit.csv", app.Admin, exportAudit),
		post("/account/key", app.Admin, func(v *visit) error {
			return v.done(v.App.Keys.Rotate(v.Context(), v.Actor), "/account", "Every credential is now under a new key. Back the key file up again.")
		}, showAccount),
	}
}

type usersPage struct {
	Users []app.User
	Roles []app.Role
	// Made is the link that this request made.
	Made *app.Link
}

func showUsers(v *visit) error { return usersWith(v, nil) }

func usersWith(v *visit, made *app.Link) error {
	v.showsSecret = made != nil
	users, err := v.App.Accounts.Users(v.Context(), v.Actor)
	return show(v, "users", "Users", usersPage{users, app.Roles, made}, err)
}

func addUser(v *visit) error {
	made, err := v.App.Accounts.AddUser(v.Context(), v.Actor, app.UserInput{Email: v.Form.Line("email"), Name: v.Form.Line("name"), Role: app.Role(v.Form.Get("role"))})
	if err != nil {
		return err
	}
	clear(v.Form.Values)
	return usersWith(v, &made)
}

func updateUser(v *visit) error {
	_, err := v.App.Accounts.UpdateUser(v.Context(), v.Actor, app.UserInput{Email: v.name(), Role: app.Role(v.Form.Get("new_role")), Disabled: v.Form.Has("disabled")})
	return v.done(err, "/users", "The user is updated.")
}

func showModels(v *visit) error {
	models, err := v.App.Models.List(v.Context(), v.Actor)
	if i := slices.IndexFunc(models, func(model app.Model) bool { return model.Name == v.Form.Get("name") }); i >= 0 {
		v.edit(func(f *form.Form) { f.Set("base_url", models[i].BaseURL) })
	}
	return show(v, "models", "Models", models, err)
}

func saveModel(v *visit) error {
	_, err := v.App.Models.Save(v.Context(), v.Actor, app.Model{Name: v.Form.Line("name"), BaseURL: v.Form.Line("base_url"), APIKey: v.Form.Line("api_key"), DropKey: v.Form.Has("drop_key")})
	return v.done(err, "/models", "The model is saved.")
}

func showChannels(v *visit) error {
	channels, err := v.App.Channels.List(v.Context(), v.Actor)
	if i := slices.IndexFunc(channels, func(channel app.Channel) bool { return channel.Name == v.Form.Get("name") }); i >= 0 {
		v.edit(func(f *form.Form) {
			f.Set("kind", channels[i].Kind)
			f.Set("server", channels[i].Server)
			f.Set("user", channels[i].User)
			f.Set("from", channels[i].From)
			f.Set("to", strings.Join(channels[i].To, ", "))
		})
	}
	v.suggest("kind", app.ChannelKinds[0])
	return show(v, "channels", "Channels", channels, err)
}

func saveChannel(v *visit) error {
	f := v.Form
	channel := app.Channel{Name: f.Line("name"), Kind: f.Get("kind")}
	if channel.Kind == "email" {
		channel.Server, channel.User, channel.Password = f.Line("server"), f.Line("user"), f.Get("password")
		channel.From, channel.To = f.Line("from"), f.Split("to", ",")
	} else {
		channel.URL = f.Line("url")
	}
	_, err := v.App.Channels.Save(v.Context(), v.Actor, channel)
	return v.done(err, "/channels", "The channel is saved.")
}
