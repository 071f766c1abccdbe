"""NIfTI, NRRD, MetaImage, NumPy, MATLAB and Matrix Market."""

import gzip
import zlib
from pathlib import Path

import nibabel as nib
import nrrd
import numpy as np
import scipy.io
import scipy.sparse
import SimpleITK as sitk

FLIP = np.diag([-1.0, -1, 1, 1])  # between RAS and LPS
REAL = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]


def zipped(path):
    Path(path + ".gz").write_bytes(gzip.compress(Path(path).read_bytes(), mtime=0))
    Path(path).unlink()
    return path + ".gz"


def nifti(c):
    def save(path, image, **more):
        nib.save(image, path)
        image = nib.load(path)
        values = np.asarray(image.dataobj).T
        c.array(path, values, FLIP @ image.affine, **more)
        return values, FLIP @ image.affine

    for dtype in [*REAL, "complex64", "complex128"]:
        for order, name in (("<", "little"), (">", "big")):
            header = nib.Nifti1Header(endianness=order)
            save(f"{dtype}-{name}.nii", nib.Nifti1Image(c.random((4, 3, 2), dtype), c.oblique(), header, dtype=dtype))
    values = c.random((5, 4, 3))
    save("two-big.nii.gz", nib.Nifti2Image(values, c.oblique(0.3), nib.Nifti2Header(endianness=">"), dtype="int16"))
    save("two.hdr", nib.Nifti2Pair(values, c.oblique()))
    save("slice.nii", nib.Nifti1Image(values[..., 0], c.oblique()))
    save("time.nii", nib.Nifti1Image(c.random((4, 3, 2, 5)), c.oblique()))
    save("analyze.img", nib.AnalyzeImage(values, np.diag([2, 3, 4, 1])), itk=True)
    spm = nib.Spm2AnalyzeImage(values, None)
    spm.header["origin"][:3] = 2, 1, 3
    nib.save(spm, "spm.hdr")
    c.array("spm.hdr", values.T, FLIP @ spm.header.get_best_affine(), itk=True)
    turns = [np.diag(signs + (1,)) for signs in ((1, 1, 1), (-1, 1, 1), (1, -1, -1), (-1, -1, 1), (-1, 1, -1))]
    for i, affine in enumerate([*turns, c.oblique(), c.oblique(), FLIP @ c.oblique()]):
        image = nib.Nifti1Image(values, None)
        image.set_qform(affine, 1)
        save(f"qform{i}.nii", image)
    image = nib.Nifti1Image(values, None)
    image.header.set_zooms((2, 3, 4))
    save("unplaced.nii", image, itk=True)
    image = nib.Nifti1Image(values, c.oblique(0.4))
    image.set_qform(image.affine @ FLIP, 1, update_affine=False)
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"a note of some length"))
    save("both.nii.gz", image, itk=True)
    save("scaled.nii", nib.Nifti1Image(c.random((5, 4, 3), "float64"), c.oblique(), dtype="int16"))
    image = nib.Nifti1Image(values, c.oblique())
    image.header.set_xyzt_units("micron")
    nib.save(image, "micron.nii")
    c.array("micron.nii", values.T, FLIP @ image.affine / 1000, itk=True)
    for part in ("hdr", "img"):
        truth = save(f"{part}-zipped.hdr", nib.Nifti1Pair(values, c.oblique()))
        c.all.pop()
        c.array(zipped(f"{part}-zipped.{part}"), *truth)
        c.array(f"{part}-zipped.{'img' if part == 'hdr' else 'hdr'}", *truth)
    rgb = c.random((2, 3, 4, 3), "uint8")
    nib.save(nib.Nifti1Image(rgb.view([(k, "u1") for k in "RGB"])[..., 0].T, FLIP), "rgb.nii")
    c.array("rgb.nii", rgb, np.eye(4))
    Path("nifti-misnamed.png").write_bytes(Path("two-big.nii.gz").read_bytes())
    c.array("nifti-misnamed.png", values.T)


