package run

import (
	"cmp"
	"fmt"
	"os"

	"mcpe2e/engine/run/servers"
)

// Load reads the Spec's project file, fills in what that says of servers, and sets the variables of
// its environment and of EnvFiles. Each process does so for itself, so a rerun in watch mode sees an
// edited file. A second call does nothing.
func (s *Spec) Load(program *Program) error {
	if s.Loaded {
		return nil
	}
	file, environment, err := s.Project.Open()
	if err != nil {
		return err
	}
	variables, err := environment.Variables(file.Path, s.EnvFiles)
	program.Masker.Add(variables.Secrets...)
	if err != nil {
		return err
	}
	for name, value := range variables.Values {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("the variable %s: %w", name, err)
		}
	}
	program.Note(variables.Notes...)
	s.Servers.Project = servers.Project{
		File: file.Path, HasServers: file.HasServers, EnvFile: environment.EnvFile.Value,
		Default: file.Server.Value, DefaultAt: file.Server.At,
	}
	s.Loaded, s.Project.Environment, s.Servers.ReadOnly = true, environment.Name, cmp.Or(environment.Guard, s.Servers.ReadOnly)
	return nil
}

// Preview prints the notes that Load would, and sets nothing. It is for a process whose children make the runs.
func (s Spec) Preview(program *Program) {
	if file, environment, err := s.Project.Open(); err == nil {
		variables, _ := environment.Variables(file.Path, s.EnvFiles) // each run reports its own errors
		program.Note(variables.Notes...)
	}
}

// Note prints what the user should know, but is no part of a run's result.
func (p *Program) Note(notes ...string) {
	for _, note := range notes {
		p.Say("note: %s", note)
	}
}
