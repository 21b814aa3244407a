package api

import (
	"fmt"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/engine/script"
)

// Type declares a kind of value with fields and methods, which wraps a Go value of type T.
type Type[T any] struct {
	Name    string
	Doc     string
	Fields  []Field[T]
	Methods []Method[T]
	// Truth, Show, Held and Frozen are optional. Held and Frozen are as script.Holder asks.
	Truth  func(T) bool
	Show   func(T) string
	Held   func(T) []starlark.Value
	Frozen func(T)
	// Heeded, where set, says that the script has dealt with the failure for which a false value stands.
	Heeded func(value T, checks int) bool

	once     sync.Once
	builtins map[string]*starlark.Builtin
}

// Field declares an attribute.
type Field[T any] struct {
	Name string
	Doc  string
	Get  func(T) (starlark.Value, error)
}

// Plain declares an attribute that cannot fail.
func Plain[T any, V starlark.Value](name, doc string, get func(T) V) Field[T] {
	return Field[T]{Name: name, Doc: doc, Get: func(value T) (starlark.Value, error) { return get(value), nil }}
}

// Method declares a function of a value.
type Method[T any] struct {
	Name    string
	Params  string
	Returns string
	Doc     string
	Example string
	Run     func(T, *Call) (starlark.Value, error)
}

// TypeDoc is what the reference shows of a Type. Its functions have no Run.
type TypeDoc struct {
	Name, Doc string
	// Extends names an earlier type whose fields and methods this one has too.
	Extends string
	Fields  []FieldDoc
	Methods []*Func
}

// FieldDoc is what the reference shows of a Field.
type FieldDoc struct{ Name, Doc string }

// Describe gives the type's part of the reference.
func (t *Type[T]) Describe() TypeDoc {
	doc := TypeDoc{Name: t.Name, Doc: t.Doc}
	for _, field := range t.Fields {
		doc.Fields = append(doc.Fields, FieldDoc{field.Name, field.Doc})
	}
	for _, method := range t.Methods {
		doc.Methods = append(doc.Methods, &Func{Name: method.Name, Params: method.Params, Returns: method.Returns, Doc: method.Doc, Example: method.Example})
	}
	return doc
}

// New wraps a value.
func (t *Type[T]) New(value T) *Object[T] { return &Object[T]{Value: value, kind: t} }

// Of reads an argument of this type.
func (t *Type[T]) Of(a Arg) T {
	value, ok := Unwrap[T](a.Value)
	if !ok && a.Given() {
		a.Reject("a " + t.Name)
	}
	return value
}

// Unwrap gives the Go value inside an Object of type T.
func Unwrap[T any](value starlark.Value) (wrapped T, ok bool) {
	if object, ok := value.(*Object[T]); ok {
		return object.Value, true
	}
	return wrapped, false
}

func (t *Type[T]) bindMethods() {
	t.builtins = map[string]*starlark.Builtin{}
	for _, method := range t.Methods {
		signature := newSignature(t.Name+"."+method.Name, method.Params)
		t.builtins[method.Name] = starlark.NewBuiltin(method.Name, func(thread *starlark.Thread, bound *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			receiver := bound.Receiver().(*Object[T]).Value
			return signature.invoke(thread, args, kwargs, func(c *Call) (starlark.Value, error) { return method.Run(receiver, c) })
		})
	}
}

// Object is a Starlark value of a declared Type. It equals only itself.
type Object[T any] struct {
	Value T
	kind  *Type[T]
}

var _ script.Holder = (*Object[int])(nil)

// Type implements starlark.Value.
func (o *Object[T]) Type() string { return o.kind.Name }

// Hash implements starlark.Value. Objects are few, so one hash serves a whole type.
func (o *Object[T]) Hash() (uint32, error) { return starlark.String(o.kind.Name).Hash() }

// Truth implements starlark.Value.
func (o *Object[T]) Truth() starlark.Bool {
	return starlark.Bool(o.kind.Truth == nil || o.kind.Truth(o.Value))
}

// Unheeded implements script.Outcome.
func (o *Object[T]) Unheeded(checks int) bool {
	return !bool(o.Truth()) && (o.kind.Heeded == nil || !o.kind.Heeded(o.Value, checks))
}

func (o *Object[T]) String() string {
	if o.kind.Show != nil {
		return o.kind.Show(o.Value)
	}
	return fmt.Sprintf("<%s with .%s>", o.kind.Name, strings.Join(o.AttrNames(), ", ."))
}

// Held implements script.Holder.
func (o *Object[T]) Held() []starlark.Value {
	if o.kind.Held == nil {
		return nil
	}
	return o.kind.Held(o.Value)
}

// Freeze implements starlark.Value.
func (o *Object[T]) Freeze() {
	if o.kind.Frozen != nil {
		o.kind.Frozen(o.Value)
	}
}

// Attr implements starlark.HasAttrs.
func (o *Object[T]) Attr(name string) (starlark.Value, error) {
	for i := range o.kind.Fields {
		if field := &o.kind.Fields[i]; field.Name == name {
			return field.Get(o.Value)
		}
	}
	o.kind.once.Do(o.kind.bindMethods)
	if method, ok := o.kind.builtins[name]; ok {
		return method.BindReceiver(o), nil
	}
	return nil, noSuchAttr(o.kind.Name, name, o.AttrNames())
}

// AttrNames implements starlark.HasAttrs.
func (o *Object[T]) AttrNames() (names []string) {
	for _, field := range o.kind.Fields {
		names = append(names, field.Name)
	}
	for _, method := range o.kind.Methods {
		names = append(names, method.Name)
	}
	return names
}
