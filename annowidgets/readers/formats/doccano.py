"""doccano's JSON Lines: one file an annotator, or in old versions a `user` on each annotation."""

from collections import defaultdict
from typing import Any

from annowidgets.readers.formats.collector import Collector, box
from annowidgets.readers.formats.offsets import RECOUNTED, recount
from annowidgets.readers.request import CHOICES, Request
from annowidgets.readers.tables.json_text import Document
from annowidgets.readers.tables.names import role_of
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import source_key

Record = dict[str, Any]
_FIELDS = ("label", "labels", "entities", "cats", "bbox", "annotations")
_INPUTS = ("text", "data", "filename")


def matches(first: Record) -> bool:
    fields = [first[name] for name in _FIELDS if isinstance(first.get(name), list)]
    if not fields or not any(isinstance(first.get(name), str) for name in _INPUTS):
        return False
    if "task" in first or any(role_of(name) == "worker" and name != "username" for name in first):
        return False
    if isinstance(old := first.get("annotations"), list):
        return "annotation_approver" in first or any(isinstance(a, dict) and "start_offset" in a for a in old)
    signs = first.keys() & {"Comments", "cats", "relations", "username", "data"}
    return bool(signs) or all(_is_span(item) for field in fields for item in field)


def read(document: Document, request: Request) -> Reading:
    file = document.file
    found = Collector(file.name, "doccano", document.locate, file.folder, list(file.notes))
    examples: dict[str, Any] = {}
    for place, record in enumerate(document.records):
        with found.at(place):
            for name in _FIELDS:
                if examples.get(name) is None and isinstance(record.get(name), list):
                    examples[name] = next(iter(record[name]), None)
    used = [name for name, example in examples.items() if example is not None]
    name = request.choose(used or list(examples)[:1], file.name, others=examples)
    kind = _kind(name, examples[name], request.kind)
    for place, record in enumerate(document.records):
        with found.at(place):
            shown = next((record[key] for key in _INPUTS if key in record), None)
            task = record.get("id", record.get("doc_id", place))
            key = source_key("text" if kind == "spans" else "data", shown) or "text"
            found.sources[task] = {key: shown}
            for worker, items in _by_worker(record, name).items():
                found.add(place, task, worker, _label(items, kind, shown, found))
    return found.reading(kind, name, local_ids=True)


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return "start_offset" in item
    return isinstance(item, list) and len(item) == 3 and isinstance(item[0], int) and isinstance(item[2], str)


def _kind(name: str, example: Any, asked: str | None) -> str | None:
    if name == "bbox":
        return "boxes"
    if name == "entities" or _is_span(example) or (example is None and asked == "spans"):
        return "spans"
    return None if example is None else CHOICES


def _by_worker(record: Record, name: str) -> dict[Any, Any]:
    if name != "annotations":
        return {record.get("username"): record.get(name)}
    by_worker = defaultdict(list)
    for annotation in record[name]:
        by_worker[annotation["user"]].append(annotation)
    return by_worker


def _label(items: Any, kind: str | None, text: Any, found: Collector) -> Any:
    if items is None or kind is None:
        return items
    if kind == CHOICES:
        items = items if isinstance(items, list) else [items]
        return [one.get("label", one.get("text")) if isinstance(one, dict) else one for one in items] or None
    if not items:
        found.count(
            "Took {} with nothing marked as an empty answer; doccano exports unseen documents alike, "
            "unless it is told to export only approved ones.",
            "document",
        )
    if kind == "boxes":
        return [
            box(b["x"], b["y"], b["width"], b["height"], b.get("label")) if isinstance(b, dict) else box(*b)
            for b in items
        ]
    spans = [[s["start_offset"], s["end_offset"], s["label"]] if isinstance(s, dict) else s for s in items]
    moved = recount(text, spans, utf16=True)
    found.count(RECOUNTED, "label", moved is not spans)
    return moved
