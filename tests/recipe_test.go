package tests

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// mostPageBytes is the limit for a recipe's page.
const mostPageBytes = 12e6

// near checks a list of reported numbers.
func near(t testing.TB, name string, got any, tolerance float64, want ...float64) {
	t.Helper()
	list, _ := got.([]any)
	for i, w := range want {
		if len(list) != len(want) || !(math.Abs(list[i].(float64)-w) <= tolerance) {
			t.Errorf("%s are %v, want %v within %v", name, got, want, tolerance)
			return
		}
	}
}

func TestSegmentVolumeNeedsNoInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.env = append(d.env, "PATH=") // and no other program
	contains(t, d.gopherscope("run", "segment-volume", "--html", "out.html", "--results", "out.json"), "volume (ml)")
	// The phantom's own grey levels, within a tenth of its noise.
	near(t, "the means", d.results().Values["means"], 2, 30, 90, 150, 220)
	contains(t, d.read("out.html"), "<title>Segment a volume</title>", "<progress", "<table", "gopherscope-planes")
}

func TestSegmentVolumeUnderNbclient(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("install")
	d.gopherscope("examples", ".")
	d.ok(testenv.Tool(t, "jupyter-execute"), "recipes/segment-volume.ipynb", "--output", "../out")
	d.validate("out.ipynb")
	d.gopherscope("run", "segment-volume", "-o", "ours.ipynb")

	const valueType = "application/vnd.gopherscope.value+json"
	cells := d.codeCells("out.ipynb")
	values := func(cells []storedCell) (text string) {
		for _, c := range cells {
			if forms(valueType, c) != nil {
				text += c.text()
			}
		}
		return text
	}
	if got, want := values(cells), values(d.codeCells("ours.ipynb")); got != want || got == "" {
		t.Errorf("nbclient gave\n%s\nand run gave\n%s", got, want)
	}
	if len(forms("image/png", cells...)) != 1 || strings.Count(strings.Join(forms("text/html", cells...), ""), "<progress") != 1 {
		t.Error("want one picture and one progress bar")
	}
}

func TestSegmentVolumeOnARealChest(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	input := testenv.Data(t, "volumes/thorax_ct_256.nii.gz")
	d.gopherscope("run", "segment-volume", "-p", "input="+input, "-p", "classes=4", "-p", "iterations=8", "-p", "output=labels.nii.gz",
		"--html", "out.html", "--results", "out.json")
	if size := len(d.read("out.html")); size > mostPageBytes {
		t.Errorf("the page has %d bytes", size)
	}
	// nibabel measures the saved labels, and hashlib the input.
	d.python("-c", `
import hashlib, json, sys, nibabel, numpy as np
scan, labels, results = nibabel.load(sys.argv[1]), nibabel.load("labels.nii.gz"), json.load(open("out.json"))
np.testing.assert_allclose(labels.affine, scan.affine, atol=1e-4)
hu, classes = scan.get_fdata(), np.asarray(labels.dataobj)
ml = abs(np.linalg.det(scan.affine)) / 1000
np.testing.assert_allclose(results["values"]["means"], [hu[classes == k].mean() for k in range(4)], atol=0.01)
np.testing.assert_allclose(results["values"]["volumes_ml"], [ml * (classes == k).sum() for k in range(4)], rtol=1e-5)
assert results["provenance"]["inputs"] == {sys.argv[1]: hashlib.sha256(open(sys.argv[1], "rb").read()).hexdigest()}
`, input)
}

func TestSegmentVolumePicksOutLungsAndBone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	input := testenv.Data(t, "volumes/thorax_ct_256.nii.gz")
	d.gopherscope("run", "segment-volume", "-p", "input="+input, "-p", "chest=true", "--results", "out.json")
	// SciPy finds them by k-means in the same window. Smoothing may account for a tenth.
	d.python("-c", `
import json, sys, nibabel, numpy as np
from scipy import ndimage
from scipy.cluster.vq import kmeans2
scan, values = nibabel.load(sys.argv[1]), json.load(open("out.json"))["values"]
hu, ml = scan.get_fdata(), abs(np.linalg.det(scan.affine)) / 1000
means = np.sort(kmeans2(hu.ravel()[::97].clip(-200, 400), np.array([-200.0, -100, 50, 300]), 30)[0])
cuts = (means[1:] + means[:-1]) / 2
air, tissue = ndimage.label(hu < cuts[0])[0], ndimage.label(hu > cuts[0])[0]
air[np.isin(air, np.concatenate([air[[0, -1]].ravel(), air[:, [0, -1]].ravel()]))] = 0
body = tissue == 1 + np.bincount(tissue.ravel())[1:].argmax()
np.testing.assert_allclose(values["lungs_ml"], ml * np.bincount(air.ravel())[1:].max(), rtol=0.1)
np.testing.assert_allclose(values["bone_ml"], ml * (body & (hu > cuts[2])).sum(), rtol=0.1)
`, input)
}

