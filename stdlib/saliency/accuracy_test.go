package saliency

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

var realClips = []string{
	"video/blackswan", "video-half/breakdance", "video-half/car-roundabout", "video-half/cows", "video-half/dog", "video-half/drift-straight",
	"video/horsejump-high", "video-half/libby", "video-half/paragliding-launch", "video-half/scooter-black", "video/car-shadow",
}

// leftOut are every third of realClips by name, from the second. Choose methods and settings by the others alone.
var leftOut = []string{"video-half/breakdance", "video-half/cows", "video/horsejump-high", "video-half/scooter-black"}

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

// A table holds scores: a row for each of realClips, and a column for each method.
type table [][]float64

func (s table) mean(column int, among func(clip string) bool) float64 {
	var scores []float64
	for i, row := range s {
		if among(realClips[i]) {
			scores = append(scores, row[column])
		}
	}
	return stat.Mean(scores, nil)
}

func isLeftOut(clip string) bool  { return slices.Contains(leftOut, clip) }
func isChosenBy(clip string) bool { return !isLeftOut(clip) }
func anyClip(string) bool         { return true }

// score fills a table, and logs it with its means. scripts/accuracy repeats the lines that start with "mean".
func score(t *testing.T, methods []string, row func(i int) []float64) (s table) {
	for i, clip := range realClips {
		s = append(s, row(i))
		t.Logf("%-30s %.3f", clip, s[i])
	}
	for j, method := range methods {
		t.Logf("mean IoU of %-36s chosen by %.3f, left out %.3f, all %.3f", path.Base(t.Name())+", "+method+":", s.mean(j, isChosenBy), s.mean(j, isLeftOut), s.mean(j, anyClip))
	}
	return s
}

// overlaps returns the mean IoU of a clip under each set of options.
func overlaps(t *testing.T, frames, truth *gpu.Array, options ...Options) []float64 {
	return numeric.Tabulate(len(options), func(i int) float64 { return meanIoU(segment(t, frames, options[i]).Masks, truth) })
}

func TestOnAllRealClips(t *testing.T) {
	testenv.Long(t)
	fastest(t)
	t.Run("paper", func(t *testing.T) {
		names := []string{"whole", "no update", "centre only"}
		s := score(t, names, func(i int) []float64 {
			frames, truth := davis(t, realClips[i], true)
			return overlaps(t, frames, truth, Options{Preset: Paper}, Options{Preset: Paper, NoUpdate: true}, Options{Preset: Paper, CentreOnly: true})
		})
		atLeast(t, "the first ten", s[:10].mean(0, anyClip), 0.44)
		for i, least := range []float64{0.44, 0.4, 0.3} {
			atLeast(t, names[i], s.mean(i, anyClip), least)
		}
	})
	t.Run("robust", func(t *testing.T) {
		s := score(t, []string{"unguided"}, func(i int) []float64 {
			frames, truth := davis(t, realClips[i], false)
			return overlaps(t, frames, truth, Options{})
		})
		atLeast(t, "chosen by", s.mean(0, isChosenBy), 0.78)
		atLeast(t, "left out", s.mean(0, isLeftOut), 0.7)
	})
	t.Run("guided", func(t *testing.T) {
		names := []string{"box", "mask"}
		s := score(t, names, func(i int) []float64 {
			frames, truth := davis(t, realClips[i], false)
			return overlaps(t, frames, truth, Options{Box: boxRound(truth.Index(0, 0))}, Options{Mask: truth.Index(0, 0)})
		})
		for i, name := range names {
			atLeast(t, name, s.mean(i, anyClip), 0.7)
		}
	})
}

func TestOnAllPhantoms(t *testing.T) {
	testenv.Long(t)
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
	testenv.Long(t)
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
