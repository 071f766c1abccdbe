package main

import (
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// exported returns a line for each thing that the promised packages export.
func exported() (lines []string, err error) {
	loaded, err := load(packages.NeedTypes, "gpu", "stdlib", "kernel", "symbols")
	if err != nil {
		return nil, err
	}
	for _, p := range loaded {
		for _, line := range describe(p.Types) {
			lines = append(lines, strings.TrimPrefix(p.PkgPath, module+"/")+": "+line)
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// describe returns a line for each exported name, field and method. A change that could break a caller changes a line.
func describe(p *types.Package) (lines []string) {
	spell := func(t types.Type) string {
		return types.TypeString(withoutNames(t), func(other *types.Package) string {
			if other == p {
				return ""
			}
			return other.Name()
		})
	}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		t := object.Type()
		switch object := object.(type) {
		case *types.Const:
			add("const %s %s = %s", name, spell(t), object.Val().ExactString())
		case *types.Var:
			add("var %s %s", name, spell(t))
		case *types.Func:
			add("func %s%s", name, strings.TrimPrefix(spell(t), "func"))
		case *types.TypeName:
			if object.IsAlias() {
				add("type %s = %s", name, spell(types.Unalias(t)))
			} else if _, isStruct := t.Underlying().(*types.Struct); isStruct {
				add("type %s struct", name)
			} else {
				add("type %s %s", name, spell(t.Underlying()))
			}
			if s, ok := t.Underlying().(*types.Struct); ok {
				for field := range s.Fields() {
					if field.Exported() {
						add("field %s.%s %s", name, field.Name(), spell(field.Type()))
					}
				}
			}
			onValue := types.NewMethodSet(t)
			for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
				receiver := "*" + name
				if onValue.Lookup(p, method.Obj().Name()) != nil {
					receiver = name
				}
				if method.Obj().Exported() {
					add("method (%s) %s%s", receiver, method.Obj().Name(), strings.TrimPrefix(spell(method.Type()), "func"))
				}
			}
		}
	}
	return lines
}

// withoutNames returns a function's type without the names of its parameters and results, which callers do not see.
func withoutNames(t types.Type) types.Type {
	f, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	bare := func(tuple *types.Tuple) *types.Tuple {
		var list []*types.Var
		for v := range tuple.Variables() {
			list = append(list, types.NewParam(0, nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(list...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(f.Params()), bare(f.Results()), f.Variadic())
}

func readListing() ([]string, error) {
	text, err := os.ReadFile(listingPath)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), err
}

// lost returns the lines of listed that are not in now.
func lost(listed, now []string) []string {
	return slices.DeleteFunc(slices.Clone(listed), func(line string) bool { return slices.Contains(now, line) })
}

func writeListing(keep bool) error {
	lines, err := exported()
	if err != nil {
		return err
	}
	if keep {
		listed, err := readListing()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		lines = append(lines, lost(listed, lines)...)
		slices.Sort(lines)
	}
	return os.WriteFile(listingPath, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}
