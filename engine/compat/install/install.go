// Package install fetches servers' packages into a cache, without running any of their code.
package install

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/proc"
)

const (
	// marker holds the package's stamp. It is written last, so a folder without it is a broken install.
	marker = ".installed"
	// patience bounds one command of a package manager or scanner.
	patience = 15 * time.Minute
	// LatestImage is the one version that is never taken from the cache.
	LatestImage = "latest"
)

// Package is one version of a package, and its place in the cache.
type Package struct {
	Installer     registry.Installer
	Name, Version string
	// Cache is an absolute path.
	Cache string
}

// Folder holds the package with all that it depends on.
func (p Package) Folder() string {
	return filepath.Join(p.Cache, string(p.Installer), strings.NewReplacer("/", "+", ":", "+").Replace(p.Name)+"@"+p.Version)
}

// Image is the package's name to Docker.
func (p Package) Image() string { return p.Name + ":" + p.Version }

// Cached reports whether Install has nothing to do.
func (p Package) Cached(ctx context.Context) bool {
	if p.Installer == registry.Docker {
		_, err := run(ctx, "", nil, "docker", "image", "inspect", p.Image())
		return err == nil && p.Version != LatestImage
	}
	stamp, err := os.ReadFile(filepath.Join(p.Folder(), marker))
	return err == nil && string(stamp) == p.stamp()
}

// stamp names what an install cannot outlive. A Python environment works only in its own folder, and with its own Python.
func (p Package) stamp() string {
	if p.Installer != registry.Pip {
		return ""
	}
	python, _ := filepath.EvalSymlinks(filepath.Join(p.Programs(), "python")) // One that has gone gives another stamp.
	return p.Folder() + "\n" + python
}

// Install fetches the package. Building one runs its code, so npm runs no scripts and takes nothing from Git, and pip takes only wheels.
func (p Package) Install(ctx context.Context) error {
	folder := p.Folder()
	commands := map[registry.Installer][][]string{
		registry.Npx: {{"npm", "install", "--prefix", folder, "--ignore-scripts", "--allow-git=none", "--no-audit", "--no-fund", "--save-exact", "--", p.Name + "@" + p.Version}},
		registry.Pip: {
			{"python3", "-m", "venv", folder},
			{filepath.Join(folder, "bin", "pip"), "install", "--quiet", "--only-binary", ":all:", "--", p.Name + "==" + p.Version},
		},
		registry.Docker: {{"docker", "pull", "--quiet", p.Image()}},
	}
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := host.MakeFolder(folder, 0o777); err != nil {
		return err
	}
	for _, command := range commands[p.Installer] {
		if _, err := run(ctx, "", nil, command...); err != nil {
			return err
		}
	}
	if err := markBundledPrograms(folder); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, marker), []byte(p.stamp()), 0o666)
}

// markBundledPrograms makes executable the programs that wheels carry. Their launchers would do that on
// their first start, but a sandbox gives them the folder read-only.
func markBundledPrograms(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	programs, _ := fs.Glob(root.FS(), "lib/python*/site-packages/*/bin/*") // The pattern is well formed.
	for _, program := range programs {
		if err := root.Chmod(program, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Latest asks the package's index for its newest version.
func (p Package) Latest(ctx context.Context) (version string, err error) {
	switch p.Installer {
	case registry.Npx:
		version, err = run(ctx, "", nil, "npm", "view", "--", p.Name, "version")
	case registry.Pip:
		var report string
		report, err = run(ctx, "", nil, "python3", "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--no-deps",
			"--only-binary", ":all:", "--break-system-packages", "--report", "-", "--", p.Name)
		version = gjson.Get(report, "install.0.metadata.version").String()
	default:
		version = LatestImage
	}
	if version = strings.TrimSpace(version); err == nil && !p.Installer.IsExact(version) {
		err = result.Failf(result.KindConfig, "its index gives %q as the newest version", result.Shorten(version, 80))
	}
	return version, err
}

// Scan runs a scanner in the package's folder. Any exit code but 0 is a finding.
func (p Package) Scan(ctx context.Context, scanner []string) error {
	if err := host.MakeFolder(p.Folder(), 0o777); err != nil {
		return err
	}
	_, err := run(ctx, p.Folder(), map[string]string{
		"MCPE2E_INSTALLER": string(p.Installer), "MCPE2E_PACKAGE": p.Name, "MCPE2E_PACKAGE_VERSION": p.Version,
	}, scanner...)
	return err
}

// run gives a command's output. Its failure holds the last lines of both streams.
func run(ctx context.Context, folder string, env map[string]string, command ...string) (string, error) {
	const shownLines = 15
	ctx, cancel := context.WithTimeoutCause(ctx, patience, result.Failf(result.KindTimeout, "%s did not end within %s", command[0], patience))
	defer cancel()
	var output bytes.Buffer
	process, err := proc.Start(proc.Spec{Command: command[0], Args: command[1:], Env: proc.Environ(true, env), Dir: folder, Stdout: &output})
	if err != nil {
		return "", err
	}
	defer process.Stop()
	select {
	case <-ctx.Done():
		return "", result.Stopped(ctx)
	case <-process.Done():
	}
	if process.ExitCode() == 0 {
		return output.String(), nil
	}
	failure := result.Failf(result.KindConfig, "%s %s", filepath.Base(command[0]), process.ExitText())
	lines := strings.FieldsFunc(output.String(), func(r rune) bool { return r == '\n' })
	failure.Stderr = slices.Concat(lines[max(len(lines)-shownLines, 0):], process.Stderr())
	return "", failure
}
