#!/usr/bin/env python3
"""A simulated user marks organs, one at a time: each click goes to the deepest point of what is still wrong.

usage: clicks.py SCAN LABELS LABEL,LABEL,... [GOPHERSCOPE]
On the public volumes/abdomen_ct_3mm.nii.gz use 1,2,3,5: the spleen, the kidneys and the liver.
It prints the mean Dice after 5, 10 and 20 clicks, for scikit-image's watershed and for the recipe segment-organ.
"""
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from skimage.segmentation import watershed

COUNTS = 5, 10, 20
Seeds = list[tuple[Any, ...]]
Segment = Callable[[Seeds], np.ndarray]


def read(path: str) -> np.ndarray:
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


def dice_by_click(segment: Segment, truth: np.ndarray, spacing: tuple[float, ...]) -> list[float]:
    seeds: Seeds = []
    mask, scores = np.zeros_like(truth), []
    for _ in range(max(COUNTS)):
        depths = [ndimage.distance_transform_edt(np.pad(wrong, 1), spacing)[1:-1, 1:-1, 1:-1] for wrong in (mask & ~truth, truth & ~mask)]
        label = int(depths[1].max() >= depths[0].max())
        seeds.append((label, *np.unravel_index(depths[label].argmax(), truth.shape)))
        mask = segment(seeds)
        scores.append(2 * (mask & truth).sum() / (mask.sum() + truth.sum()))
    return [scores[n - 1] for n in COUNTS]


def by_watershed(scan: str) -> Segment:
    edges = ndimage.gaussian_gradient_magnitude(read(scan).astype("f4"), 0.7)

    def segment(seeds: Seeds) -> np.ndarray:
        markers = np.zeros(edges.shape, int)
        markers[:, [0, -1]] = markers[:, :, [0, -1]] = 1
        for label, *index in seeds:
            markers[tuple(index)] = label + 1
        return watershed(edges, markers) == 2
    return segment


def by_recipe(binary: str, scan: str) -> Segment:
    def segment(seeds: Seeds) -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(f"{folder}/seeds.csv", seeds, "%d", ",", header="label,z,y,x", comments="")
            subprocess.run([Path(binary).resolve(), "run", "segment-organ", "-p", f"input={Path(scan).resolve()}", "-p", "seeds=seeds.csv",
                            "-p", "output=organ.nii"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
            return read(f"{folder}/organ.nii") == 1
    return segment


def mean_dice(segment: Segment, labels: str, organs: list[int]) -> np.ndarray:
    truth, spacing = read(labels), sitk.ReadImage(labels).GetSpacing()[::-1]
    return np.mean([dice_by_click(segment, truth == organ, spacing) for organ in organs], 0).round(3)


if __name__ == "__main__":
    scan, labels, chosen, *binary = sys.argv[1:]
    organs = [int(label) for label in chosen.split(",")]
    print("watershed", mean_dice(by_watershed(scan), labels, organs))
    if binary:
        print("segment-organ", mean_dice(by_recipe(binary[0], scan), labels, organs))
