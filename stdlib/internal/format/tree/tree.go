// Package tree is what MAT-files, HDF5 files and Zarr stores have in common: named values inside each other, read on demand.
package tree

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
)

// The limits on a walk, which also end one through a file that loops.
const (
	Deepest   = 32
	MostParts = 1 << 18
)

// ErrTooMany reports a file that is past those limits.
var ErrTooMany = fmt.Errorf("it nests deeper than %d or has more than %d parts", Deepest, MostParts)

// The classes that are neither MATLAB's nor element types.
const (
	Sparse = "sparse"
	Group  = "group"
	Text   = "text"
)

// A Tree is an open container.
type Tree struct {
	Node
	Format string
	MATLAB bool  // its classes are MATLAB's
	Size   int64 // of its file, or 0 for a folder
	io.Closer

	// Others, if it is set, returns the other files that have been read so far.
	Others func() []string
}

// A Node is a named value. Those of its functions are set that its class has.
type Node struct {
	// Name is the whole path, such as "param.fs", "runs(2).x", "list{1}", "scan/rf" or "scan/rf@fs". The root has none.
	Name string

	// Load, if it is set, fills in the rest.
	Load func(*Node) error

	Class string
	Shape []int
	Minor bool // it only accompanies another array, as a coarser level does

	Array      func() (*dense.File, error)
	Matrix     func() (*mtx.Matrix, error)
	Text       func() ([]string, error)
	Parts      func() ([]*Node, error)
	Attributes func() ([]*Node, error)
}

// Ready returns a function for a value that is at hand.
func Ready[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }

// An Unread is the error of a sound value that is stored in a way that is not read.
type Unread string

func (u Unread) Error() string { return string(u) }

// Failure names the node in an error.
func (n *Node) Failure(err error) error {
	if err == nil || n.Name == "" || errors.As(err, new(named)) {
		return err
	}
	return named{fmt.Errorf("variable %.200q: %w", n.Name, err)}
}

type named struct{ error }

func (n named) Unwrap() error { return n.error }

func (n *Node) load() error {
	if n.Load == nil {
		return nil
	}
	load := n.Load
	n.Load = nil
	return n.Failure(load(n))
}

// Child returns the name of a part.
func (n *Node) Child(separator, name string) string {
	if n.Name == "" && separator != "@" {
		return name
	}
	return n.Name + separator + name
}

// children lists a node's attributes and parts, which may have yet to be loaded.
func (n *Node) children(attributes, parts bool) (all []*Node, err error) {
	if attributes && n.Attributes != nil {
		all, err = n.Attributes()
	}
	if parts && n.Parts != nil && err == nil {
		var more []*Node
		more, err = n.Parts()
		all = append(all[:len(all):len(all)], more...)
	}
	return all, n.Failure(err)
}

// Walk visits all that lies below a node, each before its own parts, and with the attributes if those are wanted.
func (n *Node) Walk(attributes bool, visit func(node, parent *Node) error) error {
	count := 0
	var walk func(parent *Node, depth int) error
	walk = func(parent *Node, depth int) error {
		children, err := parent.children(attributes, true)
		if count += len(children); count > MostParts || depth > Deepest {
			return ErrTooMany
		}
		for i := 0; i < len(children) && err == nil; i++ {
			if err = children[i].load(); err == nil {
				err = children[i].Failure(visit(children[i], parent))
			}
			if err == nil {
				err = walk(children[i], depth+1)
			}
		}
		return err
	}
	return walk(n, 0)
}

// Find returns the node at or below n that has a name, or nil. It loads only what lies on the way.
// A dot and a slash stand for each other, unless that finds another node than the name itself.
func (n *Node) Find(name string) (*Node, error) {
	name = strings.Trim(strings.ReplaceAll(name, "/@", "@"), "/")
	found, err := n.find(name, func(s string) string { return s }, 0)
	if found != nil || err != nil {
		return found, err
	}
	slashed := func(s string) string { return strings.ReplaceAll(s, ".", "/") }
	return n.find(slashed(name), slashed, 0)
}

func (n *Node) find(name string, spell func(string) string, depth int) (*Node, error) {
	rest, ok := strings.CutPrefix(name, spell(n.Name))
	if !ok || n.Name != "" && rest != "" && !strings.ContainsAny(rest[:1], "./({@") {
		return nil, nil
	} else if depth > Deepest {
		return nil, ErrTooMany
	} else if err := n.load(); err != nil || rest == "" {
		return n, err
	}
	children, err := n.children(rest[0] == '@', true)
	for i := 0; i < len(children) && err == nil; i++ {
		var found *Node
		if children[i].Name == n.Name {
			continue
		} else if found, err = children[i].find(name, spell, depth+1); found != nil && err == nil {
			return found, nil
		}
	}
	return nil, err
}

// Values returns the whole of an array of numbers.
func (n *Node) Values() (*dense.Array, error) {
	if n.Array == nil {
		return nil, fmt.Errorf("its variable %.200q is of the class %.64q, not an array of numbers", n.Name, n.Class)
	}
	f, err := n.Array()
	if err != nil {
		return nil, n.Failure(err)
	}
	defer f.Close()
	a, err := f.All()
	return a, n.Failure(err)
}

// Numbers returns the few real numbers of the node that has a name, or nil if it is not that or cannot be read.
func (n *Node) Numbers(name string) []float64 {
	const few = 1 << 12
	if n, err := n.Find(name); err == nil && n != nil {
		if size, err := (dense.Header{Type: dense.Types[0], Shape: n.Shape}).Size(); err == nil && size <= few {
			if a, err := n.Values(); err == nil && !dense.IsComplex(a.Type) {
				return dense.Numbers[float64](a.Data, a.Type)
			}
		}
	}
	return nil
}

// Word returns all the text of the node that has a name, or "" if it is not text or cannot be read.
func (n *Node) Word(name string) string {
	if n, err := n.Find(name); err == nil && n != nil && n.Text != nil {
		text, _ := n.Text()
		return strings.Join(text, "")
	}
	return ""
}

// A Value is something to write: one of an array, a matrix, text, a struct's fields or a cell array's elements.
type Value struct {
	Name   string
	Array  *dense.Array
	Body   io.ReaderAt // of the array's values, if its Data is nil
	Bool   bool        // the array's bytes are truth values
	Matrix *mtx.Matrix
	Text   *string
	Fields []Value // not nil for a struct
	Cells  []Value
}
