"""The report for a team's lead, and the feedback sheet for one worker."""

import os
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from annowidgets import __version__
from annowidgets.analysis.embedding import distances_of
from annowidgets.atomic import check_destination, write_atomically
from annowidgets.cards import Cards, has_cards
from annowidgets.charts.lookup import position
from annowidgets.data.annotations import Annotations
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.estimators.fitted import fitted_model
from annowidgets.report.pieces import (
    given_labels,
    headline_figures,
    most_mistaken,
    task_entries,
    task_entry,
    worker_rows,
)
from annowidgets.report.rendering import render, style_sheet
from annowidgets.views.label import depict

MOST_CARDS = 200
MOST_SHARED_MISTAKES = 8
LEAST_CERTAIN = 20
DOUBTFUL = 0.6
FURTHEST, CLOSEST = 10, 3


def write_report(model: Any, path: str | os.PathLike[str], worker: Any = None) -> Path:
    """Writes a fitted model's findings as one HTML page that needs no network and runs no script.

    With `worker`, the page is a feedback sheet to hand to that worker: it names nobody else.
    """
    model = fitted_model(model)
    if check_destination(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report is an HTML page, so its name must end in .html; {Path(path).name} does not."
        )
    if worker is None:
        template, values = "report.html", _report(model)
    else:
        template, values = "feedback.html", _feedback(model, position(model.data_.coded.workers, worker))
    style = style_sheet("pieces.css") + style_sheet("page.css")
    page = render(template, style=style, version=__version__, **values)
    return write_atomically(path, page.encode("utf-8", errors="replace"))


def _report(model: Estimator) -> dict[str, Any]:
    from annowidgets.analysis.flags import flag_workers
    from annowidgets.report.agreement import agreement_section

    data, flags = model.data_, flag_workers(model)
    values = {
        "title": "Annotation report",
        "kind": data.kind_spec,
        "model_name": type(model).__name__,
        "figures": headline_figures(model),
        "read": _what_was_read(data),
        "notes": [*data.notes, *model.notes_],
        "n_doubtful": int((model.estimates_.confidence < DOUBTFUL).sum()),
        "doubtful": DOUBTFUL,
        "agreement": agreement_section(model),
        "workers": worker_rows(model),
        "flags": list(flags.itertuples()),
        "flagged": set(flags["worker"].astype(str)),
        "tasks": [(task, given_labels(model, task.code)) for task in task_entries(model, LEAST_CERTAIN)],
    }
    if not has_cards(data):
        return values | {"team": (), "cards": {}}
    cards = Cards(model)
    return values | {
        "team": cards.team[:MOST_SHARED_MISTAKES],
        "cards": {code: cards.card(data.coded.workers[code]) for code in most_mistaken(cards, MOST_CARDS)},
        "card_notes": cards.notes,
        "unit": cards.unit,
    }


def _what_was_read(data: Annotations) -> tuple[str, list[list[str]]]:
    """The summary's opening line and its facts, each a name and a value. Its notes follow them."""
    opening, *lines = data.summary().splitlines()
    facts = takewhile(lambda line: not line.startswith("  - "), lines)
    return opening, [re.split(r" {2,}", fact.strip(), maxsplit=1) for fact in facts]


def _feedback(model: Estimator, worker: int) -> dict[str, Any]:
    """Leaves out the model's notes and flags, which can name other workers."""
    name = model.data_.coded.workers[worker]
    title = {"title": f"Feedback for {name}"}
    if not has_cards(model.data_):
        return title | _comparisons(model, worker)
    cards = Cards(model)
    card = cards.card(name)
    own = card.summary
    figures = {
        "words labelled" if cards.unit == "token" else "labels given": f"{own.n_labels:,}",
        "differ from the answer": f"{own.n_mistakes:,}",
        f"estimated right ({own.low:.1%} to {own.high:.1%})": f"{own.accuracy:.1%}",
        "for the team’s median worker": f"{np.median([each.accuracy for each in cards.summaries]):.1%}",
    }
    return title | {"figures": figures, "card": card}


def _comparisons(model: Estimator, worker: int) -> dict[str, Any]:
    """For labels that have no cards: the worker's own beside the answers, at both ends."""
    data, estimates = model.data_, model.estimates_
    coded, layout = data.coded, data.coded.layout
    rows = np.flatnonzero(layout.worker == worker)
    away = distances_of(model).rows_to(rows, list(estimates.answer[layout.task[rows]]), np.arange(len(rows)))
    # A label is worth showing as a miss only as far as the answer itself can be trusted.
    order = np.argsort(-away * estimates.confidence[layout.task[rows]], kind="stable")
    furthest = order[away[order] > 0][: min(FURTHEST, (len(rows) + 1) // 2)]
    closest = [at for at in np.argsort(away, kind="stable") if at not in furthest][:CLOSEST]

    def beside_answer(at: int) -> tuple[Any, Any, bool]:
        task, label = int(layout.task[rows[at]]), coded.distinct[coded.label[rows[at]]]
        return task_entry(model, task), depict(data, task, label, estimates.answer[task]), away[at] == 0

    return {
        "card": None,
        "figures": {
            "labels given": f"{len(rows):,}",
            "the same as the answer": f"{int((away == 0).sum()):,}",
            "your estimated skill; higher is better": f"{estimates.skill[worker]:.2f}",
            "for the team’s median worker": f"{np.median(estimates.skill):.2f}",
        },
        "furthest": [beside_answer(at) for at in furthest],
        "closest": [beside_answer(at) for at in closest],
    }
