package saliency

import (
	"flag"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/testenv"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

var allClips = flag.Bool("davis", false, "score every method on all eleven DAVIS clips, which takes minutes on a CPU")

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
		t.Skip("takes minutes; pass -davis")
	}
	fastest(t)
	names := []string{"paper", "no update", "centre only", "robust", "box", "mask"}
	scores := make([][]float64, len(names))
	for _, clip := range []string{
		"video/blackswan", "video-half/breakdance", "video-half/car-roundabout", "video-half/cows", "video-half/dog", "video-half/drift-straight",
		"video/horsejump-high", "video-half/libby", "video-half/paragliding-launch", "video-half/scooter-black", "video/car-shadow",
	} {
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
