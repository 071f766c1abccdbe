// Package front turns a cell into a checked Go program.
//
// A [Table] holds a notebook's live declarations. Each cell becomes a package main of its own that has the cell's
// declarations, the older ones that it needs, and those that depend on what it redefines. So its cost does not grow
// with the notebook. The statements form one function, and their variables become package-level ones.
package front

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// A Table is the state of a notebook as the type checker sees it. It is not safe for concurrent use.
type Table struct {
	Sources  *source.Set
	Library  *library.Library
	Registry *mirror.Registry

	loader *loader
	names  scope
	serial int // makes up names
}

// A scope is what the notebook's names stand for. A cell works on a copy, which replaces the table's if it compiles.
type scope struct {
	entries map[string]*entry   // a method is "Type.Method"
	imports map[string]string   // package name to import path
	dots    []string            // the paths imported with a dot
	user    map[string]*Package // the versions of the user's packages that the entries were checked against
}

func (s scope) clone() scope {
	return scope{maps.Clone(s.entries), maps.Clone(s.imports), slices.Clone(s.dots), s.user}
}

// An entry is a declaration or a variable. Only a group of constants has several names.
type entry struct {
	// A declaration is parsed again for each cell that needs it.
	span     source.Span
	keyword  string            // what goes before the span of a type taken from a group
	packages map[int]string    // the import path of the package named at each offset
	aliasOf  string            // for an alias of a type with a plain name
	receiver string            // for a method, its type, which it may name by an alias
	help     map[string]Symbol // for each of its names

	variable *Variable

	// instance keeps an instance of a generic function or type compiled, since closures and values may still call it.
	instance *instance

	uses     []string // the names that it needs in order to be used
	bodyUses []string // those that it also needs in order to be compiled
}

func (e *entry) mentions(name string) bool {
	return slices.Contains(e.uses, name) || slices.Contains(e.bodyUses, name)
}

// A Variable is a variable declared at the top level of a cell.
type Variable struct {
	Name    string
	Storage string // its name in programs; a new one for each change of type
	Type    types.Type
	layout  mirror.Key
	cell    *source.Text // where it got its type
}

// Context is the storage of the predeclared ctx.
const Context = "ctx" + mark + mark

// mark encloses the part of a made-up name that messages leave out. Source code cannot contain it.
const mark = "\x00"

// NewTable returns an empty table. The user's packages are looked for in dir and then in the working folder.
func NewTable(dir string) *Table {
	t := &Table{Sources: source.NewSet(), names: scope{entries: map[string]*entry{}, imports: map[string]string{}}}
	t.loader = newLoader(t.Sources, dir)
	t.Library = t.loader.library
	t.Registry = mirror.NewRegistry(t.Library, t.Sources)
	return t
}

// Variables returns the live variables, sorted by name.
func (t *Table) Variables() []*Variable {
	var list []*Variable
	for _, name := range slices.Sorted(maps.Keys(t.names.entries)) {
		if v := t.names.entries[name].variable; v != nil {
			list = append(list, v)
		}
	}
	return list
}

// Stores reports whether a live variable has the given storage.
func (t *Table) Stores(storage string) bool {
	name, _, _ := strings.Cut(storage, mark)
	e := t.names.entries[name]
	return e != nil && e.variable != nil && e.variable.Storage == storage
}

// Declares reports whether a function, or a method "Type.Method", is live.
func (t *Table) Declares(name string) bool { return t.names.declares(name) }

func (s scope) declares(name string) bool {
	e := s.entries[name]
	return e != nil && e.variable == nil
}

// dependents adds to dirty every name that has to be checked again because one in it has changed.
func (s scope) dependents(dirty map[string]bool) {
	if len(dirty) == 0 {
		return
	}
	users := map[string][]string{}
	for name, e := range s.entries {
		for _, used := range slices.Concat(e.uses, e.bodyUses) {
			users[used] = append(users[used], name)
		}
	}
	for queue := slices.Collect(maps.Keys(dirty)); len(queue) > 0; queue = queue[1:] {
		affected := users[queue[0]]
		if receiver, _, isMethod := strings.Cut(queue[0], "."); isMethod {
			affected = append(affected, receiver)
		}
		for _, name := range affected {
			if !dirty[name] {
				dirty[name] = true
				queue = append(queue, name)
			}
		}
	}
}

// methods returns the names of a type's methods.
func (s scope) methods(typeName string) []string {
	var names []string
	for name := range s.entries {
		if len(name) > len(typeName) && name[len(typeName)] == '.' && strings.HasPrefix(name, typeName) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// importKey is the name under which entries depend on one of the user's packages. It has no dot, unlike a method's.
func importKey(path string) string { return mark + strings.ReplaceAll(path, ".", " ") }
