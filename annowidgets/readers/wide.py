"""Wide tables: a row for each task and a column for each annotator, or the other way round."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.coded import object_array
from annowidgets.data.columns import resolve_column
from annowidgets.data.ids import is_missing
from annowidgets.data.names import is_bookkeeping, is_gold_name, is_id_name, ranked_role, role_of, words_of
from annowidgets.data.reading import Reading
from annowidgets.data.sources import source_columns, sources_in
from annowidgets.data.tables import Table
from annowidgets.data.values import MISSING_WORDS, as_number
from annowidgets.data.wording import listed, warn
from annowidgets.readers.request import Request

_SHORT_FOR_WORKER = {"ann", "anno", "annot", "a", "r", "w"}
_PLACEHOLDER = re.compile(r"(col|column|field|var|unnamed|[a-z])?[ _:]*\d*", re.IGNORECASE)
_SAMPLE_ROWS = 500


def read(table: Table, request: Request) -> Reading | None:
    """None if the table is not wide."""
    frame = table.frame
    roles = {name: role_of(name) for name in frame.columns}
    if isinstance(request.worker, list | tuple):
        workers = [resolve_column(table, name, "worker") for name in request.worker]
    elif request.worker is not None or request.label is not None or table.lacks_header:
        return None
    elif "worker" in roles.values():
        return _despite_worker_column(table, request, roles)
    else:
        workers = _family(table, request)
    rest = list(frame.columns.drop(workers))
    task = _task_column(table, rest) if request.task is None else resolve_column(table, request.task, "task")
    if not workers and "label" not in roles.values() and request.field is None:
        workers = _unnamed_workers(table, task)
    return _by_task(table, task, workers) if workers else None


def _unnamed_workers(table: Table, task: Any) -> list[Any]:
    """Columns such as anna, ben and chen, which only their content shows to be annotators'."""
    frame = table.frame
    taken = [task, *source_columns(frame).values()]
    free = [name for name in frame if not (name in taken or is_bookkeeping(name) or is_gold_name(name))]
    unexplained = task is None or not (ranked_role(str(task)) or is_id_name(task) or task in taken[1:])
    if unexplained and table.index_is_plain and all(_PLACEHOLDER.fullmatch(str(name)) for name in free):
        return []  # a, b, c may as well be task, worker, label.
    if task is None:
        has_tasks = not table.index_is_plain or _same_few_values(frame, free)
    else:
        has_tasks = _is_key(frame[task])
    free = [name for name in free if not is_id_name(name)]
    workers = _alike(frame, free) if has_tasks else []
    if workers and _holds_words(frame[workers[0]]):
        for name in pd.Index(free).difference(workers):
            if _holds_words(frame[name]):
                warn(
                    f"The column {name!r} of {table.origin} shares no labels with the others, so it was not "
                    "read as an annotator's. To settle that, list the annotators' columns with worker=[...]."
                )
    return workers


def _holds_words(column: pd.Series) -> bool:
    return any(as_number(cell) is None and as_number(cell, ",") is None for cell in _sample(column))


def _despite_worker_column(table: Table, request: Request, roles: dict[Any, str | None]) -> Reading | None:
    """Annotators may be called "expert" and "student"; or the rows are people and the columns tasks."""
    if request.task is not None or "label" in roles.values():
        return None
    if "task" not in roles.values():
        return _by_worker(table, roles)
    task = _task_column(table, list(roles))
    people = [name for name, role in roles.items() if role == "worker"]
    if _is_key(table.frame[task]) and set(people) <= set(
        _alike(table.frame, [n for n in roles if n != task])
    ):
        workers = _unnamed_workers(table, task)
        return _by_task(table, task, workers) if workers else None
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
    if unused := [name for name in others if name not in (task, *source_columns(others).values())]:
        notes.append(f"These columns were not used: {listed(unused, 8)}.")
    long = _melt(frame, ids, workers, notes)
    if paired:
        names = {column: frame[who].to_dict() for column, who in paired.items()}
        long["worker"] = object_array([names[column][row] for row, column in long["worker"].items()])
    tasks, columns = sources_in(others, ids, table.folder), {} if task is None else {"task": str(task)}
    return table.reading(long, f"wide {table.format}", tasks=tasks, notes=notes, columns=columns)


