package format

import (
	"errors"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

func describeContainer(k kind, path, name string) (Facts, error) {
	t, err := containers[k](path)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	n, err := Find(t, name)
	if err != nil && indexed.MatchString(name) {
		f, err := openVariable(t, name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		facts, err := describeArray(f)
		return append(Facts{{"format", f.Format}}, facts...), err
	} else if err != nil {
		return nil, err
	}
	d := &describer{Tree: t, own: map[*tree.Node]Facts{}, below: map[*tree.Node][]*tree.Node{}, format: t.Format}
	if err := d.visit(n, nil); err != nil {
		return nil, n.Failure(err)
	} else if err := n.Walk(true, d.visit); err != nil {
		return nil, err
	}
	facts := d.facts(n)
	if arrays, _ := arraysIn(n); k == kindZarr && n.Array == nil && len(chief(arrays)) == 1 { // the store stands for its image
		facts = slices.Concat(d.own[chief(arrays)[0]], slices.DeleteFunc(facts, func(f Fact) bool { return f.Name == "class" }))
	}
	if facts = append(Facts{{"format", d.format}}, facts...); n != &t.Node {
		return facts, nil
	} else if d.below[n] == nil && n.Array == nil {
		facts = append(facts, Fact{"variables", Facts{}})
	}
	return withMesh(facts, t), nil
}

// A describer gathers what each node of a tree holds.
type describer struct {
	*tree.Tree
	format string
	own    map[*tree.Node]Facts
	below  map[*tree.Node][]*tree.Node
	bytes  int64 // in the arrays so far, which links may repeat
}

func (d *describer) visit(n, parent *tree.Node) error {
	d.below[parent] = append(d.below[parent], n)
	facts, err := d.describe(n)
	if unread := new(tree.Unread); errors.As(err, unread) {
		facts, err = Facts{}.with(n.Shape != nil, "shape", n.Shape).with(true, "not_read", unread.Error()), nil
	}
	d.own[n] = facts.with(n.Class != "" && (d.MATLAB || n.Array == nil), "class", n.Class)
	return err
}

func (d *describer) describe(n *tree.Node) (Facts, error) {
	facts := Facts{}.with(n.Shape != nil, "shape", n.Shape).with(n.Class == npy.NotNumbers, "type", n.Class)
	switch {
	case n.Array != nil:
		f, err := openNode(d.Tree, n)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if size, err := f.Size(); err != nil {
			return nil, err
		} else if d.bytes += size; d.Size > 0 && (d.Others == nil || d.Others() == nil) && d.bytes > size {
			if err := input.CheckExpansion(d.bytes, d.Size); err != nil {
				return nil, err
			}
		}
		if f.Format == "OME-Zarr" {
			d.format = f.Format
		}
		return describeArray(f)
	case n.Matrix != nil:
		m, err := n.Matrix()
		if err != nil {
			return nil, err
		}
		return append(facts, describeMatrix(m)...), nil
	case n.Text != nil:
		text, err := n.Text()
		return append(facts, Fact{"text", text}), err
	}
	return facts, nil
}

// facts returns those of a node with its attributes and parts.
func (d *describer) facts(n *tree.Node) Facts {
	var attributes, variables Facts
	for _, part := range d.below[n] {
		if name, ok := strings.CutPrefix(part.Name[len(n.Name):], "@"); ok {
			attributes = append(attributes, Fact{name, d.value(part)})
		} else {
			variables = append(variables, Fact{strings.TrimLeft(name, "./"), d.facts(part)})
		}
	}
	return slices.Clone(d.own[n]).with(attributes != nil, "attributes", attributes).with(variables != nil, "variables", variables)
}

// value returns an attribute as itself where it is short, and else its facts.
func (d *describer) value(n *tree.Node) any {
	const short = 64
	switch numbers := n.Numbers(n.Name); {
	case numbers != nil && len(n.Shape) == 0:
		return numbers[0]
	case numbers != nil && len(numbers) <= short && !slices.ContainsFunc(numbers, func(x float64) bool { return !dense.Finite(x) }):
		return numbers
	case n.Text != nil:
		text, _ := n.Text() // it has been read once
		if len(n.Shape) == 0 || !slices.ContainsFunc(text, func(s string) bool { return len(s) > 1 }) {
			return strings.Join(text, "") // Imaris stores a letter in each string
		}
		return text
	case d.below[n] == nil:
		return d.own[n]
	}
	var parts Facts
	for _, part := range d.below[n] {
		parts = append(parts, Fact{part.Name[len(n.Name)+1:], d.value(part)})
	}
	return parts
}
