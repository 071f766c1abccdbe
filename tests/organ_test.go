package tests

import (
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// Each recipe's files are made and judged by SimpleITK: a noisy ellipsoid in a turned grid with thick slices.
const organFiles = `
import numpy as np, SimpleITK as sitk
z, y, x = np.ogrid[:16, :40, :44]
organ = ((z - 8) * 2.5) ** 2 + ((y - 18) * 0.8) ** 2 + ((x - 24) * 0.8) ** 2 < 11 ** 2
strokes = np.zeros(organ.shape, "u1")
strokes[8, 18, 20:26], strokes[1, 2, :9] = 4, 9
for name, a in dict(scan=(80 * organ + np.random.default_rng(1).normal(0, 10, organ.shape)).astype("i2"), truth=4 * organ.astype("u1"), strokes=strokes).items():
    image = sitk.GetImageFromArray(a)
    image.SetSpacing((0.8, 0.8, 2.5)); image.SetOrigin((5, -7, 30)); image.SetDirection((0, 1, 0, -1, 0, 0, 0, 0, 1))
    sitk.WriteImage(image if name == "scan" else image[::-1], name + ".nii.gz")
`

const organCheck = `
import csv, numpy as np, SimpleITK as sitk
scan, truth = sitk.ReadImage("scan.nii.gz"), sitk.GetArrayFromImage(sitk.ReadImage("truth.nii.gz"))[..., ::-1] == 4
for name in "painted.nrrd", "clicked.nii":
    labels = sitk.ReadImage(name)
    np.testing.assert_allclose(*(v.GetOrigin() + v.GetSpacing() + v.GetDirection() for v in (labels, scan)), atol=1e-6)
    found = sitk.GetArrayFromImage(labels) == 4
    dice = 2 * (found & truth).sum() / (found.sum() + truth.sum())
    assert dice > 0.95, (name, dice)
[row] = csv.DictReader(open("organ.csv"))
np.testing.assert_allclose([float(row[k]) for k in ("label", "volume", "mean", "dice")], [4, 1.6 * found.sum(), sitk.GetArrayFromImage(scan)[found].mean(), dice], rtol=1e-6)
assert 0 <= float(row["hausdorff95"]) <= float(row["hausdorff"]) < 4, row
`

func TestFromAClickToMeasurements(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", organFiles)
	d.write("seeds.csv", "label,z,y,x\n4,8,18,24\n")
	d.gopherscope(recipe("segment-organ input=scan.nii.gz seeds=seeds.csv output=clicked.nii")...)
	d.gopherscope(recipe("segment-organ input=scan.nii.gz seeds=strokes.nii.gz background=9 output=painted.nrrd")...)
	d.gopherscope(recipe("measure-labels input=clicked.nii image=scan.nii.gz reference=truth.nii.gz output=organ.csv")...)
	d.python("-c", organCheck)
}

func TestOrganRecipesNeedNoInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("run", "segment-organ", "--results", "out.json")
	_, truth := phantom.Chest(phantom.ChestOptions{Size: 48})
	lung, spine := truth.Data.Equal(2).CountNonzero()/2, truth.Data.Slice(2, 20, 28).Equal(3).CountNonzero()
	near(t, "the volumes", d.results().Values["volumes_mm3"], 0.02*float64(spine), float64(lung), float64(lung), float64(spine))
	d.gopherscope("run", "measure-labels", "--results", "out.json")
	near(t, "the Dice scores", d.results().Values["dice"], 0.02, 1, 1, 1)
	contains(t, d.gopherscope("run", "nuclei"), "40 nuclei in")
}

func TestOrganRecipesGiveOneLineForBadInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.saveNoise("scan.nii", 8, 9, 10)
	must(t, volume.Write(d.path("labels.npy"), volume.New(gpu.CPU().Full(gpu.Uint8, 1, 8, 9, 11))))
	for name, rows := range map[string]string{"good": "1,1,1,1", "outside": "1,8,1,1", "twice": "1,1,1,1\n2,1,1,1", "none": "0,1,1,1", "words": "liver,1,1,1"} {
		d.write(name+".csv", "label,z,y,x\n"+rows+"\n")
	}
	d.write("organ.nii", "earlier labels")
	before := d.snapshot()
	const scan = "segment-organ input=scan.nii output=organ.nii "
	for line, cause := range map[string]string{
		scan:                                 "seeds is missing",
		scan + "seeds=outside.csv":           "z runs from 0 to 7",
		scan + "seeds=twice.csv":             "has two labels, 1 and 2",
		scan + "seeds=none.csv":              "marks no organ",
		scan + "seeds=words.csv":             "liver",
		scan + "seeds=labels.npy":            "[8 9 11]",
		scan + "seeds=good.csv background=2": "background has no effect",
		"segment-organ input=scan.nii seeds=good.csv output=scan.nii": "would replace scan.nii",
		"measure-labels input=scan.nii output=good.csv":               "whole numbers",
		"measure-labels input=labels.npy image=scan.nii":              "[8 9 10]",
		"measure-labels input=labels.npy output=organ.nii":            ".csv",
		"measure-labels reference=labels.npy":                         "reference has no effect",
	} {
		d.fails(1, cause, recipe(line)...)
	}
	if d.snapshot() != before {
		t.Error("a file has changed")
	}
}

func TestAClickFindsTheLungsOfARealChest(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	input := testenv.Data(t, "volumes/thorax_ct_256.nii.gz")
	// SciPy finds the lungs as the largest pocket of air, and a click goes to the deepest point of each side.
	const lungs = `
import sys, numpy as np, SimpleITK as sitk
from scipy import ndimage
read = lambda path: sitk.GetArrayFromImage(sitk.ReadImage(path))
air = ndimage.label(read(sys.argv[1]) < -400)[0]
air[np.isin(air, air[:, [0, -1]])] = 0
lungs = air == 1 + np.bincount(air.ravel())[1:].argmax()
`
	d.python("-c", lungs+`
depth = ndimage.distance_transform_cdt(lungs)
np.savetxt("seeds.csv", [(1, *np.unravel_index((depth * ((np.arange(256) < 128) == left)).argmax(), depth.shape)) for left in (0, 1)], "%d", ",")`, input)
	d.gopherscope("run", "segment-organ", "-p", "input="+input, "-p", "seeds=seeds.csv", "-p", "output=lungs.nii")
	d.python("-c", lungs+`
found = read("lungs.nii") == 1
dice = 2 * (found & lungs).sum() / (found.sum() + lungs.sum())
assert dice > 0.9, dice`, input)
}