def _by_worker(table: Table, roles: dict[Any, str | None]) -> Reading | None:
    """As a survey tool saves it: a row for each person, a column for each question."""
    frame, found = table.frame, [role for role in roles.values() if role]
    worker = next(name for name, role in roles.items() if role == "worker")
    if found != ["worker"] or not _is_key(frame[worker]):
        return None
    tasks = _alike(frame, [n for n in frame if n != worker and not is_bookkeeping(n) and not is_id_name(n)])
    if len(tasks) < 2:
        return None
    notes = [f"Read a row for each worker and a column for each task: {listed(tasks, 8)}."]
    long = _melt(frame, frame[worker], tasks, notes).rename(columns={"task": "worker", "worker": "task"})
    return replace(table.reading(long, f"wide {table.format}", notes=notes), columns={"worker": str(worker)})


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
    families = defaultdict(list)
    for name in names:
        words = words_of(name)
        if is_gold_name(name) or is_id_name(name) or any(is_bookkeeping(word) for word in words):
            continue
        marks = [i for i, word in enumerate(words) if word.isdigit() or (len(word) == 1 and i)]
        for position in marks[-1:] or range(len(words)):
            rest = (*words[:position], *words[position + 1 :])
            roles = {role_of(word) for word in rest}
            if roles & {"worker", "label"} or (marks and _SHORT_FOR_WORKER.intersection(rest)):
                families[rest].append(name)
    return {rest: members for rest, members in families.items() if len(members) > 1}


def _family(table: Table, request: Request) -> list[Any]:
    frame = table.frame
    families = {
        rest: names
        for rest, names in _families(list(frame.columns)).items()
        if len(_alike(frame, names)) > 1 or _numbered(names)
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
    keys = [
        n
        for n in guesses
        if _is_key(frame[n]) and (n in named or not _same_few_values(frame, list(frame.columns)))
    ]
    return next(iter(keys + named), None)


def _sample(column: pd.Series) -> list[Any]:
    cells = column.dropna()
    cells = cells[cells != ""] if pd.api.types.is_string_dtype(cells) else cells
    spread = cells.iloc[:: max(1, len(cells) // _SAMPLE_ROWS)].tolist()
    return [
        cell for cell in spread if not is_missing(cell) and str(cell).strip().lower() not in MISSING_WORDS
    ]


def _alike(frame: pd.DataFrame, names: list[Any]) -> list[Any]:
    """The columns that hold the same sort of values as others do, and those that hold nothing yet."""
    words, numbers, empty = {}, {}, []
    for name in names:
        cells = _sample(frame[name])
        values = [as_number(cell) or as_number(cell, ",") for cell in cells]
        if not cells:
            empty.append(name)
        elif None not in values:
            numbers[name] = np.array(values, dtype=float)
        else:
            texts = (text.lower() for text in map(str, cells))
            words[name] = Counter(
                w
                for text in texts
                for w in (["["] if text[:1] in "[({" else re.findall(r"\w+|[^\w\s]", text))
            )
    users = Counter(word for counts in words.values() for word in counts)
    similar = [
        name
        for name, counts in words.items()
        if sum(n for word, n in counts.items() if users[word] > 1) > 0.25 * counts.total()
    ]
    if len(numbers) > max(1, len(similar)):
        low, high = (
            np.median([extreme(values) for values in numbers.values()]) for extreme in (np.min, np.max)
        )
        reach = max(high - low, 1)
        similar = [
            name for name, values in numbers.items() if low - reach <= np.median(values) <= high + reach
        ]
    chosen = {*similar, *empty}
    return [name for name in names if name in chosen] if len(similar) > 1 else []


def _same_few_values(frame: pd.DataFrame, names: list[Any]) -> bool:
    """Without a task column, only columns that share a few values are surely annotators' and not ids."""
    values = [
        {
            str(as_number(cell) if as_number(cell) is not None else cell).removesuffix(".0")
            for cell in _sample(frame[name])
        }
        for name in names
    ]
    every = set[str]().union(*values)
    return len(every) <= min(20, len(frame) - 1) and all(len(own) >= len(every) / 2 for own in values)
