package library

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gopherscope/gopherscope/symbols"
)

// Module starts the import paths of this module's packages.
const Module = "github.com/gopherscope/gopherscope/"

// Ours reports whether path is one of this module's packages.
func Ours(path string) bool { return strings.HasPrefix(path, Module) }

// ByName maps each package name to the import paths that it may stand for, likeliest first. It must not be changed.
var ByName = sync.OnceValue(func() map[string][]string {
	paths := symbols.Paths()
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	byName := map[string][]string{"unsafe": {"unsafe"}}
	for _, path := range paths {
		name := symbols.PackageName(path)
		byName[name] = append(byName[name], path)
	}
	return byName
})

func rank(path string) int {
	switch {
	case Ours(path):
		return 0
	case strings.HasPrefix(path, "math/"), strings.HasPrefix(path, "text/"): // rand and template
		return 1
	case strings.HasPrefix(path, "gonum.org/"):
		return 3
	}
	return 2
}

// Guess returns the likeliest import path for a package name of which a cell uses the given members, or "".
func Guess(name string, members []string) string {
	best, most := "", -1
	for _, path := range ByName()[name] {
		found := 0
		for _, member := range members {
			if _, ok := symbols.Lookup(path, member); ok {
				found++
			}
		}
		if found > most {
			best, most = path, found
		}
	}
	return best
}

// Resolve returns the built-in package that an import names, or "". This module's packages also go by their bare names.
func Resolve(path string) string {
	if path == "unsafe" || symbols.PackageName(path) != "" {
		return path
	}
	if paths := ByName()[path]; len(paths) > 0 && Ours(paths[0]) {
		return paths[0]
	}
	return ""
}

// Nearest returns the candidate that name is most likely a misspelling of, or "".
func Nearest(name string, candidates []string) string {
	best, least := "", 1+(len(name)+1)/3
	for _, candidate := range candidates {
		if d := distance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// distance returns Levenshtein's edit distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
