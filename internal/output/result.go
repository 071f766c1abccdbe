package output

import (
	"encoding/json"
	"math"
	"strconv"
)

// The MIME types under which package report records results in a notebook's outputs.
const (
	ValueType = "application/vnd.gopherscope.value+json"
	ClaimType = "application/vnd.gopherscope.claim+json"
)

// A Value is what an output of [ValueType] holds.
type Value struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

// A Claim is what an output of [ClaimType] holds. A figure that is absent or not finite is nil.
type Claim struct {
	Name    string   `json:"name"`
	Paper   *float64 `json:"paper"`
	Ours    *float64 `json:"ours"`
	Verdict string   `json:"verdict"`
	Note    string   `json:"note"`
}

// Figure returns a claim's figure for reading, to four digits, or as a whole number where that is as short as a power of ten.
func Figure(x *float64) string {
	if x == nil {
		return "none"
	}
	if size := math.Abs(*x); size >= 9999.5 && size < 1e9 {
		return strconv.FormatFloat(*x, 'f', 0, 64)
	}
	return strconv.FormatFloat(*x, 'g', 4, 64)
}

// Results is the file that "run --results" writes.
type Results struct {
	Format     int                        `json:"format"`
	Values     map[string]json.RawMessage `json:"values"`
	Claims     []Claim                    `json:"claims"`
	Provenance Provenance                 `json:"provenance"`
	Error      string                     `json:"error,omitempty"` // the first failure, if the run had one
}

// Provenance tells how results came about.
type Provenance struct {
	Version    string            `json:"version"`
	Device     string            `json:"device"`
	Engine     string            `json:"engine"`
	Parameters map[string]any    `json:"parameters"`
	Inputs     map[string]string `json:"inputs"` // SHA-256 by path
}
