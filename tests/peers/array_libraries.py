"""What NumPy, CuPy and PyTorch spell differently, so that a peer's lines are written once."""
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class Library:
    """NumPy and SciPy on the CPU, or CuPy on cuda."""

    def __init__(self, device: str) -> None:
        if device == "cuda":
            import cupy as m
            from cupyx.scipy import fft, ndimage, signal
            self.wait: Callable[[], None] = m.cuda.Device().synchronize
        else:
            from scipy import fft, ndimage, signal
            m, self.wait = np, lambda: None
            self.workers = fft.set_workers(len(os.sched_getaffinity(0)))
            self.workers.__enter__()
        self.name, self.m, self.fft, self.ndimage, self.signal = m.__name__, m, fft, ndimage, signal

    def fuse(self, f: Callable[..., Any]) -> Callable[..., Any]:
        return f

    def put(self, a: Any) -> Any:
        return self.m.asarray(a)

    def get(self, a: Any) -> np.ndarray:
        return a if self.m is np else a.get()

    def numbers(self, values: list[float]) -> Any:
        """Return values in a form that a fused function takes, one by one, without compiling again."""
        return values

    def single(self, a: Any) -> Any:
        return a.astype("f4", copy=False)

    def double(self, a: Any) -> Any:
        return a.astype("f8")

    def arange(self, n: int) -> Any:
        return self.m.arange(n, dtype="f4")

    def indices(self, shape: Sequence[int]) -> Any:
        return self.m.stack(self.m.meshgrid(*map(self.arange, shape), indexing="ij"))

    def convolve(self, a: Any, kernel: Any) -> Any:
        return self.signal.fftconvolve(a, kernel, "same")

    def gaussian(self, a: Any, sigmas: Sequence[float], orders: Sequence[int] = ()) -> Any:
        return self.ndimage.gaussian_filter(a, sigmas, orders or 0)

    def sample(self, a: Any, places: Any) -> Any:
        """Interpolate linearly, with 0 outside."""
        return self.ndimage.map_coordinates(a, places, order=1)

    def rotate(self, a: Any, degrees: Any) -> Any:
        return self.ndimage.rotate(a, degrees, reshape=False, order=1)


class Torch(Library):
    """PyTorch, with torch.compile."""

    def __init__(self, device: str) -> None:
        import torch
        torch.compiler.reset()
        self.name, self.m, self.fft, self.device = "torch.compile", torch, torch.fft, device
        self.wait = torch.cuda.synchronize if device == "cuda" else lambda: None

    def fuse(self, f: Callable[..., Any]) -> Callable[..., Any]:
        return self.m.compile(f, dynamic=False)

    def put(self, a: Any) -> Any:
        return self.m.as_tensor(np.asarray(a), device=self.device)

    def get(self, a: Any) -> np.ndarray:
        return a.cpu().numpy()

    def numbers(self, values: list[float]) -> Any:
        return self.put(values)

    def single(self, a: Any) -> Any:
        return a.float()

    def double(self, a: Any) -> Any:
        return a.double()

    def arange(self, n: int) -> Any:
        return self.m.arange(n, dtype=self.m.float32, device=self.device)

    def convolve(self, a: Any, kernel: Any) -> Any:
        axes = [axis for axis, n in enumerate(kernel.shape) if n > 1]
        lengths = [smooth(a.shape[axis] + kernel.shape[axis] - 1) for axis in axes]
        full = self.fft.irfftn(self.fft.rfftn(a, lengths, axes) * self.fft.rfftn(kernel, lengths, axes), lengths, axes)
        return full[tuple(slice((k - 1) // 2, (k - 1) // 2 + n) for n, k in zip(a.shape, kernel.shape))]

    def gaussian(self, a: Any, sigmas: Sequence[float], orders: Sequence[int] = ()) -> Any:
        """Sums of shifted slices, which fuse."""
        for axis, (s, order) in enumerate(zip(sigmas, orders or [0] * a.ndim)):
            if s > 0:
                r, n = int(4 * s + 0.5), a.shape[axis]
                padded = self.m.cat([a.narrow(axis, 0, r).flip(axis), a, a.narrow(axis, n - r, r).flip(axis)], axis)
                bell = [math.exp(-k * k / (2 * s * s)) for k in range(-r, r + 1)]
                weights = [w / sum(bell) * (1, k / s**2, (k * k - s * s) / s**4)[order] for k, w in enumerate(bell, -r)]
                a = sum(w * padded.narrow(axis, k, n) for k, w in enumerate(weights))
        return a

    def sample(self, a: Any, places: Any) -> Any:
        grid = self.m.stack([2 * p / (n - 1) - 1 for p, n in zip(places, a.shape)][::-1], -1)
        values = self.m.nn.functional.grid_sample(a[None, None], grid.reshape([1] * a.ndim + [-1, a.ndim]), align_corners=True)
        return values.reshape(places.shape[1:]) * (abs(grid) <= 1).all(-1)

    def rotate(self, a: Any, degrees: Any) -> Any:
        middle, angle = (len(a) - 1) / 2, self.m.deg2rad(degrees).float()
        y, x = self.indices(a.shape) - middle
        return self.sample(a, middle + self.m.stack([angle.cos() * y + angle.sin() * x, angle.cos() * x - angle.sin() * y]))


def smooth(n: int) -> int:
    """Return the first length from n on with no prime factor above 5."""
    while 30**30 % n:
        n += 1
    return n
