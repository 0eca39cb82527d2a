"""Wide tables: a row for each task and a column for each annotator, or the other way round."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.coded import object_array
from annowidgets.readers.layouts.likeness import agreeing, alike, is_free_text, same_few_values, sample
from annowidgets.readers.request import Request
from annowidgets.readers.tables.cells import cell_number
from annowidgets.readers.tables.columns import resolve_column
from annowidgets.readers.tables.names import (
    is_bookkeeping,
    is_derived,
    is_gold_name,
    is_id_name,
    plain,
    ranked_role,
    role_of,
    words_of,
)
from annowidgets.readers.tables.reading import Reading
from annowidgets.readers.tables.sources import source_columns, sources_in
from annowidgets.readers.tables.table import Table
from annowidgets.wording import listed, warn

_SHORT_FOR_WORKER = {"ann", "anno", "annot", "a", "r", "w"}
_PLACEHOLDER = re.compile(r"(col|column|field|var|unnamed|[a-z])?[ _:]*\d*", re.IGNORECASE)
_QUESTION = r"(?i)(q|question|item|task|img|image|doc)[ _-]?\d+\b.*|.*\?.*|(\S+ ){4,}\S+"
_PERSON = ("name", "yourname", "email", "emailaddress")


def read(table: Table, request: Request) -> Reading | None:
    """None if the table is not wide."""
    frame = table.frame
    roles = {name: role_of(name) for name in frame.columns}
    if isinstance(request.worker, list | tuple):
        workers = [resolve_column(table, name, "worker") for name in request.worker]
    elif request.worker is not None or request.label is not None or table.lacks_header:
        return None
    elif "worker" in roles.values() and ("label" in roles.values() or not _has_numbered_workers(frame)):
        return _despite_worker_column(table, request, roles)
    else:
        workers = _family(table, request)
    rest = list(frame.columns.drop(workers))
    task = _task_column(table, rest) if request.task is None else resolve_column(table, request.task, "task")
    if not workers and request.field is None:
        if "label" in roles.values():
            workers = [] if request.one_of_several else _despite_label_column(table, task, roles)
        else:
            workers = _unnamed_workers(table, task)
            if request.task is None and workers and all(map(_is_question, workers)):
                return _survey(table, task, workers)
    return _by_task(table, task, workers) if workers else None


def _is_question(name: Any) -> bool:
    return bool(re.fullmatch(_QUESTION, str(name)))


def _has_numbered_workers(frame: pd.DataFrame) -> bool:
    """Beside Rater 1 and Rater 2, a student or user is who was rated."""
    families = _families(list(frame.columns)).items()
    return any("worker" in map(role_of, rest) and _numbered(names) for rest, names in families)


def _despite_label_column(table: Table, task: Any, roles: dict[Any, str | None]) -> list[Any]:
    """Beside anna, ben and chen, a category or answer is what they judged, or the outcome of their votes."""
    frame = table.frame
    if task is None or list(frame.columns[:2]) == ["task", "label"] or not _is_key(frame[task]):
        return []
    free = [name for name in _free_columns(frame, task) if roles[name] is None and sample(frame[name])]
    workers = alike(frame, free)
    if len(workers) < 2 or agreeing(frame, workers) != workers or any(map(_is_question, workers)):
        return []
    label = next(name for name, role in roles.items() if role == "label")
    if plain(label) == "label" and label not in alike(frame, [label, *workers]):
        return []
    warn(
        f"Read {listed(workers, 8)} of {table.origin} as annotators, and not the column {label!r}. Settle "
        f"that with worker=[...], or with label={label!r} if the table is one person's."
    )
    return workers


def _survey(table: Table, task: Any, questions: list[Any]) -> Reading | None:
    """Headers such as Q1 are no annotators: the rows are people, or else tasks with several questions."""
    frame = table.frame
    if source_columns(frame.drop(columns=questions)) or (role_of(task) and plain(task) != "id"):
        return None
    person = next((name for name in frame if plain(name) in _PERSON), task)
    if person is None or is_free_text(sample(frame[person])):
        return None
    return _by_worker(table, person, questions)


def _free_columns(frame: pd.DataFrame, task: Any) -> list[Any]:
    taken = [task, *source_columns(frame).values()]
    derived = list(filter(is_derived, frame.columns))
    if list(map(plain, derived)) != ["sd"]:  # Without a mean, SD is someone's initials.
        taken += derived
    return [name for name in frame if not (name in taken or is_bookkeeping(name) or is_gold_name(name))]


def _unnamed_workers(table: Table, task: Any) -> list[Any]:
    """Columns such as anna, ben and chen, which only their content shows to be annotators'."""
    frame = table.frame
    taken = [task, *source_columns(frame).values()]
    free = _free_columns(frame, task)
    unexplained = task is None or not (ranked_role(str(task)) or is_id_name(task) or task in taken[1:])
    if unexplained and table.index_is_plain and all(_PLACEHOLDER.fullmatch(str(name)) for name in free):
        return []  # a, b, c may as well be task, worker, label.
    if task is None:
        has_tasks = not table.index_is_plain or same_few_values(frame, free)
    else:
        has_tasks = _is_key(frame[task])
    free = [name for name in free if not is_id_name(name)]
    workers = alike(frame, free) if has_tasks else []
    if workers and _holds_words(frame[workers[0]]):
        for name in pd.Index(free).difference(workers):
            shown = is_free_text(sample(frame[name])) and not is_free_text(sample(frame[workers[0]]))
            if _holds_words(frame[name]) and not shown and plain(name) not in _PERSON:
                warn(
                    f"The column {name!r} of {table.origin} shares no labels with the others, so it was not "
                    "read as an annotator's. To settle that, list the annotators' columns with worker=[...]."
                )
    return workers


