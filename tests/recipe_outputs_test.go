package tests

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// recipe returns the arguments that run one, given its name and then its parameters, with blanks between.
func recipe(line string) []string {
	words := strings.Fields(line)
	args := []string{"run", words[0], "--device", "cpu"}
	for _, parameter := range words[1:] {
		args = append(args, "-p", parameter)
	}
	return args
}

// writeRecipeInputs gives each recipe a small input.
func (d *desk) writeRecipeInputs() {
	d.saveNoise("ct.mhd", 8, 9, 10)
	d.saveNoise("field.npy", 2, 8, 30)
	d.saveNoise("slices/1.tif", 9, 10)
	d.saveNoise("slices/2.tif", 9, 10)
	must(d, volume.Write(d.path("ones.hdr"), volume.New(gpu.CPU().Full(gpu.Uint8, 1, 8, 9, 10))))
	must(d, volume.Write(d.path("cube.npy"), volume.New(gpu.CPU().Full(gpu.Uint8, 1, 6, 6, 6))))
	must(d, mesh.Write(d.path("box.vtu"), mesh.Box(2, 2, 2, 1)))
	for _, name := range []string{"frames/a.png", "frames/b.png", "guide/a.png"} {
		d.paint(name, color.Black, map[image.Rectangle]color.Color{image.Rect(8, 8, 24, 20): color.White})
	}
	d.write("tissues.vtu", paperTissues)
	d.write("labels.csv", "frame,informative\na,1\nc,0\n")
}

func TestRecipesRefuseBeforeTheWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeRecipeInputs()
	before := d.snapshot()
	for line, cause := range map[string]string{
		"segment-volume input=ct.mhd output=ct.raw":                          "would replace ct.raw",
		"segment-volume input=ct.mhd output=ct.raw budget=1":                 "would replace ct.raw",
		"segment-volume input=ct.mhd mask=ones.hdr output=ones.img":          "would replace ones.img",
		"segment-volume input=slices output=slices/2.tif budget=1":           "would replace slices/2.tif",
		"segment-volume input=ct.mhd output=new.nii surfaces=ct.raw":         "cannot make the folder",
		"segment-volume input=ct.mhd output=new.xyz classes=1":               "must end in",
		"segment-volume input=ct.mhd classes=5 thresholds=0":                 "classes has no effect",
		"segment-volume series=2":                                            "series has no effect",
		"light-in-mesh input=box.vtu tissues=tissues.vtu output=tissues.vtu": "would replace tissues.vtu",
		"light-in-mesh input=box.vtu output=new.vtu photons=5":               "at least 32",
		"light-in-mesh input=box.vtu spacing=2":                              "spacing has no effect on a mesh",
		"light-in-mesh input=cube.npy spacing=1 scale=2":                     "scale has no effect on a volume",
		"light-in-mesh input=cube.npy":                                       "give spacing in mm",
		"light-in-mesh input=box.vtu output=new.nii":                         "must end in .vtu",
		"find-source input=box.vtu tissues=tissues.vtu":                      "an input needs readings",
		"shear-speed input=field.npy dx=1 dt=1 output=absent/a.csv cutoff=1": "folder does not exist",
		"shear-speed input=field.npy dx=1 dt=1 carrier=5e6":                  "carrier has no effect",
		"shear-speed dx=1": "dx has no effect",
		"filter-frames input=frames output=frames/b.png":                  "would replace frames/b.png",
		"filter-frames input=frames field=guide/a.png output=guide/a.png": "would replace guide/a.png",
		"filter-frames input=frames labels=labels.csv output=new.csv":     `a label for frame "c"`,
		"filter-frames input=frames mask=200,0,300,9":                     "outside the frame",
		"cut-video input=frames mask=guide/a.png output=guide":            "guide/a.png is not one of the masks",
		"cut-video input=frames truth=guide output=masks":                 "1 true masks for 2 frames",
		"cut-video input=frames box=10,10,0.5,0.5":                        "all in pixels or all in fractions",
		"cut-video input=frames preset=paper lookahead=2":                 "lookahead has no effect",
		"cut-video input=frames full=true":                                "full has no effect",
	} {
		d.fails(1, cause, recipe(line)...)
	}
	d.fails(2, "-p kept={run}/a.mp4", "sweep", "filter-frames", "-g", "threshold=0.1,0.2", "-p", "kept=a.mp4")
	if d.snapshot() != before {
		t.Error("a file has changed")
	}
}

