package main

import (
	"encoding/json"
	"fmt"
	"os/exec"

	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/result"
)

// prediction holds mcpe2e's verdict on each client for one fixture.
type prediction struct {
	verdicts map[string]result.ClientVerdict
	err      error
}

func predict(t target) prediction {
	args := []string{"check", "--no-save", "--quiet", "--json", "-", "--seed", "1", "--call", "get", "--timeout", timeout.String()}
	if t.SignsIn {
		args = append(args, "--header", "Authorization: Bearer "+oauthtest.Token)
	}
	if t.Command != nil {
		args = append(append(args, "--"), t.Command...)
	} else {
		args = append(args, t.URL)
	}
	output, runErr := exec.Command(*binary, args...).Output() // It exits with 1 for most fixtures.
	var run result.Run
	if err := json.Unmarshal(output, &run); err != nil {
		return prediction{err: fmt.Errorf("mcpe2e check wrote no report: %w", runErr)}
	}
	p := prediction{verdicts: map[string]result.ClientVerdict{}}
	if run.Clients != nil { // There is no table where mcpe2e itself cannot connect.
		for _, verdict := range run.Clients.Verdicts {
			p.verdicts[verdict.Client] = verdict
		}
	}
	return p
}
