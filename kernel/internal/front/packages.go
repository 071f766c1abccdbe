package front

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/mod/modfile"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// A Package is a checked package whose code is interpreted: a cell, one of the user's packages,
// or the generic part of one in the Go library.
type Package struct {
	Types *types.Package
	Files []*ast.File
	Info  *types.Info

	// Ready is set once the package's functions are compiled and its variables initialized.
	Ready atomic.Bool

	imports []*Package // the user's packages among its imports
	hash    [sha256.Size]byte
}

// SupportPath is the import path of the functions that the front end's rewrites call.
const SupportPath = "<support>"

//go:embed support.txt
var supportSource string

// A loader finds and checks the packages that cells import.
type loader struct {
	sources *source.Set
	library *library.Library
	dir     string

	byTypes  map[*types.Package]*Package
	builtIn  map[string]*Package // by import path
	user     map[string]*Package // by folder, which is also its import path
	visiting []string
}

func newLoader(sources *source.Set, dir string) *loader {
	l := &loader{sources: sources, dir: dir, byTypes: map[*types.Package]*Package{}, builtIn: map[string]*Package{}, user: map[string]*Package{}}
	l.library = library.New(func(path string) *types.Package { return l.load(path, library.GenericSource(path)).Types })
	return l
}

// load returns a package whose source is built in.
func (l *loader) load(path, code string) *Package {
	if l.builtIn[path] == nil {
		p, err := l.check(path, "", []*source.Text{{Name: path, Code: code, Hidden: true}})
		if err != nil {
			panic(fmt.Errorf("built-in package %s: %w", path, err))
		}
		l.builtIn[path] = p
	}
	return l.builtIn[path]
}

// lookup returns the package for a path that [loader.resolve] gave.
func (l *loader) lookup(path string) *types.Package {
	if p := l.user[path]; p != nil {
		return p.Types
	}
	return l.library.Package(path)
}

// member returns an exported name of such a package, or nil.
func (l *loader) member(path, name string) types.Object {
	if p := l.user[path]; p != nil {
		if object := p.Types.Scope().Lookup(name); object != nil && object.Exported() {
			return object
		}
		return nil
	}
	return l.library.Lookup(path, name)
}

// resolve loads the package that an import in the folder from names, and returns its path.
// One of the user's packages is read again if its files have changed.
func (l *loader) resolve(path, from string) (string, error) {
	if builtIn := library.Resolve(path); builtIn != "" {
		return builtIn, nil
	}
	bases := []string{from}
	if from == "" {
		bases = []string{l.dir, "."}
	}
	for _, base := range bases {
		for _, dir := range folders(base, path) {
			if found, _ := filepath.Glob(filepath.Join(globEscaper.Replace(dir), "*.go")); len(found) > 0 {
				return dir, l.loadFolder(dir)
			}
		}
	}
	return "", importError(path)
}

