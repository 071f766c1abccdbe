#!/usr/bin/env python3
"""Time the reading of compressed DICOM and of surfaces beside pydicom and meshio: scans.py BINARY.

pydicom parses the files, and their pixels go to the C libraries that its plugins wrap: OpenJPEG, CharLS and libjpeg-turbo.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import imagecodecs
import meshio
import numpy as np
import pydicom
import scipy.ndimage
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames

RUNS = 3
CODECS: dict[str, tuple[uid.UID, Callable[..., Any], Callable[..., Any]]] = {
    "JPEG 2000": (uid.JPEG2000Lossless, partial(imagecodecs.jpeg2k_encode, codecformat="J2K"), imagecodecs.jpeg2k_decode),
    "JPEG-LS": (uid.JPEGLSLossless, imagecodecs.jpegls_encode, imagecodecs.jpegls_decode),
    "12-bit JPEG": (uid.JPEGExtended12Bit, partial(imagecodecs.jpeg8_encode, level=90, bitspersample=12), imagecodecs.jpeg8_decode),
}


def read_series(folder: Path, decode: Callable[..., Any]) -> None:
    np.stack([decode(next(generate_frames(pydicom.dcmread(path).PixelData))) for path in sorted(folder.iterdir())])


def make(folder: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """Write the files, and return for each our cell and the peer's call."""
    rng = np.random.default_rng(1)
    scan = scipy.ndimage.gaussian_filter(rng.normal(size=(64, 512, 512)), (1, 8, 8)) > 0
    scan = (scan * 1000 + rng.normal(100, 10, scan.shape)).astype("uint16")
    rows: dict[str, tuple[str, Callable[[], object]]] = {}
    for name, (syntax, encode, decode) in CODECS.items():
        (folder / name).mkdir()
        for k, plane in enumerate(scan):
            d = pydicom.Dataset()
            d.SOPClassUID, d.ImagePositionPatient = uid.CTImageStorage, [0, 0, k]
            d.set_pixel_data(plane, "MONOCHROME2", 12)
            d.file_meta.TransferSyntaxUID, d.PixelData = syntax, encapsulate([encode(plane)])
            d["PixelData"].VR = "OB"
            d.save_as(folder / name / f"{k:02}.dcm", enforce_file_format=True)
        rows[name] = (f'volume.Read("{name}")', partial(read_series, folder / name, decode))
    side = 400
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    triangles = np.concatenate([corner + [0, 1, side], corner + [1, side + 1, side]]).astype("int32")
    sheet = meshio.Mesh(rng.normal(size=(side * side, 3)), [("triangle", triangles)])
    for name in ("binary.stl", "text.stl", "binary.ply", "text.ply", "text.obj"):
        meshio.write(folder / name, sheet, **({} if name.endswith("obj") else {"binary": name.startswith("binary")}))
        rows[name] = (f'mesh.Read("{name}")', partial(meshio.read, folder / name))
    return rows


def main(binary: Path, folder: Path) -> None:
    for name, (go, python) in make(folder).items():
        cells = [f'start := time.Now()\nread := {go}\nreport.Value("{k}", time.Since(start).Seconds())' for k in range(RUNS)]
        (folder / "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
            {"cell_type": "code", "source": c, "metadata": {}, "outputs": [], "execution_count": None} for c in cells]}))
        subprocess.run([binary, "run", "n.ipynb", "--device", "cpu", "--results", "r.json"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        ours, theirs = min(json.loads((folder / "r.json").read_text())["values"].values()), float("inf")
        for _ in range(RUNS):
            start = time.perf_counter()
            python()
            theirs = min(theirs, time.perf_counter() - start)
        print(f"{name:12} ours {ours * 1e3:6.0f} ms, peer {theirs * 1e3:6.0f} ms, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
