#!/usr/bin/env python3
"""Time order 7 of the SPN equations on the cylinder of 88,249 nodes, as a Python user would solve it.

usage: spn_peers.py gpu|cpu [sources] > peers.json      (needs SciPy, and the method's prototype, spn.py, on PYTHONPATH)

gpu is CuPy's CG alone, on a matrix that is already on the device, with the faster of Jacobi and no preconditioner.
cpu is the prototype's block Jacobi and CG, with its stiffness and mass matrices already assembled.

With "sources" it is the part of a search for a source on 99,501 nodes that array code can do, in CuPy or SciPy: 80 adjoint solves of
order 3 as one block, and the best node. Assembly, the free fit and the photons that correct it are left out, and ours has them.
"""
import json
import sys

import numpy as np
import spn
from cpu_peers import median_ms

ORDER, TISSUE, INDEX = 7, (0.3, 5, 0.9), 1.37


def system(elements):
    return spn.System.make(elements, ORDER, [TISSUE], spn.boundary(ORDER, INDEX, "mean"))


def cpu(elements, b):
    def solve():
        a = system(elements)
        return spn.cg(a, b, spn.block_jacobi(a))

    return median_ms(solve, 3)


def gpu(elements, b):
    import cupy as cp
    from cupyx.scipy import sparse
    from cupyx.scipy.sparse import linalg

    a, b = sparse.csr_matrix(system(elements).matrix()), cp.asarray(b.ravel())

    def solve(preconditioner):
        _, failed = linalg.cg(a, b, M=preconditioner, rtol=1e-8)
        cp.cuda.Device().synchronize()
        assert not failed

    times = [median_ms(lambda m=m: solve(m)) for m in (sparse.diags(1 / a.diagonal(), format="csr"), None)]
    print("with Jacobi and without:", times, file=sys.stderr)
    return min(times)


def sources(device, rings=25):
    if device == "gpu":
        import cupy as m
        from cupyx.scipy import sparse
    else:
        from scipy import sparse
        m = np
    tissue, elements = (0.03, 10, 0.9), spn.FEM(*spn.cylinder_mesh(rings, 10, 20))
    skin, boundary = np.unique(elements.F), spn.boundary(3, INDEX, "mean")
    a = sparse.csr_matrix(spn.System.make(elements, 3, [tissue], boundary, lump=True).matrix())
    loads = np.zeros((elements.n, 2, 80))
    loads[np.random.default_rng(1).choice(skin, 80, replace=False), :, range(80)] = boundary[0]
    b, fluence, jacobi = m.asarray(loads.reshape(-1, 80)), m.asarray(spn.volume(3, *tissue)[2]), 1 / a.diagonal()[:, None]
    truth = int(np.linalg.norm(elements.X - (1, 5, -2), axis=1).argmin())

    def search():
        x, r, p = 0 * b, b, jacobi * b
        along, goal = (r * p).sum(0), 1e-14 * (b * b).sum(0)
        while ((r * r).sum(0) > goal).any():
            q = a @ p
            step = along / (p * q).sum(0)
            x, r = x + step * p, r - step * q
            z = jacobi * r
            before, along = along, (r * z).sum(0)
            p = z + along / before * p
        worth = fluence @ x.reshape(-1, 2, 80)
        assert int((worth @ worth[truth] / m.linalg.norm(worth, axis=1)).argmax()) == truth

    return median_ms(search, 1)


if __name__ == "__main__":
    if sys.argv[2:] == ["sources"]:
        print(json.dumps({"sources": {"100k nodes": sources(sys.argv[1])}}))
    else:
        cylinder = spn.FEM(*spn.cylinder_mesh(24))
        loads = np.outer(cylinder.point((0, 1.5, 0)), spn.volume(ORDER, *TISSUE)[2])
        print(json.dumps({"spn": {"order 7, 88k nodes": {"cpu": cpu, "gpu": gpu}[sys.argv[1]](cylinder, loads)}}))
