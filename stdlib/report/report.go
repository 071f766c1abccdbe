// Package report records a notebook's results: named values, and claims that set our figures beside a paper's.
//
// Each record is shown under its cell and kept in the notebook's outputs, from where "gopherscope run --results"
// gathers them into one JSON file. Outside a notebook nothing is recorded.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gopherscope/gopherscope/internal/jsontree"
	"github.com/gopherscope/gopherscope/internal/output"
)

// Value records v under name. A later value of the same name replaces it.
//
// Numbers, strings, booleans, and slices, maps and structs of them are recorded as JSON would hold them, but for these:
// NaN and infinities become null, a []byte a list of numbers, a complex number [real, imaginary] and a time.Duration
// seconds. A *gpu.Array or a gonum matrix becomes nested lists, and an array of one element a number.
//
// Value panics if name is empty, or if v holds a function, a channel, a cycle or more than a million items.
func Value(name string, v any) {
	if name == "" {
		panic(errors.New("report: a value needs a name"))
	}
	tree, err := jsontree.From(v)
	var encoded []byte
	if err == nil {
		encoded, err = json.Marshal(tree)
	}
	if err != nil {
		panic(fmt.Errorf("report: value %q: %w", name, err))
	}
	output.Publish(output.Bundle{
		"text/plain":     name + " = " + jsontree.Brief(tree),
		output.ValueType: output.Value{Name: name, Value: encoded},
	})
}

// Check records a figure as [Value] does, and returns an error, which stops a cell, unless it is from low to high.
func Check(name string, figure, low, high float64) error {
	if Value(name, figure); figure >= low && figure <= high {
		return nil
	}
	return fmt.Errorf("report: %s is %.4g, and should be from %g to %g", name, figure, low, high)
}

// A Rule decides whether our figure reproduces a paper's.
type Rule int

// The rules.
const (
	// Accuracy holds if our figure is within 25% of the paper's.
	Accuracy Rule = iota + 1
	// Time holds if our time is no longer than the paper's. Both must be in the same unit.
	Time
	// SpeedUp holds if both ratios lie on the same side of 1.
	SpeedUp
	// Trend holds if both figures, such as slopes or differences, have the same sign.
	Trend
	// NotTestable marks a claim that this run cannot test, such as a GPU's time on a machine without one.
	NotTestable
)

const accuracyMargin = 0.25

// judge returns whether the rule holds for two finite figures, and the rule in words.
func (r Rule) judge(paper, ours float64) (holds bool, words string) {
	sameSide := func(pivot float64) bool {
		return (paper > pivot) == (ours > pivot) && (paper < pivot) == (ours < pivot)
	}
	switch r {
	case Accuracy:
		return math.Abs(ours-paper) <= accuracyMargin*math.Abs(paper), "within 25% of the paper's figure"
	case Time:
		return ours >= 0 && ours <= paper, "no longer than the paper's time"
	case SpeedUp:
		return ours > 0 && sameSide(1), "on the same side of 1 as the paper's ratio"
	case Trend:
		return sameSide(0), "of the same sign as the paper's figure"
	default:
		panic(fmt.Errorf("report: unknown rule %d; use Accuracy, Time, SpeedUp, Trend or NotTestable", int(r)))
	}
}

// Claim records a paper's figure beside ours, with the verdict that rule gives: "reproduced" or "differs".
// A figure of ours that is NaN or infinite differs. The recorded note ends with the rule in words.
//
// With [NotTestable] the verdict is "not testable", ours is left out, paper may be NaN, and note must say why.
// A later claim of the same name replaces an earlier one. Claim panics if its arguments break these rules.
func Claim(name string, paper, ours float64, rule Rule, note string) {
	c := output.Claim{Name: name, Paper: finite(paper), Verdict: "not testable", Note: strings.TrimSpace(note)}
	switch {
	case name == "":
		panic(errors.New("report: a claim needs a name"))
	case rule == NotTestable && c.Note == "":
		panic(fmt.Errorf("report: claim %q: say in the note why it is not testable", name))
	case rule == NotTestable:
	case c.Paper == nil:
		panic(fmt.Errorf("report: claim %q: the paper's figure is %v", name, paper))
	default:
		holds, words := rule.judge(paper, ours)
		c.Ours, c.Verdict = finite(ours), "differs"
		if holds && c.Ours != nil {
			c.Verdict = "reproduced"
		}
		c.Note = strings.TrimSpace(c.Note + " (Rule: " + words + ".)")
	}
	output.Publish(output.Bundle{
		"text/plain":     fmt.Sprintf("%s: %s. Paper %s, ours %s. %s", name, c.Verdict, output.Figure(c.Paper), output.Figure(c.Ours), c.Note),
		output.ClaimType: c,
	})
}

func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
