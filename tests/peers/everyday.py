#!/usr/bin/env python3
"""Time everyday array work, written as people write it in a cell, beside the fastest way to do it in Python.

usage: everyday.py GOPHERSCOPE cuda|cpu OUT.json [PART_OF_A_NAME ...]

On cuda the peers are CuPy, PyTorch and torch.compile; on cpu, NumPy and SciPy. Both sides get the same inputs, and the
mean magnitudes of their results must agree. A ratio is the fastest peer's median time over ours. On cpu, cpu_ms has
our CPU time on all cores together and the peer's, which a busy machine changes less.
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

GO = """
func ahead(a *gpu.Array, axis int) *gpu.Array {
	n := a.Shape()[axis]
	return gpu.Concat(axis, a.Slice(axis, 1, n), a.Slice(axis, n-1, n))
}
func behind(a *gpu.Array, axis int) *gpu.Array {
	return gpu.Concat(axis, a.Slice(axis, 0, 1), a.Slice(axis, 0, a.Shape()[axis]-1))
}
func diffuse(u *gpu.Array, steps int) *gpu.Array {
	for range steps {
		sum := u.Mul(0)
		for axis := range len(u.Shape()) {
			d := ahead(u, axis).Sub(u)
			flux := d.Mul(d.Mul(d).Neg().Exp())
			sum = sum.Add(flux.Sub(behind(flux, axis)))
		}
		u = u.Add(sum.Mul(0.1))
	}
	return u
}
func processorMs() float64 {
	var used syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6
}
func timed(name string, repeats int, f func() *gpu.Array) *gpu.Array {
	var ms, busy []float64
	var result *gpu.Array
	for range repeats {
		gpu.Default().Wait()
		before, start := processorMs(), time.Now()
		result = f().Compute()
		gpu.Default().Wait()
		ms, busy = append(ms, time.Since(start).Seconds()*1000), append(busy, processorMs()-before)
	}
	sort.Float64s(ms[1:])
	report.Value(name, []float64{ms[0], ms[1+(repeats-1)/2], result.Abs().As(gpu.Float64).Mean().Item(), slices.Min(busy)})
	return result
}
"""
PYTHON = """
cut = lambda a, axis, s: a[(slice(None),) * axis + (s,)]
ahead = lambda a, axis: m.concatenate([cut(a, axis, slice(1, None)), cut(a, axis, slice(-1, None))], axis)
behind = lambda a, axis: m.concatenate([cut(a, axis, slice(0, 1)), cut(a, axis, slice(0, -1))], axis)
def diffuse(u, steps):
    for _ in range(steps):
        total = u * 0
        for axis in range(u.ndim):
            d = ahead(u, axis) - u
            flux = d * m.exp(-d * d)
            total = total + flux - behind(flux, axis)
        u = u + total * 0.1
    return u
