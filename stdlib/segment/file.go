package segment

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
	"github.com/gopherscope/gopherscope/stdlib/table"
)

var columns = []string{"label", "z", "y", "x"}

// ReadSeeds returns the seeds in a CSV file with the columns label, z, y and x, in any order and among any others.
// For a picture, z may be left out. A file with no header has just those columns, in that order.
func ReadSeeds(path string) (Seeds, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	names := columns
	switch have := t.Names(); {
	case slices.Equal(have, []string{"1", "2", "3", "4"}):
		names = have
	case slices.Equal(have, []string{"1", "2", "3"}):
		return nil, fmt.Errorf("segment: %s has three columns and no header; want label,z,y,x, or the header label,y,x for a picture", path)
	}
	var values [4][]int
	for k, name := range names {
		if name == "z" && !t.Has(name) {
			values[k] = make([]int, t.Len())
		} else if values[k], err = t.Ints(name); err != nil {
			return nil, fmt.Errorf("segment: seeds are rows of label,z,y,x: %w", err)
		}
	}
	seeds := make(Seeds, t.Len())
	for i := range seeds {
		seeds[i] = Seed{values[0][i], values[1][i], values[2][i], values[3][i]}
	}
	return seeds, nil
}

// WriteSeeds replaces the file at path with the seeds, as the CSV that [ReadSeeds] and the recipe segment-organ read.
func WriteSeeds(path string, seeds Seeds) error { return table.Write(path, seeds.Table()) }

// Table returns the seeds in the columns label, z, y and x.
func (s Seeds) Table() *table.Table {
	t := table.New(columns...)
	for _, seed := range s {
		t.Add(seed.Label, seed.Z, seed.Y, seed.X)
	}
	return t
}

// StrokeOptions are the options of [Strokes].
type StrokeOptions struct {
	Background int // a value above 0 that marks the background, for files that can hold no negative one
}

// Strokes returns the seeds that are painted in a volume or an array: 0 is unmarked, a value above 0 is that label, and one
// below 0 is the background. For strokes that another program saved, use AlignTo first, to have the scan's indices.
func Strokes(painted any, options ...StrokeOptions) (_ Seeds, err error) {
	defer raw.Catch(&err)
	var temp raw.Scope
	defer temp.Free()
	o, a := raw.Options(options), temp.Keep(space.Grey("segment: the strokes", painted, false).Data)
	n, places := space.Three(a.Shape(), 1), temp.Keep(a.FlatNonzero())
	values, seeds := temp.Keep(temp.Keep(a.Reshape(-1)).Take(0, places)).Float64s(), raw.Make[Seed](places.Len())
	for i, p := range places.Ints() {
		v := values[i]
		if v != math.Trunc(v) || v > mostLabel {
			return nil, fmt.Errorf("segment: the strokes hold %g; want whole numbers up to %d", v, mostLabel)
		} else if v < 0 || v == float64(o.Background) {
			v = 0
		}
		seeds[i] = Seed{int(v), p / n[2] / n[1], p / n[2] % n[1], p % n[2]}
	}
	return seeds, nil
}
