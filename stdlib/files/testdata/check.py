"""Opens what the tests wrote with zarr-python, h5py and SciPy, and compares it with the .npy files beside it: check.py FOLDER."""

import json
import os
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.sparse
import zarr
from numpy.testing import assert_allclose, assert_array_equal


def check_zarr(case, want):
    store = zarr.open(case["Path"], mode="r")
    assert store.metadata.zarr_format == case["Version"]
    if not case["Axes"]:
        return assert_array_equal(store[...], want, strict=True)
    (image,) = (store.attrs["ome"] if case["Version"] == 3 else store.attrs)["multiscales"]
    assert "".join(axis["name"] for axis in image["axes"]) == case["Axes"]
    assert image["axes"][-1]["unit"] == "micrometer" and len(image["datasets"]) == case["Levels"]
    want, spacing = want.transpose(case["Order"]), np.array(case["Spacing"])
    for level in image["datasets"]:
        scale, translation = level["coordinateTransformations"]
        steps = np.round(scale["scale"] / spacing).astype(int)
        assert_allclose(scale["scale"], spacing * steps)
        assert_allclose(translation["translation"][-2:], [-2000, 1500])
        assert_array_equal(store[level["path"]][...], want[tuple(slice(None, None, step) for step in steps)], strict=True)
    assert case["Levels"] == 1 or steps.max() > 1
    return None


def from_matlab(item):
    values = item[()].T
    return (values["real"] + 1j * values["imag"]).astype(f"c{values.itemsize}") if values.dtype.names else values


def check_variables():
    ramp, matrix = np.arange(24, dtype="i2").reshape(2, 3, 4), [[0, 5, 0], [-1, 0, 0]]
    six = scipy.io.loadmat("variables6.mat", simplify_cells=True)
    assert_array_equal(six["scan"], ramp, strict=True)
    assert_array_equal(six["scan_geometry"]["spacing"], [3, 2, 1])
    assert_array_equal(six["A"].toarray(), matrix)
    assert (six["param"]["Fs"], six["param"]["Probe"], six["n"], six["list"][1], six["none"].size) == (4e7, "L7 µ", 7.0, "two", 0)
    assert_array_equal(six["param"]["Angles"], [[1, 2, 3], [4, 5, 6]])
    assert ("yes", (1, 2), "logical") in scipy.io.whosmat("variables6.mat")
    assert scipy.io.matlab.matfile_version("variables73.mat") == (2, 0)
    with h5py.File("variables73.mat") as file:
        assert_array_equal(from_matlab(file["scan"]), ramp, strict=True)
        assert_array_equal(scipy.sparse.csc_matrix(tuple(file["A"][part][()] for part in ("data", "ir", "jc")), (file["A"].attrs["MATLAB_sparse"], 3)).toarray(), matrix)
        assert file["param/Probe"][()].tobytes().decode("utf-16-le") == "L7 µ" and file[file["list"][1, 0]][()].tobytes().decode("utf-16-le") == "two"
        assert [file[name].attrs["MATLAB_class"] for name in ("n", "yes", "list", "param")] == [b"double", b"logical", b"cell", b"struct"]


os.chdir(sys.argv[1])
cases = json.loads(Path("cases.json").read_text())
for case in cases:
    print(case["Path"])
    want = np.load(case["Values"])
    if case["Path"].endswith(".zarr"):
        check_zarr(case, want)
    elif case["Path"].endswith(".h5"):
        with h5py.File(case["Path"]) as file:
            assert_array_equal(file["data"], want, strict=True)
            if case["Axes"]:
                assert_allclose(file["data"].attrs["element_size_um"][-2:], case["Spacing"][-2:])
    elif case["Version"] == 73:
        with h5py.File(case["Path"]) as file:
            assert_array_equal(from_matlab(file["data"]), np.atleast_2d(want), strict=True)
    else:
        assert_array_equal(scipy.io.loadmat(case["Path"])["data"], np.atleast_2d(want), strict=True)
check_variables()
