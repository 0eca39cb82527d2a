"""Labels in a form that a page without scripts can show: marked runs of text, or boxes on a frame."""

from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, NamedTuple

from annowidgets.data.annotations import Annotations

MOST_CHARACTERS = 400
CONTEXT = 60
"""How much of a long unmarked stretch is kept beside a span."""
MOST_RUNS = 41


class Run(NamedTuple):
    text: str
    mark: str | None = None
    """The span's type; empty for a span without one, and None for plain text."""


class Frame(NamedTuple):
    """Boxes on a blank frame, over those of the answer."""

    width: float
    height: float
    boxes: list[list[Any]]
    answer: list[list[Any]]


Depiction = list[Run] | Frame


def clip(text: str, most: int = MOST_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def source_text(data: Annotations, task: Any) -> str:
    """What the workers saw, unless the labels themselves show it."""
    source = data.source(task)
    if data.kind in ("spans", "tags"):
        return ""
    return clip(str(source.get("text") or " ".join(map(str, source.get("tokens") or ()))))


def depict(data: Annotations, task: int, label: Any, answer: Any = None) -> Depiction:
    """`task` is a position in the data. A text is marked where it differs from `answer`."""
    source = data.source(data.coded.tasks[task])
    if data.kind == "boxes":
        every = [box for boxes in [*data.coded.labels_of(task), label, answer or []] for box in boxes]
        width = source.get("width") or 1.05 * max((box[2] for box in every), default=1)
        height = source.get("height") or 1.05 * max((box[3] for box in every), default=1)
        return Frame(width, height, label[:MOST_RUNS], (answer or [])[:MOST_RUNS])
    if data.kind == "text" and label and answer:
        return _marked_differences(clip(label).split(), clip(answer).split())
    if data.kind == "spans" and source.get("text"):
        return _shortened(_marked_spans(label, source["text"]))
    if data.kind == "tags" and source.get("tokens"):
        return _shortened(_marked_tokens(label, source["tokens"]))
    if data.kind in ("ranking", "set"):
        return [Run(clip((" › " if data.kind == "ranking" else ", ").join(map(str, label))) or "(none)")]
    if data.kind == "vector":
        numbers = label if isinstance(label, list) else [label]
        return [Run(clip(", ".join(f"{number:.10g}" for number in numbers)))]
    return [Run(clip(data.kind_spec.to_text(label)) or "(empty)")]


def _marked_differences(words: list[str], answer: list[str]) -> list[Run]:
    found = []
    for change, start, end, _, _ in SequenceMatcher(None, words, answer, autojunk=False).get_opcodes():
        if start < end:
            found += [Run(" ".join(words[start:end]), None if change == "equal" else ""), Run(" ")]
    return found


def _marked_spans(spans: list[list[Any]], text: str) -> list[Run]:
    found, at = [], 0
    for start, end, *kind in spans:
        if end > at:
            found.append(Run(text[at:start]))
            found.append(Run(text[max(start, at) : end], str(kind[0]) if kind else ""))
            at = end
    return [*found, Run(text[at:])]


def _marked_tokens(tags: list[str], tokens: list[str]) -> list[Run]:
    entity, pieces = 0, []
    for token, tag in zip(tokens, tags, strict=True):
        entity += tag.startswith("B-")
        pieces.append(((entity, None if tag == "O" else tag.removeprefix("B-").removeprefix("I-")), token))
    found = []
    for (_, mark), group in groupby(pieces, key=lambda piece: piece[0]):
        found += [Run(" ".join(str(token) for _, token in group), mark), Run(" ")]
    return found


def _shortened(found: list[Run]) -> list[Run]:
    short = [
        Run(f"{text[:CONTEXT]} … {text[-CONTEXT:]}", mark) if len(text) > 3 * CONTEXT else Run(text, mark)
        for text, mark in found
        if text
    ]
    return short if len(short) <= MOST_RUNS else [*short[:MOST_RUNS], Run(" …")]