def nrrds(c):
    def save(path, values, lps, space="left-posterior-superior", signs=(1, 1, 1), **header):
        world = np.diag([*signs, 1]) @ lps
        header = {"space": space, "space directions": world[:3, :3].T, "space origin": world[:3, 3]} | header
        nrrd.write(path, values, header, index_order="C")
        c.array(path, values, lps)

    for dtype in REAL:
        save(f"{dtype}.nrrd", c.random((2, 3, 4), dtype), c.oblique(0.2))
    for encoding in ("raw", "gzip", "bzip2", "ascii"):
        save(f"{encoding}.nrrd", c.random((2, 3, 4), ">i2"), c.oblique(), "right-anterior-superior", (-1, -1, 1), encoding=encoding)
        save(f"{encoding}.nhdr", c.random((2, 3, 4), "float64"), c.oblique(), "LAS", (1, -1, 1), encoding=encoding)
    lps, none = c.oblique(), [[np.nan] * 3]
    save("vectors.nrrd", c.random((2, 3, 4, 3)), lps, **{"space directions": np.vstack([none, lps[:3, :3].T])})
    save("list.nrrd", c.random((5, 2, 3, 4)), lps, **{"space directions": np.vstack([lps[:3, :3].T, none])})

    values = c.random((3, 2, 4), "<u2")
    head = "NRRD0005\r\n# a remark: with a colon\r\ntype: unsigned short\r\ndimension: 3\r\nsizes: 4 2 3\r\nendian: little\r\nkey:=value\r\n"
    for k, plane in enumerate(values):
        Path(f"plane{k + 8:03}.bin").write_bytes(b"a line\n12345" + plane.tobytes())
    skips = "encoding: raw\nline skip: 1\nbyte skip: 5\n"
    for path, text in {
        "pattern.nhdr": skips + "data file: plane%03d.bin 8 10 1 2\n",
        "listed.nhdr": "encoding: raw\nbyteskip: -1\ndatafile: LIST\nplane008.bin\nplane009.bin\n./plane010.bin\n",
        "hex.nrrd": "encoding: hex\n\n" + values.tobytes().hex("\n", 7),
    }.items():
        Path(path).write_bytes((head + "spacings: 2 3 4\n" + text).encode())
        c.array(path, values, np.diag([2, 3, 4, 1]))
    Path("tail.nrrd").write_bytes((head + "encoding: gz\nbyte skip: -1\n\n").encode() + gzip.compress(b"12345" + values.tobytes(), mtime=0))
    c.array("tail.nrrd", values)


def metaimages(c):
    for i, dtype in enumerate(REAL):
        values, lps = c.random((2, 3, 4, 3) if i % 3 == 0 else (2, 3, 4), dtype), c.oblique()
        image, spacing = sitk.GetImageFromArray(values, isVector=values.ndim == 4), np.linalg.norm(lps[:3, :3], axis=0)
        image.SetSpacing(spacing)
        image.SetOrigin(lps[:3, 3])
        image.SetDirection((lps[:3, :3] / spacing).ravel())
        for path in (f"{dtype}.mha", f"meta {dtype}.mhd", f"itk-{dtype}.nrrd"):
            sitk.WriteImage(image, path, useCompression=i % 2 == 0)
            c.array(path, values, lps)
    values = c.random((3, 2, 4), ">i4")
    head = b"NDims = 3\r\nDimSize = 4 2 3\r\nElementType = MET_LONG\r\nElementSize = 2 3 4\r\nElementByteOrderMSB = True\r\n"
    for k, plane in enumerate(values):
        Path(f"part{k}.bin").write_bytes(b"1234567" + plane.tobytes())
    for path, text in {
        "big.mha": b"ElementDataFile = LOCAL\r\n" + values.tobytes(),
        "old.mha": b"TransformMatrix = 0 0 0 0 0 0 0 0 0\nOffset = 0 0 0 0\nElementDataFile = LOCAL\n" + values.tobytes(),
        "packed.mha": b"CompressedData = True\nElementDataFile = Local\n" + zlib.compress(values.tobytes()),
        "text.mha": b"BinaryData = False\nElementDataFile = LOCAL\n" + " ".join(map(str, values.ravel())).encode(),
        "pattern.mhd": b"HeaderSize = 7\nElementDataFile = part%d.bin 0 2 1\n",
        "listed.mhd": b"HeaderSize = -1\nElementDataFile = LIST 2D\npart0.bin\npart1.bin\npart2.bin\n",
    }.items():
        Path(path).write_bytes(head + text)
        c.array(path, values, np.diag([2, 3, 4, 1]))


