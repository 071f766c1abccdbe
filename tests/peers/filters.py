#!/usr/bin/env python3
"""Time the filters, footprints and types of package ndimage that everyday.py lacks, in the same way and with the same arguments."""

import everyday


def workloads(gpu: bool) -> tuple[dict[str, str], everyday.Rows]:
    z, y, x = (151, 511, 513) if gpu else (37, 127, 257)
    h, w = (4001, 6001) if gpu else (1001, 1501)
    inputs = {
        "v": f"gpu.Normal(gpu.Float32, 1, {z}, {y}, {x})",
        "hu": "v.Mul(500).As(gpu.Int16)",
        "blobs": "ndimage.Gaussian(v, 4).Greater(-0.02)",
        "p": f"gpu.Normal(gpu.Float32, 2, {h}, {w})",
        "grey": "p.Mul(30).Add(128).As(gpu.Uint8)",
        "cells": "ndimage.Gaussian(p, 12).Greater(0)",
        "k": "gpu.Uniform(gpu.Float32, 3, 5, 5, 5)",
        "tilt": "gpu.FromSlice([][]float64{{0.9, 0.1, 0}, {-0.1, 0.9, 0.2}, {0, -0.2, 0.9}})",
    }
    return inputs, {
        "convolve 5": ("ndimage.Convolve(v, k)", "ndi.convolve(v, k)"),
        "uniform 15": ("ndimage.Uniform(v, 15)", "ndi.uniform_filter(v, 15)"),
        "gradient magnitude": ("ndimage.GradientMagnitude(v, 2)", "ndi.gaussian_gradient_magnitude(v, 2)"),
        "laplace": ("ndimage.Laplace(v)", "ndi.laplace(v)"),
        "median int16 ball 2": ("ndimage.Median(hu, ndimage.Ball(2))", "ndi.median_filter(hu, footprint=ball(2))"),
        "median uint8 7": ("ndimage.Median(grey, ndimage.Box(7))", "ndi.median_filter(grey, 7)"),
        "median 2D 15": ("ndimage.Median(p, ndimage.Box(15))", "ndi.median_filter(p, 15)"),
        "percentile 2D 9": ("ndimage.Percentile(p, ndimage.Box(9), 20)", "ndi.percentile_filter(p, 20, 9)"),
        "erode box 3": ("ndimage.Erode(v, ndimage.Box(3))", "ndi.minimum_filter(v, 3)"),
        "erode box 31": ("ndimage.Erode(v, ndimage.Box(31))", "ndi.minimum_filter(v, 31)"),
        "erode box 101": ("ndimage.Erode(v, ndimage.Box(101))", "ndi.minimum_filter(v, 101)"),
        "erode grey ball 4": ("ndimage.Erode(v, ndimage.Ball(4))", "ndi.grey_erosion(v, footprint=ball(4))"),
        "dilate ball 1": ("ndimage.Dilate(blobs, ndimage.Ball(1))", "ndi.binary_dilation(blobs)"),
        "top hat uint8 51": ("ndimage.WhiteTopHat(grey, ndimage.Box(51))", "ndi.white_tophat(grey, 51)"),
        "label 2D corners": ("ndimage.Label(cells, ndimage.Corners).Labels", "ndi.label(cells, np.ones((3, 3)))[0]"),
        "fill holes": ("ndimage.FillHoles(blobs)", "ndi.binary_fill_holes(blobs)"),
        "distance 3D": ("ndimage.Distance(blobs)", "ndi.distance_transform_edt(blobs)"),
        "distance 2D": ("ndimage.Distance(cells)", "ndi.distance_transform_edt(cells)"),
        "affine linear": ("ndimage.Affine(v, ndimage.Linear, tilt)", "ndi.affine_transform(v, tilt, order=1)"),
        "rotate cubic": ("ndimage.Rotate(p, ndimage.Cubic, 30)", "ndi.rotate(p, 30, reshape=False)"),
    }


if __name__ == "__main__":
    everyday.main(workloads)
