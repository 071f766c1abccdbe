package tests

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// paint writes a PNG file of 96x64 pixels, with rectangles on a ground.
func (d *desk) paint(name string, ground color.Color, shapes map[image.Rectangle]color.Color) {
	picture := image.NewNRGBA(image.Rect(0, 0, 96, 64))
	draw.Draw(picture, picture.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	for place, fill := range shapes {
		draw.Draw(picture, place, image.NewUniform(fill), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	must(d, png.Encode(&file, picture))
	d.write(name, file.String())
}

func TestSaliencyNotebookIsAReconstructionWithAControl(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("run", "saliency", "-p", "quick=true", "--device", "cpu", "--results", "out.json", "--html", "out.html")
	r, verdicts := d.results(), map[string]any{}
	for _, claim := range r.Claims {
		verdicts[claim["name"].(string)] = claim["verdict"]
	}
	for _, name := range []string{"accuracy of the masks", "GPU ms, total, 352x288", "speed-up, prior, 640x512"} {
		if verdicts[name] != "not testable" {
			t.Errorf("%s: %v, want not testable", name, verdicts[name])
		}
	}
	for _, method := range []string{"with the update", "without", "robust"} {
		if plain := r.Values["IoU"].(map[string]any)[method].([]any)[0].(float64); plain < 0.9 {
			t.Errorf("%s: the IoU on the plain phantom is %g", method, plain)
		}
	}
	contains(t, d.read("out.html"), "This is a reconstruction", "centre only")
}

func TestCutVideoNeedsNoInput(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.gopherscope("run", "cut-video", "-p", "quick=true", "--engine", engine, "--results", "out.json")
		if values := d.results().Values; values["frames"] != 4.0 || values["IoU"].(float64) < 0.95 {
			d.Errorf("got %v", values)
		}
	})
}

func TestCutVideoFollowsGuidance(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	red, green, blue := color.NRGBA{220, 30, 30, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{40, 60, 220, 255}
	must(t, os.Mkdir(d.path("in"), 0o777))
	must(t, os.Mkdir(d.path("out"), 0o777))
	for i, name := range []string{"f9", "f10", "f11"} {
		d.paint("in/"+name+".png", color.Gray{128}, map[image.Rectangle]color.Color{image.Rect(40+3*i, 22, 60+3*i, 42): red, image.Rect(8, 8, 24, 20): blue})
	}
	d.paint("out/older.png", color.Black, nil)
	d.paint("strokes.png", color.Transparent, map[image.Rectangle]color.Color{image.Rect(12, 12, 20, 14): green, image.Rect(30, 50, 70, 52): red})
	d.paint("mask.png", color.Black, map[image.Rectangle]color.Color{image.Rect(8, 8, 24, 20): color.White})
	for parameter, area := range map[string]int{"preset=robust": 400, "box=4,4,24,20": 192, "box=0.04,0.06,0.25,0.31": 192, "strokes=strokes.png": 192, "mask=mask.png": 192} {
		d.gopherscope("run", "cut-video", "-p", "input=in", "-p", "output=out", "-p", parameter, "--results", "out.json")
		mask, err := png.Decode(strings.NewReader(d.read("out/f11.png")))
		must(t, err)
		if got := bytes.Count(mask.(*image.Gray).Pix, []byte{255}); got != area || fmt.Sprint(d.results().Values["areas"]) != fmt.Sprint([]int{area, area, area}) {
			t.Errorf("%s: the last mask has %d pixels, and the areas are %v; want %d", parameter, got, d.results().Values["areas"], area)
		}
	}
	for cause, parameter := range map[string]string{
		"x,y,width,height": "box=1,2,3", "outside the frame": "box=96,0,5,5", "robust or paper": "preset=fast", "of their own": "output=in",
	} {
		d.fails(1, cause, "run", "cut-video", "-p", "input=in", "-p", parameter)
	}
}

func TestCutVideoSavesItsOverlay(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ffmpeg := testenv.Tool(t, "ffmpeg")
	d.env = append(d.env, "PATH="+filepath.Dir(ffmpeg)+":"+os.Getenv("PATH"))
	must(t, os.Mkdir(d.path("in"), 0o777))
	for i := range 3 {
		d.paint(fmt.Sprintf("in/%d.png", i), color.Gray{128}, map[image.Rectangle]color.Color{image.Rect(40+3*i, 22, 60+3*i, 42): color.NRGBA{220, 30, 30, 255}})
	}
	d.gopherscope("run", "cut-video", "-p", "input=in", "-p", "overlay=cut.mp4")
	frames := d.ok(ffmpeg, "-v", "error", "-i", "cut.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
	if len(frames) != 3*96*64*3 {
		t.Fatalf("the overlay has %d bytes of pixels", len(frames))
	}
	const tolerance = 25 // of 255, for H.264
	// In the last frame: the ground, the outline, and red under 30% of the label's blue.
	for x, want := range map[int][3]float64{41: {128, 128, 128}, 46: {0x56, 0xb4, 0xe9}, 56: {180, 75, 91}} {
		for k, level := range want {
			if got := float64(frames[((2*64+32)*96+x)*3+k]); math.Abs(got-level) > tolerance {
				t.Errorf("channel %d at %d is %v, want %v", k, x, got, level)
			}
		}
	}
	d.fails(1, "must end in .mp4", "run", "cut-video", "-p", "input=in", "-p", "overlay=cut.avi")
	d.fails(1, "cut.mp4", "run", "cut-video", "-p", "input=cut.mp4", "-p", "overlay=cut.mp4")
}
