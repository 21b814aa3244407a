package script

import (
	"reflect"
	"slices"

	"go.starlark.net/starlark"
)

// Frame is a call of one of a user's functions, or a file's top level, with its variables.
type Frame struct {
	Function *starlark.Function
	// Locals holds the parameters, the variables assigned so far, and those captured from enclosing functions.
	Locals starlark.StringDict
}

// FrameRecorder keeps the variables of a thread's calls, which the interpreter discards as an error unwinds them.
type FrameRecorder struct{ calls []recordedCall }

type recordedCall struct {
	depth    int
	function *starlark.Function
	names    []string
	values   []starlark.Value
}

// RecordFrames makes t record its variables before every step. That slows computation several times, so it is for debugging.
func (t *Thread) RecordFrames() *FrameRecorder {
	recorder, checkLimits := &FrameRecorder{}, t.thread.OnMaxSteps
	t.thread.OnMaxSteps = func(thread *starlark.Thread) {
		recorder.record(thread)
		checkLimits(thread)
		thread.SetMaxExecutionSteps(thread.Steps + 1)
	}
	t.thread.SetMaxExecutionSteps(1)
	return recorder
}

func (r *FrameRecorder) record(thread *starlark.Thread) {
	frame, depth := thread.DebugFrame(0), thread.CallStackDepth()
	function := frame.Callable().(*starlark.Function) // only a Starlark function takes steps
	for len(r.calls) > 0 && r.calls[len(r.calls)-1].depth > depth {
		r.calls = r.calls[:len(r.calls)-1]
	}
	if len(r.calls) == 0 || r.calls[len(r.calls)-1].depth < depth {
		r.calls = append(r.calls, recordedCall{depth: depth})
	}
	call := &r.calls[len(r.calls)-1]
	if call.function != function {
		call.function, call.names, call.values = function, make([]string, frame.NumLocals()), make([]starlark.Value, frame.NumLocals())
	}
	for i := range call.values {
		binding, value := frame.Local(i)
		call.names[i], call.values[i] = binding.Name, value
	}
}

// Frames returns the calls as they were at the thread's latest step, outermost first, without those of the standard library.
func (r *FrameRecorder) Frames() (frames []Frame) {
	for _, call := range r.calls {
		if isStd(call.function.Position().Filename()) {
			continue
		}
		locals := starlark.StringDict{}
		for i := range call.function.NumFreeVars() {
			if binding, value := call.function.FreeVar(i); value != nil {
				locals[binding.Name] = value
			}
		}
		// A comprehension's variable is a later local that may share a name with one of the function's own, which must win.
		for i, value := range slices.Backward(call.values) {
			if value = contentOfCell(value); value != nil {
				locals[call.names[i]] = value
			}
		}
		frames = append(frames, Frame{Function: call.function, Locals: locals})
	}
	return frames
}

// contentOfCell unwraps a variable that a nested function captures. The interpreter keeps such a
// variable in a private type, which its debugging API returns as it is.
func contentOfCell(value starlark.Value) starlark.Value {
	if value == nil || value.Type() != "cell" {
		return value
	}
	field := reflect.ValueOf(value).Elem().Field(0)
	content, _ := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(starlark.Value)
	return content
}
