package compat

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/sandbox"
)

// Cell names one result of the matrix. Gateway is "" for a direct one.
type Cell struct {
	Server    string `json:"server_name"`
	Version   string `json:"server_version"`
	Transport string `json:"transport"`
	Gateway   string `json:"gateway,omitempty"`
}

// String is the name of the cell's test: "git@1.2.0/stdio/gateway".
func (c Cell) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(c.Server+"@"+c.Version, "@")+"/"+c.Transport+"/"+c.Gateway, "/")
}

// CellOf reads a test's name. It reports false for a test of any other script.
func CellOf(test *result.Test) (cell Cell, ok bool) {
	release, rest, ok := strings.Cut(test.Name, "/")
	cell.Server, cell.Version, _ = strings.Cut(release, "@")
	cell.Transport, cell.Gateway, _ = strings.Cut(rest, "/")
	return cell, ok && test.File == Script
}

// target is one test, as stdlib/compat.star reads it.
type target struct {
	Name       string          `json:"name"`
	Label      string          `json:"label"`
	Tags       []string        `json:"tags"`
	Skip       string          `json:"skip"`
	Problem    *result.Failure `json:"problem"`
	Transport  string          `json:"transport"`
	Gateway    *Gateway        `json:"gateway"`
	Retries    int             `json:"retries"`
	Quarantine string          `json:"quarantine"`

	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
	// Folder is where the command runs, or "" for a scratch one.
	Folder string `json:"folder"`
	// Sandbox is "bubblewrap", "docker" or "".
	Sandbox string            `json:"sandbox"`
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers"`
	// Secrets holds the name of the variable that fills each placeholder, and Unset those that get a dummy value instead.
	Secrets map[string]string `json:"secrets"`
	Unset   []string          `json:"unset"`
	Dummy   string            `json:"dummy"`
	// NotSet names the unset secrets in a sentence, with which the test's warning about them starts.
	NotSet string `json:"not_set"`
	// MayRefuseDummy is set where nothing says that the server works with a dummy value, so that a failure to start is a skip.
	MayRefuseDummy bool `json:"may_refuse_dummy"`

	// Budgets and Timeout are in seconds.
	Budgets           map[string]float64 `json:"budgets"`
	Timeout           float64            `json:"timeout"`
	ExpectedTools     []string           `json:"expected_tools"`
	ExpectedResources []string           `json:"expected_resources"`
	Samples           []registry.Sample  `json:"samples"`
	// Limits are in milliseconds, by phase.
	Limits map[string]float64 `json:"limits"`
	// Report is set for a run of check, and names the file that it writes.
	Report string `json:"report"`
}

// measurements is how often a result that is too slow is measured, as stdlib/compat.star does.
const measurements = 3

func (p *Plan) targets() (targets []target) {
	for _, release := range p.Releases {
		for _, transport := range release.Transports {
			targets = append(targets, p.target(release, transport, nil, ""))
			for _, gateway := range p.Gateways {
				targets = append(targets, p.target(release, transport, &gateway, ""))
			}
		}
	}
	return targets
}

