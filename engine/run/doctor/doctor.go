// Package doctor checks that a machine and a folder are ready for testing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/system/host"
)

// Level says how much a finding matters.
type Level string

// A Note concerns only some tests. Broken stops those that need the thing.
const (
	Fine   Level = "ok"
	Note   Level = "note"
	Broken Level = "broken"
)

// Finding is the outcome of one check.
type Finding struct {
	Level           Level
	Subject, Detail string
}

// launchers start the servers that registries publish.
var launchers = []struct{ command, serves string }{{"npx", "npm"}, {"uvx", "PyPI"}, {"docker", "container"}}

// Examine makes every check. The only server that it starts is the demo.
func Examine(ctx context.Context, options servers.Options, masker *result.Masker) []Finding {
	findings := []Finding{demoServer(ctx), temporaryFolder(), scripts()}
	findings = append(findings, configuredServers(options, masker)...)
	for _, launcher := range launchers {
		if path, err := exec.LookPath(launcher.command); err == nil {
			findings = append(findings, Finding{Fine, launcher.command, path})
		} else {
			findings = append(findings, Finding{Note, launcher.command, "not on the PATH; only " + launcher.serves + " servers need it"})
		}
	}
	return append(findings, openFiles()...)
}

func judged(subject, detail string, err error) Finding {
	if err != nil {
		return Finding{Broken, subject, err.Error()}
	}
	return Finding{Fine, subject, detail}
}

func demoServer(ctx context.Context) Finding {
	var offer inspect.Offer
	server, err := servers.Demo()
	if err == nil {
		offer, err = inspect.Server(ctx, server.Config)
	}
	return judged("demo server", fmt.Sprintf("started, and listed %d tools at revision %s", len(offer.Tools), offer.Protocol), err)
}

func temporaryFolder() Finding {
	folder, err := os.MkdirTemp("", "mcpe2e-")
	if err == nil {
		err = errors.Join(host.Create(filepath.Join(folder, "probe"), "some bytes"), os.RemoveAll(folder))
	}
	return judged("temporary folder", os.TempDir()+" can be written", err)
}

func scripts() Finding {
	files, err := testfiles.Discover(nil)
	if err == nil && len(files) == 0 {
		return Finding{Note, "scripts", "no *" + testfiles.Suffix + " below this folder; mcpe2e init writes one"}
	}
	return judged("scripts", fmt.Sprintf("%d below this folder; mcpe2e script check reads them", len(files)), err)
}

func configuredServers(options servers.Options, masker *result.Masker) (findings []Finding) {
	path := options.Config()
	if path == "" && options.Project.File == "" {
		return []Finding{{Note, "server config", "none in this folder; only servers that scripts use by name need one"}}
	}
	all, err := options.Project.Servers(masker)
	if options.Project.File != "" {
		findings = append(findings, judged("project file", options.Project.File, err))
	}
	if path != "" {
		listed, err := servers.ReadConfig(host.NewGate(host.AllowAll), masker, path)
		all, findings = append(all, listed...), append(findings, judged("server config", path, err))
	}
	for _, server := range all {
		err := server.Err
		if err == nil && server.Config.IsStdio() {
			_, err = exec.LookPath(strings.TrimSpace(server.Config.Command))
		}
		findings = append(findings, judged("server "+server.Name, server.Config.Target()+" (not contacted; try it with mcpe2e inspect "+server.Name+")", err))
		for _, warning := range server.Warnings {
			findings = append(findings, Finding{Note, "server " + server.Name, warning})
		}
	}
	return findings
}
