package video_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/stdlib/video"
)

// pipe returns the clip of a new named pipe. Its writer sends the bytes, and leaves when done is closed.
func pipe(t *testing.T, data []byte, done <-chan struct{}) *video.Clip {
	path := t.TempDir() + "/pipe"
	must(t, syscall.Mkfifo(path, 0o600))
	clip, err := video.Open(path)
	must(t, err)
	go func() {
		if f, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			defer f.Close()
			if _, err := f.Write(data); err == nil && done != nil {
				<-done
			}
		}
	}()
	return clip
}

func TestPipesPlayAsFilesDo(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for _, path := range []string{"v.y4m", "v.mkv", "v.ts", "v.h264", "v.mjpeg"} {
		ffmpeg("-f lavfi -i testsrc2=s=64x48:r=10:d=0.9 " + path)
		want, _, err := play(t, path)
		must(t, err)
		data, _ := os.ReadFile(path)
		var got []byte
		clip := pipe(t, data, nil)
		visit := func(f video.Frame) error {
			got = append(got, f.Data.ToSlice().([]byte)...)
			return nil
		}
		if must(t, video.Each(t.Context(), clip, visit)); !bytes.Equal(got, want) || !clip.Live {
			t.Errorf("%s: %d bytes from the pipe differ from the file's %d", path, len(got), len(want))
		}
		wantError(t, video.Each(t.Context(), clip, visit), "plays only once")
		if path == "v.y4m" || path == "v.mkv" {
			must(t, video.Write(t.Context(), "copy.mp4", pipe(t, data, nil)))
			if copied, err := video.Open("copy.mp4"); err != nil || copied.Rate != 10 {
				t.Errorf("%s: the copy is a %v, %v", path, copied, err)
			}
		}
	}
}

func TestPipesSayWhatIsWrong(t *testing.T) {
	useFFmpeg(t)
	for data, words := range map[string]string{
		"": "nothing came", "YUV4MPEG2 W1 H1 Cmono\nFRAME\naFRAME\n": "at frame 1, counting from 0: the file is cut off", "this is no video": "at frame 0",
	} {
		wantError(t, video.Each(t.Context(), pipe(t, []byte(data), nil), func(video.Frame) error { return nil }), words)
	}
}

func TestAPipeThatStaysOpenCanBeLeft(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for _, format := range []string{"yuv4mpegpipe", "nut"} {
		clip := pipe(t, ffmpeg("-f lavfi -i testsrc2=s=64x48:d=0.4 -f "+format+" -"), t.Context().Done())
		must(t, video.Each(t.Context(), clip, func(video.Frame) error { return video.ErrStop }))
	}
	must(t, syscall.Mkfifo("silent", 0o600))
	clip, err := video.Open("silent")
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := video.Each(ctx, clip, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a pipe with no writer gave %v", err)
	}
}

func TestColoursFollowTheVideosMatrix(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	must(t, os.WriteFile("in.rgb", ramps(2, 22, 70), 0o600))
	for _, options := range []string{"yuv420p", "yuv420p -colorspace bt709", "yuv422p -color_range pc -colorspace bt709", "yuv420p -colorspace bt2020nc"} {
		ffmpeg("-f rawvideo -pix_fmt rgb24 -s 70x22 -i in.rgb -c:v ffv1 -pix_fmt " + options + " v.mkv")
		got, _, err := play(t, "v.mkv")
		must(t, err)
		if _, most := difference(t, got, ffmpeg("-i v.mkv -sws_flags neighbor+accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -")); most > roundingError {
			t.Errorf("%s differs by up to %v", options, most)
		}
	}
}
