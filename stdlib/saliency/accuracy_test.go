package saliency

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

var allClips = flag.Bool("all", false, "score every method on all the clips, which takes minutes on a CPU")

var realClips = []string{
	"video/blackswan", "video-half/breakdance", "video-half/car-roundabout", "video-half/cows", "video-half/dog", "video-half/drift-straight",
	"video/horsejump-high", "video-half/libby", "video-half/paragliding-launch", "video-half/scooter-black", "video/car-shadow",
}

// davis returns the frames and true masks of a clip, at 427x240 unless it is wanted at the size of its files.
func davis(t *testing.T, name string, halve bool) (frames, truth *gpu.Array) {
	load := func(folder string) *gpu.Array {
		var pictures []*gpu.Array
		err := video.Each(t.Context(), must(video.Open(filepath.Join(testenv.Data(t, name), folder))), func(f video.Frame) error {
			if halve {
				f.Data = shrunk(f.Data)
			}
			pictures = append(pictures, f.Data.To(gpu.CPU()))
			return nil
		})
		return must(gpu.Stack(0, pictures...), err)
	}
	return load("frames"), load("masks").Index(3, 0).Greater(127)
}

func boxRound(mask *gpu.Array) (b Box) {
	span := func(marked *gpu.Array) (first, length int) {
		first = int(marked.ArgMax().Item())
		return first, marked.Len() - int(marked.Flip(0).ArgMax().Item()) - first
	}
	b.X, b.Width = span(mask.Max(0))
	b.Y, b.Height = span(mask.Max(1))
	return b
}

func TestOnRealClips(t *testing.T) {
	fastest(t)
	for name, least := range map[string]float64{"video/car-shadow": 0.5, "video/horsejump-high": 0.45} {
		frames, truth := davis(t, name, true)
		atLeast(t, "paper on "+name, meanIoU(segment(t, frames, Options{Preset: Paper}).Masks, truth), least)
	}
	// The camera is fast, and the dog runs behind posts.
	frames, truth := davis(t, "video-half/libby", true)
	frames, truth = frames.Slice(0, 10, 20), truth.Slice(0, 10, 20)
	r := segment(t, frames, Options{})
	if atLeast(t, "robust", meanIoU(r.Masks, truth), 0.65); r.SceneCuts != nil {
		t.Errorf("scene cuts at %v", r.SceneCuts)
	}
	atLeast(t, "robust with a box", meanIoU(segment(t, frames, Options{Box: boxRound(truth.Index(0, 0))}).Masks, truth), 0.7)
}

func TestOnAllRealClips(t *testing.T) {
	if !*allClips {
		t.Skip("takes minutes; pass -all")
	}
	fastest(t)
	names := []string{"paper", "no update", "centre only", "robust", "box", "mask"}
	scores := make([][]float64, len(names))
	for _, clip := range realClips {
		var row []float64
		frames, truth := davis(t, clip, true)
		for _, o := range []Options{{Preset: Paper}, {Preset: Paper, NoUpdate: true}, {Preset: Paper, CentreOnly: true}} {
			row = append(row, meanIoU(segment(t, frames, o).Masks, truth))
		}
		frames, truth = davis(t, clip, false)
		for _, o := range []Options{{}, {Box: boxRound(truth.Index(0, 0))}, {Mask: truth.Index(0, 0)}} {
			row = append(row, meanIoU(segment(t, frames, o).Masks, truth))
		}
		t.Logf("%-30s %.2f", clip, row)
		for i, score := range row {
			scores[i] = append(scores[i], score)
		}
	}
	atLeast(t, "paper on the first ten", stat.Mean(scores[0][:10], nil), 0.44)
	for i, least := range []float64{0.44, 0.4, 0.3, 0.65, 0.7, 0.7} {
		atLeast(t, names[i], stat.Mean(scores[i], nil), least)
	}
}

func TestOnAllPhantoms(t *testing.T) {
	if !*allClips {
		t.Skip("takes a minute; pass -all")
	}
	fastest(t)
	for _, scene := range []phantom.MoverOptions{{}, {Pan: 2}, {Flash: true}, {Camouflage: true}} {
		frames, truth := phantom.Mover(scene)
		for i, o := range []Options{{Preset: Paper}, {Preset: Paper, NoUpdate: true}, {}} {
			name, score := fmt.Sprintf("%+v, %s", scene, []string{"paper", "no update", "robust"}[i]), meanIoU(segment(t, frames, o).Masks, truth)
			if scene.Camouflage {
				t.Logf("%s: IoU %.3f", name, score)
			} else {
				atLeast(t, name, score, 0.95)
			}
		}
	}
}

func TestOnAllStills(t *testing.T) {
	if !*allClips {
		t.Skip("reads every clip; pass -all")
	}
	d := fastest(t)
	var means [3]float64
	for _, clip := range realClips {
		frames, masks := davis(t, clip, true)
		picture, truth := frames.Index(0, 0).To(d), masks.Index(0, 0).To(d)
		// The strokes are a cross through the middle of the box, where it lies well inside the object.
		box, across := boxRound(truth), func(n, middle int) *gpu.Array { return d.Arange(gpu.Int32, n).Sub(middle).Abs().Less(2) }
		cross := across(240, box.Y+box.Height/2).Reshape(-1, 1).Or(across(427, box.X+box.Width/2)).And(ndimage.Erode(truth, ndimage.Box(7, 7)))
		for i, o := range []Options{{}, {Box: box}, {Object: cross}} {
			means[i] += ndimage.IoU(must(Cut(t.Context(), picture, o)), truth) / float64(len(realClips))
		}
	}
	t.Logf("no guidance: IoU %.3f", means[0])
	atLeast(t, "a box", means[1], 0.6)
	atLeast(t, "strokes", means[2], 0.6)
}
