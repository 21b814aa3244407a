// Package registry reads the YAML list of servers that a compatibility run tries.
package registry

import (
	"encoding/json"
	"time"
)

// Installer says where a server's package comes from.
type Installer string

// The installers. Local is a command of this machine, with no package.
const (
	Npx    Installer = "npx"
	Pip    Installer = "pip"
	Docker Installer = "docker"
	Local  Installer = "local"
)

const (
	// Core is the tier in which any regression counts.
	Core = "core"
	// Stdio is the transport that needs no Serving.
	Stdio = "stdio"
	// DummyCredential is the value of a variable that is only named, and of a secret that is not set.
	DummyCredential = "dummy-credential"
	// MostRetries bounds the retries of one result.
	MostRetries = 10
)

// Tiers are in order of importance.
var Tiers = []string{Core, "popular", "community"}

// Registry is a file's content.
type Registry struct {
	Budgets Budgets
	// Services holds, by name, the shell command that starts one and returns once it is ready.
	Services map[string]string
	// Retries is for the servers that have no number of their own.
	Retries int
	Servers []*Server
}

// Budgets are the times that a server may take, by the names of DefaultBudgets.
type Budgets map[string]time.Duration

// DefaultBudgets gives every budget.
func DefaultBudgets() Budgets {
	return Budgets{"start": 10 * time.Second, "registration": 2 * time.Second, "discovery": 5 * time.Second, "call": 10 * time.Second}
}

// About is what a registry says of a server for people to read.
type About struct {
	Description string `json:"description,omitempty"`
	Repository  string `json:"repository,omitempty"`
	Package     string `json:"package,omitempty"`
	Category    string `json:"category,omitempty"`
	Popularity  string `json:"popularity,omitempty"`
	Tier        string `json:"tier"`
	Maintainer  string `json:"maintainer,omitempty"`
	// Experimental servers are tried and shown, and never fail a run.
	Experimental bool `json:"experimental,omitempty"`
	// Network lets the server use this machine's network.
	Network bool `json:"network,omitempty"`
}

// Server is one entry.
type Server struct {
	Name string
	About
	Install Installer
	// Versions holds one empty version for a local server that names none.
	Versions []string
	// Command is empty where it is the package's own. Args follow it.
	Command, Args []string
	Env           map[string]string
	Transports    []string
	// Serve says how to start it for each transport but stdio.
	Serve    map[string]Serving
	Services []string
	// MemoryMB replaces the sandbox's limit, and Timeout every budget, where they are not 0.
	MemoryMB int
	Timeout  time.Duration
	// Skip is a reason not to try it.
	Skip string
	// Retries is nil where the registry's number applies.
	Retries *int
	// Secrets names the variables that the entry reads. SecretPlaceholder stands for each in Command, Args, Env and Serve.
	Secrets []string
	Channel Channel

	ExpectedTools, ExpectedResources []string
	Samples                          []Sample
}

// Channel says where a server's own regressions are sent. An address of the form env:NAME is read from that variable.
type Channel struct{ Webhooks, Slack, Emails []string }

// Serving is what a server needs in order to listen. "{port}" in Args and Env stands for its port.
type Serving struct {
	Args []string
	Env  map[string]string
	Path string
	// Headers are sent with every request to it.
	Headers map[string]string
}

// Sample is a call to make.
type Sample struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
	// Expect is a regular expression that the answer's text must match, or "".
	Expect string `json:"expect"`
	// Setup is a shell command to run before the server starts.
	Setup string `json:"-"`
	// WithoutSecrets is set for a call that is made even when a secret of the entry is not set.
	WithoutSecrets bool `json:"-"`
}
