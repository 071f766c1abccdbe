"""Makes files with each format's own library, and cases.json, which says what is in them: fixtures.py FOLDER."""

import json
import os
import sys

import fixtures_arrays
import fixtures_codecs
import fixtures_dicom
import fixtures_meshes
import fixtures_modalities
import fixtures_pictures
import fixtures_places
import fixtures_structures
import fixtures_surfaces
import numpy as np


class Cases:
    def __init__(self):
        self.rng = np.random.default_rng(1)
        self.all = []

    def random(self, shape, dtype="int16"):
        dtype = np.dtype(dtype)
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            return self.rng.integers(limits.min, limits.max, shape, dtype.newbyteorder("="), endpoint=True).astype(dtype)
        values = self.rng.normal(0, 100, shape)
        return np.asarray(values + 1j * self.rng.normal(size=shape) if dtype.kind == "c" else values).astype(dtype)

    def oblique(self, shear=0.0):
        """Returns a 4 x 4 affine with a random rotation and origin."""
        affine = np.eye(4)
        affine[:3, :3] = np.linalg.qr(self.rng.normal(size=(3, 3)))[0] @ [[0.7, shear, 0], [0, 1.3, shear], [0, 0, 2.5]]
        affine[:3, 3] = self.rng.normal(0, 100, 3)
        return affine

    def array(self, path, values, lps=None, **more):
        """Records an array, slowest axis first. lps takes (column, row, plane, 1) to the world, in mm."""
        values = np.asarray(values)
        parts = np.stack([values.real, values.imag], -1) if values.dtype.kind == "c" else values
        case = {"path": path, "shape": values.shape, "type": values.dtype.name, "values": parts.astype(float).ravel().tolist()}
        if lps is not None:
            case["affine"] = np.asarray(lps)[:3].T.tolist()
        self.all.append(case | more)

    def mesh(self, path, nodes, tets, labels, **more):
        labels = None if labels is None else np.ravel(labels).astype(int).tolist()
        self.all.append({"path": path, "nodes": nodes.tolist(), "tets": tets.tolist(), "labels": labels} | more)

    def matrix(self, path, dense, **more):
        self.array(path, dense.astype(complex), matrix=True, **more)

    def error(self, path, words, **more):
        self.all.append({"path": path, "error": words} | more)


os.chdir(sys.argv[1])
cases = Cases()
for module in (fixtures_arrays, fixtures_places, fixtures_pictures, fixtures_dicom, fixtures_modalities, fixtures_meshes):
    module.make(cases)
for module in (fixtures_codecs, fixtures_structures, fixtures_surfaces):
    module.make(cases)
with open("cases.json", "w") as file:
    json.dump(cases.all, file)