def _holds_words(column: pd.Series) -> bool:
    return any(cell_number(cell) is None and cell_number(cell, ",") is None for cell in sample(column))


def _despite_worker_column(table: Table, request: Request, roles: dict[Any, str | None]) -> Reading | None:
    """Annotators may be called "expert" and "student"; or the rows are people and the columns tasks."""
    if request.task is not None or "label" in roles.values():
        return None
    if "task" not in roles.values():
        worker = next(name for name, role in roles.items() if role == "worker")
        if sum(map(bool, roles.values())) > 1 or not _is_key(table.frame[worker]):
            return None
        free = [n for n in roles if not (n == worker or is_bookkeeping(n) or is_id_name(n))]
        # A question's own wording may hold any word.
        free = [name for name in free if not is_derived(name) or _is_question(name)]
        return _by_worker(table, worker, alike(table.frame, free))
    task = _task_column(table, list(roles))
    people = [name for name, role in roles.items() if role == "worker"]
    if _is_key(table.frame[task]) and set(people) <= set(alike(table.frame, [n for n in roles if n != task])):
        workers = _unnamed_workers(table, task)
        return _by_task(table, task, workers) if workers else None
    # Beside a text that occurs once and columns that agree about it, a user is the text's author.
    if _is_key(table.frame[task]) and "text" in source_columns(table.frame):
        workers = [name for name in _free_columns(table.frame, task) if roles[name] is None]
        workers = agreeing(table.frame, alike(table.frame, workers))
        if workers and all(plain(name) in ("user", "username", "userid", "student") for name in people):
            return None if request.one_of_several else _by_task(table, task, workers)
    return None


def _by_task(table: Table, task: Any, workers: list[Any]) -> Reading:
    frame = table.frame
    notes = [f"Read one column for each annotator: {listed(workers, 8)}; worker=[...] names others."]
    if task is None:
        ids = pd.Series(frame.index if table.index is None else table.index, frame.index)
        notes.append("No column names the tasks, so the rows' own numbers or index do.")
    else:
        ids = frame[task]
    paired = _paired_names(frame, workers)
    others = frame.drop(columns=[*workers, *paired.values()])
    if "text" not in (*source_columns(others), *others):
        prose = [name for name in others if not is_gold_name(name) and is_free_text(sample(others[name]))]
        prose = [name for name in prose if (others[name].notna() & (others[name] != "")).all()]
        others = others.rename(columns={prose[0]: "text"}) if len(prose) == 1 else others
    if unused := [name for name in others if name not in (task, *source_columns(others).values())]:
        notes.append(f"These columns were not used: {listed(unused, 8)}.")
    long = _melt(frame, ids, workers, notes)
    if paired:
        names = {column: frame[who].to_dict() for column, who in paired.items()}
        long["worker"] = object_array([names[column][row] for row, column in long["worker"].items()])
    tasks, columns = sources_in(others, ids, table.folder), {} if task is None else {"task": str(task)}
    return table.reading(long, f"wide {table.format}", tasks=tasks, notes=notes, columns=columns)


def _by_worker(table: Table, worker: Any, tasks: list[Any]) -> Reading | None:
    """As a survey tool saves it: a row for each person, a column for each question."""
    frame = table.frame
    if len(tasks) < 2:
        return None
    notes = [f"Read a row for each worker and a column for each task: {listed(tasks, 8)}."]
    long = _melt(frame, frame[worker], tasks, notes).rename(columns={"task": "worker", "worker": "task"})
    return table.reading(long, f"wide {table.format}", notes=notes, columns={"worker": str(worker)})


