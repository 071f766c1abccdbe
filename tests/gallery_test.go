package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/notebooks"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestTheGalleryIsShort(t *testing.T) {
	t.Parallel()
	const mostLines = 40
	d := newDesk(t)
	d.gopherscope("examples", ".")
	seen := 0
	for _, path := range notebooks.Paths() {
		if filepath.Dir(path) != "gallery" {
			continue
		}
		code := 0
		for _, c := range d.codeCells(path) {
			code += 1 + strings.Count(string(c.Source), "\n")
		}
		if seen++; code > mostLines {
			t.Errorf("%s has %d lines of code", path, code)
		}
	}
	if seen == 0 {
		t.Error("the gallery is empty")
	}
}

// Each notebook also checks itself there, on its phantom.
func TestTheGalleryIsAsAccurateAsItsPeers(t *testing.T) {
	t.Parallel()
	newDesk(t).python("-B", filepath.Join(testenv.Root(), "tests", "peers", "gallery.py"), program(t), "cpu", "--small")
}

// Python makes the files, in grids and types that no phantom has, and judges what comes back.
const galleryFiles = `
import numpy as np, SimpleITK as sitk
from scipy import ndimage as ni
from skimage import transform
random = np.random.default_rng(1)
def scan(a):
    image = sitk.GetImageFromArray(a)
    image.SetSpacing((0.8, 0.8, 1.6)); image.SetOrigin((4, -9, 20))
    return image
z, y, x = np.ogrid[:24, :45, :52]
body = ni.gaussian_filter(((z - 12) / 9) ** 2 + ((y - 22) / 15) ** 2 + ((x - 26) / 19) ** 2 < 1, 1, output=float)
ct = (body * (1000 + 4000 * ni.gaussian_filter(random.normal(size=body.shape), (1.5, 3, 3))) - 1000).astype("i2")
tube = np.hypot(2 * (z - 12), y - 15 - x / 4) < 2.6
square = np.pad(np.ones((16, 12)), ((20, 13), (14, 23)))
psf = np.outer([1, 2, 4, 1, 0], [3, 4, 1]) / 64
`

const galleryInputs = galleryFiles + `
sitk.WriteImage(scan(ct), "fixed.nii.gz")
motion = sitk.Euler3DTransform((25, 9, 38), 0.05, 0, 0.12, (2, -1, 1))
sitk.WriteImage(sitk.Resample(scan(ct), motion, defaultPixelValue=-1000)[::-1], "moving.nrrd")
sitk.WriteImage(scan((100 * tube + random.normal(50, 10, tube.shape)).astype("u1")), "tube.mha")
np.save("noisy.npy", (50 + 100 * square + random.normal(0, 10, square.shape)).astype("u1"))
np.save("holed.npy", np.where(square, np.nan, 1))
sitk.WriteImage(sitk.GetImageFromArray(random.integers(0, 255, (9, 9, 3), "u1"), True), "colour.png")
np.save("psf.npy", 7 * psf)
np.save("blurred.npy", (1000 * ni.convolve(square, psf)).astype("u2"))
np.save("sinogram.npy", transform.radon(square, np.arange(0, 180, 6)).T)
np.save("kspace.npy", np.fft.fftshift(np.fft.fft2(np.fft.ifftshift(square))) * ((random.random(square.shape) < 0.3) | (np.hypot(*np.ogrid[-24:25, -24:25]) < 3)))
`

const galleryCheck = galleryFiles + `
def read(name):
    image = sitk.ReadImage(name)
    np.testing.assert_allclose(image.GetOrigin() + image.GetSpacing(), (4, -9, 20, 0.8, 0.8, 1.6), atol=1e-5)
    return sitk.GetArrayFromImage(image)
def near(name, truth, most):
    off = np.linalg.norm(np.load(name) - truth) / np.linalg.norm(truth)
    assert off < most, (name, off)
near("clean.npy", 50 + 100 * square, 0.05)
near("sharp.npy", 1000 * square, 0.1)
near("slice.npy", square, 0.15)
near("image.npy", square, 0.03)
vessels = read("vessels.nii")
assert tube[vessels > np.quantile(vessels, 1 - tube.mean())].mean() > 0.8
off = lambda a: abs(a - ct)[body > 0.01].mean()
before, rigid, bent = off(sitk.GetArrayFromImage(sitk.ReadImage("moving.nrrd"))[..., ::-1]), off(read("rigid.nii")), off(read("bent.nii"))
assert bent < rigid < before / 4, (before, rigid, bent)
`

func TestTheGalleryTakesFiles(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", galleryInputs)
	for _, line := range []string{
		"deconvolve input=blurred.npy psf=psf.npy output=sharp.npy",
		"denoise input=noisy.npy output=clean.npy",
		"vessels input=tube.mha output=vessels.nii",
		"register-rigid fixed=fixed.nii.gz moving=moving.nrrd output=rigid.nii",
		"register-demons fixed=fixed.nii.gz moving=rigid.nii output=bent.nii",
		"reconstruct-ct input=sinogram.npy output=slice.npy",
		"reconstruct-mri input=kspace.npy output=image.npy",
	} {
		d.gopherscope(append(recipe(line+" size=16"), "-o", "out.ipynb")...)
		if cells := d.codeCells("out.ipynb"); len(forms("image/png", cells[len(cells)-1])) != 1 {
			t.Errorf("%s shows no picture", line)
		}
	}
	d.python("-c", galleryCheck)
	for line, cause := range map[string]string{
		"denoise input=noisy.npy output=noisy.npy": "would replace noisy.npy",
		"denoise input=holed.npy":                  "NaN or infinity in 192",
		"denoise input=colour.png":                 "3 colours",
		"denoise iterations=1":                     "should be from 0 to 0.4",
		"vessels input=noisy.npy":                  "number of axes",
		"register-rigid fixed=fixed.nii.gz":        "input is missing",
	} {
		d.fails(1, cause, recipe(line+" size=16")...)
	}
}

func TestTheGalleryAgreesOnCUDA(t *testing.T) {
	d := cudaDesk(t)
	t.Parallel()
	d.python("-c", `
import numpy as np
from scipy import ndimage
a = ndimage.gaussian_filter(np.random.default_rng(1).random((17, 18, 19)), 2).astype("f4") * 1000
for name, values in dict(a=a, b=np.roll(a, 1, 2), p=a[0, :8, :9], psf=a[0, :3, :3]).items():
    np.save(name, values)`)
	var names []string
	for _, line := range []string{
		"deconvolve input=p.npy psf=psf.npy iterations=2", "denoise input=p.npy iterations=2", "vessels input=a.npy scales=1 contrast=1",
		"register-rigid fixed=a.npy moving=b.npy", "register-demons fixed=a.npy moving=b.npy iterations=2",
		"reconstruct-ct input=p.npy iterations=1 views=1", "reconstruct-mri input=p.npy iterations=2",
	} {
		name := strings.Fields(line)[0]
		names = append(names, name)
		for _, device := range []string{"cpu", "cuda"} {
			args := recipe(line + " size=4 output=" + name + "." + device + ".npy")
			args[slices.Index(args, "cpu")] = device
			d.gopherscope(args...)
		}
	}
	d.python(append([]string{"-c", `
import sys, numpy as np
for name in sys.argv[1:]:
    cpu, cuda = np.load(name + ".cpu.npy"), np.load(name + ".cuda.npy")
    assert np.linalg.norm(cuda - cpu) < 1e-3 * np.linalg.norm(cpu), name`}, names...)...)
}
