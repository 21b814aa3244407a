package fuzz

import (
	"testing"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

func TestARefusalBlamesTheArgumentThatItIsAbout(t *testing.T) {
	tool := newTool([]byte(`{"name":"add_range","inputSchema":{"type":"object","required":["sheet","range"],"properties":{
		"sheet":{"type":"string"},"range":{"type":"string"},"expire":{"type":"integer"},"force":{"type":"boolean"}}}}`))
	args := arguments{{}, {form: marked, marker: 1}, {form: marked, marker: 2}, {}, {}}
	s := &step{id: 1, template: newTemplate(tool, args), args: args}
	for message, want := range map[string]string{
		"The sheet has no 'fzbbbbbbbbb'":          "range",
		"add_range: unknown sheet":                "sheet",
		"Sheet 'fzaaaaaaaaa': expire must be set": "expire",
		"You must pass force":                     "",
		"It is locked":                            "",
	} {
		trial := &trial{
			markers: map[int]string{1: "fzaaaaaaaaa", 2: "fzbbbbbbbbb"},
			answers: map[int]*answer{1: newAnswer(wire.Reply{Error: &result.Failure{Message: message}}, nil)},
		}
		got := ""
		if p := trial.blamed(s); p != nil {
			got = p.name
		}
		if got != want {
			t.Errorf("%q blames %q, want %q", message, got, want)
		}
	}
}
