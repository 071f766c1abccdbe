#!/usr/bin/env python3
"""Measure the peak memory and the CPU time of each recipe at a usual input, and at ten times as much.

usage: growth.py GOPHERSCOPE [RECIPE]...
"""
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np


def scan(times: int) -> list[str]:
    """Return the parameters for 128³ voxels of noisy shells, with more planes."""
    z, y, x = np.ogrid[: 128 * times, :128, :128]
    shells = np.sqrt((z % 128 - 64) ** 2 + (y - 64) ** 2 + (x - 64) ** 2) // 18
    np.save("in.npy", (100 * np.minimum(shells, 3) + np.random.default_rng(1).normal(0, 20, shells.shape)).astype("i2"))
    return ["input=in.npy", "output=out.nii", "iterations=10"]


def clip(frames: int) -> None:
    """Write a video of a bright disc that sways over a texture."""
    y, x = np.ogrid[:240, :320]
    ground = np.random.default_rng(1).integers(60, 110, (240, 320), dtype="u1")
    with Path("in.y4m").open("wb") as file:
        file.write(b"YUV4MPEG2 W320 H240 F25:1 Ip A1:1 C420jpeg\n")
        for i in range(frames):
            disc = (x - 160 - 20 * np.sin(i / 8)) ** 2 + (y - 120) ** 2 < 40**2
            file.write(b"FRAME\n" + (ground + 120 * disc).astype("u1").tobytes() + b"\x80" * (160 * 240))


def cut(times: int) -> list[str]:
    """Return the parameters for 6 frames, or more."""
    clip(6 * times)
    return ["input=in.y4m", "output=masks", "box=100,60,120,120"]


def frames(times: int) -> list[str]:
    """Return the parameters for 300 frames, or more."""
    clip(300 * times)
    return ["input=in.y4m", "output=out.csv"]


def body(times: int) -> list[str]:
    """Return the parameters for a block of tissue that is meshed at 1 mm, of 32³ mm or longer."""
    np.save("in.npy", np.pad(np.ones((32 * times, 32, 32), "u1"), 1))
    Path("tissues.csv").write_text("label,mua,mus,g,n\n1,0.02,10,0.9,1.37\n")
    return ["input=in.npy", "tissues=tissues.csv", "spacing=1", "size=1", "order=3", "output=out.vtu"]


def wave(times: int) -> list[str]:
    """Return the parameters for a shear wave of 2 m/s at 200 depths, or more."""
    x, t = np.ogrid[:32, :80]
    line = np.exp(-(((0.1 * t - 1 - 0.3 * x / 2) / 0.4) ** 2)) / np.sqrt(1 + x)
    np.save("in.npy", (line + np.random.default_rng(1).normal(0, 0.01, (200 * times, 32, 80))).astype("f4"))
    return ["input=in.npy", "dx=0.3", "dt=0.1", "kind=displacement", "output=out.csv"]


def channels(times: int) -> list[str]:
    """Return the parameters for 32 frames of 64 channels, or more."""
    swing = np.cos(np.pi / 2 * np.arange(600))[:, None, None]
    np.save("in.npy", (swing * np.random.default_rng(1).normal(0, 500, (64, 32 * times))).astype("i2"))
    return ["input=in.npy", "fs=20e6", "carrier=5e6", "pitch=0.3", "output=out.npy"]


RECIPES: dict[str, Callable[[int], list[str]]] = {
    "segment-volume": scan, "cut-video": cut, "filter-frames": frames, "light-in-mesh": body, "shear-speed": wave,
    "beamform": channels,
}


def measure(program: Path, recipe: str, times: int) -> tuple[float, float]:
    """Return the peak in MiB and the seconds of CPU time. A process of its own writes the input, or its peak would count."""
    with tempfile.TemporaryDirectory() as folder:
        parameters = subprocess.check_output([sys.executable, Path(__file__).resolve(), "--write", recipe, str(times)], cwd=folder, text=True)
        arguments = [f"--parameter={p}" for p in parameters.split()]
        run = subprocess.Popen([program, "run", recipe, "--device", "cpu", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"{recipe} failed")
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    if sys.argv[1] == "--write":
        print(*RECIPES[sys.argv[2]](int(sys.argv[3])))
    else:
        for name in sys.argv[2:] or RECIPES:
            (peak, seconds), (peak10, seconds10) = (measure(Path(sys.argv[1]).resolve(), name, times) for times in (1, 10))
            print(f"{name:15} {peak:5.0f} to {peak10:5.0f} MiB, {seconds:5.1f} to {seconds10:5.1f} s", flush=True)
