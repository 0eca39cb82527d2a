"""The task in hand, as the explorer's page draws it (`Task` in js/explorer/records.ts)."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.review.review import Review

LARGEST_MEDIA_BYTES = 30_000_000
_MOST_FACTS = 12
_DRAWN = ("text", "tokens", "pos", "image", "audio", "width", "height")


def describe_task(review: Review, model: Estimator, task: int) -> dict[str, Any]:
    data, estimates = review.data, model.estimates_
    coded, kind = data.coded, data.kind_spec
    name, rows = coded.tasks[task], coded.layout.rows(task)
    source, embedding = data.source(name), review.embedding(name, model)

    # Identical labels are drawn once, with all who gave them.
    labels: dict[str, dict[str, Any]] = {}

    def entry(label: Any) -> dict[str, Any]:
        key = kind.key(label)
        if key not in labels:
            drawing, text = kind.drawing(label, source), kind.to_text(label)
            labels[key] = {"index": len(labels), "drawing": drawing, "text": text, "rows": []}
        return labels[key]

    for row, label in enumerate(coded.labels_of(task)):
        entry(label)["rows"].append(row)
    mark = review.marks.get(task)
    is_gold = mark is not None and data.kind_spec.is_whole(mark)
    answer = entry(mark if is_gold else estimates.answer[task])
    own_row = int(estimates.answer_row[task] - rows.start)
    is_merged = not answer["rows"] and not is_gold and not estimates.is_gold[task]
    return {
        "code": task,
        "id": str(name),
        "source": _describe_source(source),
        "labels": list(labels.values()),
        "workers": coded.layout.worker[rows],
        "errors": estimates.error[rows],
        "points": embedding.points,
        "confidence": estimates.confidence[task],
        "tie": estimates.tie[task],
        "answer": answer["index"],
        "answerAt": own_row if own_row in answer["rows"] else embedding.answer,
        "goldAt": embedding.gold if is_gold else None,
        "goldTokens": [] if mark is None or is_gold else [at for at, tag in enumerate(mark) if tag],
        "unsaved": any(coded.task_code(other) == task for other in review.unsaved),
        "contributions": _describe_contributions(model, name) if is_merged else [],
    }


def _describe_contributions(model: Estimator, task: Any) -> list[tuple[int | None, float, str]]:
    if not getattr(model, "merge", False):
        return []
    from annowidgets.estimators.merging import contributions

    worker_code = model.data_.coded.worker_code
    parts = contributions(model, task).itertuples(index=False)
    return [(worker_code(worker), weight, words) for worker, weight, words in parts]


def _describe_source(source: Any) -> dict[str, Any]:
    given = {
        key: value for key, value in source.items() if not (pd.api.types.is_scalar(value) and pd.isna(value))
    }
    facts = [(str(key), str(value)[:300]) for key, value in given.items() if key not in _DRAWN]
    described: dict[str, Any] = {"facts": facts[:_MOST_FACTS]}
    if "text" in given:
        described["text"] = str(given["text"])
    if isinstance(given.get("tokens"), list | tuple | np.ndarray):
        described["tokens"] = [str(token) for token in given["tokens"]]
    for side in ("width", "height"):
        if isinstance(given.get(side), int | float | np.number):
            described[side] = float(given[side])
    for medium in ("image", "audio"):
        if isinstance(given.get(medium), str | Path):
            # The page fetches web addresses itself, and asks for anything else: it is not saved with it.
            address = str(given[medium])
            described[medium] = address if address.startswith(("http://", "https://")) else True
    return described


def media_address(data: Annotations, task: int, medium: str) -> str:
    """The task's own "image" or "audio" file as a data: address. No other file can be asked for."""
    name = data.coded.tasks[task]
    given = data.source(name).get(medium) if medium in ("image", "audio") else None
    if given is None:
        raise InputError(f"Task {name} has no {medium}.")
    if str(given).startswith(f"data:{medium}/"):
        return str(given)
    path = Path(given)
    media_type = mimetypes.guess_type(path.name)[0] or {".webp": "image/webp"}.get(path.suffix.lower(), "")
    if not media_type.startswith(f"{medium}/"):
        raise InputError(f"{path.name} is not shown: its name does not end as an {medium} file's does.")
    if not path.is_file():
        raise InputError(f"The {medium} {given} was not found. Give its path or URL in tasks=.")
    if path.stat().st_size > LARGEST_MEDIA_BYTES:
        raise InputError(f"{path.name} is not shown: it is over {LARGEST_MEDIA_BYTES // 10**6} MB.")
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"
