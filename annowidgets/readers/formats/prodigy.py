"""Prodigy's `db-out` JSON Lines."""

from typing import Any

from annowidgets.errors import InputError
from annowidgets.readers.formats.collector import Collector, box, box_around, what_was_shown
from annowidgets.readers.formats.offsets import RECOUNTED, recount
from annowidgets.readers.request import CHOICES, Request
from annowidgets.readers.tables.json_text import Document
from annowidgets.readers.tables.reading import Reading

Record = dict[str, Any]
_VERDICTS = ("accept", "reject", "ignore")
# In these interfaces the annotator only says yes or no to what is shown, spans included.
_BINARY = {"classification", "text", "html", "ner", "spans", "pos", "dep"}
_BINARY |= {"image", "audio", "diff", "compare"}
_MANUAL = {"ner_manual", "spans_manual", "pos_manual", "image_manual"}


def matches(first: Record) -> bool:
    own_keys = first.keys() & {"_input_hash", "_task_hash", "_annotator_id", "_session_id", "_view_id"}
    return first.get("answer") in _VERDICTS and bool(own_keys)


def read(document: Document, request: Request) -> Reading:
    file = document.file
    found = Collector(file.name, "Prodigy", document.locate, file.folder, list(file.notes))
    records, keys, questions = document.records, {}, {}
    for place, record in enumerate(records):
        with found.at(place):
            keys.update(record)
            questions.update(dict.fromkeys(_questions(record)))
    if not questions and "user_input" in keys and request.question is None:
        raise InputError(f"{file.name} holds only free text. To read that, pass field='user_input'.")
    offered = [*(questions or ["answer"]), *({"user_input"} & keys.keys() if request.question else ())]
    name = request.choose(offered, file.name, others=[*keys, "spans"])
    kind = {"accept": CHOICES, "spans": "spans", "audio_spans": "spans", "user_input": "text"}.get(name)
    if name == "spans" and "image" in keys and not any(map(_marks_text, records)):
        kind = "boxes"
    if name == "accept" and any(_allows_several(record) for record in records):
        kind = "set"
    with found.at(0):
        tasks = _task_ids(records, binary=name == "answer")
    for place, (task, record) in enumerate(zip(tasks, records, strict=True)):
        with found.at(place):
            verdict = record.get("answer")
            if verdict != "accept" and not (verdict == "reject" and name == "answer"):
                found.count("Left out {}.", f"{'rejected' if verdict == 'reject' else 'ignored'} answer")
                continue
            if task not in found.sources:
                found.sources[task] = _shown(record, name)
            worker = record.get("_annotator_id") or record.get("_session_id")
            found.add(place, task, worker, _label(record, name, kind, found))
    return found.reading(kind, name)


def _questions(record: Record) -> list[str]:
    view = record.get("_view_id")
    if view in _BINARY:
        return ["answer"]
    if view in _MANUAL:
        return ["spans"]
    given: list[str] = [name for name in ("accept", "spans", "audio_spans") if name in record]
    if "options" in record and (view == "choice" or not record.get("spans")):
        return ["accept"]
    return given


def _marks_text(record: Record) -> bool:
    spans = record.get("spans")
    return isinstance(spans, list) and any(isinstance(span, dict) and "start" in span for span in spans)


def _allows_several(record: Record) -> bool:
    if isinstance(ticked := record.get("accept"), list) and len(ticked) > 1:
        return True
    return isinstance(config := record.get("config"), dict) and config.get("choice_style") == "multiple"


def _task_ids(records: list[Record], binary: bool) -> list[Any]:
    """A yes or no is about the whole question; anything else is about the input, whatever was suggested."""

    def key(record: Record) -> Any:
        first, second = ("_task_hash", "_input_hash") if binary else ("_input_hash", "_task_hash")
        return record.get(first, record.get(second, record.get("text", record.get("image"))))

    keys = [key(record) for record in records]
    if not binary and len({str(record.get("label")) for record in records}) > 1:
        keys = [f"{key}:{record.get('label')}" for key, record in zip(keys, records, strict=True)]
    own = [record.get("id") for record in records]
    usable = all(isinstance(name, str | int) for name in own)
    return (
        own if usable and len(set(own)) == len(set(keys)) == len(set(zip(own, keys, strict=True))) else keys
    )


def _shown(record: Record, name: str) -> Record:
    source = {key: record[key] for key in ("text", "image", "audio", "width", "height") if record.get(key)}
    if name == "audio_spans":
        source.pop("text", None)
    if name == "answer" and "text" in source:
        spans = [span for span in record.get("spans") or () if "start" in span]
        marked = [source["text"][span["start"] : span["end"]] + f" = {span.get('label')}" for span in spans]
        if asked := ", ".join([*marked, *([str(record["label"])] if "label" in record else [])]):
            source["text"] += f"\n[{asked}?]"
    return source or what_was_shown({"html": record.get("html")})


def _label(record: Record, name: str, kind: str | None, found: Collector) -> Any:
    value = record.get(name)
    if name == "accept":
        return value or ([] if kind == "set" else None)
    if kind == "boxes":
        return [
            box_around(span["points"], span.get("label"))
            if "points" in span
            else box(span["x"], span["y"], span["width"], span["height"], span.get("label"))
            for span in value or ()
        ]
    if name == "audio_spans":
        found.count("{} on a time line is given in milliseconds.", "region", len(value or ()))
        return [[round(s["start"] * 1000), round(s["end"] * 1000), s.get("label")] for s in value or ()]
    if kind == "spans":
        spans = [[span["start"], span["end"], span.get("label")] for span in value or ()]
        moved = recount(record.get("text"), spans, [span.get("text") for span in value or ()])
        found.count(RECOUNTED, "label", moved is not spans)
        return moved
    return None if value == "" else value
