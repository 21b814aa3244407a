package install

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/result"
)

// Programs is the folder of the commands that the package installed.
func (p Package) Programs() string {
	if p.Installer == registry.Npx {
		return filepath.Join(p.Folder(), "node_modules", ".bin")
	}
	return filepath.Join(p.Folder(), "bin")
}

// Command gives the words that start the installed package, for those that a registry spells.
// None means its own program, and so does a launcher with its name, which would fetch it again.
func (p Package) Command(spelt []string) ([]string, error) {
	rest, launched := p.afterLauncher(spelt)
	switch {
	case p.Installer == registry.Docker:
		return rest, nil
	case len(spelt) > 0 && !launched:
		if own := filepath.Join(p.Programs(), spelt[0]); exists(own) {
			return append([]string{own}, spelt[1:]...), nil
		}
		return spelt, nil
	}
	program, _, _ := strings.Cut(path.Base(p.Name), "[")
	if p.Installer == registry.Npx {
		manifest, _ := os.ReadFile(filepath.Join(p.Folder(), "node_modules", p.Name, "package.json")) // Without one, there is no program below.
		if declared := gjson.GetBytes(manifest, "bin"); declared.IsObject() && !declared.Map()[program].Exists() {
			names := slices.Sorted(maps.Keys(declared.Map()))
			if len(names) != 1 {
				return nil, result.Failf(result.KindConfig, "%s has the programs %s", p.Name, strings.Join(names, ", ")).WithHint("name one with command:")
			}
			program = path.Base(names[0])
		}
	}
	own := filepath.Join(p.Programs(), program)
	if !exists(own) {
		return nil, result.Failf(result.KindConfig, "%s has no program named %s", p.Name, program).WithHint("name one of " + p.Programs() + " with command:")
	}
	return append([]string{own}, rest...), nil
}

// afterLauncher gives what follows the package in the likes of "npx -y PACKAGE@1 ARGS", or else all the words.
func (p Package) afterLauncher(words []string) (rest []string, launched bool) {
	if len(words) == 0 || !slices.Contains([]string{"npx", "uvx", "pipx", "docker"}, words[0]) {
		return words, false
	}
	at := slices.IndexFunc(words, func(word string) bool {
		version, named := strings.CutPrefix(word, p.Name)
		return named && (version == "" || strings.ContainsAny(version[:1], "@=:"))
	})
	return words[at+1:], at >= 0
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
