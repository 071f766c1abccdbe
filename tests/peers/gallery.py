#!/usr/bin/env python3
"""Time the methods of notebooks/gallery on the CPU, beside scikit-image, SimpleITK or NumPy, and give the error of each.

usage: gallery.py GOPHERSCOPE [--small] [PART_OF_A_NAME ...]

Our side is the notebooks' own cells. Both sides get the phantom that the notebook makes, and are judged against its truth by one function.
The status is 1 if an error of ours is more than a tenth above the peer's. With --small the sizes are those of a test, and the times mean nothing.
"""
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import everyday
import numpy as np
import SimpleITK as sitk
from scipy import fft
from skimage import filters, restoration, transform

GALLERY = Path(__file__).resolve().parents[2] / "notebooks" / "gallery"
Arrays = SimpleNamespace


def relative(result: np.ndarray, x: Arrays) -> float:
    return float(np.linalg.norm(result - x.truth) / np.linalg.norm(x.truth))


def missed(result: np.ndarray, x: Arrays) -> float:
    """One less the Dice with the truth, where as many voxels are taken as it has."""
    return float(1 - x.truth[result > np.quantile(result, 1 - x.truth.mean())].mean())


def at_corners(pose: np.ndarray, x: Arrays) -> float:
    corners = np.vstack([np.indices((2, 2, 2)).reshape(3, 8) * len(x.a), np.ones(8)])
    return float(np.linalg.norm((pose - x.truth) @ corners, axis=0).max())


def displaced(places: np.ndarray, x: Arrays) -> float:
    return float(np.median(np.linalg.norm(places - x.truth, axis=0)))


def rigid(x: Arrays) -> np.ndarray:
    fixed, moving = (sitk.GetImageFromArray(a.astype("f4")) for a in (x.a, x.b))
    motion, method = sitk.Euler3DTransform([(len(x.a) - 1) / 2] * 3), sitk.ImageRegistrationMethod()
    method.SetMetricAsMeanSquares()
    method.SetOptimizerAsRegularStepGradientDescent(2, 0.01, 200, gradientMagnitudeTolerance=1e-8)
    method.SetOptimizerScalesFromPhysicalShift()
    method.SetShrinkFactorsPerLevel([8, 4, 2])
    method.SetSmoothingSigmasPerLevel([4, 2, 1])
    method.SetInitialTransform(motion)
    method.Execute(fixed, moving)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(motion.GetMatrix(), (3, 3))[::-1, ::-1], motion.TransformPoint((0, 0, 0))[::-1]
    return pose


def demons(x: Arrays) -> np.ndarray:
    method = sitk.DemonsRegistrationFilter()
    method.SetNumberOfIterations(50)
    method.SetStandardDeviations(1.5)
    method.SetIntensityDifferenceThreshold(0)
    method.SetMaximumRMSError(0)
    field = sitk.GetArrayFromImage(method.Execute(sitk.GetImageFromArray(x.a), sitk.GetImageFromArray(x.b)))
    return np.indices(x.a.shape) + np.moveaxis(field, 3, 0)[::-1]


def angles(x: Arrays) -> np.ndarray:
    return np.linspace(0, 180, len(x.sinogram), endpoint=False)


def fbp(x: Arrays) -> np.ndarray:
    return transform.iradon(x.sinogram.T, angles(x))


def sirt(x: Arrays) -> np.ndarray:
    """The notebook's iteration, on scikit-image's projectors."""
    def back(sinogram: np.ndarray) -> np.ndarray:
        return transform.iradon(sinogram, angles(x), filter_name=None) * 2 / np.pi

    image, lengths = fbp(x), np.maximum(transform.radon(back(np.ones_like(x.sinogram.T)), angles(x)), 1)
    for _ in range(20):
        image = np.maximum(image + back((x.sinogram.T - transform.radon(image, angles(x))) / lengths), 0)
    return image


def sensing(x: Arrays, weight: float = 0.002, pull: float = 0.05) -> np.ndarray:
    """The notebook's iteration, in NumPy with SciPy's FFT."""
    samples = fft.ifftshift(x.kspace).astype("c8")
    image, waves = fft.ifftn(samples), 2 - 2 * np.cos(2 * np.pi * fft.fftfreq(len(samples)))
    diagonal = ((samples != 0) + 1e-6 + pull * (waves + waves[:, None])).astype("f4")
    limit, debts = weight / pull * abs(image).max(), np.zeros((2, *samples.shape), "c8")
    for _ in range(60):
        wanted = np.stack([np.roll(image, -1, axis) - image for axis in (0, 1)]) + debts
        share = limit / np.maximum(np.sqrt((wanted.real**2 + wanted.imag**2).sum(0)), limit)
        debts, flux = wanted * share, wanted * (1 - 2 * share)
        image = fft.ifftn((samples + pull * fft.fftn(sum(np.roll(flux[axis], 1, axis) - flux[axis] for axis in (0, 1)))) / diagonal)
    return abs(fft.fftshift(image))


