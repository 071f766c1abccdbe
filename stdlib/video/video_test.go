package video_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

const (
	roundingError = 3 // grey levels, between ffmpeg's fast conversion of YCbCr and an exact one
	codingError   = 3 // grey levels on average, of H.264 at high quality on a smooth picture
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line with %q", err, words)
	}
}

// useFFmpeg puts the tools on the PATH, moves to an empty folder, and returns a function that runs ffmpeg.
func useFFmpeg(t *testing.T) func(args string) []byte {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg")))
	t.Chdir(t.TempDir())
	return func(args string) []byte {
		t.Helper()
		out, err := exec.Command("ffmpeg", strings.Fields("-v error -nostdin -y "+args)...).Output()
		if exit := new(exec.ExitError); errors.As(err, &exit) {
			t.Fatalf("ffmpeg %s: %s", args, exit.Stderr)
		}
		return out
	}
}

// play returns the bytes of all the frames that a file gives, their number, and the error that ends them.
func play(t *testing.T, path string) (pixels []byte, frames int, err error) {
	clip, err := video.Open(path)
	if err != nil {
		return nil, 0, err
	}
	err = video.Each(t.Context(), clip, func(f video.Frame) error {
		if shape := f.Data.Shape(); f.Index != frames || shape[0] != clip.Height || shape[1] != clip.Width {
			t.Errorf("%s: frame %d has the index %d and the shape %v in a %v", path, frames, f.Index, shape, clip)
		}
		pixels, frames = append(pixels, f.Data.ToSlice().([]byte)...), frames+1
		return nil
	})
	return pixels, frames, err
}

func difference(t *testing.T, got, want []byte) (mean, most float64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("got %d bytes, want %d", len(got), len(want))
	}
	for i := range got {
		d := math.Abs(float64(got[i]) - float64(want[i]))
		mean, most = mean+d/float64(len(got)), max(most, d)
	}
	return mean, most
}

// ramps returns frames whose colours change smoothly across, down and in time.
func ramps(frames, height, width int) []byte {
	var pixels []byte
	for i := range frames * height * width {
		pixels = append(pixels, byte(40+i%width), byte(200-i/width%height), byte(20+i/width/height*15))
	}
	return pixels
}

func TestY4MAgreesWithFFmpeg(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	must(t, os.WriteFile("in.rgb", ramps(3, 21, 36), 0o600))
	for _, format := range []string{"yuv420p", "yuv422p", "yuv411p", "yuv444p", "yuvj420p", "yuva444p", "gray", "gray16le", "yuv420p10le", "yuv444p16le"} {
		ffmpeg("-f rawvideo -pix_fmt rgb24 -s 36x21 -i in.rgb -strict -1 -pix_fmt " + format + " v.y4m")
		got, _, err := play(t, "v.y4m")
		must(t, err)
		want := ffmpeg("-i v.y4m -sws_flags neighbor+accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -")
		if _, most := difference(t, got, want); most > roundingError {
			t.Errorf("%s differs by up to %v", format, most)
		}
	}
}

func TestY4MNeedsNoFFmpeg(t *testing.T) {
	t.Setenv("PATH", "")
	path := filepath.Join(t.TempDir(), "v")
	const red = "FRAME Ip\n\x51\x5a\xf0" // BT.601's values for pure red
	must(t, os.WriteFile(path, []byte("YUV4MPEG2 W1 H1 F30000:1001 C444\n"+red+red+"FRAME\n\x00"), 0o600))
	got, _, err := play(t, path)
	wantError(t, err, "at frame 2, counting from 0: the file is cut off")
	if _, most := difference(t, got, []byte{255, 0, 0, 255, 0, 0}); most > 1 {
		t.Errorf("got %v, want two red pixels", got)
	}
	must(t, os.WriteFile(path, []byte("\x00\x00\x00\x14ftypisom"), 0o600))
	_, err = video.Open(path)
	wantError(t, err, "install ffmpeg")
}

