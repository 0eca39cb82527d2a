"""How long the package takes to start: median wall time of five fresh interpreters, after a warm-up."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.measure import Figure, seconds

COMMANDS = {
    "`import annowidgets`": ["-c", "import annowidgets"],
    "`annowidgets --help`": ["-m", "annowidgets", "--help"],
}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def run() -> Iterator[Figure]:
    for title, arguments in COMMANDS.items():
        taken = seconds(partial(python, *arguments), clock=time.perf_counter)
        has_pymc = "pymc" in python("-X", "importtime", *arguments).stderr
        measured = f"{taken:.2f} s, {'with' if has_pymc else 'no'} PyMC"
        yield Figure(title, measured, "1 s, no PyMC", taken < 1 and not has_pymc)
