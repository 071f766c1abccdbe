package volume_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

const smallBudget = 100 << 10

// indexStream returns a stream of about ten bricks in which each voxel holds its index.
func indexStream(o volume.StreamOptions) (*volume.Stream, *gpu.Array) {
	a := gpu.CPU().Arange(gpu.Float32, 47*17*19).Reshape(47, 17, 19)
	o.Budget = smallBudget
	return ok(volume.NewStream(volume.New(a), o)), a
}

func voxelsOf(t *testing.T, s *volume.Stream) []float64 {
	a := ok(s.Load(t.Context())).Data
	defer a.Free()
	return a.Float64s()
}

func hear(t *testing.T) *[]string {
	var warnings []string
	t.Cleanup(output.Overhear(func(text string) { warnings = append(warnings, text) }))
	return &warnings
}

func inUse(devices []*gpu.Device) (bytes []int) {
	for _, d := range devices {
		bytes = append(bytes, d.Memory().InUse)
	}
	return bytes
}

func TestAnyNumberOfGPUsGivesTheSameBits(t *testing.T) {
	devices, warnings := devicetest.Several(t), hear(t)
	v := volume.New(gpu.CPU().Normal(gpu.Float32, 1, 29, 17, 19).Mul(300).Add(1e4))
	path := filepath.Join(t.TempDir(), "noise.nii.gz") // which can only be read in order
	ok(0, volume.Write(path, v))
	sobel := func(a *gpu.Array) *gpu.Array { return ndimage.Sobel(a, 0) }
	whole, first := sobel(v.Data.To(devices[0])).Float64s(), ""
	for n := 1; n <= len(devices); n++ {
		o := volume.StreamOptions{Budget: smallBudget, Devices: devices[len(devices)-n:], Scratch: []string{"", t.TempDir()}[n%2]}
		s, file := ok(volume.NewStream(v, o)), ok(volume.OpenStream(path, o))
		var origins [][]int
		edges := ok(s.MapBricks(t.Context(), 1, func(b volume.Brick) *gpu.Array {
			if want := o.Devices[len(origins)%n]; b.Data.Device() != want || b.With[0].Device() != want {
				t.Errorf("brick %d is on %v, want %v", len(origins), b.Data.Device(), want)
			}
			origins = append(origins, b.Origin)
			return sobel(b.With[0])
		}, s))
		if !slices.Equal(voxelsOf(t, edges), whole) || len(origins) < 2*n || !slices.IsSortedFunc(origins, slices.Compare) {
			t.Errorf("on %d GPUs the bricks at %v differ from the whole", n, origins)
		}
		sum := ok(volume.MapReduce(t.Context(), nil, func(a, b float32) float32 { return a + b }, s))
		statistics := ok(file.Statistics(t.Context()))
		got := fmt.Sprintf("%v %#v %v %v %v", origins, statistics, sum.Item(), ok(s.Histogram(t.Context(), 7, 9e3, 11e3)), ok(s.Percentiles(t.Context(), 50)))
		if n == 1 {
			first = got
		}
		if got != first || statistics.Count != v.Data.Len() || len(*warnings) > 0 {
			t.Errorf("%d GPUs give %s, and one %s; warnings %q", n, got, first, *warnings)
		}
	}
}

