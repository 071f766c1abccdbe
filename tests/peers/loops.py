#!/usr/bin/env python3
"""Time plain loops in a cell beside the same loops in CPython, in CPU time.

usage: loops.py GOPHERSCOPE [ixgo|yaegi]      A ratio is Python's time over ours.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

STEPS = 500_000
GO = """
func cpu() float64 {
	var r syscall.Rusage
	syscall.Getrusage(0, &r)
	return float64(r.Utime.Nano() + r.Stime.Nano())
}
type Particle struct{ X, Y, VX, VY float64 }
func blend(a, b float64) float64 { return a*0.5 + b }
type Vec struct{ X, Y, Z float64 }
func (a Vec) Add(b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec) Norm() float64 { return math.Sqrt(a.X*a.X + a.Y*a.Y + a.Z*a.Z) }
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
func total(f func(float64) float64, n int) (s float64) { for i := range n { s += f(float64(i)) }; return }
"""
PYTHON = """
import math
class Particle:
    __slots__ = "x", "y", "vx", "vy"
    def __init__(self): self.x = self.y = self.vx = self.vy = 0.0
def blend(a, b): return a * 0.5 + b
class Vec:
    __slots__ = "x", "y", "z"
    def __init__(self, x, y, z): self.x = x; self.y = y; self.z = z
    def add(a, b): return Vec(a.x + b.x, a.y + b.y, a.z + b.z)
    def norm(a): return math.sqrt(a.x * a.x + a.y * a.y + a.z * a.z)
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def total(f, n):
    s = 0.0
    for i in range(n): s += f(i)
    return s
