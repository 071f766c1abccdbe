// Package symbols lists what cells can import: the Go library, gonum, and this module's gpu and stdlib
// packages, each with its doc text. It needs no Go toolchain at run time.
//
// A program that embeds yaegi can pass [Yaegi] to its interpreter.
package symbols

//go:generate go run ../tools/symbolgen
//go:generate go run ../tools/apidoc

import (
	"go/constant"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"

	_ "github.com/gopherscope/gopherscope/symbols/internal/golib" // registers itself
	_ "github.com/gopherscope/gopherscope/symbols/internal/gonum" // registers itself
	_ "github.com/gopherscope/gopherscope/symbols/internal/own"   // registers itself
	"github.com/gopherscope/gopherscope/symbols/internal/table"
)

// Paths returns the import path of every package, sorted.
func Paths() []string { return slices.Sorted(maps.Keys(table.Packages)) }

// PackageName returns the name of the package with an import path, or "" if there is none.
func PackageName(path string) string {
	if p := table.Packages[path]; p != nil {
		return p.Name
	}
	return ""
}

// Names returns the exported names of a package, sorted.
func Names(path string) []string {
	var names []string
	if p := table.Packages[path]; p != nil {
		for _, s := range p.Symbols {
			if s.Kind != table.YaegiInterface {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

// A Symbol is an exported name of a compiled package.
type Symbol struct {
	Kind token.Token // FUNC, VAR, TYPE or CONST

	// Type is the type of the value, or the type named. An untyped constant has its default type.
	// It is nil for a generic function or type, which has no compiled form.
	Type reflect.Type

	// Value is the function, the addressable variable or the typed constant.
	Value reflect.Value

	// Untyped is the exact value of an untyped constant.
	Untyped constant.Value
}

// Lookup returns an exported name of a package.
func Lookup(path, name string) (Symbol, bool) {
	p := table.Packages[path]
	if p == nil {
		return Symbol{}, false
	}
	i, found := slices.BinarySearchFunc(p.Symbols, name, func(s table.Symbol, name string) int { return strings.Compare(s.Name, name) })
	if !found || p.Symbols[i].Kind == table.YaegiInterface {
		return Symbol{}, false
	}
	return decode(p.Symbols[i]), true
}

func decode(s table.Symbol) Symbol {
	v := reflect.ValueOf(s.Value)
	switch s.Kind {
	case table.Func:
		return Symbol{Kind: token.FUNC, Type: v.Type(), Value: v}
	case table.Var:
		return Symbol{Kind: token.VAR, Type: v.Type().Elem(), Value: v.Elem()}
	case table.Type, table.YaegiInterface:
		return Symbol{Kind: token.TYPE, Type: v.Type().Elem()}
	case table.Const:
		return Symbol{Kind: token.CONST, Type: v.Type(), Value: v}
	case table.UntypedBool, table.UntypedString:
		return Symbol{Kind: token.CONST, Type: v.Type(), Untyped: constant.Make(s.Value)}
	case table.UntypedInt:
		return Symbol{Kind: token.CONST, Type: reflect.TypeFor[int](), Untyped: number(v.String(), token.INT)}
	case table.UntypedRune:
		return Symbol{Kind: token.CONST, Type: reflect.TypeFor[rune](), Untyped: number(v.String(), token.INT)}
	case table.UntypedFloat:
		return Symbol{Kind: token.CONST, Type: reflect.TypeFor[float64](), Untyped: number(v.String(), token.FLOAT)}
	}
	return Symbol{Kind: token.FUNC}
}

// number parses what [constant.Value.ExactString] writes.
func number(text string, kind token.Token) constant.Value {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return constant.UnaryOp(token.SUB, number(rest, kind), 0)
	}
	if above, below, fraction := strings.Cut(text, "/"); fraction {
		return constant.BinaryOp(number(above, token.INT), token.QUO, number(below, token.INT))
	}
	return constant.MakeFromLiteral(text, kind, 0)
}

// Doc returns the declaration and doc comment of a symbol, of a field or method ("Type.Member"),
// or of the package itself (""). Packages from outside this module keep only the start of a long comment.
func Doc(path, name string) (declaration, text string) {
	if p := table.Packages[path]; p != nil {
		if i, found := slices.BinarySearchFunc(p.Docs, name, func(d table.Doc, name string) int { return strings.Compare(d.Name, name) }); found {
			return p.Docs[i].Declaration, p.Docs[i].Text
		}
	}
	return "", ""
}

// Yaegi returns this module's packages and gonum's in the form that yaegi's Interpreter.Use takes.
// For the Go library, use yaegi's own stdlib.Symbols.
func Yaegi() map[string]map[string]reflect.Value {
	exports := map[string]map[string]reflect.Value{}
	for path, p := range table.Packages {
		if host, _, _ := strings.Cut(path, "/"); !strings.Contains(host, ".") {
			continue
		}
		values := map[string]reflect.Value{}
		for _, entry := range p.Symbols {
			switch s := decode(entry); {
			case s.Kind == token.TYPE:
				values[entry.Name] = reflect.ValueOf(entry.Value)
			case s.Untyped != nil:
				values[entry.Name] = reflect.ValueOf(s.Untyped)
			case s.Type != nil:
				values[entry.Name] = s.Value
			}
		}
		exports[path+"/"+p.Name] = values
	}
	return exports
}