@dataclass
class Row:
    notebook: str
    sizes: tuple[str, str]  # parameters: the usual and the small
    arrays: dict[str, str]  # what the peer gets, as Go
    ours: str
    peer: str
    theirs: Callable[[Arrays], np.ndarray]
    error: Callable[[np.ndarray, Arrays], float] = relative


# An odd size puts scikit-image's axis of rotation where ours is.
SINOGRAM = {"sinogram": "sinogram", "truth": "phantom.Head(size)"}
ROWS = {
    "Richardson-Lucy": Row(
        "deconvolve", ("size=128", "size=40"), {"stack": "stack.Data", "psf": "spread / spread.Sum()", "truth": "beads"},
        "deconvolve(stack.Data, spread, 30)", "scikit-image",
        lambda x: restoration.richardson_lucy(x.stack.astype("f4"), x.psf, 30, clip=False)),
    "total variation": Row(
        "denoise", ("size=128", "size=40"), {"noisy": "noisy.Data", "truth": "truth.Data"}, "denoise(noisy.Data, 20, 50)", "scikit-image",
        lambda x: restoration.denoise_tv_chambolle(x.noisy.astype("f4"), 20, eps=0, max_num_iter=51)),
    "Frangi": Row(
        "vessels", ("size=128", "size=40"), {"scan": "scan.Data", "truth": "coil"}, "vesselness(scan.Data, scales, contrast)", "scikit-image",
        lambda x: np.max([filters.frangi(x.scan, [s], gamma=15 / s**2, black_ridges=False) for s in (1, 1.5, 2.5)], 0), missed),
    "rigid": Row(
        "register-rigid", ("size=128", "size=48"), {"a": "a.Data", "b": "b.Data", "truth": "truth"}, "rigid(a.Data, b.Data, 15)", "SimpleITK",
        rigid, at_corners),
    "demons": Row(
        "register-demons", ("size=96", "size=48"), {"a": "a.Data", "b": "b.Data", "truth": "truth"}, "demons(a.Data, b.Data, 1.5, 50)", "SimpleITK",
        demons, displaced),
    "FBP": Row(
        "reconstruct-ct", ("size=511 views=360 iterations=10", "size=95 views=48 iterations=20"), SINOGRAM, "fbp(sinogram)", "scikit-image", fbp),
    "SIRT": Row(
        "reconstruct-ct", ("size=255 views=60 iterations=20", "size=95 views=48 iterations=20"), SINOGRAM, "sirt(sinogram, fbp(sinogram), 20)",
        "scikit-image", sirt),
    "compressed sensing": Row(
        "reconstruct-mri", ("size=512", "size=128"), {"kspace": "kspace", "truth": "truth"}, "reconstruct(kspace, 0.002, 60).Abs()", "NumPy", sensing),
}


def run_ours(binary: Path, row: Row, small: bool) -> tuple[list[float], Arrays]:
    """Return what everyday.py's timed records, and the arrays with our result among them."""
    notebook = json.loads((GALLERY / f"{row.notebook}.ipynb").read_text())
    arrays = row.arrays | {"ours": f'timed("ours", {2 if small else 4}, func() *gpu.Array {{ return {row.ours} }})'}
    cells = [everyday.GO] + [f'volume.Write("{name}.npy", volume.New({go}))' for name, go in arrays.items()]
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["id"] != "cover"] + [
        {"cell_type": "code", "id": f"peer{i}", "source": cell, "metadata": {}, "outputs": [], "execution_count": None} for i, cell in enumerate(cells)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "n.ipynb").write_text(json.dumps(notebook))
        parameters = [word for parameter in row.sizes[small].split() for word in ("-p", parameter)]
        subprocess.run([binary, "run", "n.ipynb", "--device", "cpu", "--results", "r.json", *parameters], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return json.loads((folder / "r.json").read_text())["values"]["ours"], Arrays(**{name: np.load(folder / f"{name}.npy") for name in arrays})


def compare(binary: Path, name: str, row: Row, small: bool) -> bool:
    """Print a row, and return whether we are as accurate as the peer."""
    (first, ms, _, busy), x = run_ours(binary, row, small)
    results = []
    peer_ms, peer_busy = everyday.median_ms(lambda: results.append(row.theirs(x)), lambda: None, 2 if small else 4)
    ours, theirs = row.error(x.ours, x), row.error(results[0], x)
    print(f"{name:19}{ms:7.0f} ms (first {first:.0f}), {row.peer} {peer_ms:.0f}: ratio {peer_ms / ms:.2f}; "
          f"CPU ms {busy:.0f} and {peer_busy:.0f}: {peer_busy / busy:.2f}; errors {ours:.4f} and {theirs:.4f}", flush=True)
    return ours <= 1.1 * theirs


def main() -> None:
    binary, *words = sys.argv[1:]
    only, cores = [word for word in words if word != "--small"], len(os.sched_getaffinity(0))
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(cores)
    with fft.set_workers(cores):
        accurate = [compare(Path(binary).resolve(), name, row, "--small" in words) for name, row in ROWS.items() if not only or any(part in name for part in only)]
    sys.exit(not (accurate and all(accurate)))


if __name__ == "__main__":
    main()
