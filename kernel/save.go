package kernel

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/saved"
)

// A Transfer tells which variables were saved or loaded.
type Transfer struct {
	Done []string
	Left []string // each is a name, and the reason
}

func (t *Transfer) note(name string, err error) {
	if err == nil {
		t.Done = append(t.Done, name)
	} else {
		t.Left = append(t.Left, fmt.Sprintf("%s: %v", name, err))
	}
}

// Save writes the variables that can be kept to a .npz file, for [Session.Load].
func (s *Session) Save(ctx context.Context, path string) (Transfer, error) {
	s.running.Lock()
	defer s.running.Unlock()
	s.state.Lock()
	variables := s.table.Variables()
	pointers := make([]any, len(variables))
	for i, v := range variables {
		pointers[i] = s.linker.Value(v).Addr().Interface()
	}
	s.state.Unlock()
	var t Transfer
	var w saved.Writer
	for i, v := range variables {
		t.note(v.Name, w.Add(v.Name, front.TypeString(v.Type), pointers[i]))
	}
	if len(t.Done) == 0 { // as after a restart, when the file is all that there is
		return t, errors.New("there is no variable to save")
	}
	return t, w.Write(ctx, path)
}

// Load declares the variables of a file that [Session.Save] wrote, as the cell of that number. One that cannot be loaded
// leaves any variable of its name as it is.
func (s *Session) Load(ctx context.Context, path string, number int) (Transfer, error) {
	var t Transfer
	r, err := saved.Open(path)
	if err != nil {
		return t, err
	}
	defer r.Close()
	output.RecordInput(path)
	execute := func(format string, args ...any) (Result, error) {
		return s.Execute(ctx, Cell{Code: fmt.Sprintf(format, args...), Number: number, Hidden: true})
	}
	load := func(v saved.Variable) error {
		if _, ok := packagesIn(v.Type); !ok || !token.IsIdentifier(v.Name) {
			return errors.New("its name or its type is damaged")
		}
		probe, err := execute("(*(%s))(nil)", v.Type)
		if err != nil || len(probe.Values) != 1 {
			return fmt.Errorf("the type %s is not known; declare or import it, and load again", v.Type)
		}
		value, err := r.Value(ctx, v, reflect.TypeOf(probe.Values[0]).Elem())
		if err == nil {
			_, err = execute("var %s %s", v.Name, v.Type)
		}
		if err != nil {
			return err
		}
		return s.set(v.Name, func(variable reflect.Value) error { variable.Set(value); return nil })
	}
	// A variable such as "mesh" hides its package from the types that come after it.
	var packages []string
	for _, v := range r.Variables {
		names, _ := packagesIn(v.Type)
		packages = append(packages, names...)
	}
	for _, hides := range []bool{false, true} {
		for _, v := range r.Variables {
			if slices.Contains(packages, v.Name) == hides && ctx.Err() == nil {
				t.note(v.Name, load(v))
			}
		}
	}
	return t, ctx.Err()
}

// packagesIn returns the packages that a type names, and whether the text is a type and nothing else, so that no code in a file is run.
func packagesIn(typ string) (names []string, ok bool) {
	e, err := parser.ParseExpr(typ)
	if ok = err == nil && int(e.End()-e.Pos()) == len(typ); !ok {
		return nil, false
	}
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if name, isName := n.X.(*ast.Ident); isName {
				names = append(names, name.Name)
			}
		case *ast.CallExpr, *ast.FuncLit, *ast.CompositeLit, *ast.UnaryExpr, *ast.BinaryExpr:
			ok = false
		}
		return ok
	})
	return names, ok
}