def numpys(c):
    for i, dtype in enumerate([*REAL, "complex64", ">c16", ">i2", ">f8", "float16", ">f2"]):
        values = c.random((3, 5, 2, 4), dtype)
        values = np.asfortranarray(values) if i % 2 else values
        with open(f"array{i}.npy", "wb") as file:
            np.lib.format.write_array(file, values, (1 + i % 3, 0))
        c.array(f"array{i}.npy", values.astype("float32") if values.dtype.name == "float16" else values)
    for name, values in {"scalar": np.array(4.5), "empty": np.zeros((0, 3)), "bool": c.random((3, 4)) > 0}.items():
        np.save(name, values)
        c.array(f"{name}.npy", values.astype("uint8") if name == "bool" else values)
    long = c.random((1, 33000), "uint8")  # written as NIfTI-2
    np.save("long", long)
    c.array("long.npy", long)
    np.save("objects.npy", np.array([{}, 1]))
    c.error("objects.npy", "only arrays of numbers")
    volume, other = c.random((2, 3, 4)), c.random((3, 2), "float32")
    np.savez_compressed("archive.npz", scale=other, volume=volume, title="text")
    c.array("archive.npz", volume)
    c.array("archive.npz", other, variable="scale")
    c.error("archive.npz", "it has scale, volume", variable="none")
    np.savez("twins.npz", a=volume, b=volume)
    c.error("twins.npz", "a (2x3x4), b (2x3x4)")


def matlabs(c):
    arrays = {dtype: c.random((4, 3, 2), dtype) for dtype in [*REAL, "complex64", "complex128"]}
    sparse = scipy.sparse.random(5, 4, 0.4, "csc", random_state=1)
    inner, cells = c.random((2, 5)), np.array([["text", c.random((2, 3))]], dtype=object)
    runs = np.array([[(1.0,), (inner,)]], dtype=[("x", object)])
    for packed in (False, True):
        path = f"all-{packed}.mat"
        more = {"A": sparse, "Z": sparse * (1 - 2j), "s": {"deep": {"x": inner}, "title": "µ"}, "c": cells, "runs": runs, "mask": inner > 0}
        scipy.io.savemat(path, arrays | more, do_compression=packed)
        for name, values in (arrays | {"s.deep.x": inner, "c{2}": cells[0, 1], "runs(2).x": inner, "mask": np.uint8(inner > 0)}).items():
            c.array(path, values, variable=name)
        c.matrix(path, sparse.toarray(), variable="A")
        c.matrix(path, sparse.toarray() * (1 - 2j), variable="Z")
        c.error(path, 'class "char"', variable="s.title")
    scipy.io.savemat("nested.mat", {"t": np.arange(5.0), "scan": {"rf": arrays["int16"], "fs": 4e7}})
    c.array("nested.mat", arrays["int16"])
    Path("hdf5.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(384) + b"\x89HDF")
    c.error("hdf5.mat", "cut off")

    square = scipy.sparse.random(5, 5, 0.5, random_state=2).toarray()
    twisted = square * (1 + 2j)
    for name, dense in {
        "general": sparse.toarray(),
        "integer": np.int64(square * 100),
        "symmetric": square + square.T,
        "skew": square - square.T,
        "hermitian": twisted + twisted.conj().T,
    }.items():
        scipy.io.mmwrite(f"{name}.mtx", scipy.sparse.coo_matrix(dense), "a remark", symmetry=None)
        scipy.io.mmwrite(f"{name}-dense.mtx", dense, symmetry=None)
        c.matrix(f"{name}.mtx", dense)
        c.matrix(zipped(f"{name}-dense.mtx"), dense)
    scipy.io.mmwrite("pattern.mtx", sparse, field="pattern")
    c.matrix("pattern.mtx", sparse.toarray() != 0)


def make(c):
    for part in (nifti, nrrds, metaimages, numpys, matlabs):
        part(c)
