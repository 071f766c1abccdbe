#!/usr/bin/env python3
"""Beamform the 32 frames of PWI_disk.mat onto 251 x 251 pixels in Python, and time gopherscope beside that.

usage: beamform.py PWI_disk.mat GOPHERSCOPE cuda|cpu [PEER]...
       beamform.py PWI_disk.mat --save ENVELOPE.npy

The peers are scipy, which is the default on cpu, and torch and jax, which are on cuda; beamform_gathers.py has those two.
The first is not PyMUST, but its published method in float64: mixing, a Butterworth filter run both ways, and a sparse matrix of
linear interpolation, at an f-number of 1. Each time is the best of five, from int16 RF to complex images.
SciPy's includes its matrix, and ours beside it the making of a Beamformer; the other two have their grids ready, and so have we.
"""
import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any

import beamform_gathers
import numpy as np
import scipy.io
import scipy.signal
import scipy.sparse
from beamform_gathers import SIDE, pixels

REPEATS = 5
CELL = """scan := ultrasound.Read(%s)
o := ultrasound.Options{Grid: ultrasound.Grid{Depth: gpu.Linspace(10, 35, 251), Lateral: gpu.Linspace(-12.5, 12.5, 251)}}
former := ultrasound.NewBeamformer(scan.Setup, o)
for name, form := range map[string]func() *ultrasound.Images{
    "whole": func() *ultrasound.Images { return ultrasound.Beamform(ctx, scan.Data, scan.Setup, o) },
    "prepared": func() *ultrasound.Images { return former.Form(ctx, scan.Data) },
} {
    best := math.Inf(1)
    for range %d {
        start := time.Now()
        images := form()
        gpu.Default().Wait()
        best = min(best, time.Since(start).Seconds())
        images.IQ.Free()
    }
    report.Value(name, best)
}
volume.Write("ours.npy", volume.New(former.Form(ctx, scan.Data).IQ.Abs()))"""


def demodulate(rf: Any, p: dict[str, Any]) -> Any:
    times = p["t0"] + np.arange(len(rf)) / p["fs"]
    b, a = scipy.signal.butter(5, p["fc"] * (p["bandwidth"] / 100) / p["fs"])
    return 2 * scipy.signal.filtfilt(b, a, rf * np.exp(-2j * np.pi * p["fc"] * times)[:, None, None], axis=0)


def matrix(samples: int, elements: int, p: dict[str, Any]) -> Any:
    z, x = pixels()
    aside = x[:, None] - p["pitch"] * (np.arange(elements) - (elements - 1) / 2)
    pixel, element = np.nonzero(abs(aside) <= z[:, None] / 2)
    delay = (z[pixel] + np.hypot(aside[pixel, element], z[pixel])) / p["c"]
    share, sample = np.modf((delay - p["t0"]) * p["fs"])
    turn = np.exp(2j * np.pi * p["fc"] * delay) * (sample < samples - 1)
    column = np.minimum(sample, samples - 2).astype("i4") * elements + element
    starts = 2 * np.searchsorted(pixel, np.arange(SIDE * SIDE + 1))
    weights, columns = np.stack([(1 - share) * turn, share * turn], 1).ravel(), np.stack([column, column + elements], 1).ravel()
    return scipy.sparse.csr_array((weights, columns, starts), (SIDE * SIDE, samples * elements))


def beamform(rf: Any, p: dict[str, Any]) -> Any:
    """Return the complex images, with the frames last."""
    return matrix(rf.shape[0], rf.shape[1], p) @ demodulate(rf, p).reshape(-1, rf.shape[2])


def envelope(images: Any) -> Any:
    return abs(images.T).reshape(-1, SIDE, SIDE)


def time_ours(binary: Path, device: str, path: Path) -> tuple[Any, dict[str, float]]:
    cell = {"cell_type": "code", "source": CELL % (json.dumps(str(path)), REPEATS), "metadata": {}, "outputs": [], "execution_count": None}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
        subprocess.run([binary, "run", "n.ipynb", "--device", device, "--results", "r.json"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return np.load(Path(folder, "ours.npy")), json.loads(Path(folder, "r.json").read_text())["values"]


def main() -> None:
    path, what, device, *peers = Path(sys.argv[1]).resolve(), *sys.argv[2:]
    file = scipy.io.loadmat(path, simplify_cells=True)
    rf, p = file["RF"], file["param"]
    if what == "--save":
        np.save(sys.argv[3], envelope(beamform(rf, p)))
        return
    ours, times = time_ours(Path(what).resolve(), device, path)
    for peer in peers or (["scipy"] if device == "cpu" else ["torch", "jax"]):
        run, get = (lambda: beamform(rf, p), np.asarray) if peer == "scipy" else getattr(beamform_gathers, f"with_{peer}")(rf, p, device)
        likeness = np.corrcoef(ours.ravel(), envelope(get(run())).ravel())[0, 1]
        seconds, theirs = times["whole" if peer == "scipy" else "prepared"], min(timeit.repeat(run, number=1, repeat=REPEATS))
        print(f"ours {1e3 * seconds:.3f} ms, {peer} {1e3 * theirs:.3f}: ratio {theirs / seconds:.1f}; the envelopes correlate at {likeness:.5f}", flush=True)


if __name__ == "__main__":
    main()
