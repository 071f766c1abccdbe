package levelset_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestAMaskAndLabelsComeOntoTheVolumesGrid(t *testing.T) {
	d := gpu.CPU()
	scan := volume.New(d.Normal(gpu.Float32, 1, 12, 12, 12))
	scan.Frame, scan.Spacing = "scanner", []float64{3, 2, 1}
	mask := scan.WithData(d.Uniform(gpu.Float32, 2, 12, 12, 12).Greater(0.4))
	want := segment(t, d, scan, levelset.Options{Mask: mask, Labels: mask}).Labels.Data.Ints()
	for _, orientation := range []string{"RAS", "SLA"} {
		turned := mask.Reorient(orientation)
		stream, err := volume.NewStream(turned, volume.StreamOptions{Device: d})
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range []levelset.Options{{Mask: turned, Labels: stream}, {Mask: stream, Labels: turned}, {Mask: volume.New(mask.Data), Labels: mask}} {
			if !slices.Equal(segment(t, d, scan, o).Labels.Data.Ints(), want) {
				t.Errorf("%s: the labels differ", orientation)
			}
		}
	}
	mask.Origin[0] += 5
	if _, err := levelset.Segment(t.Context(), scan, levelset.Options{Mask: mask}); err == nil || !strings.Contains(err.Error(), "ResampleOnto") {
		t.Errorf("a mask 5 mm away gave %v", err)
	}
}

func TestEachValueIsAClassWhenThereAreFew(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		_, r := offsets(d, 20)
		for _, truth := range []*gpu.Array{r.Less(7), r.Less(8).Mul(2).Sub(r.Less(4))} {
			values := int(truth.Max().Item()) + 1
			for _, classes := range []int{3, 4, 16} {
				got := segment(t, d, volume.New(truth.Mul(100)), levelset.Options{Classes: classes, Iterations: 5})
				if wrong := got.Labels.Data.NotEqual(truth).Sum().Item(); wrong > 0 || len(got.Means) != values || (len(got.Warnings) > 0) != (classes > values) {
					t.Errorf("%d values in %d classes: %v, with %v voxels wrong and the warnings %q", values, classes, got, wrong, got.Warnings)
				}
			}
		}
	})
}

func TestColoursAndTimesAreNotPlaces(t *testing.T) {
	pixels := gpu.CPU().Uniform(gpu.Float32, 1, 20, 30, 3).Mul(255)
	photograph, cine := volume.New(pixels), volume.New(pixels)
	photograph.Direction, cine.Direction[0] = [][3]float64{{0, 1, 0}, {1, 0, 0}, {}}, [3]float64{}
	for _, v := range []*volume.Volume{photograph, cine, volume.New(pixels.As(gpu.Uint8))} {
		if _, err := levelset.Segment(t.Context(), v, levelset.Options{}); err == nil || !strings.Contains(err.Error(), "one grey value") {
			t.Errorf("%v gave %v", v, err)
		}
	}
	for _, grey := range []*volume.Volume{photograph.Index(2, 0), photograph.WithData(pixels.Mean(2))} {
		if got := segment(t, gpu.CPU(), grey, levelset.Options{}).Labels.Data.Shape(); !slices.Equal(got, []int{20, 30}) {
			t.Errorf("the labels have the shape %v", got)
		}
	}
}
