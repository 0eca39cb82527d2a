"""Gold, matched to the data's tasks."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.errors import AnnoWarning, InputError, LabelError


@dataclass(frozen=True)
class Gold:
    """Parsed gold labels by task code. In tags, None stands for a token that nobody has marked."""

    labels: dict[int, Any] = field(default_factory=dict)


def parse_gold(data: Annotations, task: Any, label: Any) -> Any:
    try:
        return data.kind_spec.parse(label, data.source(task))
    except LabelError as error:
        raise InputError(f"The gold for task {task!r} cannot be used: {error}") from None


def match_gold(data: Annotations, true_labels: Any) -> Gold:
    """Gold from a Series or dict by task. A `Gold` passes through."""
    if isinstance(true_labels, Gold):
        return true_labels
    labels = {}
    for task, label in () if true_labels is None else true_labels.items():
        code = data.coded.task_code(task)
        if code is None:
            warnings.warn(f"Gold for unknown task {task!r} is not used.", AnnoWarning, stacklevel=3)
        else:
            labels[code] = parse_gold(data, task, label)
    return Gold(dict(sorted(labels.items())))
