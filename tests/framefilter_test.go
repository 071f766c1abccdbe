package tests

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// barsHeader starts a grey Y4M video of frames from barsFrame.
const barsHeader = "YUV4MPEG2 W128 H128 F5:1 Cmono\n"

// barsFrame returns a frame whose top rows, so many of them, have sharp bars. The rest is blank.
func barsFrame(rows int) string {
	return "FRAME\n" + strings.Repeat("@@@@xxxx", 16*rows) + strings.Repeat("@", 128*(128-rows))
}

func (d *desk) useFFmpeg() {
	d.env = append(d.env, "PATH="+filepath.Dir(testenv.Tool(d, "ffmpeg")))
}

func TestFramefilterNotebookClaimsNoClinicalAccuracy(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("run", "framefilter", "-p", "quick=true", "--device", "cpu", "--results", "out.json")
	r, verdicts := d.results(), map[string]any{}
	for _, claim := range r.Claims {
		verdicts[claim["name"].(string)] = claim["verdict"]
	}
	for _, name := range []string{"accuracy of IFF#2, %", "precision of IFF#1, %", "GPU ms, VGA", "speed-up, HD 1080"} {
		if verdicts[name] != "not testable" {
			t.Errorf("%s: %v, want not testable", name, verdicts[name])
		}
	}
	if got, want := fmt.Sprint(r.Values["blank field"]), fmt.Sprint(map[string]float64{"tissue": 0, "whole frame": 32.0 / 99}); got != want || len(verdicts) != 31 {
		t.Errorf("a blank field scores %s, want %s; there are %d claims", got, want, len(verdicts))
	}
}

func TestFilterFramesNeedsNoInput(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.env = append(d.env, "PATH=")
		d.gopherscope("run", "filter-frames", "-p", "quick=true", "--engine", engine, "--html", "out.html", "--results", "out.json")
		contains(d, fmt.Sprint(d.results().Values), "frames:12 informative:8", "accuracy:1 auc:1")
		if page := d.read("out.html"); strings.Count(page, "data:image/jpeg") != 2 || strings.Count(page, "data:image/png") != 2 {
			d.Error("want two contact sheets, a timeline and an ROC curve")
		}
	})
}

func TestFilterFramesOnAVideoWithLabels(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.useFFmpeg()
	d.write("in.y4m", barsHeader+barsFrame(128)+barsFrame(0)+barsFrame(128)+barsFrame(60)+barsFrame(60))
	d.ok(testenv.Tool(t, "ffmpeg"), "-i", "in.y4m", "-pix_fmt", "yuv420p", "-c:v", "ffv1", "in.mkv")
	d.write("labels.csv", "Frame;Informative\r\n0;1\r\n1;0\r\n2;1\r\n3;1\r\n4;0\r\n")
	d.gopherscope("run", "filter-frames", "-p", "input=in.mkv", "-p", "output=rows.csv", "-p", "kept=kept.mp4", "-p", "labels=labels.csv",
		"-p", "mask=0,0,128,64", "--results", "out.json")
	// The mask hides the bars of the last two frames.
	if got, want := d.read("rows.csv"), "frame,score,informative\n0,1,1\n1,0,0\n2,1,1\n3,0,0\n4,0,0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	contains(t, fmt.Sprint(d.results().Values["metrics"]), "accuracy:0.8 ", "precision:1 ", "specificity:1")
	contains(t, d.ok(testenv.Tool(t, "ffprobe"), "-v", "error", "-show_streams", "kept.mp4"), "nb_frames=2\n", "avg_frame_rate=5/1")
}

func TestFilterFramesKeepsTheRowsOfACutOffVideo(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("in.y4m", barsHeader+barsFrame(128)+barsFrame(0)+barsFrame(0)[:500])
	d.write("labels.csv", "frame,informative\n0,1\n")
	for cause, args := range map[string]string{
		"at frame 2, counting from 0": "output=rows.csv", "four numbers": "mask=1,2", "want tissue or whole": "mode=all",
		"would replace in.y4m": "output=in.y4m", "would replace labels.csv": "output=labels.csv",
	} {
		d.fails(1, cause, "run", "filter-frames", "-p", "input=in.y4m", "-p", "labels=labels.csv", "-p", args)
	}
	if got := d.read("rows.csv"); got != "frame,score,informative\n0,1,1\n1,0,0\n" {
		t.Errorf("got the rows %q", got)
	}
}

func TestFilterFramesFollowsStandardInputUntilCtrlC(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.useFFmpeg()
	cmd := d.command(program(t), "run", "filter-frames", "-p", "input=-", "-p", "output=rows.csv", "-p", "kept=kept.mp4")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	in, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	for i, part := range []string{barsHeader + barsFrame(128), barsFrame(128), barsFrame(0)} {
		_, err := io.WriteString(in, part)
		must(t, err)
		d.await("a frame's row", func() bool {
			rows, _ := os.ReadFile(d.path("rows.csv"))
			return strings.Count(string(rows), "\n") == i+2
		})
	}
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)) // to the whole group, as a terminal does
	if cmd.Wait() == nil {
		t.Error("an interrupted run succeeded")
	}
	contains(t, d.read("rows.csv"), "0,1,1\n1,1,1\n2,0,0\n")
	contains(t, d.ok(testenv.Tool(t, "ffprobe"), "-v", "error", "-show_streams", "kept.mp4"), "nb_frames=2\n", "avg_frame_rate=5/1")
}
