#!/usr/bin/env python3
"""Time the methods of notebooks/gallery beside Python, and give the error of each.

usage: gallery.py GOPHERSCOPE cuda|cpu [--small] [--peers PEER,...] [PART_OF_A_NAME ...]

The peers are `libraries` (scikit-image or SimpleITK; the default on cpu), `arrays` (the notebook's lines in CuPy, or on cpu in NumPy)
and `torch` (those under torch.compile). The last two are the default on cuda.

Our side is the notebooks' own cells. All get the phantom that the notebook makes, and are judged against its truth by one function. A first run
includes all compiling. The status is 1 if an error of ours is more than a tenth above a peer's, or if the same lines in Python are so far off ours.
With --small the sizes are those of a test, and the times mean nothing.
"""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace as Arrays
from typing import Any

import everyday
import gallery_lines
import numpy as np
from array_libraries import Library, Torch


def relative(result: np.ndarray, x: Arrays) -> float:
    return float(np.linalg.norm(result - x.truth) / np.linalg.norm(x.truth))


def missed(result: np.ndarray, x: Arrays) -> float:
    """One less the Dice with the truth, where as many voxels are taken as it has."""
    return float(1 - x.truth[result > np.quantile(result, 1 - x.truth.mean())].mean())


def at_corners(pose: np.ndarray, x: Arrays) -> float:
    corners = np.vstack([np.indices((2, 2, 2)).reshape(3, 8) * len(x.a), np.ones(8)])
    return float(np.linalg.norm((pose - x.truth) @ corners, axis=0).max())


def displaced(places: np.ndarray, x: Arrays) -> float:
    return float(np.median(np.linalg.norm(places - x.truth, axis=0)))


@dataclass
class Row:
    notebook: str
    sizes: tuple[str, str]  # parameters: the usual and the small
    arrays: dict[str, str]  # the inputs and the truth, as Go
    ours: str
    error: Callable[[np.ndarray, Arrays], float] = relative


# An odd size puts scikit-image's axis of rotation where ours is.
SINOGRAM = {"sinogram": "sinogram", "truth": "phantom.Head(size)"}
PAIR = {"a": "a.Data", "b": "b.Data", "truth": "truth"}
ROWS = {
    "deconvolve": Row(
        "deconvolve", ("size=128", "size=40"), {"stack": "stack.Data", "psf": "spread / spread.Sum()", "truth": "beads"}, "deconvolve(stack, psf, 30)"),
    "denoise": Row("denoise", ("size=128", "size=40"), {"noisy": "noisy.Data", "truth": "truth.Data"}, "denoise(noisy, 20, 50)"),
    "vessels": Row("vessels", ("size=128", "size=40"), {"scan": "scan.Data", "truth": "coil"}, "vesselness(scan, []float64{1, 1.5, 2.5}, 15)", missed),
    "rigid": Row("register-rigid", ("size=128", "size=48"), PAIR, "rigid(a, b, 15)", at_corners),
    "demons": Row("register-demons", ("size=96", "size=48"), PAIR, "demons(a, b, 1.5, 50)", displaced),
    "fbp": Row("reconstruct-ct", ("size=511 views=360 iterations=10", "size=95 views=48 iterations=20"), SINOGRAM, "fbp(sinogram)"),
    "sirt": Row("reconstruct-ct", ("size=255 views=60 iterations=20", "size=95 views=48 iterations=20"), SINOGRAM, "sirt(sinogram, fbp(sinogram), 20)"),
    "sensing": Row("reconstruct-mri", ("size=512", "size=128"), {"kspace": "kspace", "truth": "truth"}, "reconstruct(kspace, 0.002, 60).Abs()"),
}