ball = lambda r: m.asarray(sum(g * g for g in np.mgrid[-r:r + 1, -r:r + 1, -r:r + 1]) <= r * r)
"""


Rows = dict[str, tuple[str, ...]]


def both(go: str, python: str) -> tuple[str, str, str]:
    """A row that NumPy and PyTorch spell alike."""
    return go, python, python


def workloads(gpu: bool) -> tuple[dict[str, str], Rows]:
    """The inputs, as Go; and for each workload its Go, its NumPy or CuPy, and perhaps its PyTorch."""
    z, y, x = (300, 512, 512) if gpu else (75, 256, 256)
    steps, size = 100 if gpu else 5, (z * 3 // 2, y * 3 // 4, x * 3 // 4)
    inputs = {
        "v": f"gpu.Normal(gpu.Float32, 1, {z}, {y}, {x})",
        "w": f"gpu.Normal(gpu.Float32, 2, {z}, {y}, {x})",
        "hu": "v.Mul(500).As(gpu.Int16)",
        "blobs": "ndimage.Gaussian(v, 2).Greater(0.05)",
        "third": f"v.Slice(0, 0, {z // 3})",
        "small": "gpu.Normal(gpu.Float32, 3, 256, 256)",
        "psf": "gpu.Uniform(gpu.Float32, 4, 15, 15, 15)",
        "prime": f"gpu.Normal(gpu.Float32, 5, {z * 20}, 1009).As(gpu.Complex64)",
        "long": f"gpu.Normal(gpu.Float32, 6, 16, {y * x * 4}).As(gpu.Complex64)",
        "double": f"gpu.Normal(gpu.Float64, 7, {z * 10}, 2048).As(gpu.Complex128)",
        "rgb": f"gpu.Uniform(gpu.Float32, 8, {z // 20}, 1080, 1920, 3)",
        "weights": "gpu.FromSlice([]float32{0.3, 0.6, 0.1})",
    }
    return inputs, {
        "chain window": ("hu.Sub(40).As(gpu.Float32).Div(400).Add(0.5).Clamp(0, 1).Mul(255).As(gpu.Uint8)",
                         "(m.clip((hu - 40).astype('f4') / 400 + 0.5, 0, 1) * 255).astype('u1')",
                         "(((hu - 40) / 400 + 0.5).clamp(0, 1) * 255).to(m.uint8)"),
        "chain magnitude": both("v.Mul(v).Add(w.Mul(w)).Sqrt()", "m.sqrt(v * v + w * w)"),
        "chain masked mean": both("v.Abs().Mul(w.Greater(0)).Sum().Div(w.Greater(0).Sum())", "(abs(v) * (w > 0)).sum() / (w > 0).sum()"),
        "chain z-score": both("v.Sub(v.Mean()).Div(v.Std())", "(v - v.mean()) / v.std()"),
        "chain grey": both("rgb.Mul(weights).Sum(3)", "(rgb * weights).sum(3)"),
        "chain diffusion 3D": both("diffuse(v, 1)", "diffuse(v, 1)"),
        "chain diffusion 2D loop": (f"diffuse(small, {steps})", f"diffuse(small, {steps})"),
        "axis sum 0": both("v.Sum(0)", "v.sum(0)"),
        "axis max 1": ("v.Max(1)", "v.max(1)", "v.amax(1)"),
        "axis argmax 2": both("v.ArgMax(2)", "v.argmax(2)"),
        "axis cumsum 2": both("v.CumSum(2)", "v.cumsum(2)"),
        "axis transpose": ("v.Transpose(2, 1, 0).Reshape(-1)", "v.transpose(2, 1, 0).reshape(-1)", "v.permute(2, 1, 0).reshape(-1)"),
        "histogram": ("hu.Histogram(256, -1024, 1024)", "m.histogram(hu, 256, (-1024, 1024))[0]"),
        "percentiles": ("gpu.FromSlice(v.Percentiles(1, 50, 99))", "m.percentile(v, m.asarray([1, 50, 99]))"),
        "gaussian 8": ("ndimage.Gaussian(v, 8)", "ndi.gaussian_filter(v, 8)"),
        "sobel": ("ndimage.Sobel(v, 0)", "ndi.sobel(v, 0)"),
        "median 3": ("ndimage.Median(third, ndimage.Box(3, 3, 3))", "ndi.median_filter(third, 3)"),
        "median 5": ("ndimage.Median(third, ndimage.Box(5, 5, 5))", "ndi.median_filter(third, 5)"),
        "dilate ball 5": ("ndimage.Dilate(blobs, ndimage.Ball(5, 5, 5))", "ndi.binary_dilation(blobs, ball(5))"),
        "erode box 9": ("ndimage.Erode(v, ndimage.Box(9, 9, 9))", "ndi.minimum_filter(v, 9)"),
        "label": ("ndimage.Label(blobs, ndimage.Faces).Labels", "ndi.label(blobs)[0]"),
        "resize linear": (f"ndimage.Resize(v, ndimage.Linear, {size[0]}, {size[1]}, {size[2]})",
                          "ndi.zoom(v, (1.5, 0.75, 0.75), order=1, mode='mirror', grid_mode=True)",
                          f"m.nn.functional.interpolate(v[None, None], {size}, mode='trilinear')"),
        "resize cubic": (f"ndimage.Resize(third, ndimage.Cubic, {round(z // 3 * 1.5)}, {size[1]}, {size[2]})",
                         "ndi.zoom(third, (1.5, 0.75, 0.75), order=3, mode='mirror', grid_mode=True)"),
        "fft real 3D": ("fft.ForwardReal(v)", "fft.rfftn(v)"),
        "fft prime": ("fft.Forward(prime, 1)", "fft.fft(prime)"),
        "fft long": ("fft.Forward(long, 1)", "fft.fft(long)"),
        "fft double": ("fft.Forward(double, 1)", "fft.fft(double)"),
        "fft convolve": ("fft.Convolve(v, psf, fft.Same)", "signal.fftconvolve(v, psf, 'same')"),
    }


def time_ours(binary: Path, device: str, inputs: dict[str, str], rows: Rows, repeats: int, folder: Path) -> dict[str, Any]:
    """For each workload: the first time, the median of the others, the result's mean magnitude, and the least CPU time."""
    cells = [GO] + [f'{name} := {go}\nvolume.Write("{name}.npy", volume.New({name}))' for name, go in inputs.items()]
    cells += [f'timed("{name}", {repeats}, func() *gpu.Array {{ return {row[0]} }});' for name, row in rows.items()]
    (folder / "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
        {"cell_type": "code", "source": c, "metadata": {}, "outputs": [], "execution_count": None} for c in cells]}))
    subprocess.run([binary, "run", "n.ipynb", "--device", device, "--allow-errors", "--results", "r.json"],
                   cwd=folder, stdout=subprocess.DEVNULL, check=False)
    return json.loads((folder / "r.json").read_text())["values"]


