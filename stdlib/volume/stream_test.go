package volume_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestStreamedFiltersEqualWholeOnes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, shape := range [][]int{{31, 29, 37}, {131, 97}, {20011}, {23, 19, 21, 2}} {
			v := volume.New(d.Normal(gpu.Float32, seed, shape...))
			path := filepath.Join(t.TempDir(), "noise.nrrd")
			ok(0, volume.Write(path, v))
			o := volume.StreamOptions{Budget: 400 << 10, Device: d, Scratch: []string{"", t.TempDir()}[seed%2]}
			streams := []*volume.Stream{ok(volume.NewStream(v, o)), ok(volume.OpenStream(path, o))}
			box := ndimage.Box(slices.Repeat([]int{3}, min(len(shape), 3))...).To(d)
			for i, f := range []struct {
				halo int
				of   func(*gpu.Array) *gpu.Array
			}{
				{0, func(a *gpu.Array) *gpu.Array { return a.Greater(0.5) }},
				{1, func(a *gpu.Array) *gpu.Array { return ndimage.Sobel(a, 0) }},
				{4, func(a *gpu.Array) *gpu.Array { return ndimage.Gaussian(a, 1) }},
				{1, func(a *gpu.Array) *gpu.Array { return ndimage.Median(a, box) }},
				{2, func(a *gpu.Array) *gpu.Array { return ndimage.Dilate(ndimage.Erode(a, box), box) }},
			} {
				if len(shape) > 3 && i > 1 || len(shape) == 1 && i > 2 {
					continue
				}
				bricks := 0
				s := ok(streams[(i+1)%2].Map(t.Context(), f.halo, func(a *gpu.Array) *gpu.Array { bricks++; return f.of(a) }))
				got, want := ok(s.Load(t.Context())).Data, f.of(v.Data)
				if got.DType() != want.DType() || !slices.Equal(got.Float64s(), want.Float64s()) || bricks < 2 {
					t.Errorf("%v, filter %d: %d bricks differ from the whole", shape, i, bricks)
				}
			}
		}
	})
}

// Each voxel holds its own index, so a brick shows where it came from.
func TestBricksHoldTrueNeighboursAndCoverTheVolume(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		shape, halo := []int{1 + random.IntN(40), 1 + random.IntN(40), 1 + random.IntN(90)}, random.IntN(4)
		n := shape[0] * shape[1] * shape[2]
		v := volume.New(gpu.CPU().Arange(gpu.Int32, n).Reshape(shape...))
		budget := 90000 + random.IntN(1000000)
		s := ok(volume.NewStream(v, volume.StreamOptions{Budget: budget, Device: gpu.CPU()}))
		got := ok(s.MapBricks(t.Context(), halo, func(b volume.Brick) *gpu.Array {
			want, trusted := v.Data, gpu.CPU().Full(gpu.Uint8, 1)
			for axis, length := range b.Data.Shape() {
				want = want.Slice(axis, b.Origin[axis], b.Origin[axis]+length)
				i := gpu.CPU().Arange(gpu.Int32, length).Reshape([]int{length, 1, 1}[:3-axis]...)
				if b.Origin[axis] > 0 {
					trusted = trusted.And(i.GreaterEqual(halo))
				}
				if b.Origin[axis]+length < shape[axis] {
					trusted = trusted.And(i.Less(length - halo))
				}
			}
			if b.Data.Len()*32 > budget || b.Data.NotEqual(want).Max().Item() != 0 {
				t.Errorf("%v: the brick %v at %v is too large or misplaced", shape, b.Data.Shape(), b.Origin)
			}
			return gpu.Where(trusted, b.With[0], -1)
		}, s))
		if !slices.Equal(ok(got.Load(t.Context())).Data.Ints(), v.Data.Ints()) {
			t.Errorf("%v with a halo of %d: a voxel came from a halo", shape, halo)
		}
	}
}

func TestStreamedReductions(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		noise := gpu.CPU().Normal(gpu.Float64, 3, 13, 17, 19).Mul(300).Add(1e4)
		for _, dtype := range []gpu.DType{gpu.Int16, gpu.Float32} {
			a := noise.As(dtype)
			s := ok(volume.NewStream(volume.New(a), volume.StreamOptions{Budget: 100 << 10, Device: d}))
			values := slices.Sorted(slices.Values(a.Float64s()))
			var sum, squares float64
			for _, v := range values {
				sum += v
			}
			n := float64(len(values))
			for _, v := range values {
				squares += (v - sum/n) * (v - sum/n)
			}
			got := ok(s.Statistics(t.Context()))
			devicetest.Close(t, "statistics", gpu.CPU().FromSlice([]float64{float64(got.Count), got.Sum, got.Mean, got.Variance, got.Minimum, got.Maximum}),
				nil, []float64{n, sum, sum / n, squares / n, values[0], slices.Max(values)}, 1e-12)
			if got, want := ok(s.Percentiles(t.Context(), 0, 50, 100)), []float64{values[0], values[len(values)/2], slices.Max(values)}; !slices.Equal(got, want) {
				t.Errorf("percentiles %v, want %v", got, want)
			}
			if got, want := ok(s.Histogram(t.Context(), 7, 9500, 10900)), a.Histogram(7, 9500, 10900).Ints(); !slices.Equal(got, want) {
				t.Errorf("histogram %v, want %v", got, want)
			}
		}
		s := ok(volume.NewStream(volume.New(noise.Sub(1e4).Sqrt()), volume.StreamOptions{Device: d}))
		if p, all := ok(s.Percentiles(t.Context(), 50)), ok(s.Statistics(t.Context())); !math.IsNaN(p[0]) || !math.IsNaN(all.Maximum) {
			t.Errorf("with NaN: %v and %v", p, all)
		}
	})
}

