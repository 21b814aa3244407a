// Package compat turns a registry of servers into a script, which the runner runs like any other.
// The packages below it read the registry, install what it names, and draw the run as a matrix.
package compat

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcpe2e/engine/compat/install"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/sandbox"
	"mcpe2e/engine/text/suggest"
)

// installsAtOnce is small, since package managers are parallel themselves.
const installsAtOnce = 2

// Options say how a registry is run. Its paths are absolute.
type Options struct {
	// Folder is the registry's, where local commands run. Cache holds packages, and Logs what servers read and wrote.
	Folder, Cache, Logs string
	Latest, NoSandbox   bool
	// Require makes an error of a test that would be skipped, unless its entry asks for that.
	Require bool
	// Scanner is a command that must pass on each package, or nil.
	Scanner  []string
	Gateways []Gateway
	// Adapter is the Starlark file that registers a server in a gateway.
	Adapter string
	// Limits, where set, returns the milliseconds that each phase of a result may take before it is measured again.
	Limits func(Cell) map[string]float64
	// TriedDespite, where set, reports whether the baseline has a verdict on a cell, with a warning that starts with the text.
	TriedDespite func(cell Cell, warning string) bool
	// Installing hears of each package that is not in the cache.
	Installing func(name, version string)
}

// Gateway is one that runs already.
type Gateway struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Release is one version of a server.
type Release struct {
	*registry.Server
	Version string

	command []string
	// skip says why it is not tried, and problem why it cannot be.
	skip    string
	problem *result.Failure
}

// Plan is what a run will try.
type Plan struct {
	Options
	Registry *registry.Registry
	Releases []*Release
}

// Select gives the servers of some tiers and names, or of all where there are none, and of those one shard.
// Shards are dealt in turn, by server, so that each installs only its own.
func Select(servers []*registry.Server, tiers, names []string, shard result.Shard) (selected []*registry.Server) {
	dealt := 0
	for _, server := range servers {
		if len(tiers) > 0 && !slices.Contains(tiers, server.Tier) || len(names) > 0 && !slices.Contains(names, server.Name) {
			continue
		}
		if shard.Count == 0 || dealt%shard.Count+1 == shard.Index {
			selected = append(selected, server)
		}
		dealt++
	}
	return selected
}

// Prepare installs and scans what the servers need. One that fails at that ends its own tests in an error, not the run.
func Prepare(ctx context.Context, from *registry.Registry, servers []*registry.Server, options Options) *Plan {
	plan := &Plan{Options: options, Registry: from}
	// Entries may share a package, which must not be installed twice at once.
	byPackage := map[string][]*Release{}
	for _, server := range servers {
		versions := server.Versions
		if options.Latest {
			versions = versions[:1]
		}
		for _, version := range versions {
			release := &Release{Server: server, Version: version, skip: plan.whySkip(server)}
			plan.Releases = append(plan.Releases, release)
			if release.skip == "" {
				byPackage[server.Package] = append(byPackage[server.Package], release)
			}
		}
	}
	var preparing sync.WaitGroup
	slots := make(chan struct{}, installsAtOnce)
	for _, releases := range byPackage {
		slots <- struct{}{}
		preparing.Go(func() {
			defer func() { <-slots }()
			for _, release := range releases {
				release.problem = plan.prepare(ctx, release)
			}
		})
	}
	preparing.Wait()
	return plan
}

func (p *Plan) whySkip(server *registry.Server) string {
	for _, service := range server.Services {
		switch {
		case p.Registry.Services[service] == "":
			return cmp.Or(server.Skip, fmt.Sprintf("it requires a service (%s) that the registry's services do not start", service))
		case p.NoSandbox:
			// Its port could be that of the user's own database.
			return cmp.Or(server.Skip, fmt.Sprintf("it requires a service (%s), and those run only in the sandbox", service))
		}
	}
	return server.Skip
}

func (p *Plan) packageOf(release *Release) install.Package {
	return install.Package{Installer: release.Install, Name: release.Package, Version: release.Version, Cache: p.Cache}
}

func (p *Plan) prepare(ctx context.Context, release *Release) *result.Failure {
	if release.Install == registry.Local {
		release.command = release.Command
		return nil
	}
	if ctx.Err() != nil {
		return result.Stopped(ctx)
	}
	if release.Install == registry.Docker {
		if err := (sandbox.Options{Image: release.Package}).Available(); err != nil {
			return problem("it cannot be run", err)
		}
	}
	if p.Latest {
		version, err := p.packageOf(release).Latest(ctx)
		if err != nil {
			return problem("its newest version is not known", err)
		}
		release.Version = version
	}
	installed := p.packageOf(release)
	if !installed.Cached(ctx) {
		p.Installing(installed.Name, installed.Version)
		if err := installed.Install(ctx); err != nil {
			return problem("it could not be installed", err)
		}
	}
	if p.Scanner != nil {
		if err := installed.Scan(ctx, p.Scanner); err != nil {
			return problem("it did not pass the scan, and was not started", err)
		}
	}
	var err error
	if release.command, err = installed.Command(release.Command); err != nil {
		return problem("it cannot be started", err)
	}
	return nil
}

// problem gives a failure that says nothing of the server, so that its test has no verdict.
func problem(what string, err error) *result.Failure {
	failure := *result.AsFailure(err, result.KindConfig)
	failure.Kind, failure.Message = result.KindConfig, what+": "+failure.Message
	return &failure
}

// CheckSandbox returns an error if one of the servers needs a sandbox, and this machine has none.
func (o Options) CheckSandbox(servers []*registry.Server) error {
	if !o.NoSandbox && slices.ContainsFunc(servers, func(server *registry.Server) bool { return server.Install != registry.Docker }) {
		if err := (sandbox.Options{}).Available(); err != nil {
			return result.AsFailure(err, result.KindConfig).WithHint("on Linux, install bubblewrap; --no-sandbox runs the servers with all your rights")
		}
	}
	return nil
}

// Secrets returns the values of the secrets that the servers name.
func Secrets(servers []*registry.Server) (values []string) {
	for _, server := range servers {
		for _, name := range server.Secrets {
			values = append(values, os.Getenv(name))
		}
	}
	return values
}

// Resolve fills in the defaults for the registry at path, and makes the paths absolute.
func (o *Options) Resolve(path string) (err error) {
	o.Folder = filepath.Dir(path)
	o.Cache = cmp.Or(o.Cache, filepath.Join(host.StateDir(), "packages"))
	o.Logs = cmp.Or(o.Logs, filepath.Join(host.StateDir(), "compat-logs"))
	paths := []*string{&o.Folder, &o.Cache, &o.Logs}
	if o.Adapter != "" {
		paths = append(paths, &o.Adapter)
	}
	for _, path := range paths {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	o.Adapter = cmp.Or(o.Adapter, DefaultAdapter)
	return nil
}

// CheckSelection refuses a tier or a name that the registry does not know.
func CheckSelection(from *registry.Registry, tiers, names []string) error {
	var known []string
	for _, server := range from.Servers {
		known = append(known, server.Name)
	}
	return cmp.Or(allKnown("--tier", tiers, registry.Tiers, "tiers"), allKnown("--only", names, known, "servers"))
}

func allKnown(flag string, given, known []string, plural string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return result.Failf(result.KindConfig, "%s: %q is not known", flag, name).WithHint(suggest.Hint(name, known, plural))
		}
	}
	return nil
}
