#!/usr/bin/env python3
"""Print our times beside the peers'.

usage: compare.py OURS.json PEERS.json...

OURS.json is from "gopherscope bench --json". Where a workload has variants and not cases, the fastest is its peer.
"""
import json
import pathlib
import sys

ours, *others = (json.loads(pathlib.Path(name).read_text()) for name in sys.argv[1:])
peers = {workload: times for other in others for workload, times in other.items()}
print(f"{ours['device']:34}{'ours, ms':>12}{'peer, ms':>12}{'peer/ours':>11}")
for name, ms in ours["ms"].items():
    workload, _, case = name.partition(" ")
    times = peers.get(workload, {})
    peer = times.get(case) if case or case in times else min(times.values(), default=None)
    print(f"{name:34}{ms:12.3f}" + (f"{peer:12.3f}{peer / ms:11.2f}" if peer else ""))
