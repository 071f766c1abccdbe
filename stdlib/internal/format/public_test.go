package format

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// sumError is relative, for sums of float64 in another order.
const sumError = 1e-11

// A summary is what the public data's reference values say of a file, or what info says of it.
type summary struct {
	Shape                       []int
	Type, Variant               string
	Min, Max, Sum, Wsum, Volume *float64
	Rows, Cols, Nnz             *float64
	Nodes, Tets                 *float64
	SumImag                     *float64 `json:"sum_imag"`
	TotalVolume                 *float64 `json:"total_volume"`
	NegativeTets                int      `json:"negative_tets"`
	Inverted                    int
	Spacing                     []float64
	SliceGaps                   []float64      `json:"slice_gaps"`
	TetLabels                   map[string]int `json:"tet_labels"`
	Labels, Cells               map[string]int
	Text                        []string
	Variables, Struct           map[string]summary
	Mesh                        *summary
	DoseScaling                 float64 `json:"dose_grid_scaling_not_applied"`
}

func TestPublicData(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg")))
	for _, name := range []string{"formats/expected.json", "expected-sets.json"} {
		list := testenv.Data(t, name)
		var expected struct{ Files map[string]summary }
		readJSON(t, list, &expected)
		for file, want := range expected.Files {
			t.Run(file, func(t *testing.T) {
				path := filepath.Join(filepath.Dir(list), file)
				facts, err := Describe(t.Context(), path, Options{})
				must(t, err)
				var got summary
				text, err := json.Marshal(facts)
				must(t, err)
				must(t, json.Unmarshal(text, &got))
				if format := facts[0].Value.(string); strings.HasPrefix(format, "NIfTI") || format == "NRRD" || format == "MetaImage" {
					want.Shape, want.Spacing = dense.Reversed(want.Shape), dense.Reversed(want.Spacing)
				} else if format == "DICOM" && got.Spacing != nil {
					rows := slices.Index(got.Shape, want.Shape[len(want.Shape)-2])
					if len(got.Shape) == 4 {
						rows = 1
					}
					if want.SliceGaps != nil {
						near(t, "gap", got.Spacing[:1], want.SliceGaps[:1], 0, sumError)
					}
					got.Spacing = got.Spacing[rows : rows+2]
				}
				for _, x := range []*float64{want.Min, want.Max, want.Sum, want.Wsum} {
					if want.DoseScaling != 0 { // the reference has the stored values, and not the doses
						*x *= want.DoseScaling
					}
				}
				compare(t, path, "", got, want)
			})
		}
	}
}

func compare(t *testing.T, path, name string, got, want summary) {
	if want.Mesh != nil {
		compare(t, path, name, got, *want.Mesh)
	}
	if want.Text == nil && !slices.Equal(got.Shape, want.Shape) || want.Type != "" && got.Type != want.Type || !slices.Equal(got.Text, want.Text) {
		t.Errorf("%s: got %s %v %q, want %s %v %q", name, got.Type, got.Shape, got.Text, want.Type, want.Shape, want.Text)
	}
	near(t, name+" spacing", got.Spacing, want.Spacing, 0, 1e-7) // the reference has float32's digits
	if want.Wsum != nil {
		got.Wsum = new(weightedSum(t, path, name))
	}
	for what, pair := range map[string][2]*float64{
		"min": {got.Min, want.Min}, "max": {got.Max, want.Max}, "sum": {got.Sum, want.Sum}, "wsum": {got.Wsum, want.Wsum},
		"sum_imag": {got.SumImag, want.SumImag}, "rows": {got.Rows, want.Rows}, "cols": {got.Cols, want.Cols}, "nnz": {got.Nnz, want.Nnz},
		"nodes": {got.Nodes, want.Nodes}, "tets": {got.Tets, want.Tets}, "volume": {got.Volume, want.TotalVolume},
	} {
		if pair[1] != nil && (pair[0] == nil || math.Abs(*pair[0]-*pair[1]) > sumError*math.Abs(*pair[1])) {
			text, _ := json.Marshal(pair)
			t.Errorf("%s %s: got and want %s", name, what, text)
		}
	}
	for what, pair := range map[string][2]map[string]int{"labels": {got.Labels, want.TetLabels}, "cells": {got.Cells, want.Cells}} {
		if pair[1] != nil && fmt.Sprint(pair[0]) != fmt.Sprint(pair[1]) {
			t.Errorf("%s: got %v, want %v", what, pair[0], pair[1])
		}
	}
	if got.Inverted != want.NegativeTets {
		t.Errorf("got %d inverted tetrahedra, want %d", got.Inverted, want.NegativeTets)
	}
	for variable, w := range want.Variables {
		compare(t, path, variable, got.Variables[variable], w)
	}
	if first, ok := got.Variables["(1)"]; ok { // the reference gives the first element of a struct array
		got, name = first, name+"(1)"
	}
	for field, w := range want.Struct {
		compare(t, path, name+"."+field, got.Variables[field], w)
	}
}

// weightedSum weighs each value by its position, which for MATLAB's arrays is in column-major order.
func weightedSum(t *testing.T, path, variable string) (sum float64) {
	_, a, err := readAll(path, Options{Variable: variable})
	must(t, err)
	if strings.HasSuffix(path, ".mat") {
		a.Data = dense.RowMajor(a.Data, dense.Reversed(a.Shape), a.Type.Size())
	}
	for i, x := range numbers(a) {
		if dense.Finite(x) {
			sum += x * float64(i%251+1)
		}
	}
	return sum
}
