package script

import (
	"reflect"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"mcpe2e/engine/result"
)

// Holder is a Go value that keeps Starlark values. Freeze freezes those and then calls the holder's
// own Freeze method, which may run on several goroutines at once and must not call Freeze on a
// function that it holds: that never returns for a nested function that names itself.
type Holder interface{ Held() []starlark.Value }

// Freeze makes values safe to share between threads, with all that they reach: for a function,
// its captured variables, its defaults, and the globals that its file has so far. It only reads
// what is frozen already. Nil values are skipped.
//
// Starlark's own Freeze methods recurse without a guard through functions, so a nested function
// that names itself would overflow the Go stack, which ends the process. This walks the values
// itself instead, and sets the private flag of each container.
func Freeze(values ...starlark.Value) error {
	if listFlag == nil || dictFlag == nil || setFlag == nil || structFlag == nil {
		return result.Failf(result.KindScript, "internal error: this build's Starlark library keeps its frozen flags elsewhere")
	}
	f := freezer{seen: map[any]struct{}{}}
	for _, v := range values {
		f.add(v)
	}
	for len(f.pending) > 0 {
		last := len(f.pending) - 1
		v := f.pending[last]
		f.pending = f.pending[:last]
		f.visit(v)
	}
	for _, v := range f.foreign {
		v.Freeze()
	}
	return nil
}

type freezer struct {
	pending []starlark.Value
	seen    map[any]struct{}
	// foreign holds the values that freeze themselves.
	foreign []starlark.Value
}

// tupleID identifies a tuple, which as a slice cannot be a map key.
type tupleID struct {
	first  *starlark.Value
	length int
}

func (f *freezer) firstSight(id any) bool {
	before := len(f.seen)
	f.seen[id] = struct{}{}
	return len(f.seen) > before
}

func (f *freezer) add(v starlark.Value) {
	switch v := v.(type) {
	case nil, starlark.String, starlark.Int, starlark.Float, starlark.Bool, starlark.NoneType:
		return
	case starlark.Tuple:
		if len(v) == 0 || !f.firstSight(tupleID{&v[0], len(v)}) {
			return
		}
	default:
		if reflect.TypeOf(v).Kind() == reflect.Pointer && !f.firstSight(v) {
			return
		}
	}
	f.pending = append(f.pending, v)
}

// visit sets a container's flag before it iterates, since iterating an unfrozen one writes to it.
func (f *freezer) visit(v starlark.Value) {
	switch v := v.(type) {
	case *starlark.List:
		listFlag.set(v)
		for i := range v.Len() {
			f.add(v.Index(i))
		}
	case starlark.Tuple:
		for _, element := range v {
			f.add(element)
		}
	case *starlark.Dict:
		dictFlag.set(v)
		for key, value := range v.Entries() {
			f.add(key)
			f.add(value)
		}
	case *starlark.Set:
		setFlag.set(v)
		for element := range v.Elements() {
			f.add(element)
		}
	case *starlarkstruct.Struct:
		structFlag.set(v)
		for _, value := range v.Entries() {
			f.add(value)
		}
	case *starlarkstruct.Module:
		for _, member := range v.Members {
			f.add(member)
		}
	case *starlark.Builtin:
		f.add(v.Receiver())
	case *starlark.Function:
		f.visitFunction(v)
	default:
		if holder, ok := v.(Holder); ok {
			for _, held := range holder.Held() {
				f.add(held)
			}
		}
		f.foreign = append(f.foreign, v)
	}
}

func (f *freezer) visitFunction(fn *starlark.Function) {
	for i := range fn.NumParams() {
		f.add(fn.ParamDefault(i))
	}
	for i := range fn.NumFreeVars() {
		_, captured := fn.FreeVar(i)
		f.add(captured)
	}
	// Skipping a sealed file keeps a call of parallel from walking every row of the file's data.
	if run := instanceOf(fn); (run == nil || !run.sealed.Load()) && f.firstSight(fn.Module()) {
		for _, global := range fn.Globals() {
			f.add(global)
		}
	}
}

// frozenFlag is the way to a container's private flag, as reflect's FieldByIndex takes it.
type frozenFlag []int

var (
	listFlag   = findFlag[starlark.List]("frozen")
	dictFlag   = findFlag[starlark.Dict]("ht", "frozen")
	setFlag    = findFlag[starlark.Set]("ht", "frozen")
	structFlag = findFlag[starlarkstruct.Struct]("frozen")
)

// findFlag gives nil unless the named fields lead to a bool.
func findFlag[Container any](names ...string) frozenFlag {
	var flag frozenFlag
	within := reflect.TypeFor[Container]()
	for _, name := range names {
		field, ok := within.FieldByName(name)
		if !ok {
			return nil
		}
		flag, within = append(flag, field.Index...), field.Type
	}
	if within.Kind() != reflect.Bool {
		return nil
	}
	return flag
}

func (flag frozenFlag) set(container starlark.Value) {
	frozen := (*bool)(reflect.ValueOf(container).Elem().FieldByIndex(flag).Addr().UnsafePointer())
	if !*frozen {
		*frozen = true
	}
}
