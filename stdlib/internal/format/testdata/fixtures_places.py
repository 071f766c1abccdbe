"""Files that programs place in different ways. What is written from one marked itk must look the same to ITK."""

from pathlib import Path

import nibabel as nib
import nrrd
import numpy as np
import SimpleITK as sitk
from fixtures_arrays import FLIP

NONE = [[np.nan] * 3]


def forms(c):
    values = c.random((5, 4, 3))
    scanner = c.oblique()
    stretch = nib.affines.from_matvec(np.diag([1.1, 0.9, 1.2]), [3, -4, 5])
    moved = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.2, 0.1), [5, -40, 7]) @ scanner
    for name, sform in {"same": scanner, "moved": moved, "stretched": moved @ stretch, "affine": stretch @ moved}.items():
        for codes in ((1, 1), (1, 2), (2, 4), (0, 2), (3, 0), (0, 0)):
            image = nib.Nifti1Image(values, None)
            image.set_qform(scanner, codes[0])
            image.set_sform(sform, codes[1])
            path = f"forms-{name}-{codes[0]}{codes[1]}.nii"
            image.header.set_xyzt_units("micron" if codes == (2, 4) else "mm")
            nib.save(image, path)
            lps = FLIP @ nib.load(path).affine / (1000 if codes == (2, 4) else 1)
            stretched = codes == (0, 2) and name in ("stretched", "affine")
            c.array(path, values.T, lps, itk=not (stretched and name == "affine"), warning="disagrees" * stretched)


def fields(c):
    lps = c.oblique()
    for name, intent, n in (("vector", "vector", 3), ("displacement", "displacement vector", 3), ("tensor", "symmetric matrix", 6)):
        for times in (1, 2) if name == "vector" else (1,):
            path, stored = f"{name}{times}.nii", c.random((5, 4, 3, times, n), "float32")
            image = nib.Nifti1Image(stored, FLIP @ lps)
            image.header.set_intent(intent, (3,) * (n == 6))
            nib.save(image, path)
            values = stored.transpose(3, 2, 1, 0, 4)[..., [0, 1, 3, 2, 4, 5]] if n == 6 else sitk.GetArrayFromImage(sitk.ReadImage(path))
            c.array(path, values.squeeze(), lps, itk=n == 3, unchanged=True)
    image = nib.Nifti1Image(c.random((5, 4, 2, 3), "float32"), FLIP @ lps)
    image.header.set_intent("fnirt disp field")
    nib.save(image, "fnirt.nii")
    c.array("fnirt.nii", np.asarray(image.dataobj).T, lps, unchanged=True)

    def save(path, values, kinds, truth=None, **more):
        steps = list((FLIP @ lps)[:3, :3].T)
        directions = np.vstack([steps.pop(0) if kind == "domain" else NONE for kind in kinds])
        header = {"space": "RAS", "space directions": directions, "space origin": (FLIP @ lps)[:3, 3], "kinds": kinds}
        nrrd.write(path, values, header | more.pop("header", {}), index_order="C")
        c.array(path, values, lps, kinds=kinds, **more)

    space = ["domain"] * 3
    first = {"nii": [3, 0, 1, 2], "tif": [3, 0, 1, 2]}
    save("beat.seq.nrrd", c.random((6, 5, 4, 7)), ["list", *space], orders=first)
    save("three.seq.nrrd", c.random((6, 5, 4, 3), "uint8"), ["list", *space], orders=first)
    save("slow-vectors.nrrd", c.random((3, 6, 5, 4)), [*space, "vector"], orders={"nii": [1, 2, 3, 0], "mha": [1, 2, 3, 0], "tif": [1, 0, 2, 3]})
    frame = c.oblique()[:3, :3] / [0.7, 1.3, 2.5]  # its columns are the components' axes, in LPS
    header = {"measurement frame": (FLIP[:3, :3] @ frame).T}
    vectors = c.random((2, 3, 4, 3), "float64")
    world = (vectors @ frame.T).ravel().tolist()
    save("measured.nrrd", vectors, ["covariant-vector", *space], header=header, frame=frame.T.tolist(), world=world)
    tensors = c.random((2, 3, 4, 3, 3), "float64")
    tensors, upper = tensors + tensors.swapaxes(-1, -2), (..., *np.triu_indices(3))
    world = (frame @ tensors @ frame.T)[upper].ravel().tolist()
    save("tensors.nrrd", tensors[upper], ["3D-symmetric-matrix", *space], header=header, frame=frame.T.tolist(), world=world)


def units(c):
    values = c.random((2, 3, 4))
    nrrd.write("mixed-units.nrrd", values, {"spacings": [5, 300, 2], "units": ["angstrom", "nm", "um"]}, index_order="C")
    c.array("mixed-units.nrrd", values, np.diag([5e-7, 3e-4, 2e-3, 1]))
    header = {"space": "LPS", "space directions": np.diag([20, 20, 30]), "space origin": [100, 200, 300], "space units": ["um"] * 3}
    nrrd.write("micrometres.nrrd", values, header, index_order="C")
    c.array("micrometres.nrrd", values, nib.affines.from_matvec(np.diag([0.02, 0.02, 0.03]), [0.1, 0.2, 0.3]), unit="um")
    Path("planes").mkdir()
    lps = c.oblique()
    for k, plane in enumerate(values):
        nib.save(nib.Nifti1Image(plane.T, FLIP @ lps @ nib.affines.from_matvec(np.diag([1, 1, 0.4]), [0, 0, k])), f"planes/{k}.nii")
    c.array("planes", values, lps)


def surplus(c):
    """Headers that account for half of their data."""
    image = sitk.GetImageFromArray(c.random((4, 3, 5)))
    for path in ("half.mha", "half-packed.mha", "half.nrrd", "half-packed.nrrd", "half.nhdr", "half.mhd"):
        sitk.WriteImage(image, path, useCompression="packed" in path)
        Path(path).write_bytes(Path(path).read_bytes().replace(b" 5 3 4\n", b" 5 3 2\n"))
        c.error(path, "accounts for only 60 of the 120 bytes")
    sitk.WriteImage(image, "half.nii")
    np.save("half.npy", sitk.GetArrayFromImage(image))
    for path, right, wrong in (("half.nii", b"\5\0\3\0\4\0", b"\5\0\3\0\2\0"), ("half.npy", b"<i2", b"|i1")):
        Path(path).write_bytes(Path(path).read_bytes().replace(right, wrong, 1))
        c.error(path, "accounts for only 60 of the 120 bytes")
    sitk.WriteImage(image, "padded.mha")
    Path("padded.mha").write_bytes(Path("padded.mha").read_bytes() + b"\r\n")
    c.array("padded.mha", sitk.GetArrayFromImage(image))


def make(c):
    for part in (forms, fields, units, surplus):
        part(c)
