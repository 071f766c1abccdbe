package video_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/video"
)

// numbered returns the pixels of a clip's frames by their numbers.
func numbered(t *testing.T, clip *video.Clip) map[int][]byte {
	t.Helper()
	frames := map[int][]byte{}
	must(t, video.Each(t.Context(), clip, func(f video.Frame) error {
		frames[f.Number] = f.Data.ToSlice().([]byte)
		return nil
	}))
	return frames
}

func open(t *testing.T, path string) *video.Clip {
	t.Helper()
	clip, err := video.Open(path)
	must(t, err)
	return clip
}

func TestRatesAndCountsAreThoseOfWhatPlays(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	ffmpeg("-f lavfi -i testsrc2=s=64x48:r=0.5 -frames 12 slow.mp4")
	ffmpeg("-f lavfi -i testsrc2=s=64x48:r=1/3600 -frames 5 -c:v mjpeg hourly.avi")
	ffmpeg("-f lavfi -i testsrc2=s=720x480:r=30000/1001 -frames 3 -pix_fmt yuv411p -aspect 4:3 tape.dv")
	ffmpeg("-f lavfi -i testsrc2=s=64x48:d=2 -g 25 whole.mp4")
	ffmpeg("-ss 0.4 -i whole.mp4 -c copy trimmed.mp4")
	for path, want := range map[string]string{
		"slow.mp4": "64x48, 12 frames, 0.5 a second: 12", "hourly.avi": "64x48, 5 frames, 0.00027778 a second: 5",
		"tape.dv": "640x480, 29.97 a second: 3", "trimmed.mp4": "64x48, 40 frames, 25 a second: 40",
	} {
		clip := open(t, path)
		if got := fmt.Sprint(clip, ": ", len(numbered(t, clip))); got != "clip of "+want || clip.Warnings() != nil {
			t.Errorf("%s: got %s, with the warnings %q; want %s", path, got, clip.Warnings(), want)
		}
	}
}

func TestPixelsBecomeSquare(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	const squeezed = "-f lavfi -i color=s=96x48,drawbox=36:12:24:24:white:fill,scale=48:48,setsar=2 -frames 2 "
	for _, path := range []string{"v.mp4", "v.y4m", "-c:v png v.mov", "v.mkv"} {
		ffmpeg(squeezed + path)
	}
	ffmpeg("-display_rotation 90 -i v.mp4 -c copy turned.mp4")
	stream, _ := os.ReadFile("v.mkv")
	for name, clip := range map[string]*video.Clip{
		"mp4": open(t, "v.mp4"), "y4m": open(t, "v.y4m"), "mov": open(t, "v.mov"), "turned": open(t, "turned.mp4"), "pipe": pipe(t, stream, nil),
	} {
		must(t, video.Each(t.Context(), clip, func(f video.Frame) error {
			white, shape := f.Data.Index(2, 1).Greater(128), f.Data.Shape()
			if w, h := white.Max(0).Sum().Item(), white.Max(1).Sum().Item(); w != 24 || h != 24 || !clip.Live && (shape[0] != clip.Height || shape[1] != clip.Width) {
				t.Errorf("%s: the square of 24 is %v by %v, in a frame of %v from a %v", name, w, h, shape, clip)
			}
			return nil
		}))
	}
}

// packet is the size of one in a transport stream.
const packet = 188

// packetStarts returns the place in a file of each frame, in the order of decoding.
func packetStarts(t *testing.T, path string) (starts []int) {
	t.Helper()
	places, err := exec.Command("ffprobe", strings.Fields("-v error -show_entries packet=pos -of default=nw=1:nk=1 "+path)...).Output()
	must(t, err)
	for place := range strings.FieldsSeq(string(places)) {
		start, err := strconv.Atoi(place)
		must(t, err)
		starts = append(starts, start)
	}
	return starts
}

func TestACaptureStartsAtItsFirstKeyFrame(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for _, codec := range []string{"mpeg2video", "libx264", "mpeg4"} {
		ffmpeg("-f lavfi -i testsrc2=s=160x120:d=2 -g 10 -c:v " + codec + " whole.ts")
		whole, _ := os.ReadFile("whole.ts")
		// The capture starts at frame 15, and the next key frame is 20.
		must(t, os.WriteFile("late.ts", whole[packetStarts(t, "whole.ts")[15]:], 0o600))
		want, _, err := play(t, "whole.ts")
		must(t, err)
		if got, frames, err := play(t, "late.ts"); err != nil || frames != 30 || !bytes.HasSuffix(want, got) {
			t.Errorf("%s: got %d frames and %v; want the last 30", codec, frames, err)
		}
	}
}