def _melt(frame: pd.DataFrame, ids: pd.Series, columns: list[Any], notes: list[str]) -> pd.DataFrame:
    """Only the filled cells, a column at a time, so that a sparse table stays small."""
    rows, cells = [], []
    for name in columns:
        column = frame[name]
        empty = column.isna() | (
            column.map(lambda c: isinstance(c, str) and not c) if column.dtype == object else column == ""
        )
        rows.append(np.flatnonzero(~empty.to_numpy(bool)))
        cells.append(column.iloc[rows[-1]])
    if idle := [name for name, filled in zip(columns, rows, strict=True) if not len(filled)]:
        notes.append(f"Left out with no label at all: {listed(idle, 8)}.")
    filled = [column for column in cells if len(column)] or cells
    if len({column.dtype for column in filled}) > 1:
        # A gap turns a column of whole numbers into floats; the other columns show what they were.
        whole = all(c.dtype.kind in "iu" or (c.dtype.kind == "f" and (c % 1 == 0).all()) for c in filled)
        filled = [column.astype(int if whole else object) for column in filled]
    positions = np.concatenate(rows)
    notes += [f"Left out {n:,} empty cells."] if (n := len(frame) * len(columns) - len(positions)) else []
    worker = pd.Index(columns).repeat([len(part) for part in rows])
    long = {"task": ids.array.take(positions), "worker": worker.array, "label": pd.concat(filled).array}
    return pd.DataFrame(long, frame.index[positions])


def _families(names: list[Any]) -> dict[tuple[str, ...], list[Any]]:
    """Columns whose names differ in one word and speak of annotators or labels: rater_1, rater_2."""
    families: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for name in names:
        words = words_of(name)
        if is_gold_name(name) or is_id_name(name) or any(is_bookkeeping(word) for word in words):
            continue
        marks = [i for i, word in enumerate(words) if word.isdigit() or (len(word) == 1 and i)]
        for position in marks[-1:] or range(len(words)):
            rest = (*words[:position], *words[position + 1 :])
            roles = {role_of(word) for word in rest}
            if roles & {"worker", "label"} or (marks and _SHORT_FOR_WORKER.intersection(rest)):
                # final_label is no member beside anna_label, but final_rater1 is beside final_rater2.
                families[rest] += [] if is_derived(words[position]) else [name]
    return {rest: members for rest, members in families.items() if len(members) > 1}


def _family(table: Table, request: Request) -> list[Any]:
    frame = table.frame
    families = {
        rest: names
        for rest, names in _families(list(frame.columns)).items()
        if len(alike(frame, names)) > 1 or _numbered(names)
    }
    if len(families) == 2 and len(paired := [n for n in families.values() if _paired_names(frame, n)]) == 1:
        return paired[0]
    if not families:
        return []
    questions = {
        "_".join([w for w in rest if role_of(w) != "worker" and w not in _SHORT_FOR_WORKER] or rest): names
        for rest, names in families.items()
    }
    return questions[request.choose(questions, table.origin)]


def _numbered(names: list[Any]) -> bool:
    return all(re.search(r"\d|[ _-][A-Za-z]$", str(name)) for name in names)


def _paired_names(frame: pd.DataFrame, labels: list[Any]) -> dict[Any, Any]:
    """For label_1 and label_2, the columns annotator_1 and annotator_2 that say who gave them."""
    words = {name: words_of(name) for name in frame.columns}
    who = {w[1]: name for name, w in words.items() if len(w) == 2 and role_of(w[0]) == "worker"}
    if all(len(words[n]) == 2 and role_of(words[n][0]) == "label" and words[n][1] in who for n in labels):
        return {name: who[words[name][1]] for name in labels}
    return {}


def _is_key(column: pd.Series) -> bool:
    cells = column.dropna().astype(str).str.strip()
    return bool(cells[cells != ""].is_unique)


def _task_column(table: Table, names: list[Any]) -> Any:
    frame = table.frame
    ranks = {name: role[1] for name in names if (role := ranked_role(str(name))) and role[0] == "task"}
    named = sorted(ranks, key=ranks.__getitem__)
    if named and ranks[named[0]] < 1.5:
        return named[0]
    guesses = [*named, *filter(is_id_name, names), *(name for name in names[:1] if name == frame.columns[0])]
    guesses += [
        name for key, name in source_columns(frame[names]).items() if key in ("text", "image", "audio")
    ]
    keys = [name for name in guesses if _is_key(frame[name])]
    keys = [name for name in keys if name in named or not same_few_values(frame, list(frame.columns))]
    short = [name for name in keys if not is_free_text(sample(frame[name]))]  # An id, not the tweet itself.
    return next(iter(short + keys + named), None)
