#!/usr/bin/env python3
"""Time products, sorting and counting, as everyday.py times its rows and with the same arguments."""

import everyday


def workloads(gpu: bool) -> tuple[dict[str, str], everyday.Rows]:
    z, y, x = (256, 512, 512) if gpu else (64, 256, 256)
    side = 4096 if gpu else 1024
    inputs = {
        "v": f"gpu.Normal(gpu.Float32, 1, {z}, {y}, {x})",
        "hu": "v.Mul(300).As(gpu.Int16)",
        "k": f"gpu.Uniform(gpu.Float32, 2, {z}, {y}, {x}).Mul(5000).As(gpu.Int32)",
        "labels": "k.Mul(v.Greater(2))",
        "edges": "gpu.Linspace(-4, 4, 1000).As(gpu.Float32)",
        "p": f"gpu.Normal(gpu.Float32, 3, {side}, {side})",
        "d": f"gpu.Normal(gpu.Float64, 4, {side}, {side})",
        "many": f"gpu.Normal(gpu.Float32, 5, {side}, 64, 64)",
        "points": f"gpu.Normal(gpu.Float32, 6, {z * y * x // 8}, 3)",
    }
    rows = {
        "product single": ("p.MatMul(p)", "p @ p"),
        "product double": ("d.MatMul(d)", "d @ d"),
        "product batch": ("many.MatMul(many)", "many @ many"),
        "product vector": ("p.MatMul(p.Index(0, 0))", "p @ p[0]"),
        "product points": ("points.MatMul(points.Slice(0, 0, 3))", "points @ points[:3]"),
        "sort all": ("v.Reshape(-1).Sort(0)", "m.sort(v.ravel())"),
        "sort rows": ("v.Sort(2)", "m.sort(v, 2)"),
        "argsort all": ("v.Reshape(-1).ArgSort(0)", "m.argsort(v.ravel())"),
        "median 0": ("v.Median(0)", "m.median(v, 0)"),
        "unique": ("hu.Unique()", "m.unique(hu)"),
        "searchsorted": ("edges.SearchSorted(v)", "m.searchsorted(edges, v)"),
        "nonzero": ("v.Greater(1).FlatNonzero()", "m.flatnonzero(v > 1)"),
        "bincount": ("k.BinCount(0)", "m.bincount(k.ravel())"),
        "bincount weights": ("k.BinSum(v, 0)", "m.bincount(k.ravel(), v.ravel())"),
        "bincount labels": ("labels.BinSum(v, 0)", "m.bincount(labels.ravel(), v.ravel())"),
        "gather": ("v.Reshape(-1).Get(k)", "v.ravel()[k]"),
        "pad": ("v.Pad(gpu.Mirror, 5)", "m.pad(v, 5, 'reflect')"),
        "roll": ("v.Roll(2, 7)", "m.roll(v, 7, 2)"),
        "gradient": ("v.Gradient(1, 2)", "m.gradient(v, 2, axis=1)"),
        "nanmean": ("v.SkipNaN().Mean(0)", "m.nanmean(v, 0)"),
        "poisson": ("v.Abs().Mul(20).Poisson(1)", "m.random.poisson(abs(v) * 20)"),
    }
    return inputs, dict(rows)


if __name__ == "__main__":
    everyday.main(workloads)
