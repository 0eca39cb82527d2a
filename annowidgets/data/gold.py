"""Gold, matched to the data's tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.ids import id_key, is_blank, is_missing
from annowidgets.errors import InputError, LabelError
from annowidgets.wording import counted, listed, shown, warn


@dataclass(frozen=True)
class Gold:
    """Parsed gold labels by task code. In tags, None stands for a token that nobody has marked."""

    labels: dict[int, Any] = field(default_factory=dict)
    unused: dict[Any, Any] = field(default_factory=dict)
    """Gold for tasks that the data does not have, by task id, as it was given."""


def parse_gold(data: Annotations, task: Any, label: Any) -> Any:
    try:
        if is_missing(label):
            raise LabelError("It is missing.")
        return data.parse_label(task, label)
    except LabelError as error:
        raise InputError(f"The gold for task {shown(task)} cannot be used: {error}") from None


def match_gold(data: Annotations, true_labels: Any) -> Gold:
    """Gold from a Series or dict by task; for tags also by (task, position). A `Gold` passes through."""
    if true_labels is None or isinstance(true_labels, Gold):
        return true_labels or Gold()
    if not isinstance(true_labels, Mapping | pd.Series):
        raise InputError(
            f"true_labels must be a Series or dict by task, not {type(true_labels).__name__}. "
            "annowidgets.readers.read_gold(source, data) makes one from a file or table."
        )
    labels: dict[int, Any] = {}
    unused = {}
    for task, label in _by_task(data, true_labels):
        if (code := data.coded.task_code(task)) is None:
            unused[task] = label
            continue
        parsed = parse_gold(data, task, label)
        if data.kind_spec.tag_per_token and all(tag is None for tag in parsed):
            continue
        if code in labels:
            parsed = _reconciled(data, task, labels[code], parsed)
        labels[code] = parsed
    if unused:
        warn(f"Gold for {counted(len(unused), 'unknown task')} is not used: {listed(unused, 5)}.")
    gold = Gold(dict(sorted(labels.items())), unused)
    _warn_of_new_classes(data, gold)
    return gold


def _by_task(data: Annotations, true_labels: Any) -> Iterator[tuple[Any, Any]]:
    tokens: dict[str, dict[Any, Any]] = {}
    blank_is_label = data.kind_spec.cell_type == "free text"
    for task, label in true_labels.items():
        if is_missing(label) or (is_blank(label) and not blank_is_label):
            continue
        by_token = data.kind_spec.tag_per_token and isinstance(task, tuple) and len(task) == 2
        if by_token and data.coded.task_code(task) is None:
            tokens.setdefault(id_key(task[0]), {})[task[1]] = label
        else:
            yield task, label
    yield from tokens.items()


def _reconciled(data: Annotations, task: Any, first: Any, second: Any) -> Any:
    """One task's gold, given twice: as 7 and as "7", or whole and by token."""
    if data.kind_spec.tag_per_token:
        return parse_gold(data, task, [new or old for old, new in zip(first, second, strict=True)])
    if data.kind_spec.key(first) != data.kind_spec.key(second):
        raise InputError(
            f"Task {shown(task)} has two gold labels, {shown(first)} and {shown(second)}. Keep one."
        )
    return first


def _warn_of_new_classes(data: Annotations, gold: Gold) -> None:
    if not data.kind_spec.is_class or not gold.labels:
        return
    key = data.kind_spec.key
    used = set(map(key, data.coded.distinct))
    if new := {code: label for code, label in gold.labels.items() if key(label) not in used}:
        warn(
            f"No worker used the gold class {listed(dict.fromkeys(new.values()), 5)}. "
            f"It is the answer for task {listed(data.coded.tasks[list(new)], 5)} all the same."
        )