func TestEveryFrameComesOnce(t *testing.T) {
	ffmpeg, want := useFFmpeg(t), ramps(9, 21, 35)
	must(t, os.WriteFile("in.rgb", want, 0o600))
	const in = "-f rawvideo -pix_fmt rgb24 -s 35x21 -i in.rgb "
	ffmpeg(in + "-vf setpts=N*N*3 -fps_mode passthrough -c:v ffv1 uneven.mkv")
	ffmpeg(in + "-f lavfi -i anullsrc -t 1 -map 1 -map 0 -c:v png sound-first.mov")
	ffmpeg(in + "-c:v huffyuv plain.avi")
	for _, path := range []string{"uneven.mkv", "sound-first.mov", "plain.avi"} {
		got, frames, err := play(t, path)
		if !bytes.Equal(got, want) || err != nil {
			t.Errorf("%s: %d frames that differ from the 9 written, %v", path, frames, err)
		}
	}
	for path, options := range map[string]string{"v.mjpeg": "", "v.h264": "", "stream": "-f mpegts"} {
		ffmpeg("-f lavfi -i testsrc2=s=64x48:d=0.36 " + options + " " + path)
		if _, frames, err := play(t, path); frames != 9 || err != nil {
			t.Errorf("%s: %d of 9 frames, %v", path, frames, err)
		}
	}
	ffmpeg("-display_rotation 90 -i sound-first.mov -c copy turned.mov")
	if got, _, err := play(t, "turned.mov"); err != nil || !bytes.Equal(got[:3], want[3*34:3*35]) {
		t.Errorf("the top right corner is not turned to the top left: %v", err)
	}
}

func TestWrittenVideosPlayInFFmpeg(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for _, size := range [][2]int{{48, 64}, {21, 35}} {
		want := ramps(12, size[0], size[1])
		must(t, video.Write(t.Context(), "v.mp4", video.New(gpu.FromSlice(want, 12, size[0], size[1], 3), 29.97)))
		if mean, _ := difference(t, ffmpeg("-i v.mp4 -f rawvideo -pix_fmt rgb24 -"), want); mean > codingError {
			t.Errorf("%v: differs by %v on average", size, mean)
		}
		clip, err := video.Open("v.mp4")
		must(t, err)
		if want := fmt.Sprintf("clip of %dx%d, 12 frames, 29.97 a second", size[1], size[0]); clip.String() != want {
			t.Errorf("got %v, want %s", clip, want)
		}
	}
	old, _ := os.ReadFile("v.mp4")
	w, err := video.Create(t.Context(), "v.mp4", 0)
	must(t, err)
	must(t, w.Append(gpu.Zeros(gpu.Uint16, 8, 8)))
	wantError(t, w.Append(gpu.Zeros(gpu.Uint8, 8, 6)), "a frame is 6 by 8, and the first was 8 by 8")
	wantError(t, w.Append(gpu.Zeros(gpu.Float32, 8, 8)), "have float32")
	must(t, w.Close())
	entries, _ := os.ReadDir(".")
	if now, _ := os.ReadFile("v.mp4"); !bytes.Equal(now, old) || len(entries) != 1 {
		t.Errorf("an abandoned video changed the old one, or left files: %v", entries)
	}
}

func TestCutOffVideosKeepTheirFirstFrames(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for path, options := range map[string]string{"v.mp4": "-movflags +faststart", "v.mkv": "", "v.avi": "-c:v mjpeg", "late.mp4": ""} {
		ffmpeg("-f lavfi -i testsrc2=s=160x120:d=4 " + options + " " + path)
		whole, _ := os.ReadFile(path)
		must(t, os.WriteFile(path, whole[:len(whole)*2/3], 0o600))
		_, frames, err := play(t, path)
		if path == "late.mp4" { // its index was at its end
			wantError(t, err, "cut off or damaged")
		} else if wantError(t, err, fmt.Sprintf("at frame %d, counting from 0: the video is cut off", frames)); frames < 30 || frames >= 100 {
			t.Errorf("%s gave %d of its 100 frames", path, frames)
		}
	}
}

