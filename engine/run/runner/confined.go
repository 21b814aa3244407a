package runner

import "mcpe2e/engine/result"

// Confined reports whether the script runs under the narrow policy.
func (s *Scope) Confined() bool { return s.Run.Servers.Confinement != nil }

// ForScript must be applied to every error or warning that a script can read. Those may quote a
// server's URL or command line, whose credentials are masked for a confined script.
func ForScript[T any](s *Scope, value T) T {
	if s.Confined() {
		return result.MaskAll(s.Run.Masker, value)
	}
	return value
}

// RefuseIfConfined returns an error in a confined script. what completes "this script may not".
func (s *Scope) RefuseIfConfined(what string) error {
	if s.Confined() {
		return result.Failf(result.KindConfig, "this script may not %s", what)
	}
	return nil
}
