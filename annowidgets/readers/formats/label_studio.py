"""Label Studio's full JSON, also as cloud storage keeps it: one annotation a file."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from typing import Any

from annowidgets.data.ids import id_key
from annowidgets.kinds.registry import KINDS
from annowidgets.kinds.tags import spans_to_tags
from annowidgets.readers.formats.collector import Collector
from annowidgets.readers.formats.label_studio_results import Question
from annowidgets.readers.request import Request, settle_choices
from annowidgets.readers.tables.json_text import Document
from annowidgets.readers.tables.reading import Reading

_OWN_FIELDS = ("task", "label_kind", "answer_source", "confidence")


def matches(first: dict[str, Any]) -> bool:
    if isinstance(first.get("task"), dict):
        return "result" in first and "data" in first["task"]
    answers = _annotations(first)
    if not isinstance(first.get("data"), dict) or not isinstance(answers, list):
        return False
    known = first.keys() & {"annotations", "completions", "predictions"}
    return bool(known) and all(isinstance(answer, dict) and "result" in answer for answer in answers[:1])


def read(document: Document, request: Request) -> Reading:
    file = document.file
    found = Collector(file.name, "Label Studio JSON", document.locate, file.folder, list(file.notes))
    request.refuse(file.name, "Label Studio", has_fields=True)
    tasks = []
    fields: dict[str, dict[str, Any]] = {}
    for place, record in enumerate(document.records):
        with found.at(place):
            task = record["task"] | {"annotations": [record]} if "result" in record else record
            answers = [(answer, _by_field(answer)) for answer in _submitted(task, found)]
            for _, by_field in answers:
                for name, values in by_field.items():
                    fields.setdefault(name, values[0])
            tasks.append((task, answers))
    stated, own_kind = _own_kind(tasks[0][0])
    name = request.choose(_questions(fields), file.name, others=fields) if fields or not own_kind else "label"
    example = fields.get(name) or {"boxes": {"x": 0, "height": 0}}.get(own_kind or "", {"start": 0})
    with found.at(0):
        question = Question(name, example, found)
    for place, (task, answers) in enumerate(tasks):
        with found.at(place):
            data = task["data"]
            key = data["task"] if own_kind else task.get("id", place)
            if own_kind:
                data = {
                    field: value for field, value in data.items() if field not in (*_OWN_FIELDS, "base_kind")
                }
            labels = question.labels(key, data, [by_field.get(name, []) for _, by_field in answers])
            if own_kind == "tags":
                found.sources[key] = {field: data[field] for field in ("tokens", "pos") if field in data}
                labels = [_as_tags(label, data["tokens"], data.get("bare_tags", [])) for label in labels]
            for (answer, _), label in zip(answers, labels, strict=True):
                found.add(place, key, _worker(answer), label)
                if answer.get("ground_truth") and label is not None:
                    if found.gold.get(key, label) != label:
                        found.count("Of several ground truths for {}, the last is the gold.", "task")
                    found.gold[key] = label
    kind = question.kind if own_kind in (None, "category", "object") else own_kind
    # Label Studio's choices are strings, so numbered classes went out as "1" and "2".
    untyped = own_kind == "category"
    reading = found.reading(kind, name, local_ids=not own_kind, untyped=untyped)
    reading.columns |= question.names(tasks[0][0]["data"])
    if stated != own_kind and stated in KINDS:
        return replace(settle_choices(reading, own_kind), kind=stated)
    return reading


def _own_kind(task: dict[str, Any]) -> tuple[str | None, str | None]:
    """The kind that our own answers state, also after a round through the tool, and the one it extends."""
    if not isinstance(data := task.get("data"), dict) or not data.keys() >= set(_OWN_FIELDS):
        return None, None
    base = str(data.get("base_kind", data["label_kind"]))
    return str(data["label_kind"]), base if base in KINDS else "text"


def _as_tags(spans: list[list[Any]], tokens: list[str], bare: list[str]) -> list[str]:
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    bounds = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
    tags = spans_to_tags([[*span, ""][:3] for span in spans], bounds)
    return [tag[2:] if tag[2:] in bare else tag[0] if len(tag) == 2 else tag for tag in tags]


def _annotations(task: dict[str, Any]) -> Any:
    return task.get("annotations", task.get("completions")) or []


def _submitted(task: dict[str, Any], found: Collector) -> list[dict[str, Any]]:
    answers = _annotations(task)
    kept = [a for a in answers if not (a.get("was_cancelled") or a.get("skipped") or a.get("cancelled"))]
    found.count("Left out {} (skipped by the annotator).", "cancelled annotation", len(answers) - len(kept))
    found.count("Left out {}.", "model prediction", len(task.get("predictions") or ()))
    found.count("Left out {}.", "unsubmitted draft", len(task.get("drafts") or ()))
    return kept


def _by_field(answer: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Each question's values, as the flat exports have them. Relations belong to no question."""
    values = defaultdict(list)
    for result in answer["result"] or ():
        if "from_name" in result:
            value = result["value"]
            value["to_name"] = result.get("to_name")
            if "original_width" in result:
                value["original_width"] = result["original_width"]
                value["original_height"] = result["original_height"]
            values[id_key(result["from_name"])].append(value)
    return values


def _questions(fields: dict[str, dict[str, Any]]) -> list[str]:
    """A bare Rectangle tag with a Labels tag beside it is one question, and the labels hold all of it."""
    labelled = any("x" in value and "labels" in value for value in fields.values())
    bare = {"x", "y", "width", "height", "rotation", "to_name", "original_width", "original_height"}
    return [name for name, value in fields.items() if not (labelled and value.keys() <= bare)]


def _worker(answer: dict[str, Any]) -> Any:
    who = answer.get("completed_by")
    return who.get("email") or who.get("id") if isinstance(who, dict) else who
