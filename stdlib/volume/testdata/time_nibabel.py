"""Reads each path on standard input with nibabel, and prints the milliseconds that took and the sum of the values."""

import sys
import time

import nibabel
import numpy as np

for line in sys.stdin:
    start = time.perf_counter()
    values = np.asarray(nibabel.load(line.strip()).dataobj)
    elapsed = time.perf_counter() - start
    print(1000 * elapsed, values.sum(dtype=np.int64), flush=True)
    del values