func TestRecipesRecordWhatTheyAssume(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeRecipeInputs()
	d.write("noted.csv", "frame,informative\n0,1\n1,0\nmade in haste,\n")
	d.write("dark.y4m", barsHeader+strings.Repeat("FRAME\n"+strings.Repeat("\x00", 128*128), 2))
	for line, wanted := range map[string][]string{
		"segment-volume input=field.npy classes=2":              {"no unit of length"},
		"light-in-mesh input=cube.npy spacing=1 size=2 order=1": {"mouse muscle", "centre of mass"},
		"shear-speed input=field.npy dx=1 dt=1":                 {"taken as displacement", "no clear shear wave"},
		"filter-frames input=dark.y4m labels=noted.csv":         {"no block of tissue", "line 4 is left out"},
		"cut-video input=frames box=0,0,0.5,0.5":                {"0,0,48,32 in pixels"},
	} {
		o := d.try(program(t), append(recipe(line), "--results", "out.json")...)
		r := d.results()
		contains(t, o.stdout+o.stderr, wanted...)
		if contains(t, fmt.Sprint(r.Values["warnings"], r.Values["assumptions"]), wanted...); r.Error != "" {
			t.Errorf("%s: %s", line, r.Error)
		}
	}
}

func TestAUsedFolderOfSurfacesLosesOnlyTheOldOnes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.saveNoise("ct.nii", 10, 10, 10)
	d.write("shapes/mine.ply", "mine")
	const common = "segment-volume input=ct.nii smoothness=1 surfaces=shapes "
	d.gopherscope(recipe(common + "classes=4")...)
	must(t, os.Remove(d.path("shapes/.surfaces.gopherscope"))) // as format 1 left it
	d.gopherscope(recipe(common + "classes=3")...)
	d.gopherscope(recipe(common + "classes=2")...)
	left, _ := filepath.Glob(d.path("shapes/*.ply"))
	equal(t, "the folder", strings.ReplaceAll(fmt.Sprint(left), d.path("shapes")+"/", ""), "[class-1.ply mine.ply]")
	d.write("shapes/class-1.ply", d.read("shapes/class-1.ply")+"changed")
	d.fails(1, "class-1.ply is not one of the surfaces", recipe(common)...)
}

func TestALostPacketCostsARecipeAFewFrames(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.useFFmpeg()
	d.ok(testenv.Tool(t, "ffmpeg"), strings.Fields("-f lavfi -i testsrc2=s=96x64 -frames 30 -g 5 -q 2 whole.ts")...)
	whole := d.read("whole.ts")
	middle := len(whole) / 188 / 2 * 188
	d.write("lossy.ts", whole[:middle]+whole[middle+188:])
	d.gopherscope(recipe("filter-frames input=whole.ts method=laplacian output=whole.csv")...)
	d.gopherscope(append(recipe("filter-frames input=lossy.ts method=laplacian output=lossy.csv"), "--results", "out.json")...)
	contains(t, fmt.Sprint(d.results().Values["warnings"]), "damaged and left out")
	rows := slices.Collect(strings.Lines(d.read("lossy.csv")))
	contains(t, d.read("whole.csv"), rows...)
	d.gopherscope(recipe("cut-video input=lossy.ts output=masks")...)
	if masks, _ := filepath.Glob(d.path("masks/*.png")); len(masks) != len(rows)-1 || len(masks) < 20 || len(masks) == 30 || !d.exists("masks/00029.png") {
		t.Errorf("there are %d rows, and the masks %v", len(rows)-1, masks)
	}
}
