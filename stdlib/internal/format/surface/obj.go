package surface

import (
	"bytes"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// ReadOBJ reads the vertices and faces of a Wavefront file. Several objects or groups get the labels 1, 2 and so on.
func ReadOBJ(path string) (*grid.File, error) {
	return read(path, "OBJ", func(s *input.Scanner, f *grid.File) {
		var (
			corners []int
			names   [2]string // of the object and of the group
			labels  = map[[2]string]int{}
		)
		for words := statement(s); words != nil; words = statement(s) {
			switch keyword := string(words[0]); keyword {
			case "v":
				if len(words) < 4 {
					s.Failf("a vertex has %d of its 3 coordinates", len(words)-1)
					return
				}
				f.Nodes = append(f.Nodes, [3]float64{s.AsFloat(words[1]), s.AsFloat(words[2]), s.AsFloat(words[3])})
				watch(s, len(f.Nodes))
			case "f":
				corners = corners[:0]
				for _, word := range words[1:] {
					vertex, _, _ := bytes.Cut(word, []byte("/")) // its texture and its normal follow
					i := s.AsInt(vertex) - 1
					if i < -1 {
						i += len(f.Nodes) + 1
					}
					corners = append(corners, i)
				}
				if labels[names] == 0 {
					labels[names] = len(labels) + 1
				}
				for range addFace(s, f, corners) {
					f.Labels = append(f.Labels, labels[names])
				}
			case "o":
				names = [2]string{string(bytes.Join(words[1:], []byte(" ")))}
			case "g":
				names[1] = string(bytes.Join(words[1:], []byte(" ")))
			case "surf":
				s.Failf("it has a curved surface, which is not supported; export it as polygons")
			}
		}
		f.Labels = dropSingle(f.Labels)
	})
}

// statement returns the words of the next line, and of those that a backslash joins to it.
func statement(s *input.Scanner) [][]byte {
	words := s.Fields('#')
	for kept := 0; words != nil && bytes.HasSuffix(words[len(words)-1], []byte(`\`)); {
		if kept == 0 {
			words = slices.Clone(words)
		}
		for ; kept < len(words); kept++ {
			words[kept] = bytes.Clone(bytes.TrimSuffix(words[kept], []byte(`\`)))
		}
		if kept > 1 && len(words[kept-1]) == 0 {
			kept--
		}
		more := s.Fields('#')
		if words = append(words[:kept], more...); more == nil {
			break
		}
		watch(s, max(kept, 1))
	}
	return words
}
