package compat

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"

	"mcpe2e/engine/script/emit"
)

const (
	// Script is the name under which a plan runs.
	Script = "@std/compat_run.star"
	// DefaultAdapter registers servers in ContextForge.
	DefaultAdapter = "@std/contextforge.star"
)

// Library returns the stdlib with the plan's Script in it.
func (p *Plan) Library(stdlib fs.FS) (fs.FS, error) { return p.library(stdlib, p.targets()) }

func (p *Plan) library(stdlib fs.FS, targets []target) (fs.FS, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	script := fmt.Appendf(nil, "load(\"@std/compat.star\", \"define\")\nload(%s, \"register\")\n\n", emit.String(p.Adapter))
	for _, target := range targets {
		encoded, err := json.Marshal(target)
		if err != nil {
			return nil, err
		}
		script = fmt.Appendf(script, "define(json.decode(%s), register, %s)\n", emit.String(string(encoded)), emit.String(self))
	}
	return library{stdlib, script}, nil
}

type library struct {
	fs.FS
	script []byte
}

// ReadFile is what fs.ReadFile calls, and so how the compiler reads.
func (l library) ReadFile(name string) ([]byte, error) {
	if name == path.Base(Script) {
		return l.script, nil
	}
	return fs.ReadFile(l.FS, name)
}
