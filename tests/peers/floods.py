#!/usr/bin/env python3
"""Time the watershed, distances and reconstruction beside scikit-image and SciPy, as everyday.py does and with its arguments. The peers stay on the CPU."""

import everyday


def workloads(_gpu: bool) -> tuple[dict[str, str], everyday.Rows]:
    inputs = {
        "v": "ndimage.Gaussian(gpu.Normal(gpu.Float32, 1, 96, 128, 128), 3)",
        "p": "ndimage.Gaussian(gpu.Normal(gpu.Float32, 2, 1500, 1500), 6)",
        "blobs": "v.Greater(0)",
        "cells": "p.Greater(0)",
        "pits": "ndimage.Peaks(v.Neg()).Labels",
        "dips": "ndimage.Peaks(p.Neg()).Labels",
        "cost": "v.Mul(100).Exp()",
        "first": "pits.Equal(1)",
    }
    return inputs, {
        "watershed 3D": ("ndimage.Watershed(v, pits)", "ski.segmentation.watershed(v, pits)"),
        "watershed 2D": ("ndimage.Watershed(p, dips)", "ski.segmentation.watershed(p, dips)"),
        "distance 3D": ("ndimage.Distance(blobs)", "ndi.distance_transform_edt(blobs)"),
        "distance 2D": ("ndimage.Distance(cells)", "ndi.distance_transform_edt(cells)"),
        "geodesic 3D": ("ndimage.Geodesic(cost, first)", "ski.graph.MCP_Geometric(cost).find_costs(np.argwhere(first))[0]"),
        "reconstruct 3D": ("ndimage.Reconstruct(v.Sub(0.02), v, ndimage.ReconstructOptions{Touching: ndimage.Corners})",
                           "ski.morphology.reconstruction(v - 0.02, v)"),
        "peaks 3D": ("ndimage.Peaks(v).Labels", "ski.measure.label(ski.morphology.local_maxima(v))"),
    }


if __name__ == "__main__":
    everyday.main(workloads, peers_on_host=True)
