"""From what size Dask pays: the same Parquet files fitted in one process and on a local cluster.

The cluster is two single-threaded worker processes on loopback, started and warmed up beforehand. Wall time
from the files to the answers, on simulated labels. Each row checks that the answers are the same.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import annowidgets as aw
from benchmarks.measure import Figure
from benchmarks.text_scale import transcripts

N_PARTITIONS = 4


def classes(n_labels: int) -> pd.DataFrame:
    return aw.simulate.crowd("category", n_tasks=n_labels // 5, n_workers=500).frame


def compare(model: Any, frame: pd.DataFrame) -> tuple[float, float]:
    import dask.dataframe as dd

    with tempfile.TemporaryDirectory() as folder:
        for part, rows in enumerate(np.array_split(np.arange(len(frame)), N_PARTITIONS)):
            frame.iloc[rows].to_parquet(Path(folder, f"{part}.parquet"), index=False)
        answers, times = [], []
        for read in pd.read_parquet, dd.read_parquet:
            started = time.perf_counter()
            answers.append(model.fit_predict(read(folder)))
            times.append(time.perf_counter() - started)
    pd.testing.assert_series_equal(*answers, check_dtype=False, check_index_type=False)
    return times[0], times[1]


def sizes(title: str, model: Any, make: Callable[[int], pd.DataFrame], *counts: int) -> Iterator[Figure]:
    compare(model, make(2000))
    for n_labels in counts:
        local, spread = compare(model, make(n_labels))
        yield Figure(f"{title}, {n_labels:,} labels", f"{local:.1f} s alone, {spread:.1f} s on two workers")


def run() -> Iterator[Figure]:
    from distributed import Client, LocalCluster

    start = partial(LocalCluster, n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with start() as cluster, Client(cluster):
        yield from sizes("MAS on texts", aw.MAS(inference="em"), transcripts, 30_000, 300_000, 1_000_000)
        yield from sizes("Dawid-Skene", aw.DawidSkene(), classes, 300_000, 3_000_000)
