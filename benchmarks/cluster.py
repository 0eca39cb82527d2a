"""From what size Dask pays: the same Parquet files fitted in one process and on a local cluster.

The cluster is two single-threaded worker processes on loopback, started and warmed up beforehand. Wall time
from the files to the answers, on simulated labels. CPU time counts the client, scheduler and workers, so the
ratio of CPU times is the least number of cores at which a cluster could break even. Each row checks that the
answers match.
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


def clocks() -> np.ndarray:
    from distributed import default_client

    workers = default_client().run(time.process_time).values()
    return np.array([time.perf_counter(), time.process_time() + sum(workers)])


def compare(model: Any, frame: pd.DataFrame) -> str:
    import dask.dataframe as dd

    with tempfile.TemporaryDirectory() as folder:
        for part, rows in enumerate(np.array_split(np.arange(len(frame)), N_PARTITIONS)):
            frame.iloc[rows].to_parquet(Path(folder, f"{part}.parquet"), index=False)
        answers, times = [], []
        for read in pd.read_parquet, dd.read_parquet:
            started = clocks()
            answers.append(model.fit_predict(read(folder)))
            times.append("{:.1f} s ({:.1f} s of CPU)".format(*(clocks() - started)))
    pd.testing.assert_series_equal(*answers, check_dtype=False, check_index_type=False)
    return f"{times[0]} alone, {times[1]} on two workers"


def sizes(title: str, model: Any, make: Callable[[int], pd.DataFrame], *counts: int) -> Iterator[Figure]:
    compare(model, make(2000))
    for n_labels in counts:
        yield Figure(f"{title}, {n_labels:,} labels", compare(model, make(n_labels)))


def run() -> Iterator[Figure]:
    from distributed import Client, LocalCluster

    start = partial(LocalCluster, n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with start() as cluster, Client(cluster):
        yield from sizes("MAS on texts", aw.MAS(inference="em"), transcripts, 30_000, 1_000_000)
        yield from sizes("Dawid-Skene", aw.DawidSkene(), classes, 300_000, 3_000_000)