func TestSegmentVolumeStreamsMasksAndSavesSurfaces(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	image, truth := phantom.Chest(phantom.ChestOptions{Size: 40, Noise: 10})
	must(t, volume.Write(filepath.Join(d.dir, "scan.nii"), image))
	must(t, volume.Write(filepath.Join(d.dir, "body.nii"), truth))
	common := []string{"run", "segment-volume", "-p", "input=scan.nii", "-p", "mask=body.nii", "-p", "thresholds=120,185", "--results", "out.json"}
	d.gopherscope(append(common, "-p", "output=whole.nii", "-p", "surfaces=shapes")...)
	contains(t, d.gopherscope(append(common, "-p", "output=streamed.nii", "-p", "budget=1")...), "streamed in")
	near(t, "the means", d.results().Values["means"].([]any)[1:], 2, 90, 150, 220)
	if d.read("whole.nii") != d.read("streamed.nii") {
		t.Error("streaming changed the labels' file")
	}
	contains(t, d.read("shapes/class-3.ply"), "property double nx")
}

func TestTheLevelSetNotebookJudgesThePaper(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("run", "levelset", "-p", "quick=true", "--device", "cpu", "--results", "out.json")
	verdicts := map[any]any{}
	for _, claim := range d.results().Claims {
		verdicts[claim["name"]] = claim["verdict"]
	}
	for name, want := range map[string]string{
		"tissues found from the paper's ellipsoid": "differs", "tri-cubic gives better normals": "reproduced",
		"tri-cubic gives better curvature": "differs", "speed-up of start": "not testable",
	} {
		if verdicts[name] != want {
			t.Errorf("%s: %v, want %s", name, verdicts[name], want)
		}
	}
}

func TestSegmentVolumeGivesOneLineForBadInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	save := func(name string, values *gpu.Array) { must(t, volume.Write(d.path(name), volume.New(values))) }
	noise := gpu.CPU().Normal(gpu.Float32, 1, 16, 16, 16)
	save("good.nii.gz", noise)
	save("constant.nii.gz", noise.Mul(0))
	values := noise.Float32s()
	values[1000] = float32(math.NaN())
	save("hole.nii.gz", gpu.CPU().FromSlice(values, 16, 16, 16))
	d.write("short.nii.gz", d.read("good.nii.gz")[:5000])
	d.write("labels.nii.gz", "earlier labels")
	d.env = append(d.env, "CUDA_VISIBLE_DEVICES=")

	for _, c := range []struct {
		args, cause string
		status      int
	}{
		{"-p input=absent.nii.gz", "absent.nii.gz", 1},
		{"-p input=short.nii.gz", "cut off", 1},
		{"-p input=constant.nii.gz", "constant", 1},
		{"-p input=hole.nii.gz", "NaN", 1},
		{"-p input=good.nii.gz -p classes=1", "lasses", 1},
		{"-p input=good.nii.gz -p window=1", "two numbers", 1},
		{"-p input=good.nii.gz -p clases=4", `unknown parameter "clases"`, 2},
		{"-p input=good.nii.gz --device cuda", "cuda", 2},
	} {
		d.fails(c.status, c.cause, append([]string{"run", "segment-volume", "-p", "output=labels.nii.gz"}, strings.Fields(c.args)...)...)
	}
	if d.read("labels.nii.gz") != "earlier labels" {
		t.Error("a failed run replaced the labels")
	}
}

func TestProvenanceHasEachInputAsItWasRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	must(t, volume.Write(d.path("a.nii"), volume.New(gpu.CPU().Zeros(gpu.Uint8, 2, 3, 4))))
	d.write("slices/.keep", "")
	must(t, volume.Write(d.path("slices/1.png"), volume.New(gpu.CPU().Zeros(gpu.Uint8, 3, 4))))
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	want := map[string]string{
		"a.nii":  hash(d.read("a.nii")),
		"slices": hash(hash("") + "  .keep\n" + hash(d.read("slices/1.png")) + "  1.png\n"),
	}
	d.writeNotebook("in.ipynb", `v := volume.Read("a.nii"); volume.Write("a.nii", v.WithData(v.Data.Add(1))); volume.Read("slices");`)
	d.gopherscope("run", "in.ipynb", "--results", "out.json")
	if got := d.results().Provenance.Inputs; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