def run_ours(o: argparse.Namespace, row: Row, folder: Path) -> tuple[list[float], Arrays]:
    """Return what everyday.py's timed records, and the arrays with our result among them."""
    subprocess.run([o.binary, "examples", "."], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    notebook = json.loads((folder / "gallery" / f"{row.notebook}.ipynb").read_text())

    def run(keep: Callable[[dict[str, Any]], bool], more: list[str], *words: str) -> None:
        cells = [cell for cell in notebook["cells"] if keep(cell)] + [
            {"cell_type": "code", "id": f"peer{i}", "source": cell, "metadata": {}, "outputs": [], "execution_count": None} for i, cell in enumerate(more)]
        (folder / "n.ipynb").write_text(json.dumps(notebook | {"cells": cells}))
        subprocess.run([o.binary, "run", "n.ipynb", "--device", o.device, *words], cwd=folder, stdout=subprocess.DEVNULL, check=True)

    save = 'volume.Write("{}.npy", volume.New({}))'.format
    run(lambda cell: cell["id"] != "cover", [save(*named) for named in row.arrays.items()], *(f"--parameter={p}" for p in row.sizes[o.small].split()))
    # A new process, with the notebook's functions alone, has compiled nothing yet.
    run(lambda cell: cell["id"] == "method",
        [everyday.GO] + [f'{name} := volume.Read("{name}.npy").Data.Compute()' for name in row.arrays] +
        [save("ours", f'timed("ours", {o.repeats}, func() *gpu.Array {{ return {row.ours} }})')], "--results", "r.json")
    return json.loads((folder / "r.json").read_text())["values"]["ours"], Arrays(**{name: np.load(folder / f"{name}.npy") for name in [*row.arrays, "ours"]})


def peer_of(o: argparse.Namespace, kind: str, name: str) -> tuple[str, Library, gallery_lines.Run]:
    """Return a peer's name, what holds its arrays, and its method."""
    if kind == "libraries" and name != "sensing":  # which neither library has
        import gallery_libraries
        return "SimpleITK" if name in ("rigid", "demons") else "scikit-image", Library("cpu"), getattr(gallery_libraries, name)
    lib = (Torch if kind == "torch" else Library)(o.device)
    return lib.name, lib, getattr(gallery_lines, name)(lib)


def compare(o: argparse.Namespace, name: str, row: Row) -> tuple[bool, float]:
    """Print a row for each peer, and return whether the errors agree, and the fastest peer's time over ours."""
    with tempfile.TemporaryDirectory() as folder:
        (first, ms, _, busy), x = run_ours(o, row, Path(folder))
    ours, agree, ratios = row.error(x.ours, x), True, []
    for kind in o.peers:
        peer, lib, method = peer_of(o, kind, name)
        inputs = Arrays(**{name: lib.put(a) for name, a in vars(x).items()})
        start = time.perf_counter()
        result = lib.get(method(inputs))
        peer_first, theirs = 1e3 * (time.perf_counter() - start), row.error(result, x)
        agree = agree and ours <= 1.1 * theirs and (kind == "libraries" or theirs <= 1.1 * ours)
        peer_ms, peer_busy = (peer_first, 0) if o.small else everyday.median_ms(lambda f=method, x=inputs: f(x), lib.wait, o.repeats)
        ratios.append(peer_ms / ms)
        print(f"{name:11}{ms:8.1f} ms, {peer} {peer_ms:.1f}: ratio {peer_ms / ms:.2f}; first {first:.0f} and {peer_first:.0f}; "
              f"CPU ms {busy:.0f} and {peer_busy:.0f}; errors {ours:.4f} and {theirs:.4f}", flush=True)
    return agree, min(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("only", nargs="*")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--peers", type=lambda text: text.split(","))
    o = parser.parse_intermixed_args()
    o.peers, o.repeats = o.peers or (["libraries"] if o.device == "cpu" else ["arrays", "torch"]), 2 if o.small else 4
    os.environ.update(CUDA_CACHE_DISABLE="1", TORCHINDUCTOR_FORCE_DISABLE_CACHES="1")
    agree, ratios = zip(*(compare(o, name, row) for name, row in ROWS.items() if not o.only or any(part in name for part in o.only)))
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")
    sys.exit(not all(agree))


if __name__ == "__main__":
    main()
