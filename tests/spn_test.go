package tests

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// The reference figures in this file are those of stdlib/spn/testdata/golden.json.

func TestTheSPNNotebook(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	out := d.gopherscope("run", "spn", "--device", "cpu", "-p", "quick=true", "--results", "out.json")
	contains(t, out, "from Monte Carlo's", "absorbed in stomach")
	r := d.results()
	near(t, "the escapes", r.Values["escape"], 4e-8, 0.045439124, 0.056587285, 0.056427544, 0.056168610)
	// Four standard errors, and what the facets add.
	near(t, "Monte Carlo's escape", []any{r.Values["mc_escape"]}, 4*8e-5+1.4e-4, 0.06071)
	// The noise of a million photons moves each point of the curve by about 0.004 of its peak.
	near(t, "the absolute errors", r.Values["are_absolute"], 0.004, 0.0849, 0.0393, 0.0403, 0.0414)
	near(t, "the scaled errors", r.Values["are_scaled"], 0.004, 0.0455, 0.0105, 0.0103, 0.0098)
	verdicts := map[any]any{}
	for _, claim := range r.Claims {
		verdicts[claim["name"]] = claim["verdict"]
	}
	for name, want := range map[string]string{
		"cylinder: ARE of SP3, scaled": "reproduced", "cylinder: ARE of SP3, absolute": "differs", "mouse: SP3 is closer than diffusion": "reproduced",
		"conjugate gradients can diverge at high orders": "differs", "the GPU's best speed-up": "not testable", "the best size of a block": "not testable",
	} {
		if verdicts[name] != want {
			t.Errorf("%s: %v, want %s", name, verdicts[name], want)
		}
	}
}

const paperTissues = "label,mua,mus,g,n\n1,0.3,5,0.9,1.37\n"

func TestLightInMeshNeedsNoInput(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"ixgo", "yaegi"} {
		d := newDesk(t)
		contains(t, d.gopherscope("run", "light-in-mesh", "--engine", engine, "-p", "quick=true", "-p", "order=3", "-p", "photons=1000", "--results", "out.json"), "liver", "standard error")
		values := d.results().Values
		near(t, "the balance", []any{values["escape"].(float64) + values["absorbed"].(float64)}, 1e-9, 1)
	}
}

func TestLightInMeshWritesWhatOthersCanRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	metres := mesh.Cylinder(0.005, 0.01, 4)
	must(t, mesh.Write(d.path("in.vtu"), metres))
	d.write("tissues.csv", paperTissues)
	d.gopherscope(strings.Fields("run light-in-mesh -p input=in.vtu -p scale=1000 -p tissues=tissues.csv -p source=0,1.5,0 -p order=7 -p output=out.vtu --results out.json")...)
	d.python("-c", `
import json, meshio, numpy as np
m, values = meshio.read("out.vtu"), json.load(open("out.json"))["values"]
tets = m.cells_dict["tetra"]
volumes = abs(np.linalg.det(m.points[tets[:, 1:]] - m.points[tets[:, :1]])) / 6
absorbed = 0.3 * volumes @ m.point_data["fluence"].ravel()[tets].mean(1)
np.testing.assert_allclose([values["escape"], values["absorbed"], absorbed], [0.055434656, 1 - 0.055434656, 1 - 0.055434656], rtol=1e-7)
`)
}

func TestLightInMeshMeshesAVolume(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// A ball of radius 5 mm, in voxels of 0.25 mm, whose centre has the index (22, 24, 30).
	var labels []uint8
	for i := range 45 * 49 * 61 {
		labels = append(labels, 0)
		if math.Hypot(math.Hypot(float64(i/61/49-22), float64(i/61%49-24)), float64(i%61-30)) < 20 {
			labels[i] = 1
		}
	}
	must(t, volume.Write(d.path("ball.npy"), volume.New(gpu.CPU().FromSlice(labels, 45, 49, 61))))
	d.write("tissues.csv", paperTissues)
	for axes, source := range map[string]string{"zyx": "7.5,6,5.5", "xyz": "5.5,6,7.5"} {
		d.gopherscope(strings.Fields(fmt.Sprintf(
			"run light-in-mesh -p input=ball.npy -p spacing=0.25 -p size=0.5 -p axes=%s -p order=3 -p source=%s -p tissues=tissues.csv --results out.json", axes, source))...)
		// The closed form for the sphere.
		near(t, "the escape", []any{d.results().Values["escape"]}, 0.02*0.06116, 0.06116)
	}
}

