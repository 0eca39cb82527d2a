"""Several files' labels as one table."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from annowidgets.data.ids import id_key
from annowidgets.data.reading import Reading
from annowidgets.data.wording import listed
from annowidgets.errors import InputError
from annowidgets.readers.request import CHOICES

_SHOWN = ("image", "audio", "text", "tokens")
_UPLOADED = re.compile(r"(?:^|/)upload/(?:\d+/)?(?:[0-9a-f]{8}-)?([^/]+)$")


def join(readings: dict[PurePath, Reading], origin: str) -> Reading:
    """`readings` are by path from the folder that they share."""
    paths, parts = list(readings), list(readings.values())
    notes = [
        note if len(parts) == 1 or part.origin in note else f"{part.origin}: {note}"
        for part in parts
        for note in part.notes
    ]
    if len(notes) > 12:
        notes = [
            *notes[:10],
            f"There are {len(notes) - 10:,} more such notes; read a file alone to see its own.",
        ]
    if len(parts) > 1 and all(part.local_ids for part in parts):
        parts = _with_shared_ids(parts, notes)
    parts = _with_workers(paths, parts, notes)
    if len(parts) == 1:
        return replace(parts[0], notes=notes)
    fields = {
        part.columns["field"]: part.origin
        for part in parts
        if "field" in part.columns and part.format != "doccano"
    }
    kinds = {part.kind for part in parts} - {None}
    kinds = {"set"} if kinds == {"set", CHOICES} else kinds
    if len(kinds) > 1 or len(fields) > 1:
        asked = ", ".join(f"{part.origin} has {part.columns.get('field', part.kind)!r}" for part in parts[:6])
        raise InputError(
            f"These files answer different questions: {asked}. Read one project's files, or pass field=."
        )
    frames = [part.frame for part in parts]
    for role in ("task", "worker", "label"):
        if len({frame[role].dtype for frame in frames}) > 1:
            frames = [frame.astype({role: object}) for frame in frames]
    starts = np.cumsum([0, *map(len, frames)])

    def locate(position: int) -> str:
        number = int(np.searchsorted(starts, position, side="right")) - 1
        return parts[number].locate(frames[number].index[position - starts[number]])

    tables = [part.tasks for part in parts if part.tasks is not None]
    return Reading(
        pd.concat(frames, ignore_index=True),
        origin,
        ", ".join(dict.fromkeys(part.format for part in parts)),
        locate,
        tasks=pd.concat(tables, ignore_index=True) if tables else None,
        gold={task: label for part in parts for task, label in part.gold.items()},
        kind=next(iter(kinds), None),
        notes=notes,
        columns=parts[0].columns,
        untyped=any(part.untyped for part in parts),
        decimal=next((part.decimal for part in parts if part.decimal), None),
    )


def identities(tasks: pd.DataFrame | None, keys: Any = _SHOWN) -> dict[str, tuple[str, int]]:
    """By task id: what the task shows, and how many earlier tasks of its file show the same."""
    columns = [] if tasks is None else [key for key in keys if key in tasks]
    if tasks is None or not columns:
        return {}
    found, seen = {}, Counter[str]()
    for task, *cells in zip(*(tasks[name].tolist() for name in ("task", *columns)), strict=True):
        shown = [
            _spelling(key, cell)
            for key, cell in zip(columns, cells, strict=True)
            if isinstance(cell, str | list)
        ]
        if content := "\n".join(shown):
            found[id_key(task).strip()] = content, seen[content]
            seen[content] += 1
    return found


def _spelling(key: str, cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(str, cell))
    if key not in ("image", "audio") or cell.startswith("data:"):
        return " ".join(cell.split())
    # Each upload gets its own folder and prefix, and each person's copy its own path.
    address = unquote(cell.rpartition("?d=")[2].partition("?")[0]).replace("\\", "/")
    return uploaded[1] if (uploaded := _UPLOADED.search(address)) else address.rpartition("/")[2]


def _with_shared_ids(parts: list[Reading], notes: list[str]) -> list[Reading]:
    """Separate projects number the same tasks differently; then what a task shows says which it is."""
    known = [identities(part.tasks) for part in parts]
    if _ids_agree(known):
        return parts
    media = all(part.tasks is not None and not {"text", "tokens"} & set(part.tasks) for part in parts)
    names: dict[tuple[str, int], Any] = {}
    taken: set[str] = set()
    renamed = []
    for part, found in zip(parts, known, strict=True):
        new, own = {}, {id_key(task).strip(): task for task in part.frame["task"].tolist()}
        for task, identity in found.items():
            if identity not in names:
                name = (
                    identity[0]
                    if media and not identity[1] and len(identity[0]) < 200
                    else own.get(task, task)
                )
                names[identity] = name if id_key(name) not in taken else f"{part.origin}:{task}"
                taken.add(id_key(names[identity]))
            new[task] = names[identity]
        renamed.append(_renamed(part, new))
    what = "file name" if media else "text"
    notes.append(f"The files number their tasks differently, so tasks were matched by their {what}.")
    return renamed


def _ids_agree(known: list[dict[str, tuple[str, int]]]) -> bool:
    pairs = {(task, content) for found in known for task, (content, _) in found.items()}
    if len({task for task, _ in pairs}) < len(pairs):
        return False
    # Cloud storage has a file for each annotation, all from one project.
    if all(len(found) <= 1 for found in known) and len(known) > 5:
        return True
    numbered = {pair for found in known for pair in found.items()}
    return len({identity for _, identity in numbered}) == len(numbered)


def _renamed(part: Reading, new: dict[str, Any]) -> Reading:
    def name(task: Any) -> Any:
        return new.get(id_key(task).strip(), f"{part.origin}:{task}")

    return replace(
        part,
        frame=part.frame.assign(task=part.frame["task"].map(name)),
        tasks=None if part.tasks is None else part.tasks.assign(task=part.tasks["task"].map(name)),
        gold={name(task): label for task, label in part.gold.items()},
    )


def _with_workers(paths: list[PurePath], parts: list[Reading], notes: list[str]) -> list[Reading]:
    clash = len(parts) > 1 and _own_numbers_clash(parts)
    if not clash and not any(part.named_by_file for part in parts):
        return parts
    names = [path.stem for path in paths]
    if all(len(path.parts) > 1 for path in paths):
        # anna/batch1.csv or batch1/anna.csv? A person seldom labels a task twice.
        folders = [path.parts[0] for path in paths]
        names = min(folders, names, key=lambda workers: _repeats(parts, workers))
    elif len(set(names)) < len(names):
        names = [path.as_posix() for path in paths]
    if clash:
        notes.append(
            f"The files give their annotators the same number, so the files name them: {listed(names)}."
        )
    return [
        replace(part, frame=part.frame.assign(worker=name if clash else part.frame["worker"].fillna(name)))
        if clash or part.named_by_file
        else part
        for part, name in zip(parts, names, strict=True)
    ]


def _own_numbers_clash(parts: list[Reading]) -> bool:
    """People who each run their own Label Studio are all its annotator 1."""
    if not all(part.local_ids for part in parts):
        return False
    workers = [set(map(id_key, part.frame["worker"].tolist())) for part in parts]
    if any(len(names) > 1 or not min(names).strip().isdigit() for names in workers):
        return False
    return _repeats(parts, [min(names) for names in workers]) > len(parts[0].frame) / 2 and any(
        len(p.frame) > 1 for p in parts
    )


def _repeats(parts: list[Reading], workers: list[str]) -> int:
    pairs = [
        (worker, task)
        for part, worker in zip(parts, workers, strict=True)
        for task in set(map(id_key, part.frame["task"].tolist()))
    ]
    return len(pairs) - len(set(pairs))
