package gmsh

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An elementType is a family of cells and a number of nodes.
type elementType struct {
	name  string // as meshio has it
	nodes int
}

// elementTypes gives Gmsh's types by their number.
var elementTypes = func() map[int]elementType {
	types := map[int]elementType{}
	// Each family lists pairs of a type and its nodes, the linear type first.
	for family, pairs := range map[string][]int{
		"vertex":     {15, 1},
		"line":       {1, 2, 8, 3, 26, 4, 27, 5, 28, 6, 62, 7, 63, 8, 64, 9, 65, 10, 66, 11},
		"triangle":   {2, 3, 9, 6, 20, 9, 21, 10, 22, 12, 23, 15, 24, 15, 25, 21, 42, 28, 43, 36, 44, 45, 45, 55, 46, 66},
		"quad":       {3, 4, 10, 9, 16, 8, 36, 16, 37, 25, 38, 36},
		"tetra":      {4, 4, 11, 10, 29, 20, 30, 35, 31, 56, 71, 84, 72, 120, 73, 165, 74, 220, 75, 286},
		"hexahedron": {5, 8, 12, 27, 17, 20, 92, 64, 93, 125},
		"wedge":      {6, 6, 13, 18, 18, 15, 90, 40, 91, 75},
		"pyramid":    {7, 5, 14, 14, 19, 13},
	} {
		for pair := range slices.Chunk(pairs, 2) {
			types[pair[0]] = elementType{family + strconv.Itoa(pair[1]), pair[1]}
		}
		types[pairs[0]] = elementType{family, pairs[1]}
	}
	return types
}()

func (r *reader) elementType(number int) elementType {
	t, ok := elementTypes[number]
	if !ok {
		r.Fail(fmt.Errorf("its element type %d is not supported", number))
	}
	return t
}

func (r *reader) addNode(tag int) {
	if !r.nodes.Add(tag) {
		r.Fail(fmt.Errorf("it has two nodes with the number %d", tag))
	}
}

func (r *reader) addPoint() { r.Nodes = append(r.Nodes, [3]float64{r.float(), r.float(), r.float()}) }

// addElement reads an element's nodes with next.
func (r *reader) addElement(tag int, t elementType, groups []int, entity int, next func() int) {
	r.previous, r.scratch = r.scratch, r.previous[:0]
	physical := 0
	if len(groups) > 0 {
		physical = groups[0]
	}
	for range t.nodes {
		node := next()
		place, ok := r.nodes.Place(node)
		if r.scratch = append(r.scratch, place); !ok {
			r.Fail(fmt.Errorf("element %d has the node %d, which does not exist", tag, node))
		}
	}
	// Version 2 lists an element once more, straight after, for each further physical group.
	if n := len(r.Labels); n > 0 && !r.version4 && slices.Equal(r.scratch, r.previous) && entity == r.entities[n-1] && physical != r.Labels[n-1] {
		if r.further[n-1] = append(r.further[n-1], physical); !r.solid[n-1] {
			r.Counts[t.name]++ // as meshio counts them
		}
		return
	} else if len(groups) > 1 {
		r.further[n] = groups[1:]
	}
	r.solid = append(r.solid, strings.HasPrefix(t.name, "tetra"))
	r.elements.Add(tag)
	r.Fail(r.Add(t.name, r.scratch))
	r.Labels, r.entities = append(r.Labels, physical), append(r.entities, entity)
}

// count2 reads the count that starts a section of version 2, which is text even in a binary file.
func (r *reader) count2() int {
	n := r.counted(r.Count())
	r.Line()
	return n
}

func (r *reader) nodes2(parametric bool) {
	r.times(r.count2(), func() {
		r.addNode(r.int())
		if r.addPoint(); parametric {
			dimension, _ := r.int(), r.int()
			r.times(dimension%3, func() { r.float() }) // on a curve or a surface
		}
	})
}

func (r *reader) elements2() {
	element := func(tag int, t elementType, tags int) {
		var first []int
		r.times(tags, func() { first = append(first[:min(len(first), 2)], r.int()) })
		first = append(first, 0, 0)
		r.addElement(tag, t, first[:1], first[1], r.int)
	}
	for left := r.count2(); left > 0 && r.Err() == nil; {
		if r.order == nil {
			element(r.int(), r.elementType(r.int()), r.int())
			left--
			continue
		}
		t, n, tags := r.elementType(r.int()), r.int(), r.int()
		if n < 0 || n > left {
			r.Fail(fmt.Errorf("a block has %d elements, and %d are left", n, left))
		}
		r.times(n, func() { element(r.int(), t, tags) })
		left -= n
	}
}

func (r *reader) readEntities(partitioned bool) {
	ints := func() (tags []int) {
		r.times(r.size(), func() {
			tag := r.int()
			tags = append(tags, max(tag, -tag)) // a minus turns the group over
		})
		return tags
	}
	if partitioned {
		r.size()
		r.times(r.size(), func() { _, _ = r.int(), r.int() })
	}
	for dimension, n := range []int{r.size(), r.size(), r.size(), r.size()} {
		r.times(r.counted(n), func() {
			tag := r.int()
			if partitioned {
				_, _, _ = r.int(), r.int(), ints() // its parent and its partitions
			}
			r.times(min(3+3*dimension, 6), func() { r.float() })
			r.physical[[2]int{dimension, tag}] = ints()
			if dimension > 0 {
				ints() // its boundary
			}
		})
	}
}

// blocks4 reads the header of a section of version 4, and calls block for each of its blocks.
func (r *reader) blocks4(block func(dimension, entity, kind, n int)) {
	blocks, left, _, _ := r.size(), r.counted(r.size()), r.size(), r.size()
	r.times(blocks, func() {
		dimension, entity, kind, n := r.int(), r.int(), r.int(), r.size()
		if left -= n; left < 0 {
			r.Fail(fmt.Errorf("a block has %d items, more than its section has left", n))
		}
		block(dimension, entity, kind, n)
	})
}

func (r *reader) nodes4() {
	r.blocks4(func(dimension, _, parametric, n int) {
		r.times(n, func() { r.addNode(r.size()) })
		r.times(n, func() {
			if r.addPoint(); parametric != 0 {
				r.times(dimension, func() { r.float() })
			}
		})
	})
}

func (r *reader) elements4() {
	r.blocks4(func(dimension, entity, kind, n int) {
		t, physical := r.elementType(kind), r.physical[[2]int{dimension, entity}]
		r.times(n, func() { r.addElement(r.size(), t, physical, entity, r.size) })
	})
}
