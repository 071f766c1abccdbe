"""Check the results of peer_test.go. A line of input names an array, or gives a result with its expression in NumPy."""

import base64
import json
import sys
import warnings
from typing import Any

import numpy as np


def wide(a: np.ndarray) -> np.ndarray:
    return a.astype(complex if a.dtype.kind == "c" else float)


def wrapping(a: np.ndarray) -> np.ndarray:
    return a if a.dtype == np.int64 else wide(a)


def added(a: np.ndarray, index: Any, values: Any) -> np.ndarray:
    np.add.at(a, index, values)
    return a


def padded(a: np.ndarray, widths: tuple[int, ...], mode: Any) -> np.ndarray:
    """Pad both ends alike and crop, since NumPy before version 2 errs where unequal widths exceed the length."""
    ends = np.reshape(widths, (-1, 2))
    both = np.pad(a, ends.max(1, keepdims=True), mode)
    return both[tuple(slice(max(end) - end[0], max(end) + n + end[1]) for end, n in zip(ends, a.shape, strict=True))]


def agree(kind: str, have: np.ndarray, want: np.ndarray) -> bool:
    if have.shape != want.shape:
        return False
    if kind == "same":
        return have.dtype == want.dtype and np.array_equal(have, want, equal_nan=True)
    rounding = 16 * np.finfo(have.dtype if have.dtype.kind in "fc" else float).eps
    if rounding < 1e-10:
        rounding *= 1000  # NumPy's own float64 sums are no better
    else:
        want = want.astype(have.dtype)
    scale = np.abs(wide(want)[np.isfinite(want)]).max(initial=0)
    return np.allclose(have, wide(want), rtol=0, atol=rounding * scale, equal_nan=True)


warnings.simplefilter("ignore")
names, faults = {"np": np, "wide": wide, "wrapping": wrapping, "added": added, "padded": padded}, []
for line in sys.stdin:
    kind, text, dtype, shape, data = json.loads(line)
    ours = np.frombuffer(base64.b64decode(data or ""), dtype).reshape(shape or ())
    if kind == "let":
        names[text] = ours
    elif not agree(kind, ours, theirs := np.asarray(eval(text, names))):
        faults.append(f"{text} with a of {names['a'].dtype} {names['a'].shape}: have {dtype} {shape} {ours.ravel()[:6]}, "
                      f"want {theirs.dtype} {theirs.shape} {theirs.ravel()[:6]}")
sys.exit("\n".join(faults[:12]) or None)
