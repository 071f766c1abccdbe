#!/usr/bin/env python3
"""Time chains, types and shapes that everyday.py lacks, in the same way and with the same arguments."""

import everyday
from everyday import both


def workloads(gpu: bool) -> tuple[dict[str, str], everyday.Rows]:
    z, y, x = (301, 511, 513) if gpu else (75, 255, 257)
    n = z * y * x
    inputs = {
        "v": f"gpu.Normal(gpu.Float32, 1, {z}, {y}, {x})",
        "w": f"gpu.Uniform(gpu.Float32, 2, {z}, {y}, {x})",
        "d": f"gpu.Normal(gpu.Float64, 3, {z // 2}, {y + 1}, {x - 1})",
        "c": f"gpu.Complex(v.Slice(0, 0, {z // 2}), w.Slice(0, 0, {z // 2}))",
        "u8": f"gpu.Uniform(gpu.Float32, 4, {z // 10}, 1080, 1920, 3).Mul(255).As(gpu.Uint8)",
        "tall": f"gpu.Normal(gpu.Float32, 5, {n // 24}, 24)",
        "row": f"gpu.Normal(gpu.Float32, 6, {x})",
    }

    return inputs, {
        "chain odd differences": both(f"v.Slice(2, 1, {x}).Sub(v.Slice(2, 0, -1)).Abs()", "abs(v[:, :, 1:] - v[:, :, :-1])"),
        "chain variation": both(f"v.Slice(1, 1, {y}).Sub(v.Slice(1, 0, -1)).Abs().Sum()", "abs(v[:, 1:] - v[:, :-1]).sum()"),
        "chain functions": both("w.Add(1).Log().Mul(v.Sin()).Add(w.Pow(0.45))", "m.log(w + 1) * m.sin(v) + w ** 0.45"),
        "chain double": both("d.Mul(d).Neg().Exp().Mul(d).Add(1)", "m.exp(-d * d) * d + 1"),
        "chain complex": both("c.Mul(c.Conj().Add(1)).Abs()", "abs(c * (c.conj() + 1))"),
        "chain where": both("gpu.Where(w.Greater(0.5), v.Mul(row), v.Tanh())", "m.where(w > 0.5, v * row, m.tanh(v))"),
        "chain softmax": ("func() *gpu.Array { e := v.Sub(v.Max(0)).Exp(); return e.Div(e.Sum(0)) }()",
                          "(lambda e: e / e.sum(0))(m.exp(v - v.max(0)))", "(lambda e: e / e.sum(0))(m.exp(v - v.amax(0)))"),
        "chain bytes": ("u8.Greater(100).And(u8.Less(200))", "(u8 > 100) & (u8 < 200)", "(u8 > 100) & (u8 < 200)"),
        "chain colours": ("u8.Mul(row.Slice(0, 0, 3))", "u8 * row[:3]", "u8 * row[:3]"),
        "chain planar": ("u8.Transpose(0, 3, 1, 2).Div(255)", "m.ascontiguousarray(u8.transpose(0, 3, 1, 2) / m.float32(255))",
                         "(u8.permute(0, 3, 1, 2) / 255).contiguous()"),
        "axis mean colour": ("u8.Mean(0, 1, 2)", "u8.mean((0, 1, 2))", "u8.mean((0, 1, 2), dtype=m.float64)"),
        "axis odd sum 0": both("v.Sum(0)", "v.sum(0)"),
        "axis odd sum 2": both("v.Sum(2)", "v.sum(2)"),
        "axis odd std 1": ("v.Std(1)", "v.std(1)", "v.std(1, correction=0)"),
        "axis odd argmin 0": both("v.ArgMin(0)", "v.argmin(0)"),
        "axis sum 0 2": both("v.Sum(0, 2)", "v.sum((0, 2))"),
        "axis short sum": both("tall.Sum(1)", "tall.sum(1)"),
        "axis tall sum": both("tall.Sum(0)", "tall.sum(0)"),
        "axis cumsum 0": both("v.CumSum(0)", "v.cumsum(0)"),
        "axis cumsum all": both("v.Reshape(-1).CumSum(0)", "v.reshape(-1).cumsum(0)"),
        "axis double max": both("d.Max()", "d.max()"),
        "axis swap": ("d.Transpose(0, 2, 1)", "m.ascontiguousarray(d.transpose(0, 2, 1))", "d.permute(0, 2, 1).contiguous()"),
    }


if __name__ == "__main__":
    everyday.main(workloads)