func TestDamageCostsOnlyTheFramesThatItSpoils(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	const frames, group = 100, 10
	for path, options := range map[string]string{
		"mpeg2.ts": "-bf 2 -q 2", "h264.ts": "-c:v libx264 -crf 10", "h264.mp4": "-crf 10 -movflags +faststart", "mjpeg.mov": "-c:v mjpeg -q 2", "h264.mkv": "-crf 10",
	} {
		ffmpeg(fmt.Sprintf("-f lavfi -i testsrc2=s=160x120 -frames %d -g %d -threads 1 %s %s", frames, group, options, path))
		starts := packetStarts(t, path)
		whole, _ := os.ReadFile(path)
		want := numbered(t, open(t, path))
		places := []int{23, 41, 72}
		if strings.HasSuffix(path, ".ts") { // it counts its packets, and so notices every loss, even in its first frame
			places[0] = 3
		}
		for _, percent := range places {
			at := len(whole) * percent / 100 / packet * packet
			damaged := slices.Concat(whole[:at], whole[at+packet:])
			if !strings.HasSuffix(path, ".ts") && !strings.HasSuffix(path, ".mkv") { // a file keeps its layout, and loses a block of the disk
				at = starts[percent] // nothing checks the inside of a frame, where zeros may pass for a picture
				damaged = slices.Concat(whole[:at], make([]byte, 512), whole[at+512:])
			}
			must(t, os.WriteFile("damaged", damaged, 0o600))
			clips := []*video.Clip{open(t, "damaged")}
			if path == "h264.ts" {
				clips = append(clips, pipe(t, damaged, nil))
			}
			for _, clip := range clips {
				got := numbered(t, clip)
				var lost []int
				for i := range frames {
					if got[i] == nil {
						lost = append(lost, i)
					} else if !bytes.Equal(got[i], want[i]) {
						t.Errorf("%s at %d%%: frame %d is wrong", path, percent, i)
					}
				}
				if len(lost) == 0 || len(lost) > 2*group {
					t.Errorf("%s at %d%%: the frames %v are lost", path, percent, lost)
				} else if said := fmt.Sprint(clip.Warnings()); !strings.Contains(said, fmt.Sprint(" ", lost[0])) || !strings.Contains(said, fmt.Sprint(" ", lost[len(lost)-1], ",")) {
					t.Errorf("%s at %d%%: the frames %v are lost, and it says %s", path, percent, lost, said)
				}
			}
		}
	}
}

func TestDamageAnywhereInAGroupGivesNoWrongFrame(t *testing.T) {
	ffmpeg := useFFmpeg(t)
	for path, spoil := range map[string]func(whole []byte, start int) []byte{
		"bytes-lost.mkv": func(whole []byte, start int) []byte { return slices.Concat(whole[:start+300], whole[start+400:]) },
		"refused.mp4": func(whole []byte, start int) []byte {
			return slices.Concat(whole[:start], make([]byte, 8), whole[start+8:])
		},
	} {
		ffmpeg("-f lavfi -i testsrc2=s=160x120 -frames 50 -g 10 -crf 10 -threads 1 " + path)
		whole, _ := os.ReadFile(path)
		want := numbered(t, open(t, path))
		for _, start := range packetStarts(t, path)[10:20] {
			must(t, os.WriteFile("damaged", spoil(whole, start), 0o600))
			got := numbered(t, open(t, "damaged"))
			if got[0] == nil || got[49] == nil {
				t.Errorf("%s at byte %d: the first or the last frame is lost", path, start)
			}
			for i, frame := range got {
				if !bytes.Equal(frame, want[i]) {
					t.Errorf("%s at byte %d: frame %d is wrong", path, start, i)
				}
			}
		}
	}
}

func TestACamerasTwelveBitsAreNotBlack(t *testing.T) {
	t.Chdir(t.TempDir())
	for brightest, want := range map[uint16]string{200: "[64 200]", 1020: "[16 255]", 4080: "[4 255]", 0xff00: "[0 255]"} {
		for i, value := range []uint16{64, brightest} {
			picture := image.NewGray16(image.Rect(0, 0, 1, 1))
			picture.SetGray16(0, 0, color.Gray16{Y: value})
			var file bytes.Buffer
			must(t, png.Encode(&file, picture))
			must(t, os.WriteFile(fmt.Sprint(i, ".png"), file.Bytes(), 0o600))
		}
		if frames := numbered(t, open(t, ".")); fmt.Sprintf("[%d %d]", frames[0][0], frames[1][0]) != want {
			t.Errorf("with values up to %d: got %v, want %s", brightest, frames, want)
		}
	}
}
