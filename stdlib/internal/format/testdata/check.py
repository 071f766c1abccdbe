"""Reads the files in written.json with each format's own library, and compares them with cases.json: check.py FOLDER."""

import json
import sys
from pathlib import Path

import imagecodecs
import meshio
import nibabel as nib
import nrrd
import numpy as np
import scipy.io
import scipy.spatial
import SimpleITK as sitk
import tifffile
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose, assert_array_equal

PLACE_ERROR = 5e-5  # relative: NIfTI-1 keeps its geometry in float32, and a qform takes a root
FLIP = np.diag([-1.0, -1, 1])


def same_place(got, case, columns=(0, 1, 2, 3)):
    """Compares the steps along columns, rows and planes, and the origin, in LPS and mm."""
    for k in columns if "affine" in case else ():
        assert_allclose(got[k], case["affine"][k], rtol=0, atol=PLACE_ERROR * np.linalg.norm(case["affine"][k]))


def from_itk(path, case):
    image = sitk.ReadImage(path)
    n = image.GetDimension()
    if n >= 3 and "affine" in case and case["path"] != "imagej.tif":
        steps = (np.reshape(image.GetDirection(), (n, n)) * image.GetSpacing()).T[:3, :3]
        same_place([*steps, image.GetOrigin()[:3]], case)
    return sitk.GetArrayFromImage(image)


def from_nibabel(path, case):
    image = nib.load(path)
    values = np.asarray(image.dataobj).T
    if values.dtype.names:
        values = structured_to_unstructured(values)
    elif values.ndim > 3 and case["shape"][-1] == 3 or case["path"] == "imagej.tif":
        return values  # NIfTI has no place for the geometry of these, as a warning said
    scale = 1e-3 if image.header.get_xyzt_units()[0] == "micron" else 1
    qform, code = image.get_qform(coded=True)
    for affine in [image.affine] + [qform] * bool(code):
        same_place((FLIP @ affine[:3]).T * scale, case)
    return values


def from_pynrrd(path, case):
    values, header = nrrd.read(path, index_order="C")
    scale = 1e-3 if "um" in header.get("space units", header.get("units", [])) else 1
    if "space" in header:
        assert header["space"] == "left-posterior-superior"
        steps = [step for step in header["space directions"] if not np.isnan(step).any()]
        same_place(dict(enumerate(np.multiply(steps, scale))) | {3: header["space origin"] * scale}, case, [*range(len(steps)), 3])
    elif "affine" in case:
        spacings = [scale * x for x, kind in zip(header["spacings"], header["kinds"], strict=True) if kind == "domain"]
        same_place(np.diag([*spacings, 1, 1, 1])[:, :3], case, range(len(spacings)))
    return values


def from_tifffile(path, case):
    with tifffile.TiffFile(path) as file:
        described = file.imagej_metadata or file.shaped_metadata[0]
        if "affine" in case:
            scale = 1e-3 if described.get("unit") == "um" else 1
            assert_allclose(scale / np.array(file.pages[0].resolution), np.linalg.norm(case["affine"][:2], axis=1), PLACE_ERROR)
        return file.asarray()


def check_mesh(path, case):
    mesh, nodes = meshio.read(path), np.array(case["nodes"])
    if path.endswith(".vtu"):
        assert_allclose(mesh.points, nodes)
        assert_array_equal(np.sort(mesh.cells_dict["tetra"]), np.sort(case["tets"]))
        assert case["labels"] == (mesh.cell_data["label"][0].tolist() if "label" in mesh.cell_data else None)
        for name, values in case.get("fields", {}).items():
            assert_allclose(mesh.point_data[name].ravel(), values)
        return
    # The tetrahedra fill the hull of their nodes, and only triangles that face outwards enclose its volume.
    hull, corners = scipy.spatial.ConvexHull(nodes), mesh.points[mesh.cells_dict["triangle"]]
    assert len(corners) == len(hull.simplices)
    assert_allclose(np.linalg.det(corners).sum() / 6, hull.volume, 1e-5)
    if path.endswith(".ply") and "fields" in case:
        index = scipy.spatial.KDTree(nodes).query(mesh.points)[1]
        assert_allclose(mesh.point_data["heat"], np.array(case["fields"]["heat"])[index])


READERS = {
    (".npy",): lambda path, _: np.load(path),
    (".nii", ".nii.gz", ".hdr"): from_nibabel,
    (".nrrd", ".nhdr"): from_pynrrd,
    (".mha", ".mhd"): from_itk,
    (".tif",): from_tifffile,
    (".png",): lambda path, _: imagecodecs.imread(path),
    (".mtx", ".mtx.gz"): lambda path, _: scipy.io.mmread(path).toarray().astype(complex),
}


def check(path, case):
    assert b"SECRET" not in Path(path).read_bytes()
    if "tets" in case:
        return check_mesh(path, case)
    values = next(read for endings, read in READERS.items() if path.endswith(endings))(path, case)
    assert (values.dtype.name, list(values.shape)) == (case["type"], case["shape"]), (values.dtype, values.shape)
    parts = np.stack([values.real, values.imag], -1) if values.dtype.kind == "c" else values
    return assert_allclose(parts.astype(float).ravel(), case["values"], rtol=0, atol=case.get("tolerance", 0))


folder = Path(sys.argv[1])
cases, written = (json.loads((folder / name).read_text()) for name in ("cases.json", "written.json"))
failures = 0
for path, i in written.items():
    try:
        check(path, cases[i])
    except Exception as error:  # noqa: BLE001  every library has errors of its own
        failures += 1
        print(Path(path).name, "from", cases[i]["path"], repr(error)[:400])
print(len(cases), "cases;", len(written), "files written;", failures, "failures")
sys.exit(failures > 0 or not written)
