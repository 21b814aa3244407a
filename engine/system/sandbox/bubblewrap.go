package sandbox

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

const (
	// These are paths inside. The binary keeps its name, by which tests tell it from their own.
	selfInside   = "/run/mcpe2e/mcpe2e"
	bridgeInside = "/run/mcpe2e/bridge"
	// nobody is the server's user, since the likes of PostgreSQL refuse to be root.
	nobody = "65534"
	// mostHops bounds a chain of links and interpreters.
	mostHops = 16
)

// systemPaths are what programs need of the system. Most of /etc is left out, as it may hold credentials.
var systemPaths = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store
	/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/localtime /etc/os-release
	/etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust /etc/fonts /etc/mime.types`)

func isolation() []string {
	args := []string{"--unshare-all", "--unshare-user", "--uid", nobody, "--gid", nobody, "--cap-drop", "ALL", "--die-with-parent", "--new-session"}
	for _, path := range systemPaths {
		args = append(args, "--ro-bind-try", path, path)
	}
	// The server is its starter to the kernel, which lets root change settings without any capability.
	return append(args, "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev")
}

var bubblewrapWorks = sync.OnceValue(func() error {
	output, err := exec.Command("bwrap", append(isolation(), "true")...).CombinedOutput()
	if err == nil {
		return nil
	}
	return result.Failf(result.KindConfig, "there is no sandbox here: %s", cmp.Or(strings.TrimSpace(string(output)), err.Error())).
		WithHint("on Linux, install bubblewrap and allow it to create user namespaces; on other systems, name a Docker image")
})

// bubblewrap gives the process that holds the command. bridge is the socket of a published port, or "".
func bubblewrap(o Options, command []string, variables map[string]string, bridge string) (proc.Spec, error) {
	self, err := os.Executable()
	if err != nil {
		return proc.Spec{}, err
	}
	path := cmp.Or(variables["PATH"], os.Getenv("PATH"))
	program, err := lookPath(command[0], path)
	if err != nil {
		return proc.Spec{}, err
	}
	folder, readable := Home, slices.Concat(programFiles(program, path), o.Read)
	if !o.Scratch {
		if folder, err = workingFolder(); err != nil {
			return proc.Spec{}, err
		}
		readable = append(readable, folder)
	}

	args := isolation()
	if o.Network {
		args = append(args, "--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf")
	}
	for _, scratch := range []string{"/tmp", "/dev/shm", Home} {
		args = append(args, "--size", strconv.Itoa(o.MemoryMB<<20), "--tmpfs", scratch)
	}
	for _, path := range outermost(readable) {
		args = append(args, "--ro-bind", path, path)
	}
	for _, path := range o.Write {
		args = append(args, "--bind", path, path)
	}
	bridged := 0
	if bridge != "" {
		args, bridged = append(args, "--ro-bind", bridge, bridgeInside), o.Publish
	}
	args = append(args, "--ro-bind", self, selfInside, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder,
		selfInside, InsideName, strconv.Itoa(bridged))
	command = append([]string{program}, command[1:]...)
	if o.Proxy {
		// The proxy takes a single word for a command line, which would split a path with spaces.
		command = append([]string{selfInside, "proxy", "--http", strconv.Itoa(o.Publish), "--inherit-env", "--", "/bin/sh", "-c", `exec "$@"`, "server"}, command...)
	}
	args = append(args, WithSetup(o.Setup, command)...)

	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + Home, "USER=nobody", "LANG=C.UTF-8"}
	if len(o.Setup) > 0 {
		env = append(env, exportsVariable)
	}
	for name, value := range variables {
		env = append(env, VariablePrefix+name+"="+value)
	}
	return proc.Spec{Command: "bwrap", Args: args, Env: env}, nil
}

// workingFolder refuses one that would show the server the user's whole home.
func workingFolder() (string, error) {
	folder, err := os.Getwd()
	if home, _ := os.UserHomeDir(); err == nil && within(home, folder) {
		err = fmt.Errorf("the working folder %s holds your home, which the server must not read; start it in another", folder)
	}
	return folder, err
}

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// outermost drops the paths that another, or the system's, already shows.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !slices.ContainsFunc(slices.Concat(systemPaths, kept), func(shown string) bool { return within(path, shown) }) {
			kept = append(kept, path)
		}
	}
	return kept
}

func lookPath(name, path string) (string, error) {
	folders := filepath.SplitList(path)
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		if absolute, err := filepath.Abs(filepath.Join(folder, name)); err == nil {
			if _, err := exec.LookPath(absolute); err == nil {
				return absolute, nil
			}
		}
	}
	return "", fmt.Errorf("cannot start %q: there is no such program", name)
}

// programFiles lists what a program needs in order to start: itself, what it links to and its interpreter.
// One in a bin folder brings that folder and the libraries beside it, as Node.js and Python need.
func programFiles(program, path string) (files []string) {
	for hops := 0; program != "" && hops < mostHops; hops++ {
		files = append(files, program)
		if folder := filepath.Dir(program); filepath.Base(folder) == "bin" {
			for _, name := range []string{"bin", "lib", "lib64", "pyvenv.cfg"} {
				if beside := filepath.Join(filepath.Dir(folder), name); exists(beside) {
					files = append(files, beside)
				}
			}
		}
		// With a long path, the scripts of a Python environment start through sh, and so do not name their Python.
		if python := filepath.Join(filepath.Dir(program), "python"); hops == 0 && program != python && exists(filepath.Join(python, "../../pyvenv.cfg")) {
			files = append(files, programFiles(python, path)...)
		}
		switch target, err := os.Readlink(program); {
		case err != nil:
			program = interpreter(program, path)
		case filepath.IsAbs(target):
			program = target
		default:
			program = filepath.Join(filepath.Dir(program), target)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !exists(file) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// interpreter gives the program that a script's #! line names, or "".
func interpreter(script, path string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	line, isScript := strings.CutPrefix(string(first), "#!")
	for _, word := range strings.Fields(line) {
		if isScript && filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") {
			found, _ := lookPath(word, path)
			return found
		}
	}
	return ""
}