func TestStreamsTakeAllGPUsUnlessSomeAreNamed(t *testing.T) {
	devices := devicetest.Several(t)
	defer gpu.SetDefault(gpu.Default())
	gpu.SetDefault(devices[0])
	for _, c := range []struct {
		o    volume.StreamOptions
		want []*gpu.Device
	}{{volume.StreamOptions{}, devices}, {volume.StreamOptions{Device: devices[1]}, devices[1:2]}} {
		s, _ := indexStream(c.o)
		s = ok(s.Map(t.Context(), 0, (*gpu.Array).Abs))
		var used []*gpu.Device
		ok(s.Map(t.Context(), 0, func(a *gpu.Array) *gpu.Array {
			if !slices.Contains(used, a.Device()) {
				used = append(used, a.Device())
			}
			return a
		}))
		if !slices.Equal(used, c.want) || !slices.Equal(s.Devices(), c.want) {
			t.Errorf("the stream has %v and used %v, want %v", s.Devices(), used, c.want)
		}
	}
	for cause, o := range map[string]volume.StreamOptions{
		"have both": {Device: devices[0], Devices: devices}, "twice": {Devices: []*gpu.Device{devices[1], devices[1]}},
		"is nil": {Devices: []*gpu.Device{devices[0], nil}}, "the CPU cannot": {Devices: []*gpu.Device{devices[0], gpu.CPU()}},
	} {
		if _, err := volume.NewStream(volume.New(gpu.CPU().Zeros(gpu.Uint8, 3)), o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestFunctionsMayHaveArraysOnTheFirstGPU(t *testing.T) {
	devices, warnings := devicetest.Several(t), hear(t)
	s, a := indexStream(volume.StreamOptions{Devices: devices})
	two := devices[0].Full(gpu.Float32, 2)
	doubled := a.Mul(2).Float64s()
	for name, c := range map[string]struct {
		f        func(volume.Brick) *gpu.Array
		want     []float64
		warnings int
	}{
		"captured": {func(b volume.Brick) *gpu.Array { return b.Data.Mul(two) }, doubled, 1},
		"moved":    {func(b volume.Brick) *gpu.Array { return b.Data.Mul(two.To(b.Data.Device())) }, doubled, 0},
		"returned": {func(b volume.Brick) *gpu.Array { return two.BroadcastTo(b.Data.Shape()...) }, slices.Repeat([]float64{2}, a.Len()), 0},
		"captured late": {func(b volume.Brick) *gpu.Array {
			if b.Origin[0] < 20 {
				return b.Data.Mul(2)
			}
			return two.Mul(b.Data)
		}, doubled, 1},
	} {
		*warnings = nil
		if got := voxelsOf(t, ok(s.MapBricks(t.Context(), 0, c.f))); !slices.Equal(got, c.want) || len(*warnings) != c.warnings {
			t.Errorf("%s: the voxels are wrong, or the warnings %q", name, *warnings)
		}
	}
	total, n := devices[0].Zeros(gpu.Float64), float64(a.Len())
	ok(0, s.Each(t.Context(), func(b volume.Brick) { total = total.Add(b.Data.As(gpu.Float64).Sum()) }))
	if total.Item() != n*(n-1)/2 {
		t.Errorf("Each adds up to %v", total.Item())
	}
}

func TestAFailureOnOneGPUStopsAllAndLeaksNothing(t *testing.T) {
	devices, warnings, scratch := devicetest.Several(t), hear(t), t.TempDir()
	s, a := indexStream(volume.StreamOptions{Devices: devices, Scratch: scratch})
	descriptors := func() int { return len(ok(os.ReadDir("/dev/fd"))) }
	// The fault is on the second GPU, in the second round: all are then loading, working and storing.
	at := len(devices) + 2
	for _, c := range []struct {
		cause string
		calls int
		fault func(a *gpu.Array, cancel func()) *gpu.Array
	}{
		{"on GPU 1: out of device memory", at, func(a *gpu.Array, _ func()) *gpu.Array { return raw.Empty(a.Device(), gpu.Uint8, 1<<45) }},
		{"canceled", at, func(a *gpu.Array, cancel func()) *gpu.Array { cancel(); return a }},
		{"do not broadcast", at + 1, func(a *gpu.Array, _ func()) *gpu.Array { return a.Add(raw.Empty(a.Device(), gpu.Uint8, 2)) }},
		{"a plain panic", at, func(*gpu.Array, func()) *gpu.Array { panic("a plain panic") }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		before, files, calls := inUse(devices), descriptors(), 0
		var held []*gpu.Array // so that the collector cannot make up for a missing Free
		err := func() (err error) {
			defer func() {
				if r := recover(); r != nil {
					err = errors.New(fmt.Sprint(r))
				}
			}()
			_, err = s.MapBricks(ctx, 0, func(b volume.Brick) *gpu.Array {
				held = append(held, b.Data)
				if calls++; calls >= at {
					return c.fault(b.Data, cancel)
				}
				return b.Data
			})
			return err
		}()
		cancel()
		if err == nil || !strings.Contains(err.Error(), c.cause) || calls != c.calls || len(*warnings) > 0 {
			t.Errorf("%s: got %v after %d calls, and the warnings %q", c.cause, err, calls, *warnings)
		}
		if open := descriptors(); open > files || !slices.Equal(inUse(devices), before) {
			t.Errorf("%s: %d more files are open, and the GPUs hold %v bytes, not %v", c.cause, open-files, inUse(devices), before)
		}
		for _, brick := range held {
			devicetest.Panics(t, func() { brick.Sum() }, "after Free")
		}
	}
	if !slices.Equal(voxelsOf(t, ok(s.Map(t.Context(), 0, (*gpu.Array).Abs))), a.Float64s()) {
		t.Error("the stream is spoilt")
	}
}

func TestAFullGPUIsLeftOut(t *testing.T) {
	devices, warnings := devicetest.Several(t), hear(t)
	if !devicetest.Slow(devices[1]) {
		t.Skip("a real GPU cannot be filled to the byte")
	}
	memory := devices[1].Memory()
	defer raw.Empty(devices[1], gpu.Uint8, memory.Total-memory.InUse-smallBudget/4).Free()
	s, a := indexStream(volume.StreamOptions{Devices: devices})
	got := ok(s.Map(t.Context(), 0, func(a *gpu.Array) *gpu.Array {
		if a.Device() == devices[1] {
			t.Error("the full GPU has a brick")
		}
		return a
	}))
	if !slices.Equal(voxelsOf(t, got), a.Float64s()) || !strings.Contains(fmt.Sprint(*warnings), "GPU 1) takes no bricks") {
		t.Errorf("the voxels are wrong, or the warnings %q", *warnings)
	}
}
