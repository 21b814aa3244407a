// Package record collects what a test does, for its report: its calls, checks, steps, warnings and output.
package record

import (
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
)

// Recorder takes note of what a script does: for a test's report, or for a load's figures.
// It is safe for concurrent use.
type Recorder interface {
	// Observer watches the requests that this recorder's scope makes on a connection.
	Observer(*servers.Connection) *wire.Observer
	// Called notes a request that the script asked for. kind is "" where it went well.
	Called(call Called)
	Checked()
	Step(name string)
	Warn(result.Warning)
	Print(line string)
}

// Called is the outcome of a request.
type Called struct {
	// ToolOn is the connection where the request was a call of a tool.
	ToolOn *servers.Connection
	// Name is the tool, or else the method.
	Name string
	Took time.Duration
	// FirstProgress is how long the first progress notification took, or 0 if none came.
	FirstProgress time.Duration
	Kind          result.Kind
	// Expected is set where the script asked for the error, or chose to look at it itself.
	Expected bool
	// Tolerated adds that the script had not asked for it.
	Tolerated bool
	// Message is the error's.
	Message string
	// Arguments may be a buffer that the next request reuses.
	Arguments []byte
}
