package saliency

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var presets = []Preset{Robust, Paper}

func use(t testing.TB, d *gpu.Device) {
	before := gpu.Default()
	gpu.SetDefault(d)
	t.Cleanup(func() { gpu.SetDefault(before) })
}

// eachDefault runs a test with each device as the default one.
func eachDefault(t *testing.T, f func(t *testing.T, d *gpu.Device)) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		use(t, d)
		f(t, d)
	})
}

// fastest returns a GPU if there is one, and else the CPU, and makes it the default.
func fastest(t *testing.T) *gpu.Device {
	d := devicetest.CUDA(t)
	if devicetest.Slow(d) {
		d = gpu.CPU()
	}
	use(t, d)
	return d
}

func segment(t testing.TB, frames *gpu.Array, o Options) *Result {
	t.Helper()
	r, err := Segment(t.Context(), video.New(frames, 0), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// meanIoU is the mean over the frames.
func meanIoU(masks, truth *gpu.Array) (mean float64) {
	truth = truth.To(gpu.CPU())
	for i := range masks.Shape()[0] {
		mean += ndimage.IoU(masks.Index(0, i), truth.Index(0, i))
	}
	return mean / float64(masks.Shape()[0])
}

func atLeast(t *testing.T, name string, got, least float64) {
	t.Helper()
	if t.Logf("%s: IoU %.3f", name, got); !(got >= least) {
		t.Errorf("%s: the IoU is %.3f, want at least %g", name, got, least)
	}
}

func smallMover(frames int) (pictures, truth *gpu.Array) {
	return phantom.Mover(phantom.MoverOptions{Height: 72, Width: 88, Frames: frames, Pan: 2})
}

func TestBothDevicesCutTheMover(t *testing.T) {
	eachDefault(t, func(t *testing.T, d *gpu.Device) {
		frames, truth := smallMover(3)
		for _, preset := range presets {
			before := d.Memory().InUse
			r := segment(t, frames, Options{Preset: preset})
			if after := d.Memory().InUse; d != gpu.CPU() && after > before {
				t.Errorf("%v leaves %d bytes on the device", preset, after-before)
			}
			atLeast(t, preset.String(), meanIoU(r.Masks, truth), 0.9)
		}
		before := d.Memory().InUse
		r := segment(t, frames, Options{Box: Box{8, 26, 25, 21}})
		if after := d.Memory().InUse; d != gpu.CPU() && after > before {
			t.Errorf("a box leaves %d bytes on the device", after-before)
		}
		atLeast(t, "box", meanIoU(r.Masks, truth), 0.9)
	})
}

func TestPaperOnTheSyntheticClips(t *testing.T) {
	fastest(t)
	// One clip has both the pan and the flash; TestOnAllPhantoms takes them apart.
	frames, truth := phantom.Mover(phantom.MoverOptions{Pan: 2, Flash: true, Frames: 18})
	atLeast(t, "with the update", meanIoU(segment(t, frames, Options{Preset: Paper}).Masks, truth), 0.95)
	atLeast(t, "without", meanIoU(segment(t, frames, Options{Preset: Paper, NoUpdate: true}).Masks, truth), 0.95)
}

func TestRobustSeesThroughCamouflage(t *testing.T) {
	fastest(t)
	frames, truth := phantom.Mover(phantom.MoverOptions{Height: 144, Width: 176, Pan: 2, Camouflage: true, Frames: 8})
	atLeast(t, "camouflage", meanIoU(segment(t, frames, Options{}).Masks, truth), 0.9)
}

func TestALargeFrameIsCutAtItsOwnSize(t *testing.T) {
	fastest(t)
	frames, truth := phantom.Mover(phantom.MoverOptions{Height: 577, Width: 701, Frames: 2})
	atLeast(t, "automatic", meanIoU(segment(t, frames, Options{}).Masks, truth), 0.99)
	r := segment(t, frames, Options{Mask: truth.Index(0, 0)})
	atLeast(t, "the given mask", ndimage.IoU(r.Masks.Index(0, 0), truth.Index(0, 0).To(gpu.CPU())), 1)
	atLeast(t, "from a mask", meanIoU(r.Masks, truth), 0.99)
}

func repeat(frame *gpu.Array, count int) *gpu.Array {
	return gpu.Stack(0, slices.Repeat([]*gpu.Array{frame}, count)...)
}

func TestOddFrames(t *testing.T) {
	eachDefault(t, func(t *testing.T, d *gpu.Device) {
		for _, preset := range presets {
			for _, shape := range [][2]int{{1, 1}, {2, 2}, {1, 37}, {37, 1}, {3, 3}, {17, 23}} {
				h, w := shape[0], shape[1]
				if devicetest.Slow(d) && h*w != 1 && w != 37 {
					continue
				}
				for _, level := range []float64{0, 128} {
					if r := segment(t, d.Full(gpu.Uint8, level, 2, h, w, 3), Options{Preset: preset}); r.Masks.Max().Item() != 0 {
						t.Errorf("%v, flat %v: %v", preset, shape, r)
					}
				}
				frames := gpu.Stack(0, noise(d, 1, h, w), noise(d, 1, h, w), noise(d, 2, h, w))
				for _, box := range []Box{{}, {0, 0, 1, 1}, {-5, -5, 100, 100}} {
					r := segment(t, frames, Options{Preset: preset, Box: box})
					if !slices.Equal(r.Masks.Shape(), []int{3, h, w}) || r.Masks.Max().Item() > 1 || box.Width > 0 && r.Areas[0] == 0 {
						t.Errorf("%v, noise %v, box %v: masks of shape %v, %v", preset, shape, box, r.Masks.Shape(), r)
					}
				}
			}
		}
	})
}

func redSquare(d *gpu.Device) *gpu.Array {
	return draw(d, 96, 128, func(y, x, c int) int {
		if y >= 33 && y < 63 && x >= 49 && x < 79 {
			return 255 * numeric.Bit(c == 0)
		}
		return 128
	})
}

func TestAStillSquare(t *testing.T) {
	d := fastest(t)
	for _, preset := range presets {
		if r := segment(t, repeat(redSquare(d), 3), Options{Preset: preset}); !slices.Equal(r.Areas, []int{900, 900, 900}) {
			t.Errorf("%v: areas %v", preset, r.Areas)
		}
		for _, picture := range []*gpu.Array{redSquare(d), redSquare(d).Index(2, 1), redSquare(d).Mul(257).As(gpu.Uint16)} {
			if area := must(Cut(t.Context(), picture, Options{Preset: preset})).Sum().Item(); area != 900 {
				t.Errorf("%v: %g pixels in a picture of %v %v", preset, area, picture.DType(), picture.Shape())
			}
		}
	}
}

func TestRobustSaysThatNothingIsThere(t *testing.T) {
	d := fastest(t)
	frames, truth := phantom.Mover(phantom.MoverOptions{Height: 72, Width: 88, Frames: 64, Pan: 2})
	for name, o := range map[string]Options{"automatic": {}, "guided": {Mask: truth.Index(0, 40)}} {
		r := segment(t, frames.Slice(0, 40, 64), o)
		if r.Areas[0] == 0 || slices.Max(r.Areas[14:]) > 0 {
			t.Errorf("%s, an object that leaves: areas %v", name, r.Areas)
		}
	}
	if r := segment(t, frames.Slice(0, 56, 64), Options{}); slices.Max(r.Areas) > 0 {
		t.Errorf("ground that pans: areas %v", r.Areas)
	}
	still, _ := phantom.Mover(phantom.MoverOptions{Height: 72, Width: 88, Frames: 60})
	if r := segment(t, gpu.Concat(0, still.Slice(0, 10, 15), still.Slice(0, 55, 60)), Options{}); r.Areas[4] == 0 || slices.Max(r.Areas[5:]) > 0 {
		t.Errorf("an object that vanishes: areas %v", r.Areas)
	}
	if r := segment(t, gpu.Stack(0, noise(d, 1, 96, 128), noise(d, 2, 96, 128), noise(d, 3, 96, 128)), Options{}); slices.Max(r.Areas) > 0 {
		t.Errorf("noise: areas %v", r.Areas)
	}
}

func TestRobustKeepsAnObjectThatStops(t *testing.T) {
	fastest(t)
	frames, truth := smallMover(5)
	stop := func(a *gpu.Array) *gpu.Array { return gpu.Concat(0, a, repeat(a.Index(0, 4), 25)) }
	atLeast(t, "stopped", meanIoU(segment(t, stop(frames), Options{}).Masks.Slice(0, 25, 30), stop(truth).Slice(0, 25, 30)), 0.9)
}

func TestRobustBeginsAfreshAtASceneCut(t *testing.T) {
	fastest(t)
	frames, truth := smallMover(6)
	// In the second scene the ground has the colours that the object had.
	other := frames.Flip(2).Flip(3).Mul(-1).Add(255).Flip(1).As(gpu.Uint8)
	r := segment(t, gpu.Concat(0, frames, other), Options{Lookahead: 3})
	if !slices.Equal(r.SceneCuts, []int{6}) {
		t.Errorf("scene cuts at %v, want 6", r.SceneCuts)
	}
	atLeast(t, "the second scene, beside that scene alone", meanIoU(r.Masks.Slice(0, 6, 12), segment(t, other, Options{Lookahead: 3}).Masks), 1)
	atLeast(t, "both", meanIoU(r.Masks, gpu.Concat(0, truth, truth.Flip(1).Flip(2))), 0.9)
}

func TestGuidanceChoosesTheObject(t *testing.T) {
	d := fastest(t)
	// A blue block stands in a corner, while the ellipse moves.
	frames, _ := phantom.Mover(phantom.MoverOptions{Height: 144, Width: 176, Frames: 6})
	region := func(b Box) *gpu.Array {
		return draw(d, 144, 176, func(y, x, _ int) int { return numeric.Bit(x >= b.X && x < b.X+b.Width && y >= b.Y && y < b.Y+b.Height) })
	}
	block := region(Box{130, 12, 30, 24})
	frames = gpu.Where(block, d.FromSlice([]uint8{60, 90, 200}), frames).As(gpu.Uint8)
	block = block.Index(2, 0)
	for name, o := range map[string]Options{
		"box": {Box: Box{124, 6, 42, 36}}, "tight box": {Box: Box{130, 12, 30, 24}}, "box past the edge": {Box: Box{124, -9, 900, 50}},
		"mask":    {Mask: block.Mul(255).To(gpu.CPU())},
		"stroke":  {Object: region(Box{140, 20, 10, 2})},
		"strokes": {Object: region(Box{140, 20, 10, 2}), Background: region(Box{100, 60, 60, 2})},
		"paper":   {Box: Box{124, 6, 42, 36}, Preset: Paper},
	} {
		atLeast(t, name, meanIoU(segment(t, frames, o).Masks, repeat(block, 6)), 0.9)
		atLeast(t, name+" on a still", ndimage.IoU(must(Cut(t.Context(), frames.Index(0, 0), o)), block), 0.9)
	}
}

func TestBadOptions(t *testing.T) {
	d := fastest(t)
	all, none := d.Full(gpu.Uint8, 1, 96, 128), d.Zeros(gpu.Uint8, 96, 128)
	for phrase, o := range map[string]Options{
		"neither": {Preset: 5}, "lookahead": {Lookahead: -1}, "belong to": {NoUpdate: true},
		"positive width": {Box: Box{1, 1, 0, 5}}, "outside the frame of 128x96": {Box: Box{128, 0, 5, 5}},
		"marks no pixel": {Mask: none}, "96 rows and 128 columns": {Mask: all.Transpose()}, "no box or strokes": {Mask: all, Object: all},
		"want a box": {Background: all}, "outside the box": {Object: all, Box: Box{0, 0, 9, 9}}, "the whole box": {Background: all, Box: Box{0, 0, 9, 9}},
	} {
		if _, err := Segment(t.Context(), video.New(repeat(redSquare(d), 1), 0), o); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want one with %q", err, phrase)
		}
	}
	if _, err := ParsePreset("fast"); err == nil || must(ParsePreset(" Paper")) != Paper {
		t.Errorf("ParsePreset gives %v for an unknown name", err)
	}
}

func TestEachStopsAndIsCancelled(t *testing.T) {
	fastest(t)
	frames, _ := smallMover(6)
	for _, preset := range presets {
		for _, last := range []int{1, 4} { // before and after the clip has been read to its end
			ctx, cancel := context.WithCancel(t.Context())
			for _, c := range []struct{ returned, want error }{{video.ErrStop, nil}, {errors.ErrUnsupported, errors.ErrUnsupported}, {nil, context.Canceled}} {
				var seen []int
				err := Each(ctx, video.New(frames, 0), Options{Preset: preset, Lookahead: 2}, func(f *Frame) error {
					if seen = append(seen, f.Index); f.Index < last {
						return nil
					} else if c.returned == nil {
						cancel()
					}
					return c.returned
				})
				if !errors.Is(err, c.want) || fmt.Sprint(seen) != fmt.Sprint([]int{0, 1, 2, 3, 4}[:last+1]) {
					t.Errorf("%v: saw %v and got %v, want frames to %d and %v", preset, seen, err, last, c.want)
				}
			}
			cancel()
		}
	}
}
