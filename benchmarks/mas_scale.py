"""MAS on 1,000,000 simulated text labels, 7 a task, from a CSV file to the answers, and on a tenth of that.

Each size runs once, in a new process, with the default settings; time is CPU time, imports included, and
memory is the process's peak. The refit is on 50,000 tasks and 2,000 workers: the median over five marks.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import annowidgets as aw
from benchmarks.measure import Figure, in_fresh_process, peak_megabytes, seconds

PER_TASK, N_WORKERS = 7, 2000


def write_labels(path: Path, n_labels: int) -> None:
    aw.simulate.crowd("text", -(-n_labels // PER_TASK), N_WORKERS, PER_TASK).frame.to_csv(path, index=False)


def file_to_answers(path: Path) -> tuple[float, float]:
    aw.MAS().fit_predict(aw.read(path))
    return time.process_time(), peak_megabytes()


def refit_seconds() -> tuple[float, float]:
    """To the first frame after a mark, and to the last."""
    crowd = aw.simulate.crowd("vector", 50_000, N_WORKERS, PER_TASK)
    model, marks = aw.MAS().fit(crowd.data), iter(crowd.truth.items())

    def steps() -> Iterator:
        return model.iter_fit(crowd.data, dict([next(marks)]), previous=model)

    return seconds(lambda: next(steps()).snapshot()), seconds(lambda: list(steps())[-1].snapshot())


def run() -> Iterator[Figure]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for n_labels in (100_000, 1_000_000):
            in_fresh_process(write_labels, path := Path(folder) / "labels.csv", n_labels)
            found.append(in_fresh_process(file_to_answers, path))
    (small_time, small_memory), (taken, memory) = found
    met = taken <= 60 and memory <= 2000
    yield Figure(
        "1,000,000 text labels, file to answers", f"{taken:.0f} s, {memory:.0f} MB", "60 s, 2 GB", met
    )
    ratios = taken / small_time, memory / small_memory
    measured = "{:.1f}× the time, {:.1f}× the memory".format(*ratios)
    yield Figure("That, beside 100,000 labels", measured, "at most 12×", max(ratios) <= 12)
    first, last = in_fresh_process(refit_seconds)
    yield Figure(
        "50,000 tasks: first frame after a mark; finished refit", f"{first * 1e3:.0f} ms; {last * 1e3:.0f} ms"
    )
