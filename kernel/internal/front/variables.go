package front

import (
	"go/ast"
	"go/token"
	"go/types"
)

// declareVariables enters the variables of the checked statements in the cell's scope,
// and returns those that get new storage: all but the ones that keep their type.
func (c *cell) declareVariables(statements *Package) ([]*Variable, error) {
	var fresh []*Variable
	top := statements.Info.Scopes[c.body.Type]
	for _, name := range top.Names() {
		object := top.Lookup(name)
		old := c.names.entries[name]
		if _, ok := object.(*types.Var); !ok {
			return nil, c.errorAt(object.Pos(), "a declaration cannot have a label")
		} else if p := c.loaded[old]; p != nil && p.own {
			return nil, c.errorAt(object.Pos(), name+" redeclared in this cell")
		}
		layout := c.table.Registry.Layout(object.Type())
		if old != nil && old.variable != nil && old.variable.layout == layout {
			continue
		}
		v := &Variable{Name: name, Storage: c.table.makeUp(name), Type: object.Type(), layout: layout, cell: c.text}
		uses, _ := c.table.loader.typeUses(v.Type)
		c.names.entries[name], c.variables[name], c.dirty[name] = &entry{variable: v, uses: uses}, v, true
		fresh = append(fresh, v)
	}
	c.needDirty()
	return fresh, nil
}

// renameVariables gives the notebook's variables under node the names of their storage, and adds them to used.
// Those of the package are in outer, and those of the scope top are in inner.
func renameVariables(node ast.Node, p *Package, top *types.Scope, outer, inner, used map[string]*Variable) {
	identifiers(node, func(id *ast.Ident) {
		object, ok := p.Info.Uses[id].(*types.Var)
		if !ok || object.Parent() == nil {
			return
		}
		var v *Variable
		switch object.Parent() {
		case p.Types.Scope():
			v = outer[id.Name]
		case top:
			v = inner[id.Name]
		}
		if v != nil {
			id.Name, used[v.Storage] = v.Storage, v
		}
	})
}

// defines returns the identifiers on the left of a := or in a var declaration.
func defines(statement ast.Stmt) []*ast.Ident {
	var ids []*ast.Ident
	switch s := statement.(type) {
	case *ast.DeclStmt:
		return declared(s.Decl)
	case *ast.AssignStmt:
		for _, left := range s.Lhs {
			if id, ok := left.(*ast.Ident); ok && s.Tok == token.DEFINE {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// hoistVariables turns the top-level declarations of the statements into assignments to package-level variables.
// Each is followed by a call of Defined. before holds the variables that the statements were checked against.
func (c *cell) hoistVariables(statements *Package, before, used map[string]*Variable) {
	renameVariables(c.body, statements, statements.Info.Scopes[c.body.Type], before, c.variables, used)
	store := func(id *ast.Ident) (storage *ast.Ident, defined ast.Stmt) {
		v := c.variables[id.Name]
		used[v.Storage] = v
		return ident(id.Pos(), v.Storage), &ast.ExprStmt{X: support(id.Pos(), "Defined", quoted(id.Pos(), v.Name))}
	}
	for i := range c.body.Body.List {
		place := &c.body.Body.List[i]
		for labelled, ok := (*place).(*ast.LabeledStmt); ok; labelled, ok = (*place).(*ast.LabeledStmt) {
			place = &labelled.Stmt
		}
		var list []ast.Stmt
		switch s := (*place).(type) {
		case *ast.AssignStmt:
			list = []ast.Stmt{s}
			for _, id := range defines(s) {
				if statements.Info.Defs[id] != nil && id.Name != "_" {
					storage, defined := store(id)
					*id, list = *storage, append(list, defined)
				}
			}
			if s.Tok == token.DEFINE {
				s.Tok = token.ASSIGN
			}
		case *ast.DeclStmt: // it stays, as a local whose value is then stored
			for _, spec := range s.Decl.(*ast.GenDecl).Specs {
				local := block(&ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
				for _, id := range spec.(*ast.ValueSpec).Names {
					if id.Name != "_" {
						storage, defined := store(id)
						local.List = append(local.List, assign(token.ASSIGN, storage, ident(id.Pos(), id.Name)), defined)
					}
				}
				list = append(list, local)
			}
		}
		if len(list) > 0 {
			*place = block(list...)
		}
	}
}
