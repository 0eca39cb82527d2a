"""A Dask DataFrame of labels as partitions of whole tasks, each an ordinary `Annotations`.

Every partition is the result of a task graph and nothing is scattered, so the scheduler can rebuild
whatever a lost worker held.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

import dask
import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold, KnownGold, match_gold
from annowidgets.data.ids import encode_ids, id_key
from annowidgets.errors import AnnoWarning, InputError
from annowidgets.kinds import Kind
from annowidgets.models.core.layout import Layout
from annowidgets.readers.tables import frame_reading
from annowidgets.wording import counted, listed, warn

_SAMPLE_LABELS = 5000
_SUMS_AT_ONCE = 8
_BYTES_A_LABEL = 200
_WARNING_FILTERS = threading.Lock()


@dataclass(frozen=True, eq=False)
class _Held:
    """Tells Dask a value's size, so that it sends the work to the data and knows when to spill it."""

    value: Any
    n_labels: int

    def __sizeof__(self) -> int:
        return _BYTES_A_LABEL * self.n_labels


class Partitions:
    """One value for each partition, kept where it was computed."""

    def __init__(self, held: list[Any]) -> None:
        self._held = list(dask.persist(*held))

    def __len__(self) -> int:
        return len(self._held)

    def map(self, function: Callable[..., Any], /, *arguments: Any) -> "Partitions":
        return Partitions(self._each(_keep, function, arguments))

    def gather(self, function: Callable[..., Any], /, *arguments: Any) -> list[Any]:
        return list(dask.compute(*self._each(_apply, function, arguments)))

    def total(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        """The sum of the function's results, added up on the cluster."""
        sums = self._each(_apply, function, arguments)
        while len(sums) > 1:
            groups = (sums[at : at + _SUMS_AT_ONCE] for at in range(0, len(sums), _SUMS_AT_ONCE))
            sums = [dask.delayed(reduce)(add, group) for group in groups]
        return sums[0].compute()

    def where(self, wanted: list[bool]) -> "Partitions":
        return Partitions([held for held, keep in zip(self._held, wanted, strict=True) if keep])

    def _each(self, how: Callable[..., Any], function: Callable[..., Any], arguments: Any) -> list[Any]:
        # Inside a partial, Dask sends the arguments as they are, and once for all partitions.
        work = dask.delayed(partial)(partial(how, function, arguments))
        return [dask.delayed(_run)(work, held) for held in self._held]


def by_task(frame: Any) -> Partitions:
    """The non-empty partitions after a shuffle that brings each task's labels together."""
    if not {"task", "worker", "label"} <= set(frame.columns):
        found = frame_reading(frame.partitions[0].compute().head(_SAMPLE_LABELS)).columns
        names = {str(name): name for name in frame.columns}
        frame = frame[[names[name] for name in found.values()]]
        frame = frame.rename(columns={names[name]: role for role, name in found.items()})
    frame = frame[["task", "worker", "label"]]
    keyed = frame.map_partitions(_with_key, meta=frame._meta.assign(key=np.uint64(0)))
    # The peer-to-peer shuffle goes through Arrow, which cannot hold every label.
    shuffled = keyed.shuffle("key", shuffle_method="tasks").to_delayed()
    parts = Partitions([dask.delayed(_hold)(part) for part in shuffled])
    if not any(sizes := parts.gather(len)):
        raise InputError("There are no labels in the Dask DataFrame. Check that the right column is read.")
    return parts.where([size > 0 for size in sizes])


def sample_of(frames: Partitions) -> pd.DataFrame:
    """Whole tasks from every partition, for the choices that all must make alike."""
    return pd.concat(frames.gather(_first_tasks, _SAMPLE_LABELS // len(frames)), ignore_index=True)


def annotations_of(frames: Partitions, kind: Kind | str) -> tuple[Partitions, pd.Index]:
    """Validated labels whose worker codes are the same in every partition; and those workers."""
    parts = frames.map(read_quietly, kind)
    first, *others = parts.gather(_workers)
    workers = encode_ids(pd.Series(first.append(others)))[1].rename("worker")
    return parts.map(_with_workers, workers), workers


def read_quietly(frame: pd.DataFrame, kind: Kind | str | None) -> Annotations:
    with _quietly():
        return Annotations(frame[["task", "worker", "label"]], kind)


def gold_by_id(true_labels: Any) -> KnownGold:
    """Its labels are a dict by the tasks' keys."""
    known = true_labels if isinstance(true_labels, KnownGold) else KnownGold(true_labels, "unknown")
    if not isinstance(labels := {} if known.labels is None else known.labels, dict | pd.Series):
        raise InputError("With a Dask DataFrame, true_labels must be a pandas Series or a dict by task.")
    return KnownGold({id_key(task): label for task, label in labels.items()}, known.origin)


def own_gold(data: Annotations, gold: KnownGold) -> Gold:
    own = {task: label for task, label in gold.labels.items() if data.coded.task_code(task) is not None}
    with _quietly():
        return match_gold(data, KnownGold(own, gold.origin))


def warn_of_unused(gold: dict[str, Any], tasks: pd.Index) -> None:
    if gold and (unused := sorted(gold.keys() - set(map(id_key, tasks.tolist())))):
        warn(f"Gold for {counted(len(unused), 'unknown task')} is not used: {listed(unused, 5)}.")


@contextmanager
def _quietly() -> Iterator[None]:
    """What is odd in a whole table, such as having one task, is ordinary in a partition."""
    with _WARNING_FILTERS, warnings.catch_warnings(action="ignore", category=AnnoWarning):
        yield


def _run(work: Callable[[_Held], Any], held: _Held) -> Any:
    return work(held)


def _apply(function: Callable[..., Any], arguments: tuple[Any, ...], held: _Held) -> Any:
    return function(held.value, *arguments)


def _keep(function: Callable[..., Any], arguments: tuple[Any, ...], held: _Held) -> _Held:
    return _Held(function(held.value, *arguments), held.n_labels)


def _hold(frame: pd.DataFrame) -> _Held:
    return _Held(frame, len(frame))


def _with_key(frame: pd.DataFrame) -> pd.DataFrame:
    """Hashed by spelling, so that 7 and "7" meet."""
    frame = frame[frame["label"].notna()]
    codes, found = frame["task"].factorize(use_na_sentinel=False)
    tasks = pd.Index(found)
    is_plain = tasks.inferred_type in ("string", "integer") and not tasks.hasnans
    spellings = np.array(list(map(str if is_plain else id_key, tasks.tolist())), dtype=object)
    return frame.assign(key=pd.util.hash_array(spellings, categorize=False)[codes])


def _first_tasks(frame: pd.DataFrame, n_labels: int) -> pd.DataFrame:
    keys, place = frame["key"].to_numpy(), min(n_labels, len(frame) - 1)
    return frame[keys <= np.partition(keys, place)[place]]


def _workers(data: Annotations) -> pd.Index:
    return data.coded.workers


def _with_workers(data: Annotations, workers: pd.Index) -> Annotations:
    layout = data.coded.layout
    everyone = replace(data.coded, workers=workers)
    code = np.array([everyone.worker_code(worker) for worker in data.coded.workers.tolist()])
    shared = Layout(layout.task, code[layout.worker], layout.n_tasks, len(workers))
    return data.recoded(replace(everyone, layout=shared))
