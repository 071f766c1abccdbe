"""Time the kernel beside ipykernel, over Jupyter's own client.

    python scripts/kernel_bench.py PATH/TO/gopherscope

The kernels take turns, so that a busy machine slows them alike. Figures are medians, in milliseconds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from jupyter_client.manager import KernelManager

STARTS = 5
ROUNDS = 200
HISTORY = 300
TIMEOUT = 60


@dataclass(frozen=True)
class Language:
    """The same cells in one language. N stands for a number."""

    imports: str
    trivial: str
    history: tuple[str, ...]


GO = Language(
    imports='import (\n\t"fmt"\n\t"github.com/gopherscope/gopherscope/stdlib/levelset"\n)\n'
    "options := levelset.Options{Classes: 4}\nfmt.Sprint(options.Classes)",
    trivial="fmt.Sprint(options.Classes + N)",
    history=(
        "xN := N",
        "func fN(v int) int { return v + N }",
        "type TN struct{ V int }\nfunc (t TN) String() string { return fmt.Sprint(t.V) }",
    ),
)
PYTHON = Language(
    imports="import types\noptions = types.SimpleNamespace(classes=4)\nstr(options.classes)",
    trivial="str(options.classes + N)",
    history=(
        "xN = N",
        "def fN(v): return v + N",
        "class TN:\n    def __str__(self): return str(self.v)",
    ),
)


class Kernel:
    """A running kernel that has done its imports."""

    def __init__(self, name: str, language: Language) -> None:
        self.language = language
        self.manager = KernelManager(kernel_name=name)
        self.manager.start_kernel(stderr=subprocess.DEVNULL)
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=TIMEOUT)
        self.run(language.imports)

    def run(self, code: str, number: int = 0) -> float:
        """Return the seconds from sending a cell until its reply and all its output have come."""
        start = time.perf_counter()
        reply = self.client.execute_interactive(
            code.replace("N", str(number)) if number else code,
            timeout=TIMEOUT,
            allow_stdin=False,
            output_hook=lambda _: None,
        )
        if reply["content"]["status"] != "ok":
            sys.exit(f"{code}: {reply['content']}")
        return time.perf_counter() - start

    def close(self) -> None:
        """Stop the kernel."""
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


def register(folder: Path, name: str, argv: list[str]) -> None:
    """Write a kernel's specification."""
    spec = folder / "kernels" / name
    spec.mkdir(parents=True)
    (spec / "kernel.json").write_text(
        json.dumps({"argv": [*argv, "{connection_file}"], "display_name": name})
    )


def measure(languages: dict[str, Language]) -> dict[str, dict[str, list[float]]]:
    """Return the seconds of each trial, by measurement and kernel."""
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    kernels: dict[str, Kernel] = {}

    def trivial(title: str) -> None:
        for number in range(1, ROUNDS + 1):
            for name, kernel in kernels.items():
                seconds[title][name].append(kernel.run(kernel.language.trivial, number))

    try:
        for _ in range(STARTS):
            for name, language in languages.items():
                if name in kernels:
                    kernels.pop(name).close()
                start = time.perf_counter()
                kernels[name] = Kernel(name, language)
                seconds["start-up, with the imports"][name].append(
                    time.perf_counter() - start
                )
        trivial("trivial cell")
        for kernel in kernels.values():
            history = kernel.language.history
            for number in range(1, HISTORY + 1):
                kernel.run(history[number % len(history)], number)
        trivial(f"trivial cell after {HISTORY} declarations")
    finally:
        for kernel in kernels.values():
            kernel.close()
    return seconds


def main() -> None:
    """Print the table, and exit with 1 if ipykernel is quicker at anything."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = str(parser.parse_args().program.resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(JUPYTER_PATH=folder, IPYTHONDIR=folder)
        for engine in ("ixgo", "yaegi"):
            register(Path(folder), engine, [program, "kernel", "--engine", engine])
        register(
            Path(folder),
            "ipykernel",
            [sys.executable, "-m", "ipykernel_launcher", "-f"],
        )
        languages = {"ixgo": GO, "yaegi": GO, "ipykernel": PYTHON}
        seconds = measure(languages)

    print(f"{'':40}" + "".join(f"{name:>12}" for name in languages))
    slower = False
    for title, trials in seconds.items():
        medians = {name: 1000 * statistics.median(trials[name]) for name in languages}
        print(f"{title:40}" + "".join(f"{median:12.2f}" for median in medians.values()))
        slower |= max(medians.values()) > medians["ipykernel"]
    sys.exit(slower)


if __name__ == "__main__":
    main()