// target describes one test. With a report, the test runs check and writes that file.
func (p *Plan) target(release *Release, transport string, gateway *Gateway, report string) target {
	cell := Cell{Server: release.Name, Version: release.Version, Transport: transport}
	if gateway != nil {
		cell.Gateway = gateway.Name
	}
	serving, served := release.Serve[transport]
	t := target{
		Name: cell.String(), Label: release.Name, Tags: []string{release.Tier}, Skip: release.skip, Problem: release.problem,
		Transport: transport, Gateway: gateway, Path: serving.Path, Headers: serving.Headers, Budgets: map[string]float64{},
		Retries: *cmp.Or(release.Retries, &p.Registry.Retries), Secrets: map[string]string{}, Unset: release.UnsetSecrets(), Dummy: registry.DummyCredential,
		ExpectedTools: release.ExpectedTools, ExpectedResources: release.ExpectedResources,
	}
	t.Samples = slices.DeleteFunc(slices.Clone(release.Samples), func(sample registry.Sample) bool { return t.Unset != nil && !sample.WithoutSecrets })
	for _, name := range release.Secrets {
		t.Secrets[registry.SecretPlaceholder(name)] = name
	}
	if t.Unset != nil {
		t.NotSet = notSet(t.Unset)
		t.MayRefuseDummy = len(t.Samples) == 0 && (p.TriedDespite == nil || !p.TriedDespite(cell, t.NotSet))
	}
	if release.Experimental {
		t.Quarantine = "it is experimental"
	}
	if p.Limits != nil {
		t.Limits = p.Limits(cell)
	}
	if transport != registry.Stdio && !served {
		t.Skip = cmp.Or(t.Skip, fmt.Sprintf("its entry has no serve.%s, which says how to start it", transport))
	}
	switch {
	case p.Require && t.Skip != release.Skip:
		t.Skip, t.Problem = "", result.Failf(result.KindConfig, "%s", t.Skip).WithHint("without --require it is skipped")
	case p.Require && t.Unset != nil:
		t.Problem = result.Failf(result.KindConfig, "its entry needs %s, which is not set", strings.Join(t.Unset, " and ")).
			WithHint("without --require, the calls that need a secret are skipped")
	}
	// The budgets fail a slow server. This only ends a test that they did not, and allows for a gateway's restarts.
	whole := time.Minute
	if t.Report = report; report != "" {
		whole = checkTimeout
	}
	for name, budget := range p.Registry.Budgets {
		budget = cmp.Or(release.Timeout, budget)
		t.Budgets[name] = budget.Seconds()
		whole += budget * time.Duration(3+len(release.Samples))
	}
	t.Timeout = measurements * whole.Seconds()
	if t.Skip != "" || t.Problem != nil {
		t.Retries = 0
		return t
	}
	server, err := p.launch(release, serving, &t, whole)
	if err != nil {
		t.Problem = problem("it cannot be started", err)
	}
	t.Command, t.Env, t.Folder = append([]string{server.Command}, server.Args...), server.Env, server.Cwd
	return t
}

func notSet(names []string) string {
	if len(names) == 1 {
		return names[0] + " is not set"
	}
	return strings.Join(names, " and ") + " are not set"
}

// launch gives the command that starts a release, sealed unless the plan says otherwise.
func (p *Plan) launch(release *Release, serving registry.Serving, t *target, lifetime time.Duration) (wire.Server, error) {
	server := wire.Server{Env: map[string]string{}}
	options := sandbox.Options{
		MemoryMB: release.MemoryMB, Time: lifetime, Scratch: release.Install != registry.Local,
		Network: release.Network, Secrets: slices.Sorted(maps.Keys(t.Secrets)),
		Log: filepath.Join(p.Logs, strings.ReplaceAll(t.Name, "/", "_")+".jsonl"),
	}
	if !p.NoSandbox {
		t.Sandbox = "bubblewrap"
	}
	switch installed := p.packageOf(release); release.Install {
	case registry.Local:
		server.Cwd = p.Folder
	case registry.Docker:
		options.Image, t.Sandbox = installed.Image(), "docker"
	default:
		options.Read = []string{installed.Folder()}
		server.Env["PATH"] = os.Getenv("PATH") + string(filepath.ListSeparator) + installed.Programs()
	}
	maps.Copy(server.Env, release.Env)
	maps.Copy(server.Env, serving.Env)
	// Only this folder is shown to the sandbox, since the registry's own may hold credentials.
	files := filepath.Join(p.Folder, "services")
	if _, err := os.Stat(files); err == nil && len(release.Services) > 0 {
		options.Read = append(options.Read, files)
		server.Env["MCPE2E_SERVICES"] = files
	}
	for _, service := range release.Services {
		options.Setup = append(options.Setup, p.Registry.Services[service])
	}
	for _, sample := range release.Samples {
		if sample.Setup != "" {
			options.Setup = append(options.Setup, sample.Setup)
		}
	}

	words := slices.Concat(release.command, release.Args, serving.Args)
	if t.Sandbox == "" {
		words = sandbox.WithSetup(options.Setup, words)
	}
	if len(words) > 0 {
		server.Command, server.Args = words[0], words[1:]
	}
	if t.Sandbox == "" {
		return server, nil
	}
	if options.Image != "" && t.Transport != registry.Stdio {
		return server, sandbox.ErrOnlyStdio
	}
	if t.Report != "" {
		options.Log = "" // It holds the result's own test.
	} else if err := os.RemoveAll(options.Log); err != nil {
		return server, err
	}
	return sandbox.Seal(server, options)
}
