// Generate writes the tables of package symbols, one file for each importable package.
// It runs in the folder symbols. By default it renews only this module's packages; -all adds the Go library and gonum.
package main

import (
	"flag"
	"fmt"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/gopherscope/gopherscope/tools/generated"
)

const module = "github.com/gopherscope/gopherscope"

// A group is the packages whose tables share a folder, so that a change to one group does not recompile the others.
type group struct {
	folder   string
	patterns []string
	skip     []string // paths to leave out, with everything below them
	credit   string   // whose doc text the files hold
	wrappers bool     // whether to write yaegi's interface wrappers
}

var (
	own = group{folder: "own", patterns: []string{module + "/gpu", module + "/stdlib/..."}, wrappers: true}

	gonum = group{
		folder: "gonum",
		patterns: []string{
			"gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/stat/...", "gonum.org/v1/gonum/floats/...",
			"gonum.org/v1/gonum/optimize/...", "gonum.org/v1/gonum/integrate/...", "gonum.org/v1/gonum/interp",
			"gonum.org/v1/gonum/dsp/...", "gonum.org/v1/gonum/spatial/...", "gonum.org/v1/gonum/diff/fd",
			"gonum.org/v1/gonum/mathext", "gonum.org/v1/gonum/num/quat", "gonum.org/v1/gonum/cmplxs",
			"gonum.org/v1/plot", "gonum.org/v1/plot/plotter", "gonum.org/v1/plot/plotutil", "gonum.org/v1/plot/palette/...",
			"gonum.org/v1/plot/font", "gonum.org/v1/plot/text", "gonum.org/v1/plot/vg", "gonum.org/v1/plot/vg/draw",
			"gonum.org/v1/plot/vg/vgimg", "gonum.org/v1/plot/vg/vgsvg", "gonum.org/v1/plot/vg/vgpdf",
		},
		credit:   "The Gonum Authors",
		wrappers: true,
	}

	// What is skipped acts when it is linked in, or only serves the go command.
	golib = group{
		folder:   "golib",
		patterns: []string{"std"},
		skip: []string{
			"embed", "expvar", "net/http/pprof", "plugin", "runtime/cgo", "runtime/coverage", "runtime/race",
			"testing/cryptotest", "testing/synctest", "time/tzdata", "unsafe", "vendor",
		},
		credit: "The Go Authors",
	}
)

func main() {
	all := flag.Bool("all", false, "also renew the Go library and gonum")
	flag.Parse()
	groups := []group{own}
	if *all {
		groups = append(groups, gonum, golib)
	}
	for _, g := range groups {
		folder, err := g.in("internal")
		if err == nil {
			err = folder.Write()
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// files returns the group's generated files, by name.
func (g group) files() (map[string][]byte, error) {
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes,
		Env:  append(os.Environ(), "CGO_ENABLED=0"),
	}
	loaded, err := packages.Load(config, g.patterns...)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, p := range loaded {
		if !g.includes(p) {
			continue
		}
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("%s: %w", p.PkgPath, p.Errors[0])
		}
		var others []*types.Scope
		if p.PkgPath == "syscall" {
			if others, err = onOtherSystems(p.PkgPath); err != nil {
				return nil, err
			}
		}
		name := strings.NewReplacer(module+"/", "", "gonum.org/v1/", "", "/", "-").Replace(p.PkgPath) + ".gen.go"
		if files[name], err = g.source(p, others); err != nil {
			return nil, fmt.Errorf("%s: %w", p.PkgPath, err)
		}
	}
	return files, nil
}

// onOtherSystems returns the scope of a package on each system that the module builds for.
func onOtherSystems(path string) (scopes []*types.Scope, err error) {
	for _, system := range []string{"linux", "darwin"} {
		for _, processor := range []string{"amd64", "arm64"} {
			env := append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
			loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes, Env: env}, path)
			if err != nil {
				return nil, err
			}
			scopes = append(scopes, loaded[0].Types.Scope())
		}
	}
	return scopes, nil
}

func (g group) includes(p *packages.Package) bool {
	skipped := slices.ContainsFunc(g.skip, func(path string) bool { return strings.HasPrefix(p.PkgPath+"/", path+"/") })
	return !skipped && p.Name != "main" && len(p.GoFiles) > 0 && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal")
}

// in returns what the group's folder under root should hold.
func (g group) in(root string) (generated.Folder, error) {
	files, err := g.files()
	return generated.Folder{Dir: filepath.Join(root, g.folder), Pattern: "*.gen.go", Files: files}, err
}
