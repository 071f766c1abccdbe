package main

import (
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

// briefLength is about how many bytes of a comment are kept from packages outside this module.
const briefLength = 400

type help struct{ declaration, text string }

// A reader gathers the help of one package.
type reader struct {
	fset  *token.FileSet
	brief bool
	docs  map[string]help
}

func readDocs(p *packages.Package, brief bool) (map[string]help, error) {
	r := &reader{token.NewFileSet(), brief, map[string]help{}}
	var files []*ast.File
	for _, path := range p.GoFiles {
		f, err := parser.ParseFile(r.fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	d, err := doc.NewFromFiles(r.fset, files, p.PkgPath)
	if err != nil {
		return nil, err
	}
	r.add("", "package "+p.Name, d.Doc)
	r.values(d.Consts, d.Vars)
	r.funcs("", d.Funcs)
	for _, t := range d.Types {
		r.values(t.Consts, t.Vars)
		r.funcs("", t.Funcs)
		r.funcs(t.Name+".", t.Methods)
		r.typeDecl(t)
	}
	return r.docs, nil
}

func (r *reader) add(name, declaration, text string) {
	text = strings.TrimSpace(text)
	if r.brief && len(text) > briefLength {
		end := strings.LastIndex(text[:briefLength], "\n\n")
		if end < 0 {
			end = strings.Index(text+"\n\n", "\n\n")
		}
		text = text[:end]
	}
	if declaration != "" || text != "" {
		r.docs[name] = help{declaration, text}
	}
}

var blankLines = regexp.MustCompile(`\n\s*\n`)

func (r *reader) print(node any) string {
	var b strings.Builder
	if err := format.Node(&b, r.fset, node); err != nil {
		panic(err) // the node was parsed from a file that compiles
	}
	return blankLines.ReplaceAllString(b.String(), "\n")
}

func (r *reader) funcs(prefix string, funcs []*doc.Func) {
	for _, f := range funcs {
		r.add(prefix+f.Name, r.print(&ast.FuncDecl{Recv: f.Decl.Recv, Name: f.Decl.Name, Type: f.Decl.Type}), f.Doc)
	}
}

func (r *reader) values(consts, vars []*doc.Value) {
	for _, group := range append(consts, vars...) {
		for _, spec := range group.Decl.Specs {
			spec := spec.(*ast.ValueSpec)
			text := spec.Doc.Text() + spec.Comment.Text()
			if text == "" && (!r.brief || len(group.Names) == 1) {
				text = group.Doc
			}
			for _, name := range spec.Names {
				if name.IsExported() {
					r.add(name.Name, "", text)
				}
			}
		}
	}
}

func (r *reader) typeDecl(t *doc.Type) {
	spec := t.Decl.Specs[0].(*ast.TypeSpec)
	var members []*ast.Field
	switch body := spec.Type.(type) {
	case *ast.StructType:
		members = body.Fields.List
	case *ast.InterfaceType:
		members = body.Methods.List
	}
	for _, member := range members {
		for _, name := range member.Names {
			r.add(t.Name+"."+name.Name, "", member.Doc.Text()+member.Comment.Text())
		}
		if r.brief {
			member.Doc, member.Comment = nil, nil
		}
	}
	spec.Doc, spec.Comment = nil, nil
	r.add(t.Name, "type "+r.print(spec), t.Doc)
}
