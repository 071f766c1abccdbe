#!/usr/bin/env python3
"""Time what a Python user without a GPU would run instead of gopherscope, on the cores that this process may use.

usage: cpu_peers.py [WORKLOAD ...] > peers.json      (needs SciPy)

Each figure is the median wall time in ms, after warm-up. The workloads levelset and arfi need Numba, and the NumPy
prototype of the method, levelset_proto.py or arfi_proto.py, on PYTHONPATH.
"""
import json
import os
import statistics
import sys
import time

import numpy as np
import scipy
import scipy.fft
import scipy.ndimage
import scipy.sparse
import scipy.sparse.linalg

FFT_CASES = {"512 x40000": ((40000, 512), (1,)), "1000 x20000": ((20000, 1000), (1,)),
             "1024^2 x16": ((16, 1024, 1024), (1, 2)), "256^3": ((256, 256, 256), (0, 1, 2))}
RANDOM = np.random.default_rng(1)


def median_ms(run, repeats=5):
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1e3)
    return round(statistics.median(times[1:]), 3)


def grid_matrix(n):
    """The 15-point graph Laplacian of an n^3 tetrahedral grid, plus 0.01 I."""
    up, same = scipy.sparse.eye(n, k=1), scipy.sparse.eye(n)
    kron = scipy.sparse.kron
    steps = [(a, b, c) for a in (same, up) for b in (same, up) for c in (same, up)][1:]
    edges = sum(kron(kron(a, b), c, format="csr") for a, b, c in steps)
    edges = (edges + edges.T).tocsr()
    edges.eliminate_zeros()
    return (scipy.sparse.diags(np.ravel(edges.sum(1)) + 0.01) - edges).tocsr()


def gaussian():
    """Gaussian of sigma 2 on 256^3 float32."""
    x = RANDOM.standard_normal((256, 256, 256), dtype=np.float32)
    return {"scipy": median_ms(lambda: scipy.ndimage.gaussian_filter(x, 2))}


def fft():
    """Forward complex64 transforms on every core."""
    times, workers = {}, len(os.sched_getaffinity(0))
    for name, (shape, axes) in FFT_CASES.items():
        x = RANDOM.standard_normal((*shape, 2), dtype=np.float32).view(np.complex64)[..., 0]
        times[name] = median_ms(lambda x=x, axes=axes: scipy.fft.fftn(x, axes=axes, workers=workers))
    return times


def cg():
    """Jacobi-preconditioned CG on grid_matrix(n) to a relative residual of 1e-8."""
    times = {}
    for n, repeats in ((36, 5), (100, 1)):
        a = grid_matrix(n)
        b, jacobi = RANDOM.random(a.shape[0]), scipy.sparse.diags(1 / a.diagonal(), format="csr")
        times[f"n={n}"] = median_ms(lambda a=a, b=b, m=jacobi: scipy.sparse.linalg.cg(a, b, M=m, rtol=1e-8), repeats)
    return times


def levelset():
    """One iteration on the phantom at 256^3: means, step with linear derivatives and hard weights, distances."""
    import levelset_proto as proto

    image, _ = proto.phantom(256, 20)
    fields = [proto.reinit(p, 4, "sub") for p in proto.init(image, 2, "otsu")]

    def iterate():
        means, _ = proto.means(image, fields, np.zeros(4, np.float32), "keep")
        fields[:] = [proto.reinit(p, 4, "sub") for p in proto.step(image, fields, means, 1000, 0.00025, "linear", hard=True)]

    return {"prototype": median_ms(iterate, 3)}


def arfi():
    """Tracking in all 47 windows, and the whole chain, for 100 boxes: ten times the time of 10, since the prototype takes one at a time."""
    import arfi_proto as proto

    wave = proto.wave(1e4)
    boxes = [proto.noisy(proto.simulate(wave, seed), 30, seed) for seed in range(10)]

    def shifts(starts):
        return [proto.xcorr(proto.analytic(box.astype(np.float32)), starts) for box in boxes]

    return {"": 10 * median_ms(lambda: shifts(proto.STARTS), 3),
            "image": 10 * median_ms(lambda: [proto.young(d, "vel") for d in shifts(proto.BOX)], 3)}


def weighting():
    """w * exp(-hu^2 / 800) on two float32 volumes of 512^3."""
    hu, w = 100 * RANDOM.random((512,) * 3, np.float32), RANDOM.random((512,) * 3, np.float32)
    return {"numpy": median_ms(lambda: w * np.exp(-hu * hu / 800), 3)}


def stencil():
    """The 7-point Laplacian of a float32 volume of 512^3, with the faces repeated."""
    def laplacian(a):
        p = np.pad(a, 1, "edge")
        return (p[1:-1, 1:-1, 2:] + p[1:-1, 1:-1, :-2] + p[1:-1, 2:, 1:-1] + p[1:-1, :-2, 1:-1]
                + p[2:, 1:-1, 1:-1] + p[:-2, 1:-1, 1:-1] - 6 * a)

    phi = RANDOM.random((512,) * 3, np.float32)
    return {"numpy": median_ms(lambda: laplacian(phi), 3)}


if __name__ == "__main__":
    workloads = {f.__name__: f for f in (gaussian, fft, cg, levelset, arfi, stencil)} | {"map": weighting}
    results = {"scipy": scipy.__version__} | {name: workloads[name]() for name in sys.argv[1:] or ("gaussian", "fft", "cg")}
    print(json.dumps(results, indent=1))
