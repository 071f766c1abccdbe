"""MAT-files of version 4 from SciPy, and of version 7.3 in the form that MATLAB gives them."""

import struct
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.sparse

CLASSES = {"float64": "double", "float32": "single", "complex128": "double", "complex64": "single", "bool": "logical"}


def stored(values):
    if values.dtype.kind == "c":
        return np.rec.fromarrays([values.real, values.imag], names="real,imag")
    return values.astype("u1") if values.dtype.kind == "b" else values


def reference(parent, value):
    refs = parent.file.require_group("#refs#")
    return save(refs, str(len(refs)), value).ref


def save(parent, name, value):
    """A dict is a struct, a list a cell array, and a tuple of dicts a struct array."""
    if isinstance(value, dict | tuple):
        item, kind = parent.create_group(name), "struct"
        fields = list(value if isinstance(value, dict) else value[0])
        names = np.empty(len(fields), object)
        names[:] = [np.frombuffer(field.encode(), "S1") for field in fields]
        item.attrs.create("MATLAB_fields", names, dtype=h5py.vlen_dtype("S1"))
        for field in fields:
            if isinstance(value, dict):
                save(item, field, value[field])
            else:
                item.create_dataset(field, data=[[reference(parent, element[field])] for element in value], dtype=h5py.ref_dtype)
    elif isinstance(value, list):
        item, kind = parent.create_dataset(name, (len(value), 1), h5py.ref_dtype), "cell"
        item[:, 0] = [reference(parent, element) for element in value]
    elif isinstance(value, str):
        item, kind = parent.create_dataset(name, data=np.frombuffer(value.encode("utf-16-le"), "u2")[:, None]), "char"
    elif scipy.sparse.issparse(value):
        item, kind = parent.create_group(name), "double"
        item.attrs["MATLAB_sparse"], item["jc"] = np.uint64(value.shape[0]), value.indptr.astype("u8")
        if value.nnz:
            item["ir"], item["data"] = value.indices.astype("u8"), stored(value.data)
    elif value.size == 0:
        item, kind = parent.create_dataset(name, data=np.uint64(value.shape)), "double"
        item.attrs["MATLAB_empty"] = np.uint8(1)
    else:
        chunks = tuple(n // 2 + 1 for n in value.T.shape) if value.size % 3 == 0 else None
        item, kind = parent.create_dataset(name, data=stored(value.T), chunks=chunks, compression=chunks and "gzip"), CLASSES.get(value.dtype.name, value.dtype.name)
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    return item


def save73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            save(file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def make(c, rounds):
    matrix = scipy.sparse.random(5, 4, 0.4, "csc", random_state=1)
    matrices = {"A": matrix, "Z": matrix * (1 - 2j), "O": scipy.sparse.csc_matrix((3, 2))}
    inner = c.random((2, 5), "i2")
    types = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16", "?"]
    arrays = {f"x{i}": c.random(c.shape(least=2), dtype) for i, dtype in enumerate(types * 2 * rounds)} | {"none": np.zeros((0, 3))}
    more = {"s": {"title": "µ 𝄞", "deep": {"x": inner}, "list": [inner]}, "c": ["text", inner, [matrix]], "runs": ({"x": inner + 1, "up": "a"}, {"x": inner, "up": "b"})}
    save73("v73.mat", arrays | matrices | more)
    for name, values in (arrays | {"s.deep.x": inner, "s/list{1}": inner, "c{2}": inner, "runs(2).x": inner, "c{3}{1}": matrix.toarray()}).items():
        c.array("v73.mat", name, values)
    for name, lines in {"s.title": ["µ 𝄞"], "c{1}": ["text"], "runs(2).up": ["b"]}.items():
        c.text("v73.mat", name, lines)
    c.error("v73.mat", "s.other", "s.title, s.deep")

    old = {f"x{i}": c.random((int(c.rng.integers(1, 9)), 7), dtype) for i, dtype in enumerate(["f8", "f4", "i4", "i2", "u2", "u1", "c8", "c16"])}
    scipy.io.savemat("v4.mat", old | matrices | {"words": np.array(["ab", "cd"])}, format="4")
    for name in old:
        c.array("v4.mat", name, scipy.io.loadmat("v4.mat")[name])
    c.text("v4.mat", "words", ["ab", "cd"])
    for name, values in matrices.items():
        for path in ("v4.mat", "v73.mat"):
            c.array(path, name, values.toarray(), matrix=True)
    Path("sparc").write_bytes(struct.pack(">5i", 1030, 2, 5, 0, 2) + b"x\0" + inner.T.astype(">i2").tobytes())
    c.array("sparc", "", scipy.io.loadmat("sparc", appendmat=False)["x"])