// A MAT-file as MCX has them: a slab whose first index is x, with an organ near one end, and its own tissues.
func TestLightInMeshAsksForWhatAMATFileDoesNotSay(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", `
import numpy as np, scipy.io
labels = np.zeros((40, 20, 28), "u1")
labels[2:-2, 2:-2, 2:-2] = 1
labels[26:34, 6:14, 10:18] = 2
scipy.io.savemat("slab.mat", {"labels": labels, "prop": [[0, 0, 1, 1], [0.3, 0.5, 0, 1], [0.6, 0.5, 0, 1]]})
`)
	const slab = "light-in-mesh input=slab.mat size=1 "
	d.fails(1, "says neither how large", recipe(slab+"source=3,2,2")...)
	d.fails(1, "fit both orders", recipe(slab+"spacing=0.25 source=3,2,2")...)
	d.fails(1, `the name "liver"`, recipe(slab+"spacing=0.25 organ=liver")...)
	contains(t, d.gopherscope(recipe(slab+"spacing=0.25 source=8,2,3 order=1")...), "Only axes=xyz fits", "own variable prop")
	d.gopherscope(append(recipe(slab+"spacing=0.25 axes=xyz organ=2 output=fluence.nii.gz"), "--results", "out.json")...)
	values := d.results().Values
	near(t, "the organ's middle", values["source"], 0.05, 29.5/4, 9.5/4, 13.5/4)
	contains(t, values["method"].(string), "Monte Carlo was chosen")
	d.python("-c", `
import json, numpy as np, scipy.io, SimpleITK as sitk
image, labels = sitk.ReadImage("fluence.nii.gz"), scipy.io.loadmat("slab.mat")["labels"]
fluence = sitk.GetArrayFromImage(image)
assert ((fluence > 0) == (labels > 0)).all()
peak = np.unravel_index(fluence.argmax(), fluence.shape)
values = json.load(open("out.json"))["values"]
np.testing.assert_allclose(image.TransformIndexToPhysicalPoint([int(i) for i in peak[::-1]]), values["source"], atol=0.6)
np.testing.assert_allclose((0.3 * labels * fluence).sum() / 64, values["absorbed"], rtol=0.04)
`)
}

// The readings come from light-in-mesh, at two wavelengths, on a finer mesh, and by way of meshio.
func TestFindSourceUndoesLightInMesh(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	must(t, mesh.Write(d.path("fine.vtu"), mesh.Cylinder(6, 12, 9)))
	must(t, mesh.Write(d.path("body.vtu"), mesh.Cylinder(6, 12, 7)))
	d.write("tissues.csv", "wavelength,label,mua,mus,g,n\n600,1,0.08,12,0.9,1.37\n660,1,0.02,10,0.9,1.37\n")
	d.gopherscope(recipe("light-in-mesh input=fine.vtu tissues=tissues.csv source=1,2.5,-1 order=3 output=light.vtu")...)
	d.python("-c", `
import meshio, numpy as np
m, rows = meshio.read("light.vtu"), []
for wavelength in 600, 660:
    light = m.point_data[f"exitance_{wavelength}"].ravel()
    noisy = 40 * light * np.random.default_rng(wavelength).normal(1, 0.05, len(light))
    rows += [np.column_stack([m.points, noisy, np.full(len(light), wavelength)])[light > 0]]
for name, scale in ("readings.csv", 1), ("cm.csv", [0.1, 0.1, 0.1, 1, 1]):
    np.savetxt(name, np.concatenate(rows) * scale, delimiter=",", header="x,y,z,value,wavelength", comments="")
`)
	const find = "find-source input=body.vtu tissues=tissues.csv order=3 "
	d.fails(1, "other units of length", recipe(find+"readings=cm.csv")...)
	d.fails(1, "would replace body.vtu", recipe(find+"readings=readings.csv output=body.vtu")...)
	d.gopherscope(append(recipe(find+"readings=readings.csv output=source.vtu"), "--engine", "yaegi", "--results", "out.json")...)
	values := d.results().Values
	near(t, "the position", values["position"], 0.2, 1, 2.5, -1)
	near(t, "the power", []any{values["power"]}, 2, 40)
	contains(t, d.read("source.vtu"), `"source"`)
}

func TestFindSourceNeedsNoInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope(append(recipe("find-source quick=true photons=40000"), "--results", "out.json")...)
	values := d.results().Values
	truth := values["true_position"].([]any)
	near(t, "the position", values["position"], 0.6, truth[0].(float64), truth[1].(float64), truth[2].(float64))
	near(t, "the power", []any{values["power"]}, 0.25, 1)
}

func TestTheMouseNotebook(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope(append(recipe("mouse size=2 voxel=0.5 photons=40000"), "--results", "out.json")...)
	values := d.results().Values
	near(t, "the miss", []any{values["miss"]}, 1, 0)
	near(t, "the power", []any{values["power"]}, 0.25, 1)
}

func TestLightInMeshNamesTheCulprit(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	box := mesh.Box(2, 2, 2, 1)
	box.Labels = make([]int, len(box.Tets))
	for i := range box.Labels {
		box.Labels[i] = 1
	}
	must(t, mesh.Write(d.path("good.vtu"), box))
	box.Labels[3] = 7
	must(t, mesh.Write(d.path("label.vtu"), box))
	box.Tets[5] = [4]int{0, 1, 3, 4}
	must(t, mesh.Write(d.path("flat.vtu"), box))
	d.write("index.node", "4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n")
	d.write("index.ele", "1 4 0\n1 1 2 3 99\n")
	d.write("tissues.csv", paperTissues)
	d.write("g.csv", strings.Replace(paperTissues, "0.9", "1.9", 1))
	d.write("out.vtu", "earlier light")
	for args, cause := range map[string]string{
		"-p source=1,1,3": "the point at [1 1 3]: it is outside the mesh", "-p input=flat.vtu": "tetrahedron 5", "-p input=index.node": "99",
		"-p input=label.vtu": "no tissue for label 7", "-p tissues=g.csv": "label 1 has the anisotropy g = 1.9", "-p order=2": "the order is 2",
		"-p source=1,1": "three numbers", "-p input=absent.msh": "absent.msh", "-p output=./good.vtu": "would replace good.vtu",
	} {
		d.fails(1, cause, strings.Fields("run light-in-mesh -p input=good.vtu -p tissues=tissues.csv -p output=out.vtu "+args)...)
	}
	if d.read("out.vtu") != "earlier light" {
		t.Error("a failed run replaced the output")
	}
}

func TestLightInMeshFillsASurface(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("tissues.csv", paperTissues)
	must(t, mesh.Write(d.path("ball.stl"), mesh.Ball(5, 12).Surface()))
	d.python("-c", `
import meshio
m = meshio.read("ball.stl")
meshio.write("metres.obj", meshio.Mesh(m.points / 1000, m.cells))
meshio.write("open.ply", meshio.Mesh(m.points, [("triangle", m.cells_dict["triangle"][m.points[m.cells_dict["triangle"], 2].max(1) < 3].astype("i4"))]))
`)
	recipe := func(input string) []string {
		return strings.Fields("run light-in-mesh -p size=0.5 -p source=0,0,0 -p tissues=tissues.csv --results out.json -p input=" + input)
	}
	// For the true sphere: another program's Monte Carlo, and the closed form of SP3.
	for input, want := range map[string]float64{"ball.stl": 0.0684, "metres.obj -p scale=1000 -p order=3": 0.06116} {
		d.gopherscope(recipe(input)...)
		near(t, "the escape from "+input, []any{d.results().Values["escape"]}, 0.02*want, want)
	}
	d.fails(1, "closed", recipe("open.ply")...)
}
