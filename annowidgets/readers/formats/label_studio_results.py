"""What Label Studio's controls record, as labels. All of its export formats share these values."""

import math
from typing import Any

from annowidgets.errors import InputError
from annowidgets.readers.formats.collector import Collector, box, box_around, what_was_shown
from annowidgets.readers.formats.offsets import RECOUNTED, misquoted, recount
from annowidgets.readers.request import CHOICES
from annowidgets.wording import listed

Value = dict[str, Any]
_CLASS_KEYS = ("labels", "rectanglelabels", "hypertextlabels", "timeserieslabels", "choices")
_CONTROLS = ("rectanglelabels", "labels", "choices", "taxonomy", "rating", "number")
_SINGLE_KEYS = ("rating", "number", "selected", "datetime")


def kind_of(value: Value) -> str | None:
    """The kind that a control's value stands for; "" leaves it to the labels, and None is unsupported."""
    if "x" in value:
        return "boxes" if "height" in value else None
    if "start" in value:
        return "spans" if "globalOffsets" in value or isinstance(value["start"], int | float) else None
    if value.keys() & {"points", "rle", "sequence", "ranges"}:
        return None
    if value.keys() & {"choices", "taxonomy"}:
        return CHOICES
    if "ranker" in value:
        return "ranking"
    return "text" if "text" in value else "" if value.keys() & set(_SINGLE_KEYS) else None


class Question:
    """One question of a project, known by an example of its values."""

    def __init__(self, name: str, example: Value, found: Collector) -> None:
        kind = kind_of(example)
        if kind is None:
            raise InputError(
                f"The field {name!r} of {found.origin} holds {listed(sorted(example), 6)}, which cannot be "
                "read. Choices, taxonomies, spans, text areas, rectangles, ratings and rankers can."
            )
        self.kind, self._found = kind or None, found
        self._name, self._example = name, example

    def names(self, data: dict[str, Any]) -> dict[str, str]:
        """The project's own names, under which answers can be imported into it again."""
        source = next(iter(self._found.sources.values()), {})
        shown = next((source[key] for key in ("image", "audio", "text") if key in source), None)
        names = {
            "from_name": self._name,
            "to_name": self._example.get("to_name"),
            "control": next((key for key in _CONTROLS if key in self._example), None),
            "data_key": next((key for key, value in data.items() if shown and value == shown), None),
        }
        if self.kind == "text":
            names["control"] = "textarea"
        return {key: str(name) for key, name in names.items() if name}

    def labels(self, task: Any, data: dict[str, Any], answers: list[list[Value]]) -> list[Any]:
        """One label for each annotation of a task; records what the task showed as well."""
        source = self._found.sources[task] = self._found.sources.get(task) or what_was_shown(data)
        if self.kind == "spans":
            text = _marked_text(data, [value for values in answers for value in values], source)
            return [self._spans(values, text) for values in answers]
        if self.kind == "boxes":
            sized = (value for values in answers for value in values if value.get("original_width"))
            if (first := next(sized, None)) is not None:
                source.update(width=first["original_width"], height=first["original_height"])
            elif any(answers) and "width" not in source:
                self._found.count("The image size of {} is not given, so its boxes stay in percent.", "task")
                source.update(width=100, height=100)
            return [
                [self._box(v, name, source) for v in values for name in _classes(v)] for values in answers
            ]
        return [self._whole(values) if values else None for values in answers]

    def _whole(self, values: list[Value]) -> Any:
        if self.kind == CHOICES:
            return [option for value in values for option in _options(value)]
        if self.kind == "text":
            lines = [line for value in values for line in _as_list(value["text"])]
            return "\n".join(lines) if lines else None
        if self.kind == "ranking":
            return [item for bucket in values[0]["ranker"].values() for item in bucket]
        return next((values[0][key] for key in _SINGLE_KEYS if key in values[0]), None)

    def _spans(self, values: list[Value], text: str | None) -> list[list[Any]]:
        spans, quotes = [], []
        for value in values:
            ends = value.get("globalOffsets", value)
            start, end = ends["start"], ends["end"]
            if text is None and ("channel" in value or "original_length" in value or start % 1 or end % 1):
                self._found.count("{} on a time line is given in milliseconds.", "region")
                start, end = round(start * 1000), round(end * 1000)
            for name in _classes(value):
                spans.append([start, end] if name is None else [start, end, name])
                quotes.append(value.get("text"))
        moved = recount(text, spans, quotes)
        if moved is not spans:
            self._found.count(RECOUNTED, "label")
        if text is not None and (wrong := misquoted(text, moved, quotes)):
            self._found.count(
                "The offsets of {} do not select its quoted text; they were kept.", "span", len(wrong)
            )
        return moved

    def _box(self, value: Value, name: Any, source: dict[str, Any]) -> list[Any]:
        across = (value.get("original_width") or source["width"]) / 100
        down = (value.get("original_height") or source["height"]) / 100
        x, y = round(value["x"] * across, 9), round(value["y"] * down, 9)
        width, height = value["width"] * across, value["height"] * down
        if not (turn := math.radians((value.get("rotation") or 0) % 360)):
            return box(x, y, width, height, name)
        self._found.count("Took the upright box around {}.", "rotated rectangle")
        cos, sin = math.cos(turn), math.sin(turn)
        corners = [(x + a * cos - b * sin, y + a * sin + b * cos) for a in (0, width) for b in (0, height)]
        return box_around(corners, name)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _options(value: Value) -> list[Any]:
    """Ticked choices; a path through a taxonomy or nested choices is one option."""
    ticked = _as_list(value.get("choices", value.get("taxonomy")))
    return [" > ".join(map(str, option)) if isinstance(option, list) else option for option in ticked]


def _classes(value: Value) -> list[Any]:
    for key in _CLASS_KEYS:
        if names := value.get(key):
            return [name if name != "" else None for name in _as_list(names)]
    return _options(value) if value.get("taxonomy") else [None]


def _marked_text(data: dict[str, Any], values: list[Value], source: dict[str, Any]) -> str | None:
    """The one input that the spans count in, which then is the task's text."""
    texts = {name: text for name, text in data.items() if isinstance(text, str) and text}
    if len(targets := {value.get("to_name") for value in values}) > 1:
        raise ValueError(f"its spans lie in several texts, {listed(targets)}")
    quotes = [value["text"].strip() for value in values[:5] if isinstance(value.get("text"), str)]

    def likelihood(name: str) -> tuple[bool, bool, bool, int]:
        quoted = any(quote in texts[name] for quote in quotes)
        return quoted, name in targets, name == "text", len(texts[name])

    text = texts[max(texts, key=likelihood)] if texts else None
    elsewhere = text is not None and " " not in text and "/" in text and not any(q in text for q in quotes)
    if text is None or elsewhere or "audio" in source or (values and isinstance(values[0]["start"], str)):
        source.pop("text", None)
        return None
    source["text"] = text
    return text
