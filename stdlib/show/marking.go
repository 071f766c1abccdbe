package show

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/segment"
)

// A marking is marks at one moment. Its text is what marks.js writes, as in
//
//	30x101x122 1:15,40,30 0:15,10,10/15,12,30/15,20,35 2:15,50,60..15,70,90
//
// which is the shape that they were made on, and a point, a stroke and a box, each after its label. No marks are no text.
type marking struct {
	text  string
	shape [3]int
	marks []Mark
}

const (
	mostLabel   = 1<<16 - 1
	longestAxis = 1 << 20
	mostSeeds   = 1 << 24
)

func parseMarks(text string) (m marking, err error) {
	words := strings.Fields(text)
	if len(words) == 0 {
		return m, nil
	}
	var ok bool
	if m.shape, ok = parseTriple(words[0], "x", [3]int{longestAxis, longestAxis, longestAxis}); !ok {
		return marking{}, fmt.Errorf("it must start with a shape such as 30x101x122, and has %.40q", words[0])
	}
	seeds := 0
	for _, word := range words[1:] {
		mark, ok := parseMark(word, m.shape)
		if !ok {
			return marking{}, fmt.Errorf("%.40q is no mark within %s; write label:z,y,x, with / between the points of a stroke or .. between the corners of a box",
				word, words[0])
		}
		if m.marks, seeds = append(m.marks, mark), seeds+mark.mostSeeds(); seeds > mostSeeds {
			return marking{}, fmt.Errorf("the marks cover more than %d voxels", mostSeeds)
		}
	}
	m.text = strings.Join(words, " ")
	return m, nil
}

// mostSeeds returns about the most seeds that a mark gives.
func (m Mark) mostSeeds() (n int) {
	for i, to := range m.Points {
		var d [3]int
		for k, from := range m.Points[max(i-1, 0)] {
			d[k] = max(to[k]-from, from-to[k])
		}
		if n += 1 + slices.Max(d[:]); m.Kind == Box {
			for k := range d {
				n += 3 * min(d[k], 1) * (d[(k+1)%3] + 1) * (d[(k+2)%3] + 1)
			}
		}
	}
	return n
}

func parseMark(word string, shape [3]int) (m Mark, ok bool) {
	label, rest, _ := strings.Cut(word, ":")
	var err error
	if m.Label, err = strconv.Atoi(label); err != nil || m.Label < 0 || m.Label > mostLabel {
		return m, false
	}
	points := strings.Split(rest, "/")
	if corner, opposite, isBox := strings.Cut(rest, ".."); isBox {
		m.Kind, points = Box, []string{corner, opposite}
	} else if m.Kind = Point; len(points) > 1 {
		m.Kind = Stroke
	}
	for _, text := range points {
		p, ok := parseTriple(text, ",", shape)
		if m.Points = append(m.Points, p); !ok {
			return m, false
		}
	}
	return m, true
}

// parseTriple reads three numbers, each from 0 to below its limit.
func parseTriple(text, separator string, limits [3]int) (p [3]int, ok bool) {
	parts := strings.Split(text, separator)
	if len(parts) != 3 {
		return p, false
	}
	for k, part := range parts {
		var err error
		if p[k], err = strconv.Atoi(part); err != nil || p[k] < 0 || p[k] >= limits[k] {
			return p, false
		}
	}
	return p, true
}

// check returns an error if the marks were made on another shape than a block's.
func (m marking) check(name string, b *block) error {
	var shape [3]int
	for _, a := range b.axes {
		shape[a.source] = a.n
	}
	if len(m.marks) > 0 && shape != m.shape {
		return fmt.Errorf("show: the marks %q were made on the shape %v, and these data have %v; delete their %%marks line to start again", name, m.shape, shape)
	}
	return nil
}

func (m marking) list() []Mark {
	list := slices.Clone(m.marks)
	for i := range list {
		list[i].Points = slices.Clone(list[i].Points)
	}
	return list
}

func (m marking) seeds() (seeds segment.Seeds) {
	for _, mark := range m.marks {
		if mark.Kind == Box {
			seeds = seeds.Box(mark.Label, mark.Points[0], mark.Points[1], m.shape[:])
		} else {
			seeds = seeds.Stroke(mark.Label, mark.Points...)
		}
	}
	return seeds
}

// as returns the marks as one of the types that a parameter may have.
func (m marking) as(t reflect.Type) reflect.Value {
	if t == reflect.TypeFor[[]Mark]() {
		return reflect.ValueOf(m.list())
	}
	return reflect.ValueOf(m.seeds())
}
