#!/usr/bin/env python3
"""Time reading HDF5, MAT v7.3 and Zarr into host memory, beside h5py and zarr-python, which write the files.

usage: stores.py GOPHERSCOPE [PART_OF_A_NAME ...]

The volume is 128 x 512 x 512 of uint16, smooth with noise. Each time is the best of ten, in two turns with the peer, and
the sums must agree. A ratio is the peer's time over ours.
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

import h5py
import hdf5plugin
import numpy as np
import zarr
from zarr import codecs

CHUNKS = (32, 128, 128)
REPEATS = 5
CELL = """best, sum := math.Inf(1), 0.0
for range %d {
    runtime.GC()
    start := time.Now()
    v := volume.Read("%s")
    best = min(best, time.Since(start).Seconds())
    sum = v.Data.As(gpu.Float64).Sum().Item()
    v.Data.Free()
}
fmt.Println("timed", best, sum)"""

Reader = Callable[[], Any]


def hdf5(path: Path, values: Any, **options: Any) -> Reader:
    matlab = path.suffix == ".mat"
    with h5py.File(path, "w", userblock_size=512 * matlab) as file:
        file.create_dataset("x", data=values, **options).attrs["MATLAB_class"] = np.bytes_("uint16")
    if matlab:
        with path.open("r+b") as raw:
            raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")

    def read() -> Any:
        with h5py.File(path) as file:
            return file["x"][()]

    return read


def store(path: Path, values: Any, **options: Any) -> Reader:
    zarr.create_array(path, data=values, chunks=CHUNKS, **options)
    return lambda: zarr.open_array(path, mode="r")[...]


def rows() -> dict[str, Callable[[Path, Any], Reader]]:
    chunked = partial(hdf5, chunks=CHUNKS)
    return {
        "contiguous.h5": hdf5,
        "gzip.h5": partial(hdf5, compression="gzip"),
        "shuffle-gzip.h5": partial(chunked, compression="gzip", shuffle=True),
        "lzf.h5": partial(chunked, compression="lzf"),
        "blosc-lz4.h5": partial(chunked, **hdf5plugin.Blosc()),
        "bitshuffle-lz4.h5": partial(chunked, **hdf5plugin.Bitshuffle()),
        "v73.mat": partial(hdf5, chunks=(1, 64, 512), compression="gzip", compression_opts=3),
        "v2-blosc-lz4.zarr": partial(store, zarr_format=2, compressors={"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1}),
        "v3-zstd.zarr": store,
        "v3-blosc-zstd.zarr": partial(store, compressors=codecs.BloscCodec()),
        "v3-gzip.zarr": partial(store, compressors=codecs.GzipCodec()),
        "v3-shards.zarr": partial(store, shards=(64, 512, 512)),
    }


def time_ours(binary: Path, path: Path) -> tuple[float, float]:
    cell = {"cell_type": "code", "source": CELL % (REPEATS, path), "metadata": {}, "outputs": [], "execution_count": None}
    notebook = path.with_suffix(".ipynb")
    notebook.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
    printed = subprocess.run([binary, "run", notebook, "--device", "cpu"], capture_output=True, text=True, check=True).stdout
    seconds, total = printed.split("timed")[1].split()[:2]
    return float(seconds), float(total)


def time_peer(read: Reader) -> float:
    start = time.perf_counter()
    read()
    return time.perf_counter() - start


def main() -> None:
    binary, *only = sys.argv[1:]
    hdf5plugin.register(force=True)
    z, y, x = np.ogrid[:128, :512, :512]
    values = (1000 + 300 * (np.sin(z / 9) + np.sin(y / 31) + np.sin(x / 17)) + np.random.default_rng(1).integers(0, 16, (128, 512, 512))).astype("u2")
    for name, write in rows().items():
        if only and not any(part in name for part in only):
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            read, ours, peer = write(path, values), [], []
            for _ in range(2):
                ours.append(time_ours(Path(binary).resolve(), path))
                peer += [time_peer(read) for _ in range(REPEATS)]
        seconds, total = min(ours)
        print(f"{name:20} ours {1000 * seconds:6.0f} ms   peer {1000 * min(peer):6.0f} ms   ratio {min(peer) / seconds:4.1f}   right {total == values.sum()}", flush=True)


if __name__ == "__main__":
    main()
