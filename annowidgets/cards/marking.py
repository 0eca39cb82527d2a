"""Turns "the worker was right" or "wrong" into gold."""

from typing import Any

import numpy as np

from annowidgets.cards.ledger import Ledger, plain
from annowidgets.cards.records import GoldMark
from annowidgets.data.items import ENTITY, OUTSIDE, UNTYPED, items_of
from annowidgets.errors import InputError
from annowidgets.kinds.tags import entity_type, is_inside


def gold_mark(ledger: Ledger, row: int, worker_was_right: bool, label: Any) -> GoldMark:
    items, item = ledger.items, int(ledger.votes.item[row])
    if label is None:
        given = int(ledger.votes.label[row])
        if worker_was_right or ledger.wrong[row]:
            label = ledger.classes[given if worker_was_right else ledger.best[item]]
        elif len(ledger.classes) == 2:
            label = ledger.classes[1 - given]
        else:
            raise InputError("This label is also the current answer, so say which class is right instead.")
    if items.is_binary and label == ENTITY:
        label = _typed_tag(ledger, item, row if worker_was_right else None)

    task = plain(ledger.data.coded.tasks[items.task[item]])
    if items.bounds is not None:
        return GoldMark(task, _spans_with(ledger, item, str(label)), None)
    return GoldMark(task, plain(label), int(items.position[item]) if items.are_tokens else None)


def _typed_tag(ledger: Ledger, item: int, row: int | None) -> str:
    """A model of entity-or-not knows no types, but gold outlives it: use this worker's, or the usual one."""
    typed = items_of(ledger.data)
    tags = typed.votes.label[typed.votes.item == item if row is None else [row]]
    tags = tags[tags > 0] if tags.any() else typed.votes.label[typed.votes.label > 0]
    return str(typed.classes[np.bincount(tags).argmax()]) if len(tags) else f"B-{ENTITY}"


def _spans_with(ledger: Ledger, item: int, tag: str) -> list[list[Any]]:
    """Gold for spans is a whole label: the task's current answer with this one token changed."""
    items, task = ledger.items, int(ledger.items.task[item])
    assert items.bounds is not None
    start, end = items.bounds[item]
    before, after = items.bounds[item - 1][1], items.bounds[(item + 1) % len(items.bounds)][0]
    name = [] if entity_type(tag) in (UNTYPED, ENTITY) or items.is_binary else [entity_type(tag)]

    spans: list[list[Any]] = []
    new: list[Any] = [start, end, *name]
    for span in ledger.model.estimates_.answer[task]:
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
