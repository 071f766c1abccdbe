// Package concrete names the types that a saved notebook may hold inside interfaces, so that they can be made again.
// The names are stored in users' files, and never change.
package concrete

import "reflect"

var (
	types = map[string]reflect.Type{}
	names = map[reflect.Type]string{}
)

// Register names the type of a value. It is for init functions.
func Register(name string, value any) {
	types[name], names[reflect.TypeOf(value)] = reflect.TypeOf(value), name
}

// Name returns the name of a type, or "".
func Name(t reflect.Type) string { return names[t] }

// Type returns the type of a name, or nil.
func Type(name string) reflect.Type { return types[name] }
