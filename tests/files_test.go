package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestInfoPrintsEachKindOfFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("a.nrrd", "NRRD0004\ntype: float\ndimension: 2\nsizes: 3 2\nspacings: 0.5 2\nencoding: text\n\n1 2 nan -4 5 6.5\n")
	d.write("node_a.dat", "1 4\n1 0 0 0\n2 3 0 0\n3 0 2 0\n4 0 0 2\n")
	d.write("elem_a.dat", "1 1\n1 1 3 2 4 7\n")
	d.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n2 1 5\n3 3 1\n3 3 -1\n1 1 2\n")
	d.write("a.csv", "name;x\nskin;0,5\nbone;2\n")
	d.write("a.y4m", "YUV4MPEG2 W2 H1 F5:2 Cmono\nFRAME\n\x01\x02FRAME\n\x03\x09")
	for path, want := range map[string]string{
		"a.nrrd":     `{"format":"NRRD","shape":[2,3],"type":"float32","spacing":[2,0.5],"min":-4,"max":6.5,"sum":10.5,"not_finite":1}`,
		"elem_a.dat": `{"format":"MMC","nodes":4,"tets":1,"volume":2,"cells":{"tetra":1},"labels":{"7":1},"inverted":1}`,
		"a.mtx":      `{"format":"Matrix Market","rows":3,"cols":3,"nnz":3,"sum":12}`,
		"a.csv":      `{"format":"CSV","rows":2,"cols":2,"variables":{"name":{"type":"text"},"x":{"type":"float64","min":0.5,"max":2,"sum":2.5}}}`,
		"a.y4m":      `{"format":"Y4M","shape":[2,1,2,3],"type":"uint8","spacing":null,"rate":2.5,"min":1,"max":9,"sum":45}`,
	} {
		if got := d.gopherscope("info", path, "--json"); got != want+"\n" {
			t.Errorf("got  %swant %s", got, want)
		}
	}
	contains(t, d.gopherscope("info", "a.nrrd"), "shape:     2 x 3\n", "spacing:   2 0.5\n")
	d.fails(1, "cannot read none.nii: no such file", "info", "none.nii")
}

func TestConvertKeepsValuesAndAxes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("a.bin", "xy\x00\x01\x00\x02\x00\x03\x01\x00\x00\x05\xff\xff")
	raw := []string{"--shape", "2,3", "--type", "int16", "--offset", "2", "--big-endian"}
	d.gopherscope(append([]string{"convert", "a.bin", "a.nii.gz"}, raw...)...)
	for _, step := range [][2]string{{"a.nii.gz", "a.tif"}, {"a.tif", "a.mtx"}, {"a.mtx", "a.mhd"}, {"a.mhd", "a.csv"}, {"a.csv", "a.npy"}, {"a.npy", "b.csv"}} {
		d.gopherscope("convert", step[0], step[1])
	}
	const want = "1,2,3\n256,5,-1\n"
	if got := d.read("b.csv"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	d.fails(1, "if it is raw values, give its shape and type", "convert", "a.bin", "b.csv")
	d.fails(1, "it holds 14 bytes of data, but the shape [2 3] of uint8 needs 6", "convert", "a.bin", "b.csv", "--shape", "2,3", "--type", "uint8")
	d.fails(2, "--shape needs a --type", "convert", "a.bin", "b.csv", "--shape", "2,3")
	d.fails(1, "PNG holds uint8 or uint16", "convert", "a.tif", "a.png")
	d.fails(1, "not a mesh", "convert", "a.tif", "a.vtu")
	d.fails(1, "its name must end in", "convert", "a.tif", "a.xyz")
	if d.read("b.csv") != want || d.exists("a.png") {
		t.Error("a failed conversion changed a file")
	}
	d.write("local.csv", "Mouse 7;\nname;x\n-skin;1.234,5\n")
	if d.gopherscope("convert", "local.csv", "plain.csv"); d.read("plain.csv") != "name,x\n'-skin,1234.5\n" {
		t.Errorf("got %q", d.read("plain.csv"))
	}
}

