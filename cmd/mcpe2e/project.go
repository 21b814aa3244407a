package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/run/project"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/suggest"
)

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, view.Printable("note: "+fmt.Sprintf(format, args...)))
}

// findProject returns the project file of the working directory, or "", and keeps history and logins at its root.
func findProject() (string, error) {
	file, misnamed, err := project.Find(".")
	if misnamed != "" {
		note("%s is not read; a project file is called %s", misnamed, project.FileName)
	}
	host.KeepStateIn(filepath.Dir(file))
	return file, err
}

// useProjectHistory prepares a command that needs only the project's history.
func useProjectHistory(*cobra.Command, []string) error {
	_, err := findProject()
	return err
}

// chooseProject prepares a command that reaches a server. It stays in the working directory.
func (f *serverFlags) chooseProject(command *cobra.Command, _ []string) (err error) {
	if f.confine == "" {
		f.Project.File, err = findProject()
	}
	switch {
	case err != nil || !command.Flags().Changed("environment"):
		return err
	case f.confine != "":
		return errors.New("--environment cannot be used with --confine, which reads no project file")
	case f.Project.Environment == "": // An unset variable must not choose the default environment.
		return errors.New("--environment is empty")
	case f.Project.File == "":
		return fmt.Errorf("--environment: there is no %s in or above this folder", project.FileName)
	}
	return nil
}

// enterProject prepares a command that reads scripts. It moves to the project's root, from which test ids
// are spelt, respells the paths that were typed elsewhere, and applies the file's default flags.
func (f *scriptFlags) enterProject(command *cobra.Command, paths []string) (err error) {
	if err := f.chooseProject(command, paths); err != nil {
		return err
	}
	if f.confine == "" {
		noteOtherProjects(f.Project.File, paths)
	}
	if f.Project.File == "" {
		return nil
	}
	file, environment, err := f.Project.Open()
	if err != nil {
		return err
	}
	if f.origin, err = project.Enter(filepath.Dir(f.Project.File)); err != nil {
		return err
	}
	if host.KeepStateIn("."); f.origin != "." {
		note("paths are relative to the folder of %s", f.Project.File)
		f.respell(command.Flags())
	}
	f.Project.File = project.FileName
	return applyDefaults(command, file, environment)
}

// noteOtherProjects points out a path that lies in another project than the working directory does.
func noteOtherProjects(own string, paths []string) {
	for _, path := range paths {
		if other, _, _ := project.Find(path); other != "" && other != own {
			note("%s is not read, because the working directory is outside that project; run the command in %s", other, filepath.Dir(other))
			return
		}
	}
}

// pathPlaceholders are the words by which a flag's usage shows that its value is a path.
var pathPlaceholders = []string{"FILE", "DIR", "FOLDER", "PATH"}

// respell makes the flags that were typed in the origin mean the same at the root.
func (f *scriptFlags) respell(flags *pflag.FlagSet) {
	flags.Visit(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); !slices.Contains(pathPlaceholders, placeholder) {
			return
		}
		// A flag that holds text takes any value.
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			_ = list.Replace(f.fromOrigin(list.GetSlice()))
		} else {
			_ = flag.Value.Set(f.origin.Path(flag.Value.String()))
		}
	})
	if flags.Changed("server") {
		f.Servers.Folder = string(f.origin)
	}
	if name := f.Output.Baseline.Name; name != nil {
		info, err := os.Stat(f.origin.Path(*name))
		if strings.EqualFold(filepath.Ext(*name), ".json") || err == nil && !info.IsDir() {
			*name = f.origin.Path(*name)
		}
	}
	for i, harness := range f.Agents.Harnesses {
		line, isCommand := strings.CutPrefix(harness, "acp=")
		if words, err := serverconfig.SplitCommand(line); isCommand && err == nil {
			words[0] = servers.CommandIn(string(f.origin), words[0])
			f.Agents.Harnesses[i] = "acp=" + serverconfig.JoinCommand(words)
		}
	}
}

func (f *scriptFlags) fromOrigin(typed []string) (paths []string) {
	for _, path := range typed {
		paths = append(paths, f.origin.Path(path))
	}
	return paths
}

// settableFlags returns the flags of script run for which a project file may have defaults.
func settableFlags(root *cobra.Command) map[string]*pflag.Flag {
	settable := map[string]*pflag.Flag{}
	scriptRun, _, _ := root.Find([]string{"script", "run"}) // it exists
	scriptRun.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"help", "confine", "environment", "update-snapshots"}, flag.Name) && !flag.Hidden {
			settable[flag.Name] = flag
		}
	})
	return settable
}

func projectSchema(root *cobra.Command) (string, error) {
	var flags []project.FlagInfo
	for name, flag := range settableFlags(root) {
		_, usage := pflag.UnquoteUsage(flag)
		_, repeatable := flag.Value.(pflag.SliceValue)
		flags = append(flags, project.FlagInfo{Name: name, Usage: usage, IsBool: flag.Value.Type() == "bool", Repeatable: repeatable})
	}
	return project.Schema(flags)
}

// applyDefaults sets the flags that the command line leaves open. script list and script check take those
// that they share with script run, so that they see the same tests.
func applyDefaults(command *cobra.Command, file *project.Project, environment *project.Environment) error {
	settable := settableFlags(command.Root())
	all := slices.Clone(file.Flags)
	for _, name := range slices.Sorted(maps.Keys(file.Environments)) {
		all = append(all, file.Environments[name].Flags...)
	}
	for _, wanted := range all {
		if wanted.Value == "update-snapshots" {
			return wanted.Failf("flags cannot set %q, since no snapshot or contract could then fail", wanted.Value).WithHint("give it on the command line")
		}
		if settable[wanted.Value] == nil {
			return wanted.Failf("flags cannot set %q", wanted.Value).
				WithHint(suggest.Hint(strings.TrimLeft(wanted.Value, "-"), slices.Sorted(maps.Keys(settable)), "flags"))
		}
	}
	for _, wanted := range slices.Concat(environment.Flags, file.Flags) {
		// --json names a file for script run, and is a switch for script list.
		if flag := command.Flags().Lookup(wanted.Value); flag != nil && flag.Value.Type() == settable[wanted.Value].Value.Type() {
			if err := applyDefault(command.Flags(), flag, wanted); err != nil {
				return err
			}
		}
	}
	return nil
}

func applyDefault(flags *pflag.FlagSet, flag *pflag.Flag, wanted project.Flag) error {
	list, repeatable := flag.Value.(pflag.SliceValue)
	switch {
	case !repeatable && len(wanted.Values) != 1:
		return wanted.Failf("the flag %s takes one value", flag.Name)
	case flag.Changed && flag.Name == "var": // Each variable is a setting of its own, and the last value wins.
		return list.Replace(slices.Concat(wanted.Values, list.GetSlice()))
	case flag.Changed:
		return nil
	}
	for _, value := range wanted.Values {
		if err := flags.Set(flag.Name, value); err != nil {
			return wanted.Failf("%v", err)
		}
	}
	flag.Changed = true // An empty list overrides a weaker default too.
	return nil
}