var globEscaper = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `\`, `\\`)

// folders returns where an import may be: beside base, or in the module that holds base, or in its vendor folder.
func folders(base, path string) []string {
	base, _ = filepath.Abs(base)
	if filepath.IsAbs(path) {
		return []string{filepath.Clean(path)}
	}
	list := []string{filepath.Join(base, path)}
	for dir := base; dir != filepath.Dir(dir) && !build.IsLocalImport(path); dir = filepath.Dir(dir) {
		list = append(list, filepath.Join(dir, "vendor", path))
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			if rest, ok := strings.CutPrefix(path+"/", modfile.ModulePath(text)+"/"); ok {
				list = append(list, filepath.Join(dir, rest))
			}
			break
		}
	}
	return list
}

func importError(path string) error {
	host, _, _ := strings.Cut(path, "/")
	same := library.ByName()[filepath.Base(path)]
	switch {
	case path == "C":
		return errors.New(`cannot import "C": cells cannot use cgo; run the C program with os/exec`)
	case build.IsLocalImport(path):
		return fmt.Errorf("cannot import %q: there is no such folder of Go files beside the notebook or in the working folder", path)
	case len(same) > 0:
		return fmt.Errorf("cannot import %q: it is not built in; did you mean %q?", path, same[0])
	case strings.Contains(host, "."):
		return fmt.Errorf("cannot import %q: it is not built in, and modules are not downloaded; if it is pure Go, put its source in vendor/%s beside the notebook", path, path)
	}
	return fmt.Errorf("cannot import %q: it is not built in; cells can import the Go library but for embed, expvar and plugin, gopherscope's packages, gonum, and a folder of Go files beside the notebook", path)
}

func (l *loader) loadFolder(dir string) error {
	if slices.Contains(l.visiting, dir) {
		return fmt.Errorf("import cycle through %s", dir)
	}
	l.visiting = append(l.visiting, dir)
	defer func() { l.visiting = l.visiting[:len(l.visiting)-1] }()

	context := build.Default
	context.CgoEnabled, context.BuildTags = true, []string{"purego", "noasm"} // so that cgo files are seen, and assembly is avoided
	found, err := context.ImportDir(dir, 0)
	switch {
	case err != nil:
		return err
	case found.Name == "main":
		return fmt.Errorf("cannot import %s: it is a program; give it another package name, or paste it into a cell", dir)
	case len(found.CgoFiles)+len(found.SFiles)+len(found.EmbedPatterns) > 0:
		return fmt.Errorf("cannot import %s: cgo, assembly and go:embed need the compiler; use plain Go, and os.ReadFile for data", dir)
	}
	hash := sha256.New()
	var texts []*source.Text
	for _, name := range found.GoFiles {
		code, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		output.RecordInput(filepath.Join(dir, name)) // results depend on it as on the notebook
		texts = append(texts, &source.Text{Name: filepath.Join(filepath.Base(dir), name), Code: string(code)})
		fmt.Fprintf(hash, "%q %q", name, code)
	}
	for _, path := range found.Imports {
		resolved, err := l.resolve(path, dir)
		if err != nil {
			return fmt.Errorf("package %s: %w", found.Name, err)
		}
		fmt.Fprintf(hash, "%p", l.user[resolved])
	}
	sum := [sha256.Size]byte(hash.Sum(nil))
	if old := l.user[dir]; old != nil && old.hash == sum {
		return nil
	}
	p, err := l.check(dir, dir, texts)
	if err == nil {
		p.hash, l.user[dir] = sum, p
	}
	return err
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// check parses and checks the files of a package in the folder dir.
func (l *loader) check(path, dir string, texts []*source.Text) (*Package, error) {
	p, imported := &Package{}, importer{}
	for _, text := range texts {
		file, err := l.sources.Parse(source.Span{Text: text, End: len(text.Code)}, "", text.Code, "")
		if err != nil {
			return nil, err
		}
		p.Files = append(p.Files, file)
		for _, spec := range file.Imports {
			written, _ := strconv.Unquote(spec.Path.Value)
			resolved, err := l.resolve(written, dir)
			if err != nil {
				return nil, err
			}
			imported[written] = l.lookup(resolved)
			if user := l.user[resolved]; user != nil {
				p.imports = append(p.imports, user)
			}
			l.reveal(file, spec, resolved)
		}
	}
	run := func() source.Errors {
		p.Types, p.Info = types.NewPackage(path, p.Files[0].Name.Name), newInfo()
		if path != SupportPath {
			p.Types.Scope().Insert(types.NewPkgName(0, p.Types, supportName, l.support().Types))
		}
		return typeCheck(l.sources, p, imported)
	}
	if dir != "" { // the user's mistakes are reported for the code as it was written
		if errs := run(); errs != nil {
			return nil, errs
		}
	}
	for _, file := range p.Files {
		lowerDefers(file)
	}
	if errs := run(); errs != nil {
		return nil, errs
	}
	l.byTypes[p.Types] = p
	return p, nil
}

func (l *loader) support() *Package { return l.load(SupportPath, supportSource) }

// reveal enters in an imported package's scope the names that a file takes from it.
func (l *loader) reveal(file *ast.File, spec *ast.ImportSpec, path string) {
	name := l.lookup(path).Name()
	if spec.Name != nil {
		name = spec.Name.Name
	}
	if name == "." {
		identifiers(file, func(id *ast.Ident) { l.member(path, id.Name) })
	}
	qualified(file, func(left *ast.Ident, selector *ast.SelectorExpr) {
		if left.Name == name {
			l.member(path, selector.Sel.Name)
		}
	})
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
	}
}

// typeCheck checks a package and returns its faults. A name that is not used is none.
func typeCheck(sources *source.Set, p *Package, imports types.Importer) source.Errors {
	var errs source.Errors
	config := &types.Config{Importer: imports, Error: func(err error) {
		e := err.(types.Error) //nolint:errorlint // the checker passes nothing else
		if unused := e.Soft && strings.Contains(e.Msg, "and not used"); !unused && !strings.HasPrefix(e.Msg, "\t") {
			errs = append(errs, source.Error{Position: sources.Position(e.Pos), Message: Plain(e.Msg)})
		}
	}}
	_ = types.NewChecker(config, sources.Files, p.Types, p.Info).Files(p.Files) // its errors are in errs
	return errs
}
