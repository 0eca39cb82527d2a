"""Turns "the worker was right" or "wrong" into gold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annowidgets.analysis.judged_labels import JudgedLabels
from annowidgets.data.items import ENTITY, OUTSIDE, UNTYPED, items_of
from annowidgets.errors import InputError
from annowidgets.kinds.tags import entity_type, is_inside


@dataclass(frozen=True)
class GoldMark:
    """The arguments for `Review.mark_gold(task, label, token=token)`."""

    task: Any
    label: Any
    token: int | None


def gold_mark(judged: JudgedLabels, row: int, worker_was_right: bool, label: Any) -> GoldMark:
    items, item = judged.items, int(judged.votes.item[row])
    if label is None:
        given = int(judged.votes.label[row])
        if worker_was_right or judged.wrong[row]:
            label = judged.classes[given if worker_was_right else judged.best[item]]
        elif len(judged.classes) == 2:
            label = judged.classes[1 - given]
        else:
            raise InputError("This label is also the current answer, so say which class is right instead.")
    if items.is_binary and label == ENTITY:
        label = _typed_tag(judged, item, row if worker_was_right else None)

    task = judged.task_of(item)
    if items.bounds is not None:
        return GoldMark(task, _spans_with(judged, item, str(label)), None)
    label = label.item() if isinstance(label, np.generic) else label
    return GoldMark(task, label, int(items.position[item]) if items.are_tokens else None)


def _typed_tag(judged: JudgedLabels, item: int, row: int | None) -> str:
    """A model of entity-or-not knows no types, but gold outlives it: use this worker's, or the usual one."""
    typed = items_of(judged.data)
    tags = typed.votes.label[typed.votes.item == item if row is None else [row]]
    tags = tags[tags > 0] if tags.any() else typed.votes.label[typed.votes.label > 0]
    return str(typed.classes[np.bincount(tags).argmax()]) if len(tags) else f"B-{ENTITY}"


def _spans_with(judged: JudgedLabels, item: int, tag: str) -> list[list[Any]]:
    """Gold for spans is a whole label: the task's current answer with this one token changed."""
    items, task = judged.items, int(judged.items.task[item])
    assert items.bounds is not None
    start, end = items.bounds[item]
    before, after = items.bounds[item - 1][1], items.bounds[(item + 1) % len(items.bounds)][0]
    name = [] if entity_type(tag) in (UNTYPED, ENTITY) or items.is_binary else [entity_type(tag)]

    spans: list[list[Any]] = []
    new: list[Any] = [start, end, *name]
    for span in judged.model.estimates_.answer[task]:
        overlaps, same_type = span[0] < end and start < span[1], tag != OUTSIDE and span[2:] == name
        runs_up_to = span[0] < start and span[1] >= before and items.position[item] > 0
        if runs_up_to and same_type and is_inside(tag):
            new[0] = min(new[0], span[0])
        elif not overlaps:
            spans.append(list(span))
        elif runs_up_to and span[0] < before:
            spans.append([span[0], before, *span[2:]])
        if overlaps and span[1] > end:
            if same_type:
                new[1] = max(new[1], span[1])
            elif end <= after < span[1]:
                spans.append([after, *span[1:]])
    return sorted([*spans, new] if tag != OUTSIDE else spans, key=lambda span: span[:2])
