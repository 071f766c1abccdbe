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


def in_itk(path):
    """Returns an image as ITK reads it, and the steps and the origin of its first three axes."""
    image = sitk.ReadImage(str(path))
    n, affine = min(image.GetDimension(), 3), np.eye(4, 3)
    affine[:n, :n] = (np.reshape(image.GetDirection(), (image.GetDimension(), -1)) * image.GetSpacing()).T[:n, :n]
    affine[3, :n] = image.GetOrigin()[:n]
    return image, affine


def same_in_itk(path, case):
    (source, want), (image, got) = in_itk(folder / case["path"]), in_itk(path)
    same_place(got, {"affine": want})
    assert (image.GetSize(), image.GetNumberOfComponentsPerPixel()) == (source.GetSize(), source.GetNumberOfComponentsPerPixel())
    assert_array_equal(sitk.GetArrayFromImage(image), sitk.GetArrayFromImage(source))


def from_itk(path, case):
    image, affine = in_itk(path)
    if not case.get("itk"):
        same_place(affine, case, (0, 1, 2, 3) if image.GetDimension() > 2 else (0, 1, 3))
    return sitk.GetArrayFromImage(image)


def from_nibabel(path, case):
    image = nib.load(path)
    values, header = np.asarray(image.dataobj).T, image.header
    scale = 1e-3 if header.get_xyzt_units()[0] == "micron" else 1
    same_place((FLIP @ image.affine[:3]).T * scale, case)
    if "affine" in case and len(case["shape"]) < 5 and header["intent_code"] != 1005:  # SimpleITK has no tensors
        opened, _ = in_itk(path)
        if "corner" in case:
            assert_allclose(opened.TransformIndexToPhysicalPoint([n - 1 for n in opened.GetSize()]), case["corner"], atol=1e-4)
    if "interval" in case:
        assert header.get_zooms()[3] * {"sec": 1000, "msec": 1}[header.get_xyzt_units()[1]] == case["interval"]
    if case["path"].startswith("forms") and case.get("itk"):
        source = nib.load(folder / case["path"]).header
        assert (header["qform_code"], header["sform_code"]) == (source["qform_code"], source["sform_code"])
        if source["qform_code"]:
            same_place(header.get_qform()[:3].T, {"affine": source.get_qform()[:3].T})
    if case.get("unchanged"):
        source = nib.load(folder / case["path"])
        assert header.get_intent() == source.header.get_intent()
        assert_array_equal(image.dataobj, source.dataobj, strict=True)
        return np.reshape(case["values"], case["shape"]).astype(case["type"])
    if values.dtype.names:
        return structured_to_unstructured(values)
    if header["intent_code"] == 1005:
        values = values[[0, 1, 3, 2, 4, 5]]
    return np.moveaxis(values, 0, -1) if header["intent_code"] else values


def from_pynrrd(path, case):
    values, header = nrrd.read(path, index_order="C")
    units = header.get("space units", [unit for unit in header.get("units", []) if unit.endswith("m")])
    scale = {"um": 1e-3, "nm": 1e-6, "mm": 1}[units[0] or "mm" if units else "mm"]
    assert scale == 1 or case["path"].endswith(".nrrd"), "ITK takes every length for millimetres"
    assert case.get("unit") in (None, *units) and case.get("kinds") in (None, header["kinds"])
    if "frame" in case:
        assert_allclose(header["measurement frame"], case["frame"], atol=1e-12)
    if case.get("itk"):
        return values
    if "space" in header:
        assert header["space"].removesuffix("-time") == "left-posterior-superior"
        steps = [step[:3] for step in header["space directions"] if not np.isnan(step).any()][:3]
        same_place(dict(enumerate(np.multiply(steps, scale))) | {3: header["space origin"][:3] * scale}, case, [*range(len(steps)), 3])
        if "3D-symmetric-matrix" not in header["kinds"]:
            in_itk(path)
    elif "affine" in case:
        spacings = [scale * x for x, kind in zip(header["spacings"], header["kinds"], strict=True) if kind == "domain"]
        same_place(np.diag([*spacings, 1, 1, 1])[:, :3], case, range(len(spacings)))
    return values


def from_tifffile(path, case):
    with tifffile.TiffFile(path) as file:
        described, series = file.imagej_metadata or file.shaped_metadata[0], file.series[0]
        assert case.get("axes") in (None, series.axes)
        if "affine" in case:
            assert file.is_imagej or series.dtype.kind == "c"
            scale, sizes = {"um": 1e-3, "nm": 1e-6}.get(described.get("unit"), 1), np.linalg.norm(case["affine"][:3], axis=1)
            assert_allclose([*scale / np.array(file.pages[0].resolution), scale * described.get("spacing", 1)], sizes, PLACE_ERROR)
        if "interval" in case:
            assert described["finterval"] * {"sec": 1000, "ms": 1}[described["tunit"]] == case["interval"]
        values = file.asarray()
        # ImageJ's only samples are colours, so other components are its channels.
        channels = "C" in series.axes and "axes" not in case and "orders" not in case and described.get("gopherscope_axes", "").endswith("C")
        return np.moveaxis(values, series.axes.index("C"), -1) if channels else values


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


KINDS = {"nii": (".nii", ".nii.gz", ".hdr"), "nrrd": (".nrrd", ".nhdr"), "mha": (".mha", ".mhd"), "tif": (".tif",)}
READERS = {
    (".npy",): lambda path, _: np.load(path),
    KINDS["nii"]: from_nibabel,
    KINDS["nrrd"]: from_pynrrd,
    KINDS["mha"]: from_itk,
    KINDS["tif"]: from_tifffile,
    (".png",): lambda path, _: imagecodecs.imread(path),
    (".mtx", ".mtx.gz"): lambda path, _: scipy.io.mmread(path).toarray().astype(complex),
}


def check(path, case):
    assert b"SECRET" not in Path(path).read_bytes()
    if "tets" in case:
        return check_mesh(path, case)
    kind = next((kind for kind, endings in KINDS.items() if path.endswith(endings)), None)
    if case.get("itk") and kind in ("nii", "nrrd", "mha"):
        same_in_itk(path, case)
    values = next(read for endings, read in READERS.items() if path.endswith(endings))(path, case)
    turned = "world" in case and kind in ("nii", "mha")  # they have no measurement frame
    want = np.array(case["world" if turned else "values"])
    want = (want.view(complex) if "complex" in case["type"] else want).reshape(case["shape"]).transpose(case.get("orders", {}).get(kind, range(len(case["shape"]))))
    if kind and "affine" in case or kind in ("nii", "mha"):  # a slice gains an axis, and a field of vectors two
        values, want = values.squeeze(), want.squeeze()
    assert (values.dtype.name, values.shape) == (case["type"], want.shape), (values.dtype, values.shape)
    return assert_allclose(values.astype(want.dtype), want, rtol=0, atol=1e-9 if turned else case.get("tolerance", 0))


sitk.ProcessObject.SetGlobalWarningDisplay(False)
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
