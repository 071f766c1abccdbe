package volume_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// numbered returns a placed volume whose values are their own places in row-major order.
func numbered(d *gpu.Device) *volume.Volume {
	v := volume.New(d.Arange(gpu.Int32, 5*6*7).Reshape(5, 6, 7))
	v.Spacing, v.Origin, v.Frame = []float64{3, 2, 0.5}, [3]float64{10, -20, 30}, "scanner"
	v.Direction = [][3]float64{{0, 0.6, 0.8}, {0, 0.8, -0.6}, {-1, 0, 0}}
	return v
}

func TestAnIndexedVoxelKeepsItsPlace(t *testing.T) {
	v, random := numbered(gpu.CPU()), rand.New(rand.NewPCG(20, 1))
	end := func() any { return []any{nil, random.IntN(14) - 7}[random.IntN(2)] }
	for range 300 {
		var index []any
		for range random.IntN(4) {
			index = append(index, []any{random.IntN(10) - 5, gpu.Span{Start: end(), Stop: end(), Step: []any{nil, 2, -1, -3}[random.IntN(4)]}}[random.IntN(2)])
		}
		for _, marker := range []any{nil, gpu.Ellipsis} {
			if random.IntN(2) == 0 {
				index = slices.Insert(index, random.IntN(len(index)+1), marker)
			}
		}
		part := v.Get(index...)
		for flat, from := range part.Data.Ints() {
			at := make([]float64, len(part.Spacing))
			for axis, n := range slices.Backward(part.Data.Shape()) {
				at[axis], flat = float64(flat%n), flat/n
			}
			got, want := part.Position(at...), v.Position(float64(from/42), float64(from/7%6), float64(from%7))
			if math.Abs(got[0]-want[0])+math.Abs(got[1]-want[1])+math.Abs(got[2]-want[2]) > 1e-12 {
				t.Fatalf("%v: voxel %v is at %v, want %v", index, at, got, want)
			}
		}
	}
}

func TestOperandsMeetByPlace(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := numbered(d)
		turned := v.Transpose(2, 0, 1).Flip(1)
		if v.NotEqual(turned).Data.Any() || v.With(turned).NotEqual(v).Data.Any() || v.Pick(turned.Less(2)).Sum().Item() != 1 {
			t.Error("a volume differs from itself in another order")
		}
		if sum := volume.New(v.Data).Add(v); sum.Origin != v.Origin {
			t.Errorf("the sum with a volume that has no place is at %v", sum.Origin)
		}
		channels := v.WithData(gpu.Stack(3, v.Data, v.Data.Neg()))
		if got := turned.Mul(channels).AlignTo(v).Get(0, 0, 3).Data.Ints(); !slices.Equal(got, []int{9, -9}) {
			t.Errorf("a voxel of the product with two channels is %v", got)
		}
		devicetest.Panics(t, func() { v.Get(gpu.Span{Start: 1}).Sub(v.Get(gpu.Span{Stop: -1})) }, "ResampleOnto", "Data")
		devicetest.Panics(t, func() { v.Get(v.Greater(0)) }, "use Pick")
		devicetest.Panics(t, func() { volume.Apply((*gpu.Array).CumSum, v, 0.5) }, "operand 2 is the float64 0.5")
		devicetest.Panics(t, func() { volume.Apply((*gpu.Array).Sum, v) }, "does not fit the geometry")
	})
}

func TestAChainOfStreamsIsComputedOnceAsItIsWritten(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v, path := volume.New(d.Arange(gpu.Int32, 40*16*16).Reshape(40, 16, 16)), filepath.Join(t.TempDir(), "out.nrrd")
		s, err := volume.NewStream(v, volume.StreamOptions{Device: d, Budget: 256 << 10, Scratch: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		seen := 0
		result := volume.Chain(func(a *gpu.Array) *gpu.Array { seen += a.Len(); return a.Sub(40) }, s)
		for range 30 { // each names the last twice
			result = volume.Chain((*gpu.Array).Div, volume.Chain((*gpu.Array).Add, result, result), 2)
		}
		if seen != 0 || result.DType() != gpu.Float64 {
			t.Errorf("the chain gives %v, and has read %d voxels too soon", result.DType(), seen)
		}
		if err := result.Write(t.Context(), path); err != nil || seen != v.Data.Len() {
			t.Fatalf("%d voxels were computed: %v", seen, err)
		}
		back, err := volume.ReadWith(path, volume.Options{Device: d})
		if err != nil || back.NotEqual(v.Sub(40)).Data.Any() {
			t.Errorf("the file has %v: %v", back, err)
		}
		if all, err := result.Statistics(t.Context()); err != nil || all.Minimum != -40 || all.Maximum != 40*16*16-41 {
			t.Errorf("the statistics are %v: %v", all, err)
		}
		other, _ := volume.NewStream(v.Flip(0), volume.StreamOptions{Device: d})
		devicetest.Panics(t, func() { volume.Chain((*gpu.Array).Add, s, other) }, "AlignTo")
		if s.Close(); result.Write(t.Context(), path) == nil || !strings.Contains(result.Write(t.Context(), path).Error(), "after Close") {
			t.Error("a chain was written after its operand was closed")
		}
	})
}
