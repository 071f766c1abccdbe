#!/usr/bin/env python3
"""Beamform the 32 frames of PWI_disk.mat onto 251 x 251 pixels with NumPy and SciPy, and time gopherscope beside that.

usage: beamform.py PWI_disk.mat [GOPHERSCOPE | --save ENVELOPE.npy]

This is not PyMUST, but its published method in float64: mixing, a Butterworth filter run both ways, and a sparse matrix of
linear interpolation, at an f-number of 1. Each time is the best of five, from int16 RF to complex images.
"""
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.signal
import scipy.sparse

SIDE, REPEATS = 251, 5
CELL = """scan, best := ultrasound.Read(%s), math.Inf(1)
grid := ultrasound.Grid{Depth: gpu.Linspace(10, 35, 251), Lateral: gpu.Linspace(-12.5, 12.5, 251)}
for range %d {
    start := time.Now()
    images := ultrasound.Beamform(ctx, scan.Data, scan.Setup, ultrasound.Options{Grid: grid})
    gpu.Default().Wait()
    best = min(best, time.Since(start).Seconds())
    volume.Write("ours.npy", volume.New(images.IQ.Abs()))
    images.IQ.Free()
}
report.Value("seconds", best)"""


def demodulate(rf: Any, p: dict[str, Any]) -> Any:
    times = p["t0"] + np.arange(len(rf)) / p["fs"]
    b, a = scipy.signal.butter(5, p["fc"] * (p["bandwidth"] / 100) / p["fs"])
    return 2 * scipy.signal.filtfilt(b, a, rf * np.exp(-2j * np.pi * p["fc"] * times)[:, None, None], axis=0)


def matrix(samples: int, elements: int, p: dict[str, Any]) -> Any:
    z, x = (grid.ravel() for grid in np.meshgrid(np.linspace(10e-3, 35e-3, SIDE), np.linspace(-12.5e-3, 12.5e-3, SIDE), indexing="ij"))
    aside = x[:, None] - p["pitch"] * (np.arange(elements) - (elements - 1) / 2)
    pixel, element = np.nonzero(abs(aside) <= z[:, None] / 2)
    delay = (z[pixel] + np.hypot(aside[pixel, element], z[pixel])) / p["c"]
    share, sample = np.modf((delay - p["t0"]) * p["fs"])
    turn = np.exp(2j * np.pi * p["fc"] * delay) * (sample < samples - 1)
    column = np.minimum(sample, samples - 2).astype("i4") * elements + element
    starts = 2 * np.searchsorted(pixel, np.arange(SIDE * SIDE + 1))
    weights, columns = np.stack([(1 - share) * turn, share * turn], 1).ravel(), np.stack([column, column + elements], 1).ravel()
    return scipy.sparse.csr_array((weights, columns, starts), (SIDE * SIDE, samples * elements))


def beamform(rf: Any, p: dict[str, Any]) -> tuple[Any, Any]:
    """Return the envelope, and the seconds of demodulation, of making the matrix and of its product."""
    clock = [time.perf_counter()]
    iq = demodulate(rf, p).reshape(-1, rf.shape[2])
    clock.append(time.perf_counter())
    m = matrix(rf.shape[0], rf.shape[1], p)
    clock.append(time.perf_counter())
    images = m @ iq
    clock.append(time.perf_counter())
    return abs(images.T).reshape(-1, SIDE, SIDE), np.diff(clock)


def time_ours(binary: Path, path: Path) -> tuple[Any, float]:
    cell = {"cell_type": "code", "source": CELL % (json.dumps(str(path)), REPEATS), "metadata": {}, "outputs": [], "execution_count": None}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
        subprocess.run([binary, "run", "n.ipynb", "--results", "r.json"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return np.load(Path(folder, "ours.npy")), json.loads(Path(folder, "r.json").read_text())["values"]["seconds"]


def main() -> None:
    path, what = Path(sys.argv[1]).resolve(), sys.argv[2]
    file = scipy.io.loadmat(path, simplify_cells=True)
    envelope, stages = beamform(file["RF"], file["param"])
    if what == "--save":
        np.save(sys.argv[3], envelope)
        return
    stages = np.min([stages] + [beamform(file["RF"], file["param"])[1] for _ in range(REPEATS - 1)], 0)
    ours, seconds = time_ours(Path(what).resolve(), path)
    print(f"ours {1e3 * seconds:.1f} ms; peer {1e3 * stages.sum():.0f} ms, as demodulation, matrix and product {np.round(1e3 * stages)}")
    print(f"ratio {stages.sum() / seconds:.1f}; the envelopes correlate at {np.corrcoef(ours.ravel(), envelope.ravel())[0, 1]:.5f}")


if __name__ == "__main__":
    main()
