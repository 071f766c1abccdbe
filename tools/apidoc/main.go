// Apidoc writes the reference in docs/reference, or with -list adds what is exported to the listing docs/api.txt.
// With -renew it also drops from the listing what is gone, which breaks a promise once that has been released.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/gopherscope/gopherscope/tools/generated"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

const module = "github.com/gopherscope/gopherscope"

var (
	referenceDir = filepath.Join(testenv.Root(), "docs", "reference")
	listingPath  = filepath.Join(testenv.Root(), "docs", "api.txt")
)

func main() {
	list, renew := flag.Bool("list", false, "add to the listing"), flag.Bool("renew", false, "replace the listing")
	flag.Parse()
	var err error
	if *list || *renew {
		err = writeListing(!*renew)
	} else {
		var folder generated.Folder
		if folder, err = referenceFolder(); err == nil {
			err = folder.Write()
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

// load returns the packages in and under the module's folders, but for internal ones, by their paths.
func load(mode packages.LoadMode, folders ...string) ([]*packages.Package, error) {
	var patterns []string
	for _, folder := range folders {
		patterns = append(patterns, module+"/"+folder+"/...")
	}
	loaded, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName, Env: append(os.Environ(), "CGO_ENABLED=0")}, patterns...)
	loaded = slices.DeleteFunc(loaded, func(p *packages.Package) bool {
		return strings.Contains(p.PkgPath+"/", "/internal/") || strings.HasPrefix(p.PkgPath, module+"/gpu/")
	})
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			err = errors.Join(err, p.Errors[0])
		}
	}
	return loaded, err
}
