"""Labels in a form that a page without scripts can show: runs of text, some of them marked."""

from itertools import groupby
from typing import Any, NamedTuple

from annowidgets.data.annotations import Annotations
from annowidgets.kinds import Source

MOST_CHARACTERS = 400
CONTEXT = 60
"""How much of a long unmarked stretch is kept beside a span."""
MOST_RUNS = 41


class Run(NamedTuple):
    text: str
    mark: str | None = None
    """The span's type; empty for a span without one, and None for plain text."""


def clip(text: str, most: int = MOST_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def source_text(data: Annotations, task: Any) -> str:
    """What the workers saw, unless the labels themselves show it."""
    source = data.source(task)
    if data.kind in ("spans", "tags"):
        return ""
    return clip(str(source.get("text") or " ".join(map(str, source.get("tokens") or ()))))


def runs(data: Annotations, task: Any, label: Any) -> list[Run]:
    source = data.source(task)
    if data.kind == "spans" and (source.get("text") or source.get("tokens")):
        return _shortened(_marked_spans(label, source))
    if data.kind == "tags" and source.get("tokens"):
        return _shortened(_marked_tokens(label, source["tokens"]))
    if data.kind in ("ranking", "set"):
        return [Run(clip((" › " if data.kind == "ranking" else ", ").join(map(str, label))) or "(none)")]
    if data.kind == "boxes":
        return [Run(clip("  ".join(f"[{_numbers(box)}]" for box in label)) or "(no boxes)")]
    if data.kind == "vector":
        return [Run(clip(_numbers(label if isinstance(label, list) else [label])))]
    return [Run(clip(data.kind_spec.to_text(label)) or "(empty)")]


def _numbers(values: list[Any]) -> str:
    return ", ".join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)


def _marked_spans(spans: list[list[Any]], source: Source) -> list[Run]:
    units = source.get("text") or [f"{token} " for token in source["tokens"]]
    found, at = [], 0
    for start, end, *kind in spans:
        if end > at:
            found.append(Run("".join(units[at:start])))
            found.append(Run("".join(units[max(start, at) : end]), str(kind[0]) if kind else ""))
            at = end
    return [*found, Run("".join(units[at:]))]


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
