#!/usr/bin/env python3
"""Time the start of the frame filter in OpenCV, on the cores that this process may use.

usage: opencv_peer.py > peers.json      (needs OpenCV and SciPy)

The figure is the median wall time in ms of the grey conversion and two Sobels on 32 RGB frames of 1920x1080, into
arrays that are used again: with OpenCV's own threads, and with a frame on each core.
"""
import json
import os
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from cpu_peers import RANDOM, median_ms

CORES = len(os.sched_getaffinity(0))


def gradients(frames):
    grey = np.empty(frames.shape[1:3], np.uint8)
    gx, gy = np.empty((2, *grey.shape), np.int16)
    for frame in frames:
        cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY, grey)
        cv2.Sobel(grey, cv2.CV_16S, 1, 0, gx, borderType=cv2.BORDER_REPLICATE)
        cv2.Sobel(grey, cv2.CV_16S, 0, 1, gy, borderType=cv2.BORDER_REPLICATE)


if __name__ == "__main__":
    video = RANDOM.integers(0, 256, (32, 1080, 1920, 3), np.uint8)
    cv2.setNumThreads(CORES)
    times = {"opencv": median_ms(lambda: gradients(video), 15)}
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(CORES) as pool:
        times["opencv, a frame a core"] = median_ms(lambda: list(pool.map(gradients, np.array_split(video, CORES))), 15)
    print(json.dumps({"opencv": cv2.__version__, "framefilter": times}, indent=1))