func TestAStreamIsWrittenAndPreviewedInItsPlace(t *testing.T) {
	v := volume.New(gpu.CPU().Arange(gpu.Int32, 25*30*9).Reshape(25, 30, 9))
	v.Spacing, v.Origin = []float64{2, 1, 0.5}, [3]float64{1, 2, 3}
	s := ok(volume.NewStream(v, volume.StreamOptions{Budget: 60 << 10, Device: gpu.CPU()}))
	s = ok(s.Map(t.Context(), 0, (*gpu.Array).Neg))
	path := filepath.Join(t.TempDir(), "out.nii.gz")
	ok(0, s.Write(t.Context(), path))
	if got := ok(volume.Read(path)); !slices.Equal(got.Data.Ints(), v.Data.Neg().Ints()) || got.Position(1, 2, 3) != v.Position(1, 2, 3) {
		t.Errorf("read back %v", got)
	}
	if got := ok(s.Preview(t.Context(), 10)); !slices.Equal(got.Data.Shape(), []int{9, 10, 9}) ||
		got.Data.At(8, 2, 3) != -v.Data.At(24, 6, 3) || got.Position(8, 2, 3) != v.Position(24, 6, 3) {
		t.Errorf("the preview is a %v", got)
	}
}

func TestStreamMistakesNameTheCause(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		ctx, v := t.Context(), volume.New(gpu.CPU().Zeros(gpu.Float32, 30, 30, 30))
		open := func(v *volume.Volume, o volume.StreamOptions) *volume.Stream {
			o.Device = d
			return ok(volume.NewStream(v, o))
		}
		s, closed := open(v, volume.StreamOptions{Budget: 1 << 19}), open(v, volume.StreamOptions{})
		ok(0, closed.Close())
		failure := func(_ any, err error) error { return err }
		before := d.Memory().InUse
		for want, err := range map[string]error{
			"halo of 20 needs":    failure(s.Map(ctx, 20, (*gpu.Array).Neg)),
			"halo of 0 or more":   failure(s.Map(ctx, -1, (*gpu.Array).Neg)),
			"for this brick":      failure(s.Map(ctx, 0, func(a *gpu.Array) *gpu.Array { return a.Reshape(a.Len()) })),
			"returned nil":        failure(s.Map(ctx, 0, func(*gpu.Array) *gpu.Array { return nil })),
			"no axis 5":           failure(s.Map(ctx, 0, func(a *gpu.Array) *gpu.Array { return a.Sum(5) })),
			"is nil":              failure(s.Map(ctx, 0, nil)),
			"after Close":         failure(closed.Statistics(ctx)),
			"grids differ":        s.Each(ctx, func(volume.Brick) {}, open(volume.New(v.Data.Index(0, 0)), volume.StreamOptions{})),
			"positive budget":     failure(volume.NewStream(v, volume.StreamOptions{Budget: -5})),
			"make a scratch file": failure(open(v, volume.StreamOptions{Scratch: filepath.Join(t.TempDir(), "none")}).Map(ctx, 0, (*gpu.Array).Neg)),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("error %v, want one with %q", err, want)
			}
		}
		cancelled, cancel := context.WithCancel(ctx)
		if err := s.Each(cancelled, func(volume.Brick) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling gave %v", err)
		}
		if after := d.Memory().InUse; d != gpu.CPU() && after > before {
			t.Errorf("the failures kept %d bytes", after-before)
		}
	})
}

func TestAVolumeTooLargeForTheGPUStaysOnTheHost(t *testing.T) {
	d, path := devicetest.CUDA(t), filepath.Join(t.TempDir(), "holes.raw")
	planes := d.Memory().Total>>21 + 1
	if planes > 2048 {
		t.Skip("it would read tens of gigabytes")
	}
	ok(0, errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, int64(planes)<<20)))
	for count, want := range map[int]*gpu.Device{planes: gpu.CPU(), 1: d} {
		v := ok(volume.ReadWith(path, volume.Options{Shape: []int{count, 1024, 1024}, Type: gpu.Uint8, Offset: -1, Device: d}))
		if v.Data.Device() != want {
			t.Errorf("%d MiB went to %v", count, v.Data.Device())
		}
	}
}

func TestAHaloThatIsTooSmallIsAnError(t *testing.T) {
	noise := gpu.CPU().Normal(gpu.Float32, 1, 60, 24, 24)
	s := ok(volume.NewStream(volume.New(gpu.Concat(0, noise.Mul(0), noise)), volume.StreamOptions{Budget: 1 << 20, Device: gpu.CPU()}))
	for halo, f := range map[int]func(*gpu.Array) *gpu.Array{
		0: func(a *gpu.Array) *gpu.Array { return ndimage.Sobel(a, 0) },
		1: func(a *gpu.Array) *gpu.Array { return ndimage.Label(a.Greater(1), ndimage.Faces).Labels },
		2: func(a *gpu.Array) *gpu.Array { return ndimage.Gaussian(a, 1) },
		3: func(a *gpu.Array) *gpu.Array { return a.Sub(a.Mean()) },
	} {
		_, err := s.Map(t.Context(), halo, f)
		wantError(t, err, "farther than the halo")
	}
}
