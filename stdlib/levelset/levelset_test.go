package levelset_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func segment(t *testing.T, d *gpu.Device, v *volume.Volume, o levelset.Options) *levelset.Result {
	t.Helper()
	r, err := levelset.Segment(t.Context(), v.WithData(v.Data.To(d)), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// overlap returns the Dice coefficient of label a in got and label b in want, and the share of the latter that is found.
func overlap(got, want []int, a, b int) (dice, found float64) {
	var both, inGot, inWant float64
	for i := range got {
		if got[i] == a {
			inGot++
		}
		if want[i] == b {
			if inWant++; got[i] == a {
				both++
			}
		}
	}
	return 2 * both / (inGot + inWant), both / inWant
}

// onBoth segments on the CPU, and on CUDA if it is a GPU or the case is marked as small, and checks that the labels agree.
func onBoth(t *testing.T, v *volume.Volume, o levelset.Options, small bool, check func(name string, r *levelset.Result)) {
	t.Helper()
	onCPU := segment(t, gpu.CPU(), v, o)
	check("cpu", onCPU)
	if d := devicetest.CUDA(t); small || !devicetest.Slow(d) {
		r := segment(t, d, v, o)
		check("cuda", r)
		if differ := r.Labels.Data.To(gpu.CPU()).NotEqual(onCPU.Labels.Data).Sum().Item(); differ != 0 {
			t.Errorf("%+v: the devices differ in %v labels", o, differ)
		}
	}
}

func TestPhantomDice(t *testing.T) {
	for noise, least := range map[float64]float64{20: 0.98, 40: 0.91} {
		image, truth := phantom.Chest(phantom.ChestOptions{Noise: noise})
		for _, scheme := range []levelset.Scheme{levelset.Linear, levelset.Cubic, levelset.Smooth} {
			o := levelset.Options{Classes: 4, Scheme: scheme, Iterations: 60, High: 255}
			onBoth(t, image, o, noise == 20 && scheme == levelset.Linear, func(name string, r *levelset.Result) {
				var dice [4]float64
				for class := range dice {
					dice[class], _ = overlap(r.Labels.Data.Ints(), truth.Data.Ints(), class, class)
				}
				if t.Logf("%s, noise %v, scheme %d: Dice %.3f", name, noise, scheme, dice); slices.Min(dice[:]) < least {
					t.Errorf("want every Dice at least %v", least)
				}
			})
		}
	}
}

func TestThePaperPresetClustersIntensities(t *testing.T) {
	// Two levels 60 apart under noise of 40. An independent NumPy implementation gives 0.653 and 0.982.
	image, truth := phantom.Chest(phantom.ChestOptions{})
	body := truth.Data.Greater(0).To(gpu.CPU())
	image = image.WithData(gpu.CPU().Normal(gpu.Float32, 0, body.Shape()...).Mul(40).Add(gpu.Where(body, 140, 80)).Round().As(gpu.Uint8))
	for preset, bounds := range map[levelset.Preset][2]float64{levelset.Paper: {0.6, 0.7}, levelset.Tuned: {0.97, 1}} {
		onBoth(t, image, levelset.Options{Classes: 2, Preset: preset, High: 255}, false, func(name string, r *levelset.Result) {
			dice, _ := overlap(r.Labels.Data.Ints(), body.Ints(), 1, 1)
			if t.Logf("%s, preset %d, two classes: Dice %.3f", name, preset, dice); dice < bounds[0] || dice > bounds[1] {
				t.Errorf("want a Dice in %v", bounds)
			}
		})
	}
	image, truth = phantom.Chest(phantom.ChestOptions{Noise: 20})
	onBoth(t, image, levelset.Options{Preset: levelset.Paper, Scheme: levelset.Cubic, High: 255}, false, func(name string, r *levelset.Result) {
		var dice [4]float64
		for class := range dice {
			for label := range r.Means {
				d, _ := overlap(r.Labels.Data.Ints(), truth.Data.Ints(), label, class)
				dice[class] = max(dice[class], d)
			}
		}
		t.Logf("%s, Paper from seeds, noise 20: best Dice %.3f; %v", name, dice, r)
	})
}

func read(t *testing.T, name string) *volume.Volume {
	t.Helper()
	v, err := volume.Read(testenv.Data(t, "volumes/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestLungCT(t *testing.T) {
	ct, mask := read(t, "lung_ct_small.mha"), read(t, "lung_ct_mask_fullres.mha").Data
	for axis, n := range ct.Data.Shape() {
		mask = mask.SliceStep(axis, 1, 2*n, 2)
	}
	onBoth(t, ct, levelset.Options{Classes: 2, Iterations: 30, IgnoreSpacing: true}, true, func(name string, r *levelset.Result) {
		dice, found := overlap(r.Labels.Data.Ints(), mask.Ints(), 0, 1)
		if t.Logf("%s: Dice %.3f, holding %.1f%% of the lung", name, dice, 100*found); dice < 0.84 {
			t.Error("want a Dice of 0.84")
		}
	})
}

func TestThoraxCT(t *testing.T) {
	// From an independent NumPy implementation, rounded to these digits.
	means, shares := []float64{-921, -653, -102, 70}, []float64{0.334, 0.059, 0.386, 0.221}
	ct := read(t, "thorax_ct_256.nii.gz")
	onBoth(t, ct, levelset.Options{Classes: 4, Iterations: 30, IgnoreSpacing: true}, false, func(name string, r *levelset.Result) {
		for class, count := range r.Counts {
			share := float64(count) / float64(ct.Data.Len())
			t.Logf("%s, class %d: mean %.1f HU, share %.4f", name, class, r.Means[class], share)
			if len(r.Counts) != 4 || math.Abs(r.Means[class]-means[class]) > 1 || math.Abs(share-shares[class]) > 0.001 {
				t.Errorf("want %v HU and %v", means[class], shares[class])
			}
		}
		if !slices.Equal(r.Labels.Spacing, ct.Spacing) || len(r.Warnings) > 0 {
			t.Errorf("spacing %v, warnings %q", r.Labels.Spacing, r.Warnings)
		}
	})
}

func TestResultsDescribeTheLabels(t *testing.T) {
	image, _ := phantom.Chest(phantom.ChestOptions{Size: 21, Noise: 10})
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		data := image.Data.To(d)
		plain := segment(t, d, image, levelset.Options{Classes: 3})
		for name, variant := range map[string]*gpu.Array{
			"int16": data.Mul(7).Sub(1000).As(gpu.Int16), "tiny": data.As(gpu.Float64).Mul(1e-200),
			"offset": data.As(gpu.Int64).Add(1 << 40), "extra axis": data.Reshape(1, 21, 21, 21), "2D": data.Index(0, 10),
		} {
			r := segment(t, d, volume.New(variant), levelset.Options{Classes: 3})
			if len(r.Means) != 3 || !slices.IsSorted(r.Means) || !slices.Equal(r.Labels.Data.Shape(), variant.Shape()) {
				t.Fatalf("%s: %v with labels %v", name, r, r.Labels.Data.Shape())
			}
			span := r.Means[2] - r.Means[0]
			for label, mean := range r.Means {
				in := r.Labels.Data.Equal(label)
				count := in.Sum().Item()
				if want := variant.As(gpu.Float64).Dot(in).Item() / count; int(count) != r.Counts[label] || math.Abs(mean-want) > 1e-5*span {
					t.Errorf("%s, label %d: mean %v of %d voxels, want %v of %v", name, label, mean, r.Counts[label], want, count)
				}
			}
			if name != "2D" && r.Labels.Data.Reshape(21, 21, 21).NotEqual(plain.Labels.Data).Mean().Item() > 1e-3 {
				t.Errorf("%s: the labels depend on the units", name)
			}
		}
	})
}

func TestFewerLevelsThanClasses(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// So few voxels are bright that the percentiles meet.
		spot := d.Arange(gpu.Int32, 12*40*40).Less(4).Reshape(12, 40, 40)
		r := segment(t, d, volume.New(spot), levelset.Options{Classes: 16})
		if len(r.Means) >= 16 || !strings.Contains(strings.Join(r.Warnings, ""), "of the 16 classes") || math.IsNaN(slices.Max(r.Means)) {
			t.Errorf("%v, warnings %q", r, r.Warnings)
		}
	})
}

