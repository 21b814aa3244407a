// Package version says which mcpe2e this is.
package version

import "runtime/debug"

// stamped is set by the linker in a release build.
var stamped string

// Current gives the release, or else what Go knows of the source that was built.
func Current() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
