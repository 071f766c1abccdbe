package framefilter_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

const monoHeader = "YUV4MPEG2 W128 H64 F10:1 Cmono\n"

// monoFrame returns a frame of Y4M in which so many of the two blocks have a bar.
func monoFrame(bars int) string {
	return "FRAME\n" + string(draw(64, 128, func(_, x int) float64 { return 100 + 100*one(x%64/16 == 1 && x/64 < bars) }).on(gpu.CPU()).ToSlice().([]byte))
}

func filter(t *testing.T, path string, o framefilter.Options) (*framefilter.Result, error) {
	t.Helper()
	clip, err := video.Open(path)
	must(t, err)
	return framefilter.Filter(t.Context(), clip, o)
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestAClipScoresAsItsArrayDoes(t *testing.T) {
	var list []*gpu.Array
	for i := range 70 {
		list = append(list, speckled(gpu.CPU(), i, 1, 50, 61).Mul(disc(50, 61, 20+i/10%3*6, 1).on(gpu.CPU()).Reshape(50, 61, 1)).As(gpu.Uint8))
	}
	frames := gpu.Concat(0, list...)
	o := framefilter.Options{Size: 64, BlockSize: 8, EdgeThreshold: 0.2}
	large := speckled(gpu.CPU(), 1, 3, 401, 451) // these cross the pieces that a copy is cut into
	want := score(t, frames, o)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		useDevice(t, d)
		got, err := framefilter.Filter(t.Context(), video.New(frames, 0), o)
		must(t, err)
		if same(t, "scores", got.Scores, want.Scores); slices.Max(got.Scores) == slices.Min(got.Scores) {
			t.Errorf("every frame scores %v", got.Scores[0])
		}
		variance := framefilter.Options{Mode: framefilter.WholeFrame, Method: framefilter.Laplacian}
		got, err = framefilter.Filter(t.Context(), video.New(large, 0), variance)
		must(t, err)
		same(t, "variances", got.Scores, score(t, large, variance).Scores)
	})
}

func TestFoldersMixSizesAndDepths(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		useDevice(t, d)
		dir, o := t.TempDir(), framefilter.Options{Size: 64, BlockSize: 8}
		noise := func(seed, height, width int) *gpu.Array { return speckled(d, seed, 1, height, width).Index(0, 0) }
		rows := "frame,score,informative\n"
		for _, c := range []struct {
			name, cell string
			frame      *gpu.Array
		}{
			{"=1+1.png", "'=1+1.png", noise(1, 60, 80)},
			{"a,b.png", `"a,b.png"`, disc(60, 80, 25, 128).on(d)},
			{"f2.png", "f2.png", noise(2, 90, 70).Mul(257).As(gpu.Uint16)},
			{"f10.png", "f10.png", gpu.Concat(2, noise(3, 64, 64), d.Full(gpu.Uint8, 9, 64, 64, 1))},
		} {
			must(t, volume.Write(filepath.Join(dir, c.name), volume.New(c.frame)))
			alone := score(t, c.frame, o)
			rows += fmt.Sprintf("%s,%v,%d\n", c.cell, alone.Scores[0], alone.Kept)
		}
		must(t, os.WriteFile(filepath.Join(dir, "z.png"), []byte("\x89PNG\r\n\x1a\n"), 0o600))
		o.Output = filepath.Join(dir, "rows.csv")
		r, err := filter(t, dir, o)
		wantError(t, err, "z.png")
		wantFile(t, o.Output, rows)
		same(t, "names", r.Names, []string{"=1+1.png", "a,b.png", "f2.png", "f10.png"})

		r, err = filter(t, dir, paper)
		if wantError(t, err, "at frame =1+1.png: framefilter: a frame of 80x60 holds no block"); r != nil {
			t.Errorf("got %v of no frames", r)
		}
	})
}

func TestACutOffVideoKeepsItsRows(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("v.y4m", []byte(monoHeader+monoFrame(2)+monoFrame(0)+monoFrame(1)+monoFrame(2)[:999]), 0o600))
	r, err := filter(t, "v.y4m", framefilter.Options{Mode: framefilter.WholeFrame, Output: "rows.csv"})
	wantError(t, err, "at frame 3, counting from 0: the file is cut off")
	same(t, "scores", r.Scores, []float64{1, 0, 0.5})
	wantFile(t, "rows.csv", "frame,score,informative\n0,1,1\n1,0,0\n2,0.5,1\n")
}

func TestARunThatFailsLeavesOldFilesAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := monoHeader + strings.Repeat(monoFrame(1), 200)
	must(t, errors.Join(os.WriteFile("v.y4m", []byte(whole), 0o600), os.WriteFile("rows.csv", []byte("old"), 0o600), os.Symlink("v.y4m", "link.csv")))
	for words, o := range map[string]framefilter.Options{
		"would replace v.y4m": {Output: "link.csv"}, "does not exist": {Output: "none/rows.csv"}, "must end in .mp4": {Output: "rows.csv", Video: "kept.avi"},
	} {
		_, err := filter(t, "v.y4m", o)
		wantError(t, err, words)
	}
	clip, err := video.Open("v.y4m")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	_, err = framefilter.Filter(ctx, clip, framefilter.Options{Output: "rows.csv", Answer: func(framefilter.Verdict) error { cancel(); return nil }})
	if entries, _ := os.ReadDir("."); !errors.Is(err, context.Canceled) || len(entries) != 3 {
		t.Errorf("got %v and the files %v", err, entries)
	}
	wantFile(t, "rows.csv", "old")
	wantFile(t, "v.y4m", whole)
	_, err = framefilter.Filter(t.Context(), nil, paper)
	wantError(t, err, "want a clip")
}