func TestBadInputNamesTheCause(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		ramp, freed := d.Arange(gpu.Float32, 27).Reshape(3, 3, 3), d.Zeros(gpu.Uint8, 3, 3)
		freed.Free()
		for _, c := range []struct {
			data *gpu.Array
			o    levelset.Options
			want string
		}{
			{d.Full(gpu.Int16, 7, 4, 4, 4), levelset.Options{}, "constant: every voxel is 7"},
			{gpu.Where(ramp.Less(2), math.NaN(), ramp), levelset.Options{}, "NaN or infinity in 2 of its 27"},
			{ramp.Log(), levelset.Options{}, "NaN or infinity in 1"},
			{d.Zeros(gpu.Uint8, 0, 3, 3), levelset.Options{}, "empty"},
			{d.Zeros(gpu.Uint8, 2, 3, 3, 3), levelset.Options{}, "[2 3 3 3]"},
			{ramp.As(gpu.Complex64), levelset.Options{}, "complex64"},
			{freed, levelset.Options{}, "after Free"},
			{nil, levelset.Options{}, "nil"},
			{ramp, levelset.Options{Classes: 1}, "2 to 16 classes, have 1"},
			{ramp, levelset.Options{Classes: 17}, "have 17"},
			{ramp, levelset.Options{Low: 5, High: 5}, "low below high"},
			{ramp, levelset.Options{Low: 100, High: 200}, "misses the volume's values, 0 to 26"},
			{ramp, levelset.Options{Smoothness: -1}, "smoothness"},
			{ramp, levelset.Options{Iterations: -1}, "iterations"},
			{ramp, levelset.Options{Scheme: 7}, "scheme"},
			{ramp, levelset.Options{Start: 9}, "start"},
			{ramp, levelset.Options{Tolerance: math.NaN()}, "tolerance"},
			{ramp, levelset.Options{Budget: -1}, "budget"},
			{ramp, levelset.Options{Budget: 512}, "leave"},
			{ramp, levelset.Options{Start: levelset.Box, Means: []float64{1, 2}}, "only one of"},
			{ramp, levelset.Options{Thresholds: []float64{5, 4}}, "rising thresholds"},
			{ramp, levelset.Options{Thresholds: []float64{5}, Classes: 3}, "give 2 classes, but Classes is 3"},
			{ramp, levelset.Options{Thresholds: []float64{300}}, "at 300, outside"},
			{ramp, levelset.Options{Means: []float64{5}}, "1 means give 1"},
			{ramp, levelset.Options{Labels: volume.New(ramp)}, "labels from 0 to 15 to start from, have some from 0 to 26"},
			{ramp, levelset.Options{Labels: volume.New(ramp.Div(10))}, "fractions"},
			{ramp, levelset.Options{Mask: volume.New(ramp.Index(0, 0))}, "mask cannot be laid on the volume"},
			{ramp, levelset.Options{Mask: volume.New(ramp.Less(0))}, "mask is 0 everywhere"},
			{ramp, levelset.Options{Mask: volume.New(ramp.Equal(4))}, "within the mask the volume is constant"},
		} {
			if _, err := levelset.Segment(t.Context(), &volume.Volume{Data: c.data}, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("error %v, want one with %q", err, c.want)
			}
		}
	})
}

func TestProgressConvergenceAndCancelling(t *testing.T) {
	image, _ := phantom.Chest(phantom.ChestOptions{Size: 32, Noise: 20})
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := image.WithData(image.Data.To(d))
		before := d.Memory().InUse
		ctx, cancel := context.WithCancel(t.Context())
		var last progress.Update
		_, err := levelset.Segment(progress.With(ctx, func(u progress.Update) {
			if last = u; u.Done == 3 {
				cancel()
			}
		}), v, levelset.Options{Classes: 4})
		if !errors.Is(err, context.Canceled) || last.Done != 3 || !last.Finished {
			t.Errorf("error %v after %+v", err, last)
		}
		if after := d.Memory().InUse; d != gpu.CPU() && after > before {
			t.Errorf("a cancelled run kept %d bytes", after-before)
		}
		if r := segment(t, d, v, levelset.Options{}); !r.Converged || r.Iterations >= 60 {
			t.Errorf("by default: %v", r)
		}
		if r := segment(t, d, v, levelset.Options{Classes: 4, Iterations: 2}); r.Converged || r.Iterations != 2 {
			t.Errorf("for two iterations: %v", r)
		}
	})
}
