"""What the caller asked for, and what every format's reader shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from annowidgets.data.coded import object_array
from annowidgets.data.names import is_gold_name, plain, role_of
from annowidgets.data.reading import Reading
from annowidgets.data.sources import is_prose, source_key, tidy_sources
from annowidgets.data.tables.json_text import records_frame
from annowidgets.errors import InputError, LabelError
from annowidgets.wording import counted, listed

CHOICES = "choices"
"""Stands for the kind while labels are lists of ticked options: classes if none has two, else sets."""


class NoAnswersError(InputError):
    """A file that reads well but holds no labels; in a folder it is passed over."""


@dataclass(frozen=True)
class Request:
    field: str | None = None
    kind: str | None = None
    task: Any = None
    worker: Any = None
    label: Any = None
    for_gold: bool = False
    one_of_several: bool = False
    likely: str | None = None
    """The question to read if there are several and none is named: for gold, the labels' own."""

    @property
    def question(self) -> Any:
        return self.label if self.field is None else self.field

    def refuse(self, origin: str, format: str, has_fields: bool = False) -> None:
        """Options that a format has no use for are not passed over in silence."""
        for option in ("task", "worker", *(() if has_fields else ("field", "label"))):
            if getattr(self, option) is not None:
                raise InputError(
                    f"{origin} is a {format} export, for which {option}= has no meaning. Leave it out."
                )

    def choose(self, fields: Iterable[str], origin: str, others: Iterable[str] = ()) -> str:
        """The question to read. `others` can be named too, but are never chosen or offered."""
        fields = list(dict.fromkeys(fields))
        if (wanted := self.question) is not None:
            known = [*fields, *others]
            alike = [name for name in known if name == wanted]
            if alike := alike or [name for name in known if plain(name) == plain(wanted)]:
                return alike[0]
            if fields:
                raise InputError(f"{origin} has no field {wanted!r}. Its fields are {listed(fields, 40)}.")
        if not fields:
            raise NoAnswersError(
                f"{origin} holds no answers, only tasks. Export it again with the annotations (as JSON if "
                "you can), or name the column that holds them with field=."
            )
        if self.likely in fields:
            return self.likely
        if len(fields) > 1:
            raise InputError(
                f"{origin} holds several questions: {listed(fields, 40)}. "
                f"Choose one, as in field={fields[0]!r} (--field on the command line)."
            )
        return fields[0]


@dataclass
class Collector:
    """Gathers an export's labels one at a time."""

    origin: str
    format: str
    locate: Callable[[Any], str]
    folder: Path | None = None
    notes: list[str] = field(default_factory=list)
    sources: dict[Any, dict[str, Any]] = field(default_factory=dict)
    gold: dict[Any, Any] = field(default_factory=dict)
    _rows: list[tuple[Any, Any, Any, Any]] = field(default_factory=list)
    _tallies: dict[tuple[str, str], int] = field(default_factory=dict)

    def add(self, place: Any, task: Any, worker: Any, label: Any) -> None:
        """`place` is what `locate` takes; a worker of None is named after the file."""
        self._rows.append((place, task, worker, label))

    def count(self, sentence: str, noun: str, n: int = 1) -> None:
        """Adds to a note such as "Left out {}.", which gets the number and noun in the end."""
        self._tallies[sentence, noun] = self._tallies.get((sentence, noun), 0) + n

    @contextmanager
    def at(self, place: Any) -> Iterator[None]:
        """Names the place when a record is not as the format's documentation says."""
        try:
            yield
        except LabelError as error:
            raise LabelError(f"{self.locate(place)}: {error}") from None
        except InputError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            reason = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(
                f"{self.locate(place)}: this is not as {self.format} has it ({reason}). "
                "Correct it, or export the file again."
            ) from None

    def reading(self, kind: str | None, question: str | None = None, **more: Any) -> Reading:
        notes = [sentence.format(counted(n, noun)) for (sentence, noun), n in self._tallies.items() if n]
        if not self._rows:
            raise NoAnswersError(" ".join([f"{self.origin} holds no answers.", *notes]))
        places, *cells = zip(*self._rows, strict=True)
        columns = dict(zip(("task", "worker", "label"), map(object_array, cells), strict=True))
        frame = pd.DataFrame(columns, pd.Index(places, tupleize_cols=False), dtype=object)
        seen = [{"task": task} | source for task, source in self.sources.items() if source]
        tasks = tidy_sources(records_frame(seen, self.origin).infer_objects(), self.folder) if seen else None
        return Reading(
            frame,
            self.origin,
            self.format,
            self.locate,
            tasks=tasks,
            gold=self.gold,
            kind=kind,
            notes=self.notes + notes,
            columns={} if question is None else {"field": question},
            named_by_file=bool(frame["worker"].isna().any()),
            **more,
        )


def what_was_shown(inputs: Mapping[Any, Any]) -> dict[str, Any]:
    """A task's inputs under the usual names. Several texts, such as a question and a passage, are joined."""
    seen: dict[str, Any] = {}
    texts = {}
    for name, value in inputs.items():
        if not isinstance(value, str) or not value.strip() or is_gold_name(name):
            continue
        key = source_key(name, value)
        if key in ("image", "audio"):
            seen.setdefault(key, value)
        elif key == "text" or (is_prose(value) and role_of(name) != "label"):
            texts[name] = value
    if len(texts) == 1:
        seen["text"] = next(iter(texts.values()))
    elif texts or not seen:
        texts = texts or {name: value for name, value in inputs.items() if isinstance(value, str) and value}
        lines = [text if len(texts) == 1 else f"{name}: {text}" for name, text in texts.items()]
        seen |= {"text": "\n".join(lines)} if lines else {}
    return seen


def box(x: Any, y: Any, width: Any, height: Any, name: Any = None) -> list[Any]:
    corners = [x, y, round(x + width, 9), round(y + height, 9)]
    return corners if name is None or name == "" else [*corners, name]


def box_around(points: Any, name: Any = None) -> list[Any]:
    xs, ys = zip(*points, strict=True)
    return box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), name)
