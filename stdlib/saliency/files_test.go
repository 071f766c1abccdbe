package saliency

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func writePicture(t *testing.T, path string, picture *gpu.Array) {
	var file bytes.Buffer
	if err := png.Encode(&file, picture.ToImage()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

func namesIn(folder string) (names []string) {
	for _, entry := range must(os.ReadDir(folder)) {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestMasksAreNamedAfterTheirFrames(t *testing.T) {
	use(t, gpu.CPU())
	in, out := t.TempDir(), filepath.Join(t.TempDir(), "new", "masks")
	frames, truth := smallMover(3)
	for i, name := range []string{"take 2.5.jpg", "take 2.5.png", "take 10.png"} {
		writePicture(t, filepath.Join(in, name), frames.Index(0, i))
	}
	r := must(WriteMasks(t.Context(), out, must(video.Open(in)), Options{}))
	if got, want := namesIn(out), []string{"take 10.png", "take 2.5.png", "take 2.5.png.png"}; !slices.Equal(got, want) {
		t.Fatalf("wrote %q, want %q", got, want)
	}
	for i, path := range r.Files {
		mask := gpu.FromImage(must(png.Decode(bytes.NewReader(must(os.ReadFile(path))))))
		devicetest.Close(t, path, mask, []int{72, 88}, truth.Index(0, i).Mul(255).Float64s(), 0)
	}
}

func TestMasksNeverReplaceTheInput(t *testing.T) {
	in, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	path := filepath.Join(in, "00000.png")
	writePicture(t, path, redSquare(gpu.CPU()))
	if err := os.Symlink(in, link); err != nil {
		t.Fatal(err)
	}
	before := must(os.ReadFile(path))
	for _, c := range [][2]string{{in, in}, {in, link}, {path, in}, {path, path}} {
		if _, err := WriteMasks(t.Context(), c[1], must(video.Open(c[0])), Options{}); err == nil || !strings.Contains(err.Error(), "of their own") {
			t.Errorf("masks of %s in %s: %v", c[0], c[1], err)
		}
	}
	if !bytes.Equal(must(os.ReadFile(path)), before) {
		t.Error("the input changed")
	}
}

func TestAChangeOfSizeKeepsTheMasksBeforeIt(t *testing.T) {
	in := t.TempDir()
	frames, _ := smallMover(2)
	for name, picture := range map[string]*gpu.Array{"a.png": frames.Index(0, 0), "b.png": frames.Index(0, 1), "c.png": redSquare(gpu.CPU())} {
		writePicture(t, filepath.Join(in, name), picture)
	}
	for _, preset := range presets {
		out := t.TempDir()
		_, err := WriteMasks(t.Context(), out, must(video.Open(in)), Options{Preset: preset})
		if err == nil || !strings.Contains(err.Error(), "frame 2 (c.png) is 128x96, but those before it are 88x72") || !slices.Equal(namesIn(out), []string{"a.png", "b.png"}) {
			t.Errorf("%v: %v; wrote %v", preset, err, namesIn(out))
		}
	}
}

func TestAUsedFolderHoldsOnlyTheNewMasksAndOthersFiles(t *testing.T) {
	use(t, gpu.CPU())
	t.Chdir(t.TempDir())
	frames, _ := smallMover(3)
	clipOf := func(n int) *video.Clip { return video.New(frames.Slice(0, 0, n), 0) }
	step := func(clip *video.Clip, o Options, cause string, want ...string) {
		t.Helper()
		_, err := WriteMasks(t.Context(), "out", clip, o)
		if got := namesIn("out"); (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) || !slices.Equal(got, want) {
			t.Fatalf("got %q and the error %v; want %q and %q", got, err, want, cause)
		}
	}
	step(clipOf(3), Options{}, "", "00000.png", "00001.png", "00002.png")
	if err := os.Remove("out/.masks.gopherscope"); err != nil { // as format 1 left it
		t.Fatal(err)
	}
	step(clipOf(2), Options{}, "", "00000.png", "00001.png")
	if err := os.Link("out/00001.png", "out/best.png"); err != nil {
		t.Fatal(err)
	}
	step(clipOf(1), Options{Box: Box{X: 500, Width: 5, Height: 5}}, "outside the frame", "00000.png", "00001.png", "best.png")
	writePicture(t, "a.png", frames.Index(0, 0))
	step(must(video.Open("a.png")), Options{}, "", "a.png", "best.png")
	step(must(video.Open("out/a.png")), Options{}, "which is an input", "a.png", "best.png")
	step(clipOf(1), Options{}, "", "00000.png", "best.png")
	writePicture(t, "out/00000.png", redSquare(gpu.CPU())) // corrected by its user
	step(clipOf(1), Options{}, "00000.png is not one of the masks", "00000.png", "best.png")
}
