"""`python -m benchmarks [TOPIC...]`: runs the named benchmarks, or all, each in a process of its own."""

import argparse
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import show


def topics() -> list[str]:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [path.stem for path in modules if re.search(r"^def run\(", path.read_text("utf-8"), re.MULTILINE)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topic", nargs="*", help=f"any of: {', '.join(topics())}")
    chosen = parser.parse_args().topic or topics()
    if unknown := set(chosen) - set(topics()):
        parser.error(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(topics())}")
    if len(chosen) > 1:
        return max(subprocess.run([sys.executable, "-m", "benchmarks", topic]).returncode for topic in chosen)
    module = importlib.import_module(f"benchmarks.{chosen[0]}")
    print(f"\n### `{chosen[0]}`\n\n{inspect.getdoc(module)}\n", flush=True)
    show(module.run())
    return 0


if __name__ == "__main__":
    sys.exit(main())
