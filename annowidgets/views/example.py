"""One label in its context, as a card quotes it."""

import numpy as np

from annowidgets.analysis.judged_labels import JudgedLabels
from annowidgets.kinds.depiction import clip
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import IntArray
from annowidgets.views.card import Example

_CONTEXT_TOKENS, _CONTEXT_CHARACTERS, _TEXT_CHARACTERS = 12, 80, 300
_EXAMPLES, _DOUBTFUL = 4, 0.6


def word(judged: JudgedLabels, row: int) -> str:
    """What was labelled: a token, or else the task's text or id."""
    items, item = judged.items, int(judged.votes.item[row])
    if items.are_tokens:
        return (items.words and items.words[item]) or f"token {items.position[item]}"
    task = judged.task_of(item)
    return clip(str(judged.data.source(task).get("text", task)), _TEXT_CHARACTERS)


def example(judged: JudgedLabels, row: int) -> Example:
    items, item = judged.items, int(judged.votes.item[row])
    before, after = _context(judged, item)
    return Example(
        id=int(row),
        task=judged.task_of(item),
        worker=judged.workers[judged.votes.worker[row]],
        position=int(items.position[item]) if items.are_tokens else None,
        offsets=items.bounds[item] if items.bounds else None,
        before=before,
        word=word(judged, row),
        after=after,
        given=str(judged.classes[judged.votes.label[row]]),
        inferred=str(judged.classes[judged.best[item]]),
        confidence=float(judged.confidence[item]),
        is_mistake=bool(judged.wrong[row]),
        is_gold=bool(judged.gold[item] != NO_GOLD),
    )


def varied_examples(judged: JudgedLabels, rows: IntArray) -> tuple[Example, ...]:
    """Different words from different tasks, in an order that no refit changes; doubtful ones last."""
    doubtful = judged.confidence[judged.votes.item[rows]] < _DOUBTFUL
    scrambled = (rows * 2_654_435_761) % 2**32 + doubtful * 2**32
    candidates = rows[np.argsort(scrambled)[: 10 * _EXAMPLES]].tolist()
    fresh: list[int] = []
    used: set[str | int] = set()
    for row in candidates:
        word_and_task: set[str | int] = {word(judged, row), int(judged.items.task[judged.votes.item[row]])}
        if not word_and_task & used:
            fresh.append(row)
            used |= word_and_task
    return tuple(example(judged, row) for row in list(dict.fromkeys([*fresh, *candidates]))[:_EXAMPLES])


def _context(judged: JudgedLabels, item: int) -> tuple[str, str]:
    items = judged.items
    if items.starts is None or items.words is None:
        return "", ""
    if items.bounds is not None:
        text, (start, end) = judged.data.source(judged.task_of(item))["text"], items.bounds[item]
        first, last = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
        return "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    start, end = items.starts[items.task[item] : items.task[item] + 2].tolist()
    first, last = max(item - _CONTEXT_TOKENS, start), min(item + 1 + _CONTEXT_TOKENS, end)
    before = ["…"] * (first > start) + items.words[first:item]
    after = items.words[item + 1 : last] + ["…"] * (last < end)
    return " ".join([*before, ""]), " ".join(["", *after])
