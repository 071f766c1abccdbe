// Package table is the registry that the generated packages fill.
package table

// A Kind says what a symbol is, and so what its value holds.
type Kind uint8

// The kinds of symbol.
const (
	Func           Kind = iota // the function
	Var                        // a pointer to the variable
	Type                       // a nil pointer to the type
	Const                      // the typed constant
	UntypedBool                // the constant, as a bool
	UntypedInt                 // the constant in decimal, as a string
	UntypedRune                // as UntypedInt
	UntypedFloat               // the constant as an exact fraction or hexadecimal literal, as a string
	UntypedString              // the constant, as a string
	Generic                    // nil: compiled code cannot be instantiated
	YaegiInterface             // a nil pointer to the struct through which yaegi implements an interface
)

// A Symbol is an exported name of a package.
type Symbol struct {
	Name  string
	Kind  Kind
	Value any
}

// A Doc is the help for a package (whose Name is empty), a symbol, or a field or method ("Type.Member").
type Doc struct {
	Name, Declaration, Text string
}

// A Package is a compiled package. Its symbols and docs are sorted by name.
type Package struct {
	Path, Name string
	Symbols    []Symbol
	Docs       []Doc
}

// Packages holds every package, by import path.
var Packages = map[string]*Package{}

// Add registers a package.
func Add(p *Package) { Packages[p.Path] = p }
