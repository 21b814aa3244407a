package view

// Environment returns the name of a project's environment as reports show it.
func Environment(name string, readOnly bool) string {
	if readOnly {
		return Brief(name, 60) + " (read-only)"
	}
	return Brief(name, 60)
}
