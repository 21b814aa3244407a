package form

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
)

// Field is one control with its label, as the template "field" draws it.
type Field struct {
	// Kind is an input's type, or "area", "code", "select", "radios" or "checkboxes".
	Kind, Name, Label, Value string
	Hint, Example, Error     string
	// Type follows the label of a tool's parameter.
	Type string
	// Complete is what a browser may fill in.
	Complete string
	// Options are the choices or, for an input, suggestions.
	Options  []Option
	Required bool
	// Files are those that were chosen before the form was drawn again.
	Files []Option

	chosen []string
}

// Option is a choice.
type Option struct {
	Value, Label string
	Chosen       bool
}

// Field gives the control of that name, with its value and its error.
func (f *Form) Field(kind, name, label string) Field {
	field := Field{Kind: kind, Name: name, Label: label, Value: f.Text(name), Complete: "off", chosen: f.Values[name]}
	if kind == "password" {
		field.Complete = "new-password" // browsers ignore "off" here, and would offer the user's own as a target's or a model's
	}
	if f.Problem != nil && f.Problem.Field == name {
		field.Error = f.Problem.Message
	}
	if kind == "file" {
		field.Value = ""
		for _, value := range f.Values[name] {
			if file, ok := decodeFile(value); ok {
				field.Files = append(field.Files, Option{value, file.Name, true})
			}
		}
	}
	if i := slices.IndexFunc(f.Changes, func(change Change) bool { return change.name == name }); i >= 0 {
		change := &f.Changes[i]
		if change.Label = label; kind == "checkbox" {
			change.Was, change.Now = cmp.Or(change.Was, "off"), cmp.Or(change.Now, "off")
		}
	}
	return field
}

// Offer adds a choice.
func (f Field) Offer(value, label string) Field {
	f.Options = append(slices.Clip(f.Options), Option{value, label, slices.Contains(f.chosen, value)})
	return f
}

// Stray gives the value if it is none of the choices. A select must keep it, or saving would change it unseen.
func (f Field) Stray() string {
	if slices.ContainsFunc(f.Options, func(option Option) bool { return option.Chosen }) {
		return ""
	}
	return f.Value
}

// Funcs adjust a Field in a template's pipeline.
var Funcs = template.FuncMap{
	"hint":     func(text string, f Field) Field { f.Hint = text; return f },
	"example":  func(text string, f Field) Field { f.Example = text; return f },
	"required": func(f Field) Field { f.Required = true; return f },
	"option":   func(value, label string, f Field) Field { return f.Offer(value, label) },
	"options": func(values []string, f Field) Field {
		for _, value := range values {
			f = f.Offer(value, value)
		}
		return f
	},
	"choices": func(options []Option, f Field) Field {
		for _, option := range options {
			f = f.Offer(option.Value, option.Label)
		}
		return f
	},
	// A user's own password is never sent back.
	"complete": func(what string, f Field) Field {
		if f.Complete = what; strings.HasSuffix(what, "-password") {
			f.Value = ""
		}
		return f
	},
}
