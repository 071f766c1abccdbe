package framefilter_test

import (
	"bytes"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestTheAUCIsTheChanceOfTheRightOrder(t *testing.T) {
	for seed := range 20 {
		random, r, labels := rand.New(rand.NewPCG(uint64(seed), 9)), &framefilter.Result{}, []int{}
		for i := range 60 {
			labels = append(labels, i%3-1)
			r.Scores, r.Informative = append(r.Scores, float64(random.IntN(8)+i%3)), append(r.Informative, false)
		}
		want := 0.0
		for i, good := range r.Scores {
			for j, bad := range r.Scores {
				want += one(labels[i] == 1 && labels[j] == 0) * (one(good > bad) + one(good == bad)/2) / 400
			}
		}
		e, err := framefilter.Evaluate(r, labels)
		if must(t, err); math.Abs(e.AUC-want) > 1e-12 {
			t.Errorf("seed %d: the AUC is %v, want %v", seed, e.AUC, want)
		}
	}
}

func TestTheThresholdIsFittedWithoutTheLaterFrames(t *testing.T) {
	r := &framefilter.Result{Scores: []float64{8, 6, 1, 2, 3, 9, 3, 2}, Informative: []bool{true, true, false, false, false, true, false, true}}
	e, err := framefilter.Evaluate(r, []int{1, 1, 0, 0, 1, 1, 0, 0})
	must(t, err)
	want := framefilter.Metrics{TruePositives: 1, TrueNegatives: 2, FalseNegatives: 1, Precision: 1, Sensitivity: 0.5, Specificity: 1, Accuracy: 0.75}
	if e.Threshold != 4 || e.HeldOut != want || e.Metrics.FalsePositives != 1 || e.Metrics.Precision != 0.75 {
		t.Errorf("got %+v", *e)
	}
	same(t, "false positive rates", e.ROC.FalsePositiveRates, []float64{0, 0, 0, 0, 0.25, 0.75, 1})
	same(t, "true positive rates", e.ROC.TruePositiveRates, []float64{0, 0.25, 0.5, 0.75, 1, 1, 1})

	if e, err = framefilter.Evaluate(r, []int{1, 0, 0, 0, 0, 0, 0, 0}); err != nil || !math.IsNaN(e.Threshold) {
		t.Errorf("one informative frame gave %v and %v", e, err)
	}
	for words, labels := range map[string][]int{"2 labels for 8": {0, 1}, "some of each": make([]int, 8), "the label 2": {0, 1, 2, 0, 0, 0, 0, 0}} {
		_, err := framefilter.Evaluate(r, labels)
		wantError(t, err, words)
	}
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	read := func(names []string, text string) ([]int, error) {
		path := filepath.Join(t.TempDir(), "labels.csv")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		rows, err := table.Read(path)
		must(t, err)
		return framefilter.Labels(&framefilter.Result{Scores: make([]float64, 3), Names: names}, rows)
	}
	named, numbered := []string{"a.png", "b.png", "=c.jpg"}, []string{"001.png", "002.png", "003.png"}
	for text, names := range map[string][]string{
		"frame,score,informative\n2,0.5,0\n0,0.1,1\n":      nil,
		"\ufeffFrame;Label\r\n0;TRUE\r\n1;\r\n2;False\r\n": nil,
		"0,1\n2,0\n":                           nil,
		"informative,picture\nyes,a\nno,'=c\n": named,
		"a.png,1\n'=c.jpg,0\n":                 named,
		"file,note,label\nC:\\x\\a.png,,informative\nx/=c.jpg,blurry,Non-Informative\n": named,
		"frame,label\n0.0,1.0\n2e+00,0.000e+00\n":                                       named,
		"frame,label\n1,1\n3,0\n":                                                       numbered,
	} {
		labels, err := read(names, text)
		must(t, err)
		same(t, text, labels, []int{1, -1, 0})
	}
	for text, words := range map[string]string{
		"frame,label\n0,1\n": `frame "0"`, "frame,label\n1,maybe\n": `"maybe"`, "frame,label\n1,1\n001.png,0\n": "both 0 and 1", "a,b,c\n1,1,1\n": "need the columns",
	} {
		_, err := read(numbered, text)
		wantError(t, err, words)
	}
}

// The frames are model-labelled: clear, but for two that are visibly blurred. Each clear one gives two spoilt copies.
func TestRealFramesRankAboveTheirBlurredCopies(t *testing.T) {
	useDevice(t, gpu.CPU())
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "endoscopy"), "*", "*.jpg"))
	must(t, err)
	overlays := []framefilter.Rectangle{{Top: 0.65, Right: 0.35, Bottom: 1}, {Top: 0.44, Right: 0.18, Bottom: 0.5}, {Right: 0.2, Bottom: 0.22}, {Left: 0.87, Top: 0.75, Right: 1, Bottom: 0.84}}
	readings := map[string]framefilter.Options{
		"default": {}, "masked": {Ignore: overlays}, "whole frame": paper,
		"IFF1, masked": {Method: framefilter.IFF1, Ignore: overlays}, "Laplacian, masked": {Method: framefilter.Laplacian, Ignore: overlays},
	}
	results, labels := map[string]*framefilter.Result{}, []int{}
	for name := range readings {
		results[name] = &framefilter.Result{}
	}
	for seed, path := range paths {
		if strings.HasSuffix(path, "00039.jpg") || strings.HasSuffix(path, "00000089.jpg") {
			continue
		}
		v, err := volume.Read(path)
		must(t, err)
		var sharp []framefilter.Rectangle
		if strings.Contains(path, "nerthus") {
			sharp = overlays
		}
		frames := []*gpu.Array{v.Data}
		for _, o := range []framefilter.BlurOptions{{Defocus: 0.006}, {Motion: 0.04}} {
			o.Noise, o.Seed, o.Ignore = 2, seed, sharp
			var file bytes.Buffer
			must(t, jpeg.Encode(&file, framefilter.Blur(v.Data, o).ToImage(), &jpeg.Options{Quality: 90}))
			decoded, err := picture.Decode(file.Bytes())
			must(t, err)
			frames = append(frames, gpu.FromImage(decoded))
		}
		labels = append(labels, 1, 0, 0)
		for name, o := range readings {
			if sharp == nil {
				o.Ignore = nil
			}
			for _, frame := range frames {
				all, r := results[name], score(t, frame, o)
				all.Scores, all.Informative = append(all.Scores, r.Scores...), append(all.Informative, r.Informative...)
			}
		}
	}
	for name, r := range results {
		e, err := framefilter.Evaluate(r, labels)
		must(t, err)
		t.Logf("%s: kept %d of %d clear and %d of %d spoilt; %v", name, e.Metrics.TruePositives, len(labels)/3, e.Metrics.FalsePositives, len(labels)/3*2, e)
		if r := readings[name]; r.Method == framefilter.IFF2 && r.Mode == framefilter.Tissue && e.AUC < 0.9 {
			t.Errorf("%s: the AUC is %.3f, want 0.90", name, e.AUC)
		}
	}
}
