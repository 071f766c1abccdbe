package zarr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// Open opens a folder, by its own name or that of its metadata, or a zip archive. The caller closes it. The root of the tree may itself be an array.
func Open(name string) (*tree.Tree, error) {
	isPart := IsMetadata(filepath.Base(name))
	if isPart {
		name = filepath.Dir(name)
	}
	s, err := openStore(name, input.Open)
	if err != nil {
		return nil, err
	}
	t := &tree.Tree{Closer: s}
	if isPart {
		t.Others = func() []string { return []string{name} }
	}
	m, err := s.fillIn(&t.Node, s.imagesAbove())
	if err == nil && m == nil {
		err = errors.New("it has no file zarr.json, .zarray or .zgroup, so it is no Zarr store")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	t.Format, t.Minor = fmt.Sprint("Zarr ", m.Format), false
	return t, nil
}

// imagesAbove returns the levels of an image that the store's folder is a part of, by their keys in the store.
func (s *store) imagesAbove() map[string]resolution {
	levels, inner := map[string]resolution{}, s.root
	for range 2 {
		inner = filepath.Dir(inner)
		m, _ := (&store{FS: os.DirFS(inner), root: inner, file: input.Open}).readMetadata("") // it is not what was asked for
		if m == nil || s.archive != nil {
			break
		}
		for key, level := range resolutions(m.Attributes) {
			if filepath.Join(inner, key) == s.root {
				levels[""] = level
			}
		}
	}
	return levels
}

// fillIn reads a node's metadata, and enters in levels those that it describes.
func (s *store) fillIn(n *tree.Node, levels map[string]resolution) (*metadata, error) {
	m, err := s.readMetadata(n.Name)
	if m == nil || err != nil {
		return nil, err
	}
	n.Attributes = sync.OnceValues(func() ([]*tree.Node, error) {
		var values map[string]any
		decoder := json.NewDecoder(bytes.NewReader(m.Attributes))
		decoder.UseNumber()
		_ = decoder.Decode(&values) // what is no object has no names
		return fieldNodes(n, "@", values), nil
	})
	if m.Kind == "group" {
		for key, level := range resolutions(m.Attributes) {
			levels[path.Join(n.Name, key)] = level
		}
		n.Class, n.Parts = tree.Group, sync.OnceValues(func() ([]*tree.Node, error) { return s.members(n, levels) })
		return m, nil
	}
	e, numbers := elementOf(m.Type)
	level, inImage := levels[n.Name]
	if n.Class, n.Shape, n.Minor = e.name, m.Shape, n.Minor || level.number > 0; !numbers {
		return m, nil
	}
	if inImage && isPermutation(level.Order, len(m.Shape)) {
		n.Shape = chunks.Pick(m.Shape, level.Order)
	}
	n.Array = func() (*dense.File, error) {
		f := &dense.File{Header: dense.Header{Type: e.DType, Shape: m.Shape}, Format: fmt.Sprint("Zarr ", m.Format), Stored: e.name}
		g, err := m.grid(s, n.Name, e)
		if err != nil {
			return nil, err
		} else if inImage {
			if level.place(f); isPermutation(level.Order, len(m.Shape)) {
				g, f.Header = g.Permuted(level.Order), f.Only(level.Order)
			}
		}
		f.Body, err = chunks.Open(g)
		return f, err
	}
	return m, nil
}

// members lists the folders of a group. Links are followed, as far as a walk's limits allow.
func (s *store) members(group *tree.Node, levels map[string]resolution) (parts []*tree.Node, err error) {
	entries, err := fs.ReadDir(s, path.Clean(group.Name))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return input.Natural(a.Name(), b.Name()) })
	_, isImage := levels[path.Join(group.Name, imageMark)]
	for _, entry := range entries {
		if name := group.Child("/", entry.Name()); entry.Name()[0] != '.' && s.describes(name) != "" {
			_, listed := levels[name]
			minor := group.Minor || isImage && !listed && (entry.Name() == "labels" || entry.Name() == "tables")
			parts = append(parts, &tree.Node{Name: name, Minor: minor, Load: func(n *tree.Node) error {
				_, err := s.fillIn(n, levels)
				return err
			}})
		}
	}
	return parts, err
}

func fieldNodes(of *tree.Node, separator string, fields map[string]any) (nodes []*tree.Node) {
	for _, name := range slices.SortedFunc(maps.Keys(fields), input.Natural) {
		nodes = append(nodes, valueNode(of.Child(separator, name), fields[name]))
	}
	return nodes
}

// valueNode returns a value of JSON. Nested lists of numbers are an array, and the items of other lists are parts that count from 0.
func valueNode(name string, value any) *tree.Node {
	n := &tree.Node{Name: name, Class: tree.Group}
	shape, items := flatten(value)
	if a := numbersOf(items); a != nil && len(shape) <= dense.MostAxes {
		a.Shape = shape
		n.Class, n.Shape, n.Array = a.Type.String(), shape, func() (*dense.File, error) { return a.File("Zarr"), nil }
		return n
	}
	var text []string
	for _, item := range items {
		if s, ok := item.(string); ok {
			text = append(text, s)
		}
	}
	if len(text) == len(items) {
		n.Class, n.Shape, n.Text = tree.Text, shape, tree.Ready(text)
		return n
	}
	fields, _ := value.(map[string]any)
	if list, ok := value.([]any); ok {
		fields = map[string]any{}
		for i, item := range list {
			fields[strconv.Itoa(i)] = item
		}
	}
	n.Parts = func() ([]*tree.Node, error) { return fieldNodes(n, ".", fields), nil }
	return n
}

// flatten unwraps lists for as long as they are of one length.
func flatten(value any) (shape []int, items []any) {
	for shape, items = []int{}, []any{value}; len(items) > 0; {
		var inner []any
		first, _ := items[0].([]any)
		for _, item := range items {
			list, ok := item.([]any)
			if !ok || len(list) != len(first) {
				return shape, items
			}
			inner = append(inner, list...)
		}
		shape, items = append(shape, len(first)), inner
	}
	return shape, items
}

// numbersOf returns int64 if all are whole, or else float64; or nil if one is no number.
func numbersOf(items []any) *dense.Array {
	wholes, reals, exact := make([]int64, len(items)), make([]float64, len(items)), true
	for i, item := range items {
		word, ok := item.(json.Number)
		if truth, isTruth := item.(bool); isTruth {
			word, ok = map[bool]json.Number{false: "0", true: "1"}[truth], true
		} else if s, _ := item.(string); s == "NaN" || s == "Infinity" || s == "-Infinity" {
			word, ok = json.Number(s), true
		}
		if !ok {
			return nil
		}
		var err error
		reals[i], _ = word.Float64() // too large is infinite
		if wholes[i], err = word.Int64(); err != nil {
			exact = false
		}
	}
	if exact {
		return &dense.Array{Header: dense.Header{Type: gpu.Int64}, Data: dense.View[byte](wholes)}
	}
	return &dense.Array{Header: dense.Header{Type: gpu.Float64}, Data: dense.View[byte](reals)}
}
