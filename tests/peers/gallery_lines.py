"""The lines of notebooks/gallery in Python, for CuPy, NumPy or PyTorch. gallery.py runs them.

Each method takes a library from array_libraries.py, and returns what is timed. The bodies of its loops are fused where the library can.
"""
import math
from collections.abc import Callable
from types import SimpleNamespace as Arrays
from typing import Any

from array_libraries import Library

Run = Callable[[Arrays], Any]


def deconvolve(lib: Library) -> Run:
    @lib.fuse
    def step(estimate: Any, counts: Any, psf: Any, mirrored: Any, seen: Any) -> Any:
        return estimate * lib.convolve(counts / lib.convolve(estimate, psf).clip(1e-12), mirrored).clip(0) / seen

    def run(x: Arrays) -> Any:
        counts, mirrored = lib.single(x.stack).clip(0), lib.m.flip(x.psf, (0, 1, 2))
        estimate = lib.m.ones_like(counts)
        seen = lib.convolve(estimate, mirrored).clip(1e-3)
        for _ in range(30):
            estimate = step(estimate, counts, x.psf, mirrored, seen)
        return estimate
    return run


def denoise(lib: Library, weight: float = 20) -> Run:
    m = lib.m

    @lib.fuse
    def step(noisy: Any, image: Any, flux: list[Any], inner: list[Any]) -> tuple[Any, list[Any]]:
        slopes = [(m.roll(image, -1, axis) - image) * inner[axis] for axis in range(3)]
        damping = 1 + m.sqrt(sum(slope * slope for slope in slopes)) / (6 * weight)
        flux = [(f - slope / 6) / damping for f, slope in zip(flux, slopes)]
        return noisy - sum(f - m.roll(f, 1, axis) for axis, f in enumerate(flux)), flux

    def run(x: Arrays) -> Any:
        noisy = lib.single(x.noisy)
        image, flux = noisy + 0, [0 * noisy for _ in range(3)]
        inner = [(lib.arange(n) < n - 1).reshape([-1] + [1] * (2 - axis)) for axis, n in enumerate(noisy.shape)]
        for _ in range(50):
            image, flux = step(noisy, image, flux, inner)
        return image
    return run


def vessels(lib: Library, contrast: float = 15) -> Run:
    m = lib.m

    @lib.fuse
    def tube(scan: Any, s: float) -> Any:
        zz, yy, xx, zy, zx, yx = (s * s * lib.gaussian(scan, (s, s, s), order) for order in ((2, 0, 0), (0, 2, 0), (0, 0, 2), (1, 1, 0), (1, 0, 1), (0, 1, 1)))
        mean = (zz + yy + xx) / 3
        a, b, c = zz - mean, yy - mean, xx - mean
        radius = m.sqrt((a * a + b * b + c * c + 2 * (zy * zy + zx * zx + yx * yx)) / 6) + 1e-10
        angle = m.arccos(((a * b * c + 2 * zy * zx * yx - a * yx * yx - b * zx * zx - c * zy * zy) / (2 * radius**3)).clip(-1, 1)) / 3
        low, high = mean + 2 * radius * m.cos(angle + 2 * math.pi / 3), mean + 2 * radius * m.cos(angle)
        middle = 3 * mean - low - high
        rounded, long, strong = middle * middle / (low * low), high * high / abs(low * middle), (low * low + middle * middle + high * high) / contrast**2
        return m.where(middle >= -abs(high), 0, (1 - m.exp(-2 * rounded)) * m.exp(-2 * long) * (1 - m.exp(-strong / 2)))

    return lambda x: m.maximum(m.maximum(tube(x.scan, 1), tube(x.scan, 1.5)), tube(x.scan, 2.5))


def rigid(lib: Library) -> Run:
    m = lib.m

    @lib.fuse
    def pull(pose: Any, places: Any, f: Any, moving: Any, jacobian: Any) -> Any:
        moved = lib.sample(moving, lib.single(pose[:3, :3] @ places + pose[:3, 3:]))
        return (jacobian * m.where(moved != 0, moved - f, 0)).sum(1)

    def run(x: Arrays) -> Any:
        pose = one = lib.put([[float(i == j) for i in range(4)] for j in range(4)])
        for k in (8, 4, 2):
            f, moving = lib.gaussian(lib.single(x.a), (k / 2,) * 3)[::k, ::k, ::k], lib.gaussian(lib.single(x.b), (k / 2,) * 3)
            places, g = k * lib.double(lib.indices(f.shape)).reshape(3, -1), lib.double(m.stack(m.gradient(f))).reshape(3, -1) / k
            jacobian = m.concatenate([m.roll(places, -1, 0) * m.roll(g, 1, 0) - m.roll(places, 1, 0) * m.roll(g, -1, 0), g])
            normal, f = jacobian @ jacobian.T, f.reshape(-1)
            for _ in range(15):
                p = m.linalg.solve(normal, pull(pose, places, f, moving, jacobian)).tolist()
                twist = lib.put([[0, -p[2], p[1], p[3]], [p[2], 0, -p[0], p[4]], [-p[1], p[0], 0, p[5]], [0, 0, 0, 0]])
                pose = pose @ m.linalg.solve(one + twist / 2, one - twist / 2)
        return pose
    return run