func TestConvertBetweenPicturesAndVideo(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.env = append(d.env, "PATH="+filepath.Dir(testenv.Tool(t, "ffmpeg")))
	d.python("-c", `
import os, PIL.Image
os.mkdir("frames")
for i in range(12): PIL.Image.new("RGB", (32, 16), (20 * i, 100, 250 - 20 * i)).save(f"frames/{i}.png")`)
	d.gopherscope("convert", "frames", "a.mp4")
	d.gopherscope("convert", "a.mp4", "a.npy")
	d.python("-c", `
import numpy as np
want = np.array([[20 * i, 100, 250 - 20 * i] for i in range(12)])[:, None, None] + np.zeros((12, 16, 32, 3))
np.testing.assert_allclose(np.load("a.npy"), want, atol=5)  # H.264 is lossy, and YCbCr rounds twice`)
}

func TestLabelsHaveTheAffineOfAnyInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", `
import nibabel as nib, numpy as np, SimpleITK as sitk
rng = np.random.default_rng(1)
values = np.int16(rng.normal(0, 5, (12, 10, 8)) + 100 * (np.arange(8) > 2))
turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
oblique = nib.affines.from_matvec(turn * [1, 1.5, 2], [10, -20, 30])
sheared = oblique + [[0, 0, 0.4, 0], [0] * 4, [0] * 4, [0] * 4]
for name, qform, sform in [("qform", oblique, None), ("sform", None, sheared), ("both", oblique, sheared), ("neither", None, None)]:
    image = nib.Nifti1Image(values, None)
    image.set_qform(qform, int(qform is not None))
    image.set_sform(sform, 4 * (sform is not None))
    nib.save(image, name + ".nii")
    np.save(name + ".nii.npy", nib.load(name + ".nii").affine)
nib.save(nib.Nifti1Image(values[..., None], oblique), "four.nii")
sitk.WriteImage(sitk.ReadImage("qform.nii"), "oblique.mha")
np.save("four.nii.npy", oblique)
np.save("oblique.mha.npy", oblique)`)
	inputs := []string{"qform.nii", "sform.nii", "both.nii", "neither.nii", "four.nii", "oblique.mha"}
	for _, input := range inputs {
		d.gopherscope("run", "segment-volume", "-p", "input="+input, "-p", "classes=2", "-p", "output="+input+".labels.nii.gz")
	}
	d.python(append([]string{"-c", `
import sys, nibabel as nib, numpy as np
for name in sys.argv[1:]:
    labels = nib.load(name + ".labels.nii.gz")
    np.testing.assert_allclose(labels.affine, np.load(name + ".npy"), atol=1e-5, err_msg=name)  # float32
    assert (labels.get_fdata().squeeze() == (np.arange(8) > 2)).all(), name`}, inputs...)...)
	before := d.read("qform.nii")
	must(t, os.Symlink(".", d.path("here")))
	for _, output := range []string{"./qform.nii", d.path("qform.nii"), "here/qform.nii"} {
		if d.fails(1, "which is an input", "run", "segment-volume", "-p", "input=qform.nii", "-p", "output="+output); d.read("qform.nii") != before {
			t.Fatal("the scan was replaced as", output)
		}
	}
}

func TestConvertPutsStructuresOnAGivenScan(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", `
import numpy as np, pydicom, SimpleITK as sitk
def item(**fields):
    d = pydicom.Dataset()
    d.update(fields)
    return d
square = item(ContourGeometricType="CLOSED_PLANAR", ContourData=[0.5, 0.5, 1, 3.5, 0.5, 1, 3.5, 2.5, 1, 0.5, 2.5, 1])
item(SOPClassUID=pydicom.uid.RTStructureSetStorage, SOPInstanceUID="1.2", Modality="RTSTRUCT", StructureSetROISequence=[item(ROINumber=1, ROIName="box")],
     ROIContourSequence=[item(ReferencedROINumber=1, ContourSequence=[square])]).save_as("RS.dcm", implicit_vr=True, enforce_file_format=True)
sitk.WriteImage(sitk.Image(6, 5, 3, sitk.sitkInt16), "ct.nii")
`)
	d.fails(1, "--scan", "convert", "RS.dcm", "labels.npy")
	d.gopherscope("convert", "RS.dcm", "labels.npy", "--scan", "ct.nii")
	d.python("-c", `
import numpy as np
want = np.zeros((3, 5, 6))
want[1, 1:3, 1:4] = 1
np.testing.assert_array_equal(np.load("labels.npy"), want)
`)
}