// The source sends a frame only once it has read the row of the last, so a filter that waited for more would never end.
func TestALivePipeIsAnsweredFrameByFrame(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		useDevice(t, d)
		t.Chdir(t.TempDir())
		must(t, errors.Join(syscall.Mkfifo("frames", 0o600), syscall.Mkfifo("rows", 0o600)))
		heard := make(chan string, 1)
		go func() {
			rows, _ := os.Open("rows")
			defer rows.Close()
			frames, _ := os.OpenFile("frames", os.O_WRONLY, 0)
			defer frames.Close()
			lines, text := bufio.NewReader(rows), ""
			for _, part := range []string{monoHeader + monoFrame(0), "", monoFrame(1), monoFrame(2)} {
				_, _ = io.WriteString(frames, part)
				line, _ := lines.ReadString('\n')
				text += line
			}
			heard <- text
		}()
		_, err := filter(t, "frames", framefilter.Options{Mode: framefilter.WholeFrame, Output: "rows"})
		must(t, err)
		same(t, "rows", []string{<-heard}, []string{"frame,score,informative\n0,0,0\n1,0.5,1\n2,1,1\n"})
	})
}

func TestAnInterruptedPipeKeepsItsRows(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("frames", 0o600))
	frames, err := os.OpenFile("frames", os.O_RDWR, 0)
	must(t, err)
	defer frames.Close()
	_, err = io.WriteString(frames, monoHeader+monoFrame(1))
	must(t, err)
	clip, err := video.Open("frames")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	const rows = "frame,score,informative\n0,0.5,1\n"
	r, err := framefilter.Filter(ctx, clip, framefilter.Options{Mode: framefilter.WholeFrame, Output: "rows.csv", Answer: func(framefilter.Verdict) error {
		wantFile(t, "rows.csv", rows)
		cancel()
		return nil
	}})
	if wantFile(t, "rows.csv", rows); !errors.Is(err, context.Canceled) || r.Kept != 1 {
		t.Errorf("got %v and %v", r, err)
	}
}

func TestLongClipsRunInFlatMemoryAndStopWhenAsked(t *testing.T) {
	useDevice(t, gpu.CPU())
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("v.y4m", []byte(monoHeader+strings.Repeat(monoFrame(1)+monoFrame(0), 1500)), 0o600))
	var heap []uint64
	r, err := filter(t, "v.y4m", framefilter.Options{Mode: framefilter.WholeFrame, Sheet: 2, Answer: func(v framefilter.Verdict) error {
		if v.Index%2700 == 200 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			if heap = append(heap, stats.HeapAlloc); len(heap) == 2 {
				return video.ErrStop
			}
		}
		return nil
	}})
	must(t, err)
	const inFlight = 8 << 20 // the frames between the two readings hold 66 MB
	if len(r.Scores) != 2901 || heap[1] > heap[0]+inFlight {
		t.Errorf("%v; the heap held %v bytes", r, heap)
	}
}

func TestSheetsShowTheBlocksOfEachKind(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("v.y4m", []byte(monoHeader+strings.Repeat(monoFrame(2), 30)+monoFrame(0)), 0o600))
	r, err := filter(t, "v.y4m", framefilter.Options{Mode: framefilter.WholeFrame, Sheet: 4})
	must(t, err)
	colours := func(sheet image.Image) []bool {
		a := gpu.FromImage(sheet)
		redder := a.Index(2, 0).Sub(a.Index(2, 1))
		return []bool{redder.Min().Item() < -100, redder.Max().Item() > 100}
	}
	same(t, "green and red among the kept", colours(r.KeptSheet), []bool{true, false})
	same(t, "green and red among the dropped", colours(r.DroppedSheet), []bool{false, true})
	if kept, dropped := r.KeptSheet.Bounds(), r.DroppedSheet.Bounds(); kept.Dx()/dropped.Dx() != 3 || kept.Dy() != dropped.Dy() {
		t.Errorf("the sheets are %v and %v; want four frames and one, each with a border", kept, dropped)
	}
}

func TestTheVideoHasOnlyTheKeptFrames(t *testing.T) {
	const codingError = 2 // grey levels
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg")))
	t.Chdir(t.TempDir())
	for i, c := range [][3]int{{64, 128, 100}, {64, 128, 0}, {128, 128, 100}, {128, 256, 40}} {
		frame := draw(c[0], c[1], func(_, x int) float64 { return 100 + float64(c[2])*one(x%32 < 16) })
		must(t, volume.Write(fmt.Sprint(i, ".png"), volume.New(frame.on(gpu.CPU()))))
	}
	_, err := filter(t, ".", framefilter.Options{Mode: framefilter.WholeFrame, Video: "kept.mp4"})
	must(t, err)
	clip, err := video.Open("kept.mp4")
	must(t, err)
	means := []float64{150, 75, 120} // the second lies between black bars
	must(t, video.Each(t.Context(), clip, func(f video.Frame) error {
		if off := f.Data.Mean().Sub(means[f.Index]).Abs().Item(); off > codingError || clip.Len != len(means) {
			t.Errorf("frame %d of %v is off by %v", f.Index, clip, off)
		}
		return nil
	}))
	r, err := filter(t, "1.png", framefilter.Options{Video: "none.mp4"})
	must(t, err)
	same(t, "warnings", r.Warnings, []string{"no frame was kept, so none.mp4 was not written"})
}

func TestAnOldVideoDoesNotStandBesideATableThatKeepsNoFrame(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg")))
	path := filepath.Join(t.TempDir(), "kept.mp4")
	if err := os.WriteFile(path, []byte("an earlier run's"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := framefilter.Filter(t.Context(), video.New(gpu.Zeros(gpu.Uint8, 2, 64, 64), 25), framefilter.Options{Video: path}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the old video is still there")
	}
}
