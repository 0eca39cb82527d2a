"""A fitted model's findings as rows for the templates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annowidgets.cards import Cards
from annowidgets.estimators.base import Estimator
from annowidgets.kinds.depiction import Depiction
from annowidgets.views.label import depict, source_text

MOST_LABELS_A_TASK = 6


class WorkerRow(NamedTuple):
    code: int
    name: str
    rank: int
    skill: float
    low: float
    high: float
    n_labels: int
    places: tuple[float, float, float]
    """Where low, skill and high lie on the scale that all workers share, from 0 to 100."""


class TaskEntry(NamedTuple):
    code: int
    name: str
    source: str
    answer: Depiction
    confidence: float
    tie: bool


class GivenLabel(NamedTuple):
    label: Depiction
    workers: list[str]
    is_answer: bool


def headline_figures(model: Estimator) -> dict[str, str]:
    layout, estimates = model.data_.coded.layout, model.estimates_
    return {
        f"labels ({model.data_.kind})": f"{layout.n_labels:,}",
        "tasks": f"{layout.n_tasks:,}",
        "workers": f"{layout.n_workers:,}",
        "tasks with gold": f"{len(model.gold_.labels):,}",
        "mean confidence": f"{estimates.confidence.mean():.0%}",
    }


def worker_rows(model: Estimator, ranks: Sequence[int] | None = None) -> list[WorkerRow]:
    """The workers from best to weakest; with `ranks`, only those at these places."""
    estimates, names = model.estimates_, model.data_.coded.workers
    figures = np.column_stack([estimates.skill_low, estimates.skill, estimates.skill_high])
    known = figures[np.isfinite(figures)]
    lowest, highest = (known.min(), known.max()) if len(known) else (0, 1)
    places = np.nan_to_num(100 * (figures - lowest) / ((highest - lowest) or 1)).clip(0, 100).round(1)
    order, n_labels = np.argsort(-estimates.skill, kind="stable"), model.workers_["n_labels"].to_numpy()
    rows = []
    for rank in range(len(order)) if ranks is None else ranks:
        code = int(order[rank])
        low, skill, high = figures[code].tolist()
        place = tuple(places[code].tolist())
        rows.append(WorkerRow(code, str(names[code]), rank + 1, skill, low, high, int(n_labels[code]), place))
    return rows


def most_mistaken(cards: Cards, count: int) -> list[int]:
    """The positions of the workers with most mistakes."""
    return np.argsort([-summary.n_mistakes for summary in cards.summaries], kind="stable")[:count].tolist()


def task_entry(model: Estimator, code: int) -> TaskEntry:
    data, estimates = model.data_, model.estimates_
    task = data.coded.tasks[code]
    answer = depict(data, code, estimates.answer[code])
    confidence, tie = float(estimates.confidence[code]), bool(estimates.tie[code])
    return TaskEntry(code, str(task), source_text(data, task), answer, confidence, tie)


def task_entries(model: Estimator, count: int) -> list[TaskEntry]:
    """The least certain tasks that have no gold."""
    order = np.argsort(model.estimates_.confidence, kind="stable")
    return [task_entry(model, int(code)) for code in order[~model.estimates_.is_gold[order]][:count]]


def given_labels(model: Estimator, task: int) -> tuple[list[GivenLabel], int]:
    """The task's distinct labels, the best first, and how many more there are than fit a page."""
    coded, estimates = model.data_.coded, model.estimates_
    rows = coded.layout.rows(task)
    givers: dict[Any, list[str]] = {}
    for row in rows.start + np.argsort(estimates.error[rows], kind="stable"):
        givers.setdefault(coded.label[row], []).append(str(coded.workers[coded.layout.worker[row]]))
    answer = coded.label[estimates.answer_row[task]] if estimates.answer_row[task] >= 0 else None
    shown = sorted(givers, key=lambda label: label != answer)[:MOST_LABELS_A_TASK]
    labels = [
        GivenLabel(
            depict(model.data_, task, coded.distinct[label], estimates.answer[task]),
            givers[label],
            label == answer,
        )
        for label in shown
    ]
    return labels, len(givers) - len(shown)
