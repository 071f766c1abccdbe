#!/usr/bin/env python3
"""Time order 7 of the SPN equations on the cylinder of 88,249 nodes, as a Python user would solve it.

usage: spn_peers.py gpu|cpu > peers.json      (needs SciPy, and the method's prototype, spn.py, on PYTHONPATH)

gpu is CuPy's CG alone, on a matrix that is already on the device, with the faster of Jacobi and no preconditioner.
cpu is the prototype's block Jacobi and CG, with its stiffness and mass matrices already assembled.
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


if __name__ == "__main__":
    cylinder = spn.FEM(*spn.cylinder_mesh(24))
    loads = np.outer(cylinder.point((0, 1.5, 0)), spn.volume(ORDER, *TISSUE)[2])
    print(json.dumps({"spn": {"order 7, 88k nodes": {"cpu": cpu, "gpu": gpu}[sys.argv[1]](cylinder, loads)}}))
