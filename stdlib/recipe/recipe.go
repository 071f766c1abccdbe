// Package recipe holds what a notebook needs to work safely on someone's files, as the built-in recipes do.
//
// A recipe calls [Start], opens all its inputs, checks its parameters and outputs, does the work, and calls [Record].
package recipe

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/report"
)

// state is that of the one recipe that a process runs at a time.
var state struct {
	sync.Mutex
	stops                 []func()
	warnings, assumptions []string
}

// Start begins a recipe, and forgets any earlier one. From now on gopherscope's packages refuse to replace a file that they
// have read, under any name, and their warnings are kept for [Record].
func Start() {
	Stop()
	state.Lock()
	defer state.Unlock()
	state.stops = []func(){new(ledger.Ledger).Guard(), output.Overhear(func(text string) { keep(&state.warnings, text) })}
}

// Stop undoes [Start], so that a later cell may write over an input.
func Stop() {
	state.Lock()
	defer state.Unlock()
	for _, stop := range state.stops {
		stop()
	}
	state.stops, state.warnings, state.assumptions = nil, nil, nil
}

func keep(list *[]string, text string) {
	state.Lock()
	defer state.Unlock()
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// Warn shows reasons to doubt the result, and keeps them for [Record].
func Warn(warnings ...string) {
	for _, text := range warnings {
		keep(&state.warnings, text)
		output.Publish(output.Bundle{"text/plain": "Warning: " + text})
	}
}

// Assume shows what the recipe has taken for granted where it was not told, and keeps that for [Record]. It formats as fmt.Sprintf does.
func Assume(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	keep(&state.assumptions, text)
	output.Publish(output.Bundle{"text/plain": text})
}

// Record records all warnings and assumptions since [Start], as the values "warnings" and "assumptions" of package report.
func Record() {
	state.Lock()
	warnings, assumptions := append([]string{}, state.warnings...), append([]string{}, state.assumptions...)
	state.Unlock()
	report.Value("warnings", warnings)
	report.Value("assumptions", assumptions)
}

// Unused returns an error if a parameter is set that would have no effect. set says, by name, whether each differs from its
// default, and why completes "has no effect", as in "on a mesh".
func Unused(why string, set map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if set[name] {
			return fmt.Errorf("%s has no effect %s; leave it out", name, why)
		}
	}
	return nil
}
