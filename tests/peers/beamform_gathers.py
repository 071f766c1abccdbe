"""beamform.py's work as gathers and a sum, under torch.compile or jax.jit.

The parts of complex numbers are kept apart, so that all of it fuses. The filter is the Butterworth's response both ways, cut where ours is.
"""
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.signal

SIDE = 251
Peer = tuple[Callable[[], Any], Callable[[Any], np.ndarray]]  # what is timed, and what brings its images to the host


def pixels() -> list[np.ndarray]:
    """Return each pixel's depth and lateral place, in m."""
    return [grid.ravel() for grid in np.meshgrid(np.linspace(10e-3, 35e-3, SIDE), np.linspace(-12.5e-3, 12.5e-3, SIDE), indexing="ij")]


def lines(m: Any, put: Callable[[Any], Any], whole: Callable[[Any], Any], shape: tuple[int, ...], p: dict[str, Any]) -> tuple[Any, Any]:
    """Return demodulation and delay-and-sum, in the library m."""
    samples, elements, _ = shape
    fs, fc, c, t0, pitch = (float(p[name]) for name in ("fs", "fc", "c", "t0", "pitch"))
    response = 2 * scipy.signal.filtfilt(*scipy.signal.butter(5, fc * float(p["bandwidth"]) / 100 / fs), scipy.signal.unit_impulse(401, "mid"))
    reach = 200 - int(np.argmax(abs(response) >= 1e-3 * response.max()))
    taps = response[200 - reach:201 + reach].tolist()
    phase = -2 * np.pi * fc * (t0 + np.arange(samples) / fs)[:, None, None]
    mixers = [put(f(phase).astype("f4")) for f in (np.cos, np.sin)]
    z, x = (put(g.reshape(-1, 1).astype("f4")) for g in pixels())
    element, places = put(np.arange(elements)), put((pitch * (np.arange(elements) - (elements - 1) / 2)).astype("f4"))

    def demodulate(rf: Any) -> list[Any]:
        padded = [m.concatenate([0 * part[:reach], part, 0 * part[:reach]]) for part in (rf * mixer for mixer in mixers)]
        return [sum(tap * part[k:k + samples] for k, tap in enumerate(taps)) for part in padded]

    def delay_and_sum(iq: list[Any]) -> list[Any]:
        delay = (z + m.sqrt((x - places) ** 2 + z * z)) / c
        at = (delay - t0) * fs
        heard = (abs(x - places) <= z / 2) & (at >= 0) & (at < samples - 1)
        sample, share = whole(at.clip(0, samples - 2)), (at - m.floor(at))[..., None]
        cos, sin = ((heard * f(2 * math.pi * (fc * delay % 1)))[..., None] for f in (m.cos, m.sin))
        re, im = (part[sample, element] * (1 - share) + part[sample + 1, element] * share for part in iq)
        return [(re * cos - im * sin).sum(1), (re * sin + im * cos).sum(1)]

    return demodulate, delay_and_sum


def with_torch(rf: np.ndarray, p: dict[str, Any], device: str) -> Peer:
    import torch
    put = torch.as_tensor if device == "cpu" else lambda a: torch.as_tensor(a).cuda()
    demodulate, delay_and_sum = (torch.compile(f, dynamic=False) for f in lines(torch, put, torch.Tensor.long, rf.shape, p))
    data = put(np.ascontiguousarray(rf))

    def run() -> Any:
        images = delay_and_sum(demodulate(data))
        if device == "cuda":
            torch.cuda.synchronize()
        return images
    return run, lambda images: torch.complex(*images).cpu().numpy()


def with_jax(rf: np.ndarray, p: dict[str, Any], device: str) -> Peer:
    import jax

    def put(a: np.ndarray) -> Any:
        return jax.device_put(a, jax.devices(device)[0])

    demodulate, delay_and_sum = map(jax.jit, lines(jax.numpy, put, lambda a: a.astype("i4"), rf.shape, p))
    data = put(rf)
    return lambda: jax.block_until_ready(delay_and_sum(demodulate(data))), lambda images: np.asarray(jax.lax.complex(*images))
