package format

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/hdf5"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/zarr"
)

// containers open the kinds of file that hold named variables.
var containers = map[kind]func(path string) (*tree.Tree, error){
	kindMAT: matfile.Open, kindHDF5: hdf5.OpenTree, kindNPZ: npy.OpenTree, kindZarr: zarr.Open,
}

// OpenTree opens a MAT-file, an HDF5 file, a Zarr store or a .npz archive. The caller closes it.
func OpenTree(path string) (*tree.Tree, error) {
	k, _, err := detect(path)
	if err == nil && containers[k] == nil {
		err = fmt.Errorf("it is %s, which has no variables", k)
	}
	if err != nil {
		return nil, input.Failure(path, err)
	}
	t, err := containers[k](path)
	return t, input.Failure(path, err)
}

// arraysIn returns the arrays and matrices at and below a node.
func arraysIn(n *tree.Node) (arrays []*tree.Node, err error) {
	visit := func(n, _ *tree.Node) error {
		if n.Array != nil || n.Matrix != nil {
			arrays = append(arrays, n)
		}
		return nil
	}
	_ = visit(n, nil)
	return arrays, n.Walk(false, visit)
}

// chief leaves out the arrays that only accompany another, unless they are all there is.
func chief(arrays []*tree.Node) []*tree.Node {
	major := slices.DeleteFunc(slices.Clone(arrays), func(n *tree.Node) bool { return n.Minor || strings.Contains(n.Name, geometryEnding+".") })
	if len(major) == 0 {
		return arrays[:min(len(arrays), 1)]
	}
	return major
}

// A candidate is an array that a container offers.
type candidate struct{ *tree.Node }

func (c candidate) String() string {
	return fmt.Sprintf("%.80s (%.80s)", c.Name, dense.Join(c.Shape, "x"))
}

// extent is the number of axes that are longer than 1.
func (c candidate) extent() int {
	return len(slices.DeleteFunc(slices.Clone(c.Shape), func(n int) bool { return n <= 1 }))
}

func candidates(arrays []*tree.Node) (all []candidate) {
	for _, n := range arrays {
		all = append(all, candidate{n})
	}
	return all
}

// choose returns the one array in a group with more axes than any other: the volume, beside its scales and settings.
func choose(group *tree.Node) (*tree.Node, error) {
	arrays, err := arraysIn(group)
	if err != nil {
		return nil, err
	} else if len(arrays) == 0 {
		return nil, errors.New("it holds no array of numbers")
	}
	all := candidates(chief(arrays))
	best := slices.MaxFunc(all, func(a, b candidate) int { return a.extent() - b.extent() })
	if slices.ContainsFunc(all, func(c candidate) bool { return c.extent() == best.extent() && c.Name != best.Name }) {
		return nil, fmt.Errorf("it holds several arrays; name the variable to read: %s", list(all))
	}
	return best.Node, nil
}

// Find returns the variable, the part of one or the attribute that has a name. If there is none, the error lists the names.
func Find(t *tree.Tree, name string) (*tree.Node, error) {
	n, err := t.Find(name)
	if n != nil || err != nil {
		return n, err
	}
	// The names near the one that is missing help most.
	near, stop := &t.Node, errors.New("enough")
	if at := strings.LastIndexAny(name, "./({@"); at > 0 {
		if parent, _ := t.Find(name[:at]); parent != nil {
			near = parent
		}
	}
	var names []string
	_ = near.Walk(strings.Contains(name, "@"), func(n, parent *tree.Node) error { // what cannot be read is not offered
		if names = append(names, fmt.Sprintf("%.80s", n.Name)); len(names) > 1000 && parent != near {
			return stop
		}
		return nil
	})
	if names == nil {
		names = []string{"none there"}
	}
	return nil, fmt.Errorf("it has no variable %q; it has %s", name, list(names))
}

var indexed = regexp.MustCompile(`^(.*)\[([\d, ]+)\]$`)

// openVariable opens an array of a container. A name may be that of a group, and may end in indices of the first axes.
func openVariable(t *tree.Tree, name string) (*dense.File, error) {
	indices := ""
	if m := indexed.FindStringSubmatch(name); m != nil {
		if n, _ := t.Find(name); n == nil {
			name, indices = m[1], m[2]
		}
	}
	n, err := Find(t, name)
	if err == nil && n.Array == nil && (n == &t.Node || n.Class == tree.Group) {
		n, err = choose(n)
	}
	if err != nil {
		return nil, err
	}
	f, err := openNode(t, n)
	if err != nil || indices == "" {
		return f, err
	}
	return pick(f, indices)
}

func openNode(t *tree.Tree, n *tree.Node) (*dense.File, error) {
	if n.Matrix != nil {
		m, err := n.Matrix()
		if err != nil {
			return nil, n.Failure(err)
		}
		return openMatrix(m, t.Format)
	} else if n.Array == nil {
		_, err := n.Values()
		return nil, err
	}
	f, err := n.Array()
	if err != nil {
		return nil, n.Failure(err)
	}
	restoreGeometry(t, n, f)
	return f, nil
}

func openContainer(k kind, path, name string) (*dense.File, error) {
	t, err := containers[k](path)
	if err != nil {
		return nil, err
	}
	f, err := openVariable(t, name)
	if err != nil {
		t.Close()
		return nil, err
	}
	if f.Container = t; t.Others != nil {
		f.Sources = t.Others()
	}
	return f, nil
}

// pick returns the part of an array at some indices of its first axes.
func pick(f *dense.File, indices string) (*dense.File, error) {
	if f.ColumnMajor {
		a, err := f.All()
		if err != nil {
			return nil, err
		}
		f = a.File(f.Format)
	}
	part, offset := *f, int64(0)
	for word := range strings.SplitSeq(indices, ",") {
		i, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || len(part.Shape) == 0 || i >= part.Shape[0] {
			f.Close()
			return nil, fmt.Errorf("the indices [%.80s] are outside the shape %v", indices, f.Shape)
		}
		if part.Spacing != nil && part.Direction != nil && part.InSpace(0) {
			part.Origin, part.Normal = dense.Add(part.Origin, float64(i), part.Step(0)), part.Step(0)
		}
		part.Header = part.Without(0)
		size, err := part.Size()
		if err != nil {
			return nil, err
		}
		offset += int64(i) * size
	}
	if part.Shape == nil {
		part.Shape = []int{}
	}
	if len(part.SpaceAxes()) == len(part.Shape) {
		part.TimeUnit = ""
	}
	part.SetBody(section{f, io.NewSectionReader(f.Body, offset, 1<<62)})
	return &part, nil
}

// A section is the body of a part of a file, which it closes, confines and checks.
type section struct {
	*dense.File
	io.ReaderAt
}
