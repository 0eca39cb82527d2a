"""A task's source and labels, as their kind words and draws them."""

from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.kinds import base
from annowidgets.kinds.depiction import Depiction, clip

LONGEST_SUMMARY = 160


def source_text(data: Annotations, task: Any) -> str:
    """What the workers saw, unless the labels themselves show it."""
    return "" if data.kind_spec.is_drawn_on_source else clip(base.source_text(data.source(task)))


def summary(data: Annotations, task: Any, answer: Any) -> str:
    """One line that tells a task from its neighbours: its answer, or its text where that reads better."""
    return clip(data.kind_spec.summarize(answer, data.source(task)), LONGEST_SUMMARY)


def depict(data: Annotations, task: int, label: Any, answer: Any = None) -> Depiction:
    """`task` is a position in the data."""
    source = data.source(data.coded.tasks[task])
    return data.kind_spec.depict(label, source, answer, data.coded.labels_of(task))