def median_ms(run: Callable[[], object], wait: Callable[[], None], repeats: int) -> tuple[float, float]:
    """The median time after the first, and the least CPU time."""
    times: list[float] = []
    busy = []
    while len(times) < 2 or len(times) < repeats and sum(times) < 8000:
        wait()
        before, start = time.process_time(), time.perf_counter()
        run()
        wait()
        times.append((time.perf_counter() - start) * 1e3)
        busy.append((time.process_time() - before) * 1e3)
    return statistics.median(times[1:]), min(busy)


def main(workloads: Callable[[bool], tuple[dict[str, str], Rows]] = workloads, peers_on_host: bool = False) -> None:
    binary, device, out, *only = sys.argv[1:]
    gpu, repeats = device == "cuda", 9 if device == "cuda" else 4
    inputs, rows = workloads(gpu)
    rows = {name: row for name, row in rows.items() if not only or any(part in name for part in only)}
    with tempfile.TemporaryDirectory() as folder:
        ours = time_ours(Path(binary).resolve(), device, inputs, rows, repeats, Path(folder))
        arrays = {name: np.load(f"{folder}/{name}.npy") for name in inputs}
    if gpu := gpu and not peers_on_host:
        import cupy as m
        import torch
        from cupyx.scipy import fft, ndimage, signal
        wait = torch.cuda.synchronize
    else:
        from scipy import fft, ndimage, signal
        m, wait = np, lambda: None
        fft.set_workers(len(os.sched_getaffinity(0))).__enter__()
    eager = {"m": m, "np": np, "ndi": ndimage, "fft": fft, "signal": signal} | {name: m.asarray(a) for name, a in arrays.items()}
    if not gpu:
        import skimage
        eager["ski"] = skimage
    exec(PYTHON, eager)  # noqa: S102 (the text is above)
    if gpu:
        traced = {"m": torch, "np": np} | {name: torch.as_tensor(eager[name], device="cuda") for name in inputs}
        exec(PYTHON, traced)  # noqa: S102
    table = {}
    for name, (_, python, *pytorch) in rows.items():
        variants = {m.__name__: eval("lambda: " + python, eager)}
        if gpu and pytorch:
            variants["torch"] = eval("lambda: " + pytorch[0], traced)
            torch.compiler.reset()  # or it stops compiling after eight rows
            variants["torch.compile"] = torch.compile(variants["torch"])
        times = {peer: median_ms(run, wait, repeats) for peer, run in variants.items()}
        peers = {peer: round(wall, 4) for peer, (wall, _) in times.items()}
        first, ms, got, busy = ours.get(name, (0, float("inf"), 0, float("inf")))
        right = bool(np.isclose(got, float(abs(variants[m.__name__]()).mean(dtype="f8")), rtol=2e-3))
        table[name] = {"ms": round(ms, 4), "first": round(first, 1), "peers": peers, "right": right, "ratio": round(min(peers.values()) / ms, 3)}
        if not gpu:
            table[name]["cpu_ms"] = [round(busy, 1), round(times["numpy"][1], 1)]
        print(f"{name:26}{table[name]}", flush=True)
        Path(out).write_text(json.dumps(table, indent=1))
    print("geometric mean", round(statistics.geometric_mean(max(row["ratio"], 1e-3) for row in table.values()), 2))


if __name__ == "__main__":
    main()
