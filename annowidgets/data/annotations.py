"""Several workers' labels for each task, validated."""

from functools import cached_property
from typing import Any

import pandas as pd

from annowidgets.data.coded import Coded, encode, object_array
from annowidgets.data.ids import id_key
from annowidgets.kinds import Kind, Source, get_kind, infer_kind
from annowidgets.models.arrays import ObjectArray


class Annotations:
    """A long table of labels, with what the workers saw."""

    frame: pd.DataFrame
    """Columns task, worker, label (parsed), in the input's order."""
    kind_spec: Kind
    gold: dict[Any, Any]
    """Gold that came inside the export itself, by task."""
    notes: list[str]
    """What was assumed or left out, one sentence each."""

    def __init__(
        self, frame: Any, kind: str | Kind | None = None, tasks: Any = None, repeats: str = "keep"
    ) -> None:
        records = [] if tasks is None else tasks.to_dict("records")
        self._sources = {id_key(record.pop("task")): record for record in records}
        self.kind_spec = infer_kind(list(frame["label"])) if kind is None else get_kind(kind)
        parsed = [self.kind_spec.parse(label) for label in frame["label"]]
        self.frame = frame[["task", "worker"]].assign(label=object_array(parsed)).reset_index(drop=True)
        self.tasks = tasks
        self.gold = {}
        self.notes = []

    @property
    def kind(self) -> str:
        return self.kind_spec.name

    @cached_property
    def coded(self) -> Coded:
        return encode(self.frame, self.kind_spec.key)

    def source(self, task: Any) -> Source:
        """What the workers saw for this task; empty if nothing came with the data."""
        return self._sources.get(id_key(task), {})

    def label_series(self, labels: ObjectArray, index: pd.Index) -> pd.Series:
        """Labels as a Series of the type that the caller's own had."""
        return pd.Series(labels, index=index, dtype=object).infer_objects()


def as_annotations(data: Any, kind: str | Kind | None = None, distance: Any = None) -> Annotations:
    """What an estimator was given, as `Annotations`. With a callable distance, labels may be any objects."""
    return data if isinstance(data, Annotations) else Annotations(data, kind=kind)
