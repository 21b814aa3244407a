package ui

import (
	"cmp"
	"strings"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/ui/form"
)

func showTargetForm(v *visit) error {
	if v.name() == "" {
		v.suggest("kind", "url")
		return render(v, "target-form", "Register a target", "")
	}
	target, err := v.App.Targets.Get(v.Context(), v.Actor, v.name())
	if err == nil {
		v.edit(func(f *form.Form) { fillTarget(f, target) })
	} else if v.fresh() || !missing(err) { // what was typed outlives a deleted target
		return err
	}
	return render(v, "target-form", "Edit "+v.name(), v.name())
}

func fillTarget(f *form.Form, t app.Target) {
	kind := "url"
	if t.Demo {
		kind = "demo"
	} else if t.Command != "" {
		kind = "command"
	}
	for name, value := range map[string]string{
		"kind": kind, "description": t.Description, "environment": t.Environment, "url": t.URL, "transport": t.Transport, "ca": t.CA,
		"command": t.Command, "args": strings.Join(t.Args, "\n"), "cwd": t.Cwd, "protocol": t.Protocol,
		"client_id": t.OAuth.ClientID, "scopes": strings.Join(t.OAuth.Scopes, " "), "issuer": t.OAuth.Issuer, "token_url": t.OAuth.TokenURL, "resource": t.OAuth.Resource,
	} {
		f.Set(name, value)
	}
	f.SetSettings("params", t.OAuth.Params)
	f.Tick("omit_resource", t.OAuth.OmitResource)
	f.Tick("allow_load", t.AllowLoad)
	f.SetCount("max_vus", t.MaxVUs)
	f.SetCount("max_load_seconds", t.MaxLoadSeconds)
	f.SetCount("timeout_seconds", t.TimeoutSeconds)
	for list, settings := range map[string][]app.Setting{"headers": t.Headers, "env": t.Env} {
		for _, setting := range settings {
			row := f.AddRow(list)
			f.Set(row.Name("name"), setting.Name)
			f.Set(row.Name("value"), setting.Value)
			f.Tick(row.Name("plain"), setting.Plain)
		}
	}
}

func readSettings(f *form.Form, list string) (settings []app.Setting) {
	for _, row := range f.Rows(list) {
		setting := app.Setting{Name: f.Line(row.Name("name")), Value: f.Line(row.Name("value")), Plain: f.Has(row.Name("plain"))}
		if setting.Name+setting.Value != "" {
			settings = append(settings, setting)
		}
	}
	return settings
}

func readTarget(f *form.Form) (t app.Target, err error) {
	t.Description, t.Environment, t.Protocol, t.AllowLoad = f.Line("description"), f.Line("environment"), f.Line("protocol"), f.Has("allow_load")
	switch f.Get("kind") {
	case "demo":
		t.Demo = true
	case "command":
		t.Command, t.Args, t.Cwd, t.Env = f.Line("command"), f.Split("args", "\n"), f.Line("cwd"), readSettings(f, "env")
		if t.Command == "" {
			return t, fault.BadField("command", "name the program that starts the server")
		}
	default:
		t.URL, t.Transport, t.CA, t.Headers = f.Line("url"), f.Get("transport"), f.Text("ca"), readSettings(f, "headers")
		t.OAuth = app.OAuthClient{
			ClientID: f.Line("client_id"), ClientSecret: f.Line("client_secret"), Scopes: f.Split("scopes", " "),
			Issuer: f.Line("issuer"), TokenURL: f.Line("token_url"), Resource: f.Line("resource"), OmitResource: f.Has("omit_resource"),
		}
		if t.OAuth.Params, err = f.Settings("params"); err != nil {
			return t, err
		}
	}
	for name, number := range map[string]*int{"max_vus": &t.MaxVUs, "max_load_seconds": &t.MaxLoadSeconds, "timeout_seconds": &t.TimeoutSeconds} {
		if *number, err = f.Count(name); err != nil {
			break
		}
	}
	return t, err
}

func saveTarget(v *visit) error {
	target, err := readTarget(v.Form)
	if err != nil {
		return err
	}
	if target.Name = cmp.Or(v.name(), v.Form.Line("name")); v.name() == "" {
		if err := vacant(v, "target", target.Name, v.App.Targets.Get); err != nil {
			return err
		}
	}
	if _, err := v.App.Targets.Save(v.Context(), v.Actor, target); err != nil {
		if problem := fault.Of(err); problem.Field == "url" && (target.Demo || target.Command != "") {
			return fault.BadField(v.Form.Get("kind"), "%s", problem.Message) // the app blames the URL for any address
		}
		return err
	}
	return v.inspect(target.Name, "The target is saved.")
}

type settingRow struct {
	Row    form.Row
	Fields []form.Field
}

// Setting gives the controls of one header or variable.
func (v *visit) Setting(row form.Row, label, example string) settingRow {
	name := v.Field("text", row.Name("name"), label)
	name.Example = example
	return settingRow{row, []form.Field{name, v.Field("password", row.Name("value"), "Value"), v.Field("checkbox", row.Name("plain"), "No secret")}}
}