def demons(lib: Library) -> Run:
    m = lib.m

    @lib.fuse
    def step(field: Any, places: Any, fixed: Any, moving: Any, slope: Any, steepness: Any) -> Any:
        moved = lib.sample(moving, places + field)
        gap = m.where(moved != 0, fixed - moved, 0)
        return lib.gaussian(field + slope * (gap / (steepness + gap * gap)), (0, 1.5, 1.5, 1.5))

    def run(x: Arrays) -> Any:
        places, slope = lib.indices(x.a.shape), m.stack(m.gradient(x.a))
        field, steepness = 0 * places, (slope * slope).sum(0) + 1e-20
        for _ in range(50):
            field = step(field, places, x.a, x.b, slope, steepness)
        return places + field
    return run


def projectors(lib: Library) -> tuple[Callable[[Any, int], Any], Callable[[Any], Any]]:
    m = lib.m
    shadow = lib.fuse(lambda image, angle: lib.rotate(image, angle).sum(0))
    smear = lib.fuse(lambda image, view, angle: image + lib.rotate(m.broadcast_to(view, image.shape), angle))

    def project(image: Any, views: int) -> Any:
        return m.stack([shadow(image, angle) for angle in lib.numbers([-180 * k / views for k in range(views)])])

    def back(sinogram: Any) -> Any:
        views, n = sinogram.shape
        places = lib.indices((n, n))
        image = 0 * places[0]
        for view, angle in zip(sinogram, lib.numbers([180 * k / views for k in range(views)])):
            image = smear(image, view, angle)
        return image * (((2 * places - (n - 1)) ** 2).sum(0) <= (n - 1) ** 2) / views
    return project, back


def fbp(lib: Library) -> Run:
    _, back = projectors(lib)

    def run(x: Arrays) -> Any:
        i = lib.arange(2 * x.sinogram.shape[1] - 1) - (x.sinogram.shape[1] - 1)
        return math.pi * back(lib.convolve(x.sinogram, lib.m.where(i == 0, 0.25, -(i % 2) / (math.pi * i + (i == 0)) ** 2)[None]))
    return run


def sirt(lib: Library) -> Run:
    (project, back), start = projectors(lib), fbp(lib)

    def run(x: Arrays) -> Any:
        image, lengths = start(x), project(back(0 * x.sinogram + 1), len(x.sinogram)).clip(1)
        for _ in range(20):
            image = (image + back((x.sinogram - project(image, len(x.sinogram))) / lengths)).clip(0)
        return image
    return run


def sensing(lib: Library, weight: float = 0.002, pull: float = 0.05) -> Run:
    m, fft = lib.m, lib.fft

    @lib.fuse
    def step(image: Any, debts: Any, samples: Any, diagonal: Any, limit: Any) -> tuple[Any, Any]:
        wanted = m.stack([m.roll(image, -1, axis) - image for axis in (0, 1)]) + debts
        share = limit / m.maximum(m.sqrt((wanted.real**2 + wanted.imag**2).sum(0)), limit)
        flux = wanted * (1 - 2 * share)
        return fft.ifftn((samples + pull * fft.fftn(sum(m.roll(flux[axis], 1, axis) - flux[axis] for axis in (0, 1)))) / diagonal), wanted * share

    def run(x: Arrays) -> Any:
        samples = fft.ifftshift(lib.single(x.kspace.real) + 1j * lib.single(x.kspace.imag))
        image, waves = fft.ifftn(samples), 2 - 2 * m.cos(2 * math.pi / len(samples) * lib.arange(len(samples)))
        diagonal, limit, debts = lib.single(samples != 0) + 1e-6 + pull * (waves + waves[:, None]), weight / pull * abs(image).max(), 0 * m.stack([image, image])
        for _ in range(60):
            image, debts = step(image, debts, samples, diagonal, limit)
        return abs(fft.fftshift(image))
    return run
