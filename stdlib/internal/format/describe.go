package format

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// Describe returns what a file or a folder holds. The fact "warnings", if it is there, is a []string.
func Describe(ctx context.Context, path string, options Options) (Facts, error) {
	options.Exact = true
	facts, err := describe(ctx, path, options)
	return facts, input.Failure(path, err)
}

func describe(ctx context.Context, path string, options Options) (facts Facts, err error) {
	k := kindUnknown
	if options.Shape == nil && options.Series == "" {
		if k, _, err = detect(path); err != nil {
			return nil, err
		}
	}
	switch {
	case containers[k] != nil:
		return describeContainer(k, path, options.Variable)
	case options.Variable != "":
	case k == kindDICOM && isStructures(path):
		return describeStructures(path, options)
	case k == kindTable:
		return describeTable(path)
	case k == kindVideo || k == kindY4M:
		return describeClip(ctx, path)
	case k == kindMatrix:
		m, err := mtx.Read(path)
		if err != nil {
			return nil, err
		}
		return append(Facts{{"format", "Matrix Market"}}, describeMatrix(m)...), nil
	case meshReaders[k] != nil:
		f, err := meshReaders[k](path)
		if err != nil {
			return nil, err
		}
		return append(Facts{{"format", f.Format}}, describeMesh(f)...), nil
	}
	f, err := Open(path, options)
	if several := new(severalSeries); errors.As(err, &several) {
		return describeSeries(several.all), nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	facts, err = describeArray(f)
	return append(Facts{{"format", f.Format}}, facts...), err
}

// A tally sums the finite values of an array, with the error of each run carried along.
type tally struct {
	least, most float64
	sum, lost   [2]float64 // of the real and the imaginary parts
	count, bad  int
}

// add takes values that are pairs if width is 2.
func (t *tally) add(values []float64, width int) {
	if t.count == 0 {
		t.least, t.most = math.Inf(1), math.Inf(-1)
	}
	for i := 0; i < len(values); i += width {
		if !dense.Finite(values[i]) || !dense.Finite(values[i+width-1]) {
			t.bad++
			continue
		}
		t.count++
		if x := values[i]; x < t.least || x > t.most {
			t.least, t.most = min(t.least, x), max(t.most, x)
		}
		for k, x := range values[i : i+width] {
			sum := t.sum[k] + x
			part := sum - t.sum[k]
			t.sum[k], t.lost[k] = sum, t.lost[k]+(t.sum[k]-(sum-part))+(x-part)
		}
	}
}

// addWhole is a quicker add, for a run of integers so small that its sum is exact.
func (t *tally) addWhole(values []float64) {
	least, most, sum := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	for _, x := range values {
		least, most, sum = min(least, int64(x)), max(most, int64(x)), sum+int64(x)
	}
	t.add([]float64{float64(least), float64(most)}, 1)
	t.sum[0] += float64(sum - least - most)
}

func (t *tally) total(k int) float64 { return t.sum[k] + t.lost[k] }

func (t *tally) facts(width int) Facts {
	facts := Facts{{"min", nil}, {"max", nil}, {"sum", t.total(0)}}
	if t.count > 0 {
		facts[0].Value, facts[1].Value = t.least, t.most
	}
	return facts.with(width == 2, "sum_imag", t.total(1)).with(t.bad > 0, "not_finite", t.bad)
}

func describeArray(f *dense.File) (Facts, error) {
	var t tally
	width := f.Type.Size() / dense.Part(f.Type).Size()
	add := func(values []float64) { t.add(values, width) }
	if f.ValueType().Size() <= 2 {
		add = t.addWhole
	}
	if err := f.Scan(add); err != nil {
		return nil, err
	}
	g := f.InFileUnit()
	facts := Facts{{"shape", append([]int{}, f.Shape...)}, {"type", f.StoredType()}, {"spacing", nil}}
	if g.Spacing != nil {
		facts[2].Value = g.Spacing
	}
	placed := g.Direction != nil && g.Placed()
	facts = facts.with(g.FileUnit != "", "unit", g.FileUnit).with(g.TimeUnit != "", "time_unit", g.TimeUnit).
		with(placed, "origin", g.Origin[:]).with(placed, "direction", g.Direction).with(g.Frame != "", "frame", g.Frame)
	return append(facts, t.facts(width)...).withWarnings(f.Warnings), nil
}

func describeMatrix(m *mtx.Matrix) Facts {
	var re, im tally
	re.add(m.Real, 1)
	im.add(m.Imag, 1)
	return Facts{{"rows", m.Rows}, {"cols", m.Cols}, {"nnz", m.NonZeros()}, {"sum", re.total(0)}}.
		with(m.Imag != nil, "sum_imag", im.total(0)).with(re.bad+im.bad > 0, "not_finite", re.bad+im.bad)
}

func describeMesh(f *grid.File) Facts {
	labels := map[int]int{}
	for _, label := range f.Labels {
		labels[label]++
	}
	return Facts{{"nodes", len(f.Nodes)}, {"tets", len(f.Tets)}, {"volume", f.Volume()}, {"cells", sorted(f.Counts, func(s string) string { return s })}}.
		with(f.LeftOut != nil, "not_measured", f.LeftOut).with(f.Labels != nil, "labels", sorted(labels, strconv.Itoa)).with(f.Inverted > 0, "inverted", f.Inverted).
		with(len(f.NodeFields) > 0, "node_fields", names(f.NodeFields)).with(len(f.CellFields) > 0, "cell_fields", names(f.CellFields)).
		withWarnings(f.Warnings)
}

// withMesh adds the mesh that a container's arrays make, if they make one.
func withMesh(facts Facts, t *tree.Tree) Facts {
	f, err := meshIn(t)
	if err == nil {
		return append(facts, describeMesh(f)...)
	}
	return facts.with(!errors.Is(err, ErrNoMesh), "warnings", []string{"its arrays node and elem make no mesh: " + err.Error()})
}

func describeSeries(all []*dicom.Series) Facts {
	var series Facts
	for _, s := range all {
		series = append(series, Fact{s.Name, Facts{{"modality", s.Modality}, {"shape", s.Shape()}}})
	}
	return Facts{{"format", "DICOM"}, {"series", series}}
}

func describeTable(path string) (Facts, error) {
	t, err := csvfile.Read(path)
	if err != nil {
		return nil, err
	}
	var columns Facts
	for i, name := range t.Names {
		own := Facts{{"type", "text"}}
		if values, err := t.Floats(i); err == nil {
			var numbers tally
			numbers.add(values, 1)
			own = append(Facts{{"type", "float64"}}, numbers.facts(1)...)
		} else if t.HasNumbers(i) {
			t.Warnings = append(t.Warnings, err.Error())
		}
		columns = append(columns, Fact{name, own})
	}
	return Facts{{"format", "CSV"}, {"rows", len(t.Rows)}, {"cols", len(t.Names)}, {"variables", columns}}.withWarnings(t.Warnings), nil
}

func describeClip(ctx context.Context, path string) (Facts, error) {
	clip, err := OpenClip(path, Options{})
	if err != nil {
		return nil, err
	}
	var counts [256]int
	frames := 0
	err = clip.Play(ctx, func(f movie.Frame) error {
		for _, b := range f.RGB {
			counts[b]++
		}
		frames++
		return nil
	})
	t := tally{least: math.Inf(1)}
	for value, n := range counts {
		if x := float64(value); n > 0 {
			t.least, t.most, t.sum[0], t.count = min(t.least, x), x, t.sum[0]+x*float64(n), t.count+n
		}
	}
	facts := Facts{{"format", clip.Format}, {"shape", []int{frames, clip.Height, clip.Width, 3}}, {"type", "uint8"}, {"spacing", nil}}
	return append(facts.with(clip.Rate > 0, "rate", clip.Rate), t.facts(1)...).withWarnings(clip.Warnings.List()), err
}