// listen returns the address of a listener on loopback, and fails the test if anything connects to it.
func listen(t *testing.T) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	called := make(chan bool)
	go func() {
		connection, err := listener.Accept()
		if err == nil {
			connection.Close()
		}
		called <- err == nil
	}()
	t.Cleanup(func() {
		must(t, listener.SetDeadline(time.Now().Add(50*time.Millisecond)))
		if <-called {
			t.Error("something connected to the listener")
		}
		listener.Close()
	})
	return listener.Addr().String()
}

func TestNamesAreOnlyNames(t *testing.T) {
	useFFmpeg(t)
	address := listen(t)
	must(t, os.MkdirAll("http:/"+address, 0o700))
	clip := video.New(gpu.FromSlice(ramps(2, 16, 16), 2, 16, 16, 3), 0)
	for _, name := range []string{"-i.mp4", "-.mp4", "pipe:1.mp4", "concat:a|b.mp4", "%03d.mp4", "$(id) 'x'.mp4", "http://" + address + "/v.mp4"} {
		must(t, video.Write(t.Context(), name, clip))
		if _, frames, err := play(t, name); frames != 2 || err != nil {
			t.Errorf("%s: %d frames, %v", name, frames, err)
		}
	}
	_, err := video.Open("http://" + address + "/other.mp4")
	wantError(t, err, "no such file")
	for _, text := range []string{
		"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://" + address + "/a.ts\n#EXT-X-ENDLIST\n",
		"ffconcat version 1.0\nfile 'http://" + address + "/a.mp4'\n",
		"ffconcat version 1.0\n#\x00\nfile '%03d.mp4'\n",
	} {
		must(t, os.WriteFile("list.mp4", []byte(text), 0o600))
		_, err = video.Open("list.mp4")
		wantError(t, err, "playlist")
	}
}

func TestLongVideosPlayInFlatMemoryAndStopWhenAsked(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	ffmpeg("-f lavfi -i color=s=320x240:d=80 -c:v mpeg4 v.avi") // 2,000 frames, or 460 MB
	clip, err := video.Open("v.avi")
	must(t, err)
	var heap []uint64
	must(t, video.Each(t.Context(), clip, func(f video.Frame) error {
		if f.Index == 10 || f.Index == 1999 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, stats.HeapAlloc)
		}
		return nil
	}))
	if len(heap) != 2 || heap[1] > heap[0]+2<<20 {
		t.Errorf("the heap at frames 10 and 1999 holds %v bytes", heap)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		stop func() error
		want error
	}{{func() error { return video.ErrStop }, nil}, {func() error { cancel(); return nil }, context.Canceled}} {
		frames := 0
		err := video.Each(ctx, clip, func(video.Frame) error {
			frames++
			return c.stop()
		})
		if frames != 1 || !errors.Is(err, c.want) {
			t.Errorf("got %d frames and %v, want 1 and %v", frames, err, c.want)
		}
	}
}

func TestPicturesOfAnyDepthBecomeRGB(t *testing.T) {
	for _, c := range []struct {
		frames *gpu.Array
		want   string
	}{
		{gpu.FromSlice([]uint8{7}, 1, 1, 1), "[7 7 7]"},
		{gpu.FromSlice([]uint16{0x12ff, 9}, 1, 1, 1, 2), "[18 18 18]"},
		{gpu.FromSlice([]uint8{1, 2, 3, 4}, 1, 1, 1, 4), "[1 2 3]"},
		{gpu.FromSlice([]uint16{256, 512, 65535}, 1, 1, 1, 3), "[1 2 255]"},
	} {
		got := ""
		must(t, video.Each(t.Context(), video.New(c.frames, 0), func(f video.Frame) error {
			got += fmt.Sprint(f.Data.ToSlice())
			return nil
		}))
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
