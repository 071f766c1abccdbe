// Package link turns a checked cell into a unit that either engine can run.
//
// The unit is SSA form, in which generics are instantiated and every conversion is explicit. All that outlives a cell
// belongs to the [Linker]: variables, types, and a slot for each function, through which every call goes so that
// callers see a redefinition. What the engines get wrong or cannot interrupt is replaced by operations of the host.
package link

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"golang.org/x/tools/go/ssa"
)

// A Linker holds the run-time state of a notebook. Only its units' code may run concurrently with it.
type Linker struct {
	table     *front.Table
	guard     *guard.Guard
	variables map[variableKey]*variable
	slots     map[slotKey]*slot
	methods   methodTables
}

// New returns a linker for the programs of a table.
func New(table *front.Table, g *guard.Guard) *Linker {
	return &Linker{table: table, guard: g, variables: map[variableKey]*variable{}, slots: map[slotKey]*slot{}}
}

// An outcome is what a cell's code has told the kernel. The cell may have been abandoned, and still be running.
type outcome struct {
	defined sync.Map
	values  atomic.Pointer[[]any]
}

// A Cell is a program that has been compiled and installed.
type Cell struct {
	inits   []func()
	entry   func()
	outcome *outcome
}

// Install compiles a program and makes its functions the notebook's. With an error, nothing has changed.
func (l *Linker) Install(p *front.Program, engine Engine) (cell *Cell, err error) {
	defer func() {
		if r := recover(); r != nil {
			if err, _ = r.(error); err == nil {
				err = fmt.Errorf("%v", r)
			}
		}
	}()
	u := l.link(p)
	functions := map[*ssa.Function]reflect.Value{}
	for _, unit := range u.units() {
		compiled, err := engine(unit)
		if err != nil {
			return nil, err
		}
		maps.Copy(functions, compiled)
	}
	filled := map[*slot]bool{} // a goroutine may be calling through them, so they are never retired in between
	for f, slots := range u.fills {
		for _, s := range slots {
			s.fill(functions[f])
			s.routine.Store(u.routines[f])
			filled[s] = true
		}
	}
	for _, s := range l.slots {
		if p.Redefined[s.owner] && !filled[s] {
			s.retire()
		}
	}
	l.methods.add(l, u.mapper.Methods)
	if u.mapper.Commit() {
		for _, v := range l.variables {
			l.table.Registry.Renew(l.view(v))
		}
	}
	cell = &Cell{entry: functions[u.entry].Interface().(func()), outcome: u.outcome}
	for _, imported := range p.Imports {
		if init := u.inits[imported]; init != nil {
			run := functions[init].Interface().(func())
			cell.inits = append(cell.inits, func() {
				run()
				imported.Ready.Store(true)
			})
		}
	}
	return cell, nil
}

// Run runs the cell under a guard, and returns the values of its last expression.
func (c *Cell) Run() []any {
	for _, init := range c.inits {
		init()
	}
	c.entry()
	if values := c.outcome.values.Swap(nil); values != nil {
		return *values
	}
	return nil
}

// Defined reports whether the declaration of a variable has been executed.
func (c *Cell) Defined(name string) bool {
	_, ok := c.outcome.defined.Load(name)
	return ok
}

func (l *Linker) link(p *front.Program) *builder {
	prog := ssa.NewProgram(l.table.Sources.Files, ssa.InstantiateGenerics|ssa.BareInits)
	all := append(slices.Clone(p.Imports), p.Main)
	needed := neededGenerics(all)
	built := map[*front.Package]*ssa.Package{}
	for _, pkg := range all {
		files, info := pkg.Files, pkg.Info
		if pkg.Ready.Load() {
			files, info = genericsOnly(pkg, needed)
		}
		built[pkg] = prog.CreatePackage(pkg.Types, files, info, false)
	}
	for _, pkg := range all {
		for _, object := range pkg.Info.Uses {
			if from := object.Pkg(); l.table.Library.Holds(from) && prog.Package(from) == nil {
				prog.CreatePackage(from, nil, nil, false)
			}
		}
	}
	for _, pkg := range all {
		built[pkg].Build()
	}

	b := newBuilder(l, p, built[p.Main].Func(p.Entry))
	for _, pkg := range all {
		if !pkg.Ready.Load() {
			b.addPackage(pkg, built[pkg])
		}
	}
	b.finish()
	return b
}

// neededGenerics returns the generic functions that a cell may instantiate, so that it need not build all of package slices.
func neededGenerics(packages []*front.Package) map[types.Object]bool {
	needed, bodies := map[types.Object]bool{}, map[types.Object]func(){}
	need := func(object types.Object) {
		if visit := bodies[object]; visit != nil && !needed[object] {
			needed[object] = true
			visit()
		}
	}
	var roots []types.Object
	for _, pkg := range packages {
		if !pkg.Ready.Load() {
			roots = slices.AppendSeq(roots, maps.Values(pkg.Info.Uses))
			continue
		}
		for _, file := range pkg.Files {
			for _, decl := range file.Decls {
				f, ok := decl.(*ast.FuncDecl)
				if !ok || !generic(pkg.Info.Defs[f.Name].(*types.Func)) {
					continue
				}
				bodies[pkg.Info.Defs[f.Name]] = func() {
					for node := range ast.Preorder(f.Body) {
						if id, ok := node.(*ast.Ident); ok {
							need(pkg.Info.Uses[id])
						}
					}
				}
				if f.Recv != nil { // it may be called through an interface
					roots = append(roots, pkg.Info.Defs[f.Name])
				}
			}
		}
	}
	for _, object := range roots {
		need(object)
	}
	return needed
}

// genericsOnly returns the syntax of a package that has been compiled, without what need not be compiled again.
func genericsOnly(pkg *front.Package, needed map[types.Object]bool) ([]*ast.File, *types.Info) {
	var files []*ast.File
	for _, file := range pkg.Files {
		stripped := *file
		stripped.Decls = slices.Clone(file.Decls)
		for i, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && !needed[pkg.Info.Defs[f.Name]] {
				bare := *f
				bare.Body, stripped.Decls[i] = nil, &bare
			}
		}
		files = append(files, &stripped)
	}
	info := *pkg.Info
	info.InitOrder = nil
	return files, &info
}

func generic(f *types.Func) bool {
	return f.Signature().TypeParams() != nil || f.Signature().RecvTypeParams() != nil
}
