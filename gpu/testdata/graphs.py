"""Check each step of the random graphs of graphs_test.go against NumPy, from the operands that Go had. A line of input is a graph."""

import base64
import json
import sys
from typing import Any

import numpy as np

TYPES = [np.dtype(name) for name in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16")]
UNARY = {"Neg": np.negative, "Abs": np.abs, "Sign": np.sign, "Floor": np.floor, "Ceil": np.ceil, "Round": np.round}
FUNCTIONS = {"Sqrt": np.sqrt, "Exp": np.exp, "Log": np.log, "Sin": np.sin, "Cos": np.cos, "Tanh": np.tanh, "Atan": np.arctan}
BINARY = {
    "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "Mod": np.fmod, "Minimum": np.minimum, "Maximum": np.maximum,
    "Less": np.less, "GreaterEqual": np.greater_equal, "Equal": np.equal, "Atan2": np.arctan2,
}


def computed(t: np.dtype) -> np.dtype:
    """The table of widening in docs/arrays.md."""
    return t if t.kind in "fc" else np.dtype("f8" if t == "u8" else "i8" if t in ("u4", "i8") else "i4")


def inexact(t: np.dtype) -> np.dtype:
    return t if t.kind in "fc" else np.dtype("f4" if t.itemsize <= 2 else "f8")


def widen(a: np.dtype, b: np.dtype) -> np.dtype:
    rule = computed if a.kind in "iu" and b.kind in "iu" else inexact
    return np.promote_types(rule(a), rule(b))


def common(arrays: list[np.ndarray]) -> list[np.ndarray]:
    t = arrays[0].dtype
    for a in arrays:
        t = t if a.dtype == t else widen(t, a.dtype)
    return [a.astype(t) for a in arrays]


def convert(a: np.ndarray, t: np.dtype) -> np.ndarray:
    if a.dtype.kind != "f" or t.kind not in "iu":
        return a.astype(t)
    limits = np.iinfo(t)
    inside = np.where((a > limits.min) & (a < float(limits.max)), a, 0).astype(t)
    return np.where(a >= float(limits.max), t.type(limits.max), np.where(a <= limits.min, t.type(limits.min), inside))


def binary(name: str, a: np.ndarray, b: Any) -> np.ndarray:
    floats = name in ("Div", "Atan2", "Complex")
    if isinstance(b, np.ndarray):
        t = widen(inexact(a.dtype), inexact(b.dtype)) if floats else widen(a.dtype, b.dtype)
    else:
        t = inexact(a.dtype) if floats or isinstance(b, float) else computed(a.dtype)
    a, b = a.astype(t), np.asarray(b).astype(t)
    if name == "Complex":
        return np.stack(np.broadcast_arrays(a, b), -1).view(np.promote_types(t, "c8"))[..., 0]
    return BINARY[name](a, b)


def total(name: str, a: np.ndarray, axes: Any) -> tuple[np.ndarray, Any]:
    """A sum or its kin, and the size that rounding errors in it are relative to."""
    wide = a.astype("c16" if a.dtype.kind == "c" else "f8")
    sum_type = a.dtype if a.dtype.kind in "fc" else np.dtype("f8" if a.dtype == "u8" else "i8")
    mean_type = a.dtype if a.dtype.kind in "fc" else np.dtype("f8")
    real_type, exact = np.zeros(0, mean_type).real.dtype, a.astype("i8") if sum_type == "i8" else wide
    if name == "CumSum":
        return exact.cumsum(axes[0]).astype(sum_type), abs(wide).cumsum(axes[0])
    if name == "Sum":
        return exact.sum(axes).astype(sum_type), abs(wide).sum(axes)
    count = a.size // max(np.size(a.sum(axes)), 1)
    mean = exact.sum(axes, keepdims=True) / np.float64(count)
    if name == "Mean":
        return mean.reshape(np.shape(a.sum(axes))).astype(mean_type), abs(wide).sum(axes) / count
    if name == "Norm":
        return np.sqrt((abs(wide) ** 2).sum(axes)).astype(real_type), 0
    # The mean is off by a rounding, which adds its square.
    return ((abs(wide - mean) ** 2).sum(axes) / count).astype(real_type), 1e-15 * (abs(wide) ** 2).sum(axes) / count


def expected(step: dict[str, Any], x: list[np.ndarray]) -> tuple[Any, Any]:
    name, n, a = step["Name"], step["Ints"] or [], x[0]
    axes = tuple(n) or None
    if name in ("Sum", "Mean", "Variance", "Norm", "CumSum"):
        return total(name, a, axes)
    if name in ("ArgMin", "ArgMax"):
        gone = sorted(n) or list(range(a.ndim))
        lines = np.moveaxis(a, gone, range(-len(gone), 0)).reshape([*step["Shape"], int(np.prod([a.shape[i] for i in gone]))])
        return getattr(lines, name.lower())(-1), 0
    if name in UNARY:
        return UNARY[name](a.astype(computed(a.dtype))).astype(abs(a.astype(computed(a.dtype))).dtype if name == "Abs" else computed(a.dtype)), 0
    if name in FUNCTIONS:
        value = FUNCTIONS[name](a.astype(inexact(a.dtype)))
        return value, 1 if name == "Log" and a.dtype.kind == "c" else 0
    if name in BINARY or name == "Complex":
        return binary(name, a, step["Number"] if len(x) == 1 else x[1]), 0
    return {
        "Min": lambda: a.min(axes), "Max": lambda: a.max(axes), "Real": lambda: a.real, "Imag": lambda: a.imag, "Conj": a.conj,
        "Not": lambda: a == 0, "IsNaN": lambda: np.isnan(a), "As": lambda: convert(a, TYPES[n[0]]),
        "Where": lambda: np.where(a != 0, *common(x[1:])), "Concat": lambda: np.concatenate(common(x), n[0]),
        "Slice": lambda: a[(slice(None),) * n[0] + (slice(*n[1:]),)], "Index": lambda: a.take(n[1], n[0]), "Flip": lambda: np.flip(a, n[0]),
        "Transpose": lambda: a.transpose(n), "Reshape": lambda: a.reshape(n), "Take": lambda: a.take(n[1:], n[0]),
        "Roll": lambda: np.roll(a, -n[1], n[0]),
    }[name](), 0


def differs(got: np.ndarray, want: np.ndarray, scale: Any) -> str:
    want = want.astype("u1") if want.dtype == bool else want
    if got.dtype != want.dtype or got.shape != want.shape:
        return f"it is {got.dtype} {got.shape}, and NumPy's {want.dtype} {want.shape}"
    wrong = got != want
    if got.dtype.kind in "fc":
        # Eight roundings, of the result or of the terms of a sum. Which infinity or NaN a complex result holds is left open.
        limits = np.finfo(got.dtype)
        near = abs(got - want) <= 8 * limits.eps * (abs(want) + scale) + 64 * limits.smallest_subnormal + (limits.bits == 64) * 1e-13 * scale
        open_ = ~np.isfinite(got) | ~np.isfinite(want) if got.dtype.kind == "c" else np.isnan(got) & np.isnan(want)
        wrong &= ~near & ~open_
    return f"{got[wrong][:3]} where NumPy has {want[wrong][:3]}" if wrong.any() else ""


def main() -> None:
    faults, checked = [], 0
    for seed, line in enumerate(sys.stdin):
        values: list[np.ndarray] = []
        for i, step in enumerate(json.loads(line)):
            values.append(np.frombuffer(base64.b64decode(step["Bytes"] or ""), step["Type"]).reshape(step["Shape"]))
            if step["Name"] != "Input":
                x = [values[k] for k in step["Args"]]
                want, scale = expected(step, x)
                checked += 1
                if fault := differs(values[i], np.asarray(want), scale):
                    faults.append(f"seed {seed}, step {i}, {step['Name']}{step['Ints']} {step['Number']} of {[f'{a.dtype}{a.shape}' for a in x]}: {fault}")
    if faults or not checked:
        sys.exit(f"{len(faults)} of {checked} steps differ\n" + "\n".join(faults[:20]))


with np.errstate(all="ignore"):
    main()