"""
# The Go runs at a cell's top level, and the Python in a function, where it is fastest. Both take n steps.
LOOPS = {
    "numbers": ("s := 0.0\nfor i := range n { x := float64(i); s += x*x*0.5 + 1 }",
                "s = 0.0\nfor i in range(n): x = float(i); s += x * x * 0.5 + 1"),
    "math": ("s := 0.0\nfor i := range n { s += math.Sqrt(float64(i)) }", "s = 0.0\nfor i in range(n): s += math.sqrt(i)"),
    "slice": ("v := make([]float32, 1024)\nfor i := range n { v[i&1023] = v[i&1023]/2 + 1 }",
              "v = [0.0] * 1024\nfor i in range(n): v[i & 1023] = v[i & 1023] / 2 + 1"),
    "structs": ("ps := make([]Particle, 1000)\nfor range n / 1000 { for i := range ps { p := &ps[i]; p.X += p.VX * 0.1; p.Y += p.VY * 0.1 } }",
                "ps = [Particle() for _ in range(1000)]\nfor _ in range(n // 1000):\n for p in ps: p.x += p.vx * 0.1; p.y += p.vy * 0.1"),
    "calls": ("s := 0.0\nfor range n { s = blend(s, 1) }", "s = 0.0\nfor _ in range(n): s = blend(s, 1)"),
    "append": ("var xs []float64\nfor i := range n { xs = append(xs, float64(i)) }", "xs = []\nfor i in range(n): xs.append(float(i))"),
    "map": ("m := map[int]int{}\nfor i := range n { m[i%1000]++ }", "m = {}\nfor i in range(n): k = i % 1000; m[k] = m.get(k, 0) + 1"),
    "strings": ("var b strings.Builder\nfor i := range n { b.WriteString(strconv.Itoa(i)); b.WriteByte(',') }",
                "b = []\nfor i in range(n): b.append(str(i)); b.append(',')\n''.join(b)"),
}
MORE = {
    "grid": (("g := make([][]float64, 102)\nfor i := range g { g[i] = make([]float64, 102) }\n"
             "for range n / 10000 { for y := 1; y <= 100; y++ { for x := 1; x <= 100; x++ {\n"
             "g[y][x] = (g[y-1][x] + g[y+1][x] + g[y][x-1] + g[y][x+1]) / 4 } } }"),
             ("g = [[0.0] * 102 for _ in range(102)]\nfor _ in range(n // 10000):\n for y in range(1, 101):\n"
             "  for x in range(1, 101): g[y][x] = (g[y-1][x] + g[y+1][x] + g[y][x-1] + g[y][x+1]) / 4")),
    "branches": ("k, left := 27, n\nfor left > 0 { if k == 1 { k = 27 } else if k%2 == 0 { k /= 2 } else { k = 3*k + 1 }; left-- }",
                 "k = 27\nwhile n > 0:\n if k == 1: k = 27\n elif k % 2 == 0: k //= 2\n else: k = 3 * k + 1\n n -= 1"),
    "methods": ("p, s := Vec{}, 0.0\nfor range n { p = p.Add(Vec{1, 2, 3}); s += p.Norm() }",
                "p, s = Vec(0.0, 0.0, 0.0), 0.0\nfor _ in range(n): p = p.add(Vec(1.0, 2.0, 3.0)); s += p.norm()"),
    "interface": ("var q interface{ Norm() float64 } = &Vec{1, 2, 3}\ns := 0.0\nfor range n { s += q.Norm() }",
                  "q, s = Vec(1.0, 2.0, 3.0), 0.0\nfor _ in range(n): s += q.norm()"),
    "recursion": ("for range n / 1973 { fib(15) }", "for _ in range(n // 1973): fib(15)"),
    "closure": ("s := total(func(x float64) float64 { return x*x + 1 }, n)", "total(lambda x: x * x + 1.0, n)"),
    "sines": ("s := 0.0\nfor i := range n { x := float64(i) * 1e-5; s += math.Sin(x) * math.Exp(-x) }",
              "s = 0.0\nfor i in range(n): x = i * 1e-5; s += math.sin(x) * math.exp(-x)"),
    "complex": ("z := 0i\nfor range n { z = z*z + (-0.1 + 0.2i); if cmplx.Abs(z) > 2 { break } }",
                "z = 0j\nfor _ in range(n):\n z = z * z + (-0.1 + 0.2j)\n if abs(z) > 2: break"),
    "text": ("text, vowels := strings.Repeat(\"voxel\", n/5), 0\nfor _, c := range text { if c == 'o' || c == 'e' { vowels++ } }",
             "vowels = 0\nfor c in 'voxel' * (n // 5):\n if c == 'o' or c == 'e': vowels += 1"),
    "words": ('names, seen := strings.Fields("air fat lung bone"), map[string]int{}\nfor i := range n { seen[names[i&3]]++ }',
              "names, seen = 'air fat lung bone'.split(), {}\nfor i in range(n): k = names[i & 3]; seen[k] = seen.get(k, 0) + 1"),
}


def ratios(binary: str, engine: str = "ixgo", loops: dict[str, tuple[str, str]] = LOOPS) -> dict[str, float]:
    """Print each loop's time for a step, the least of three runs, and return the ratios."""
    cells = [GO + f"n := {STEPS}"]
    cells += [f'start := cpu()\n{go}\nreport.Value("{name} {k}", (cpu()-start)/float64(n))' for name, (go, _) in loops.items() for k in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
            {"cell_type": "code", "source": c, "metadata": {}, "outputs": [], "execution_count": None} for c in cells]}))
        subprocess.run([Path(binary).resolve(), "run", "n.ipynb", "--device", "cpu", "--engine", engine, "--results", "r.json"],
                       cwd=folder, stdout=subprocess.DEVNULL, check=True)
        values = json.loads(Path(folder, "r.json").read_text())["values"]
    found = {}
    for name, (_, python) in loops.items():
        scope: dict[str, Any] = {}
        times = []
        exec(PYTHON + "def run(n):\n  " + python.replace("\n", "\n  "), scope)  # noqa: S102
        for _ in range(3):
            start = time.process_time_ns()
            scope["run"](STEPS)
            times.append((time.process_time_ns() - start) / STEPS)
        ours = max(min(values[f"{name} {k}"] for k in range(3)), 1)
        found[name] = round(min(times) / ours, 2)
        print(f"{name:10} ours {ours:7.1f} ns, Python {min(times):5.0f} ns, ratio {found[name]}")
    return found


if __name__ == "__main__":
    for table in LOOPS, MORE:
        print(f"geometric mean {statistics.geometric_mean(ratios(*sys.argv[1:3], loops=table).values()):.1f}")
