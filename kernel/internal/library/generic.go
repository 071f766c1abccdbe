package library

import (
	"embed"
	"path"

	"github.com/goplus/ixgo"
	_ "github.com/goplus/ixgo/pkg/cmp"    // registers the source
	_ "github.com/goplus/ixgo/pkg/maps"   // registers the source
	_ "github.com/goplus/ixgo/pkg/slices" // registers the source
)

//go:embed generic/*.txt
var generics embed.FS

var partlyGeneric = map[string]string{
	"errors": "errors", "iter": "iter", "math/rand/v2": "rand",
	"reflect": "reflect", "sync": "sync", "sync/atomic": "atomic", "unique": "unique",
}

// GenericSource returns the source of the generic functions and types of a package in the Go library, or "".
// They have no compiled form, so they are interpreted like a cell's own.
func GenericSource(importPath string) string {
	switch importPath {
	case "cmp", "maps", "slices":
		pkg, _ := ixgo.LookupPackage(importPath)
		return pkg.Source
	}
	code, _ := generics.ReadFile(path.Join("generic", partlyGeneric[importPath]+".txt"))
	return string(code)
}
