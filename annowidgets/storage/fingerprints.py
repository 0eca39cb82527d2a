"""What a mark was made on, so that it is not applied to another task that has the same id."""

import hashlib
import re
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.data.ids import id_key
from annowidgets.kinds.base import source_text
from annowidgets.readers.tables import ranked_role

_MOST_LABELS = 8


def question_of(data: Annotations) -> str | None:
    """The field that was read, or the label column unless its name, such as "answer", would fit any."""
    column = data.columns.get("label", "label")
    role, rank = ranked_role(column) or (None, 0)
    return data.columns.get("field") or (None if role == "label" and rank < 2 else column)


def fingerprint(data: Annotations, task: int) -> dict[str, Any]:
    """Digests of the task's text, its media's names, and its first few workers' labels."""
    return _shown(data, task) | {"labels": dict(list(_labels(data, task).items())[:_MOST_LABELS])}


def mismatch(data: Annotations, task: int, made_on: dict[str, Any]) -> str | None:
    """Why this cannot be the task that had this fingerprint. Labels may have been added or left out since."""
    shown = _shown(data, task)
    if differing := [part for part in shown if made_on.get(part, shown[part]) != shown[part]]:
        return f"the mark was made on another {differing[0]}"
    then, now = made_on.get("labels") or {}, _labels(data, task)
    same_source = any(part in made_on for part in shown)
    if not same_source and (both := then.keys() & now.keys()):
        fits = 2 * sum(then[worker] == now[worker] for worker in both) > len(both)
    else:
        # One text can be labelled for two questions, which only the classes tell apart.
        fits = not (then and data.kind_spec.is_class) or not data.derived(_classes).isdisjoint(then.values())
    return None if fits else "the mark was made on other labels"


def _shown(data: Annotations, task: int) -> dict[str, str]:
    """Without what changes when data is moved or saved again: white space, folders and a link's query."""
    source = data.source(data.coded.tasks[task])
    parts = {"text": "".join(source_text(source).split())}
    for medium in ("image", "audio"):
        parts[medium] = re.split(r"[/\\]", str(source.get(medium, "")).partition("?")[0])[-1]
    return {part: _digest(content) for part, content in parts.items() if content}


def _labels(data: Annotations, task: int) -> dict[str, str]:
    coded = data.coded
    workers = coded.workers[coded.layout.worker[coded.layout.rows(task)]].tolist()
    given = zip(workers, coded.labels_of(task), strict=True)
    return {id_key(worker): _label_digest(data, label) for worker, label in given}


def _classes(data: Annotations) -> set[str]:
    return {_label_digest(data, label) for label in data.coded.distinct}


def _label_digest(data: Annotations, label: Any) -> str:
    # A label's text, unlike its key, is the same under another kind. An object's holds its address.
    text = re.sub(r" at 0x\w+", "", data.kind_spec.to_text(label))
    return _digest(re.sub(r"(?<=\d)\.0\b", "", text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:10]
