"""Makes seeded random files with h5py, zarr-python and SciPy, and notes what those read from them: stores.py FOLDER SEED ROUNDS."""

import json
import os
import sys
import warnings

import numpy as np
import stores_hdf5
import stores_matlab
import stores_zarr


class Cases:
    def __init__(self, seed, values):
        self.rng = np.random.default_rng(seed)
        self.all, self.values = [], values

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def shape(self, least=1):
        rank = self.rng.integers(least, 5)
        return tuple(int(n) for n in self.rng.integers(1, (2, 3000, 90, 24, 11)[rank], rank))

    def part_of(self, shape):
        return tuple(int(self.rng.integers(max(n // 4, 1), n + 1)) for n in shape)

    def random(self, shape, dtype):
        """Returns noise over the whole range, or values with runs and repeats, which codecs treat in other ways."""
        dtype, count = np.dtype(dtype), int(np.prod(shape))
        if dtype.kind in "iu" and self.rng.random() < 0.25:
            return np.frombuffer(self.rng.bytes(count * dtype.itemsize), dtype).reshape(shape)
        values = np.cumsum(self.rng.normal(size=count) * (self.rng.random(count) < self.pick([0.01, 0.3, 1]))) * self.pick([1, 30])
        if dtype.kind in "iub":
            values = values > 0 if dtype.kind == "b" else values.astype("int64")
        return (values + 1j * values[::-1] if dtype.kind == "c" else values).astype(dtype).reshape(shape)

    def array(self, path, variable, values, **more):
        values = np.asarray(values)
        values = values.astype({"bool": "uint8", "float16": "float32"}.get(values.dtype.name, values.dtype.name))
        at = self.values.tell()
        self.values.write(values.tobytes())
        self.all.append({"path": path, "variable": variable, "shape": values.shape, "type": values.dtype.name, "at": at} | more)

    def text(self, path, variable, lines):
        self.all.append({"path": path, "variable": variable, "text": lines})

    def error(self, path, variable, words):
        self.all.append({"path": path, "variable": variable, "error": words})


warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
with open("values.bin", "wb") as expected:
    cases = Cases(int(sys.argv[2]), expected)
    for module in (stores_hdf5, stores_matlab, stores_zarr):
        module.make(cases, int(sys.argv[3]))
with open("cases.json", "w") as file:
    json.dump(cases.all, file)
