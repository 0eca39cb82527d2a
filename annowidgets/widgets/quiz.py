"""The sense-making quiz of Nguyen, Lease and Wallace (2019), for a student to take."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from annowidgets.cards.quiz import WorkerQuiz, make_quiz
from annowidgets.errors import InputError
from annowidgets.estimators.fitted import fitted_model
from annowidgets.readers import read_gold
from annowidgets.report.rendering import fragment
from annowidgets.views.card import Cluster, Example
from annowidgets.widgets.base import Widget, pack

PUBLISHED = {"list": 0.518, "cluster": 0.616}
"""The share of right answers in the paper's two groups."""


def _contexts(examples: Iterable[Example]) -> list[dict[str, str]]:
    return [{"before": each.before, "word": each.word, "after": each.after} for each in examples]


def _groups(clusters: Iterable[Cluster]) -> list[dict[str, Any]]:
    return [
        {"size": each.size, "features": each.features, "examples": _contexts(each.examples)}
        for each in clusters
    ]


class Quiz(Widget):
    """A widget in which a student studies one worker, then says which of two items that worker got wrong.

    Parameters
    ----------
    model : Estimator or Review
        Fitted to classes, tags or spans that have features.
    truth : pandas.Series, dict, table or path
        The right labels by task, which judge the student's answers.
    view : {"list", "cluster"}, optional
        How workers are shown. By default chance picks the first view, as in the paper, and they alternate.
    random_state : int, default 0
        The seed for the views, the examples and the order of the workers.

    Attributes
    ----------
    answers : pandas.DataFrame
        One row a question answered: `view`, `worker`, the `chosen` word, and whether it was `right`.
    score : float or None
        The share of right answers so far; None before the first.

    References
    ----------
    Nguyen, Lease and Wallace (2019). Explainable Modeling of Annotations in Crowdsourcing. IUI '19.

    Examples
    --------
    >>> import annowidgets as aw
    >>> crowd = aw.simulate("tags", n_tasks=300, n_workers=8, blind_spots=0.5)
    >>> quiz = aw.Quiz(aw.DawidSkene().fit(crowd.data), crowd.truth, view="cluster")
    >>> quiz.score is None, list(quiz.answers)
    (True, ['view', 'worker', 'chosen', 'right'])
    """

    bundle = "quiz"
    _quiz = traitlets.Bytes().tag(sync=True)
    _answers = traitlets.List(traitlets.Int(allow_none=True)).tag(sync=True)
    """Through all rounds: 0 or 1 for the side chosen, None for "I can't tell"."""

    def __init__(self, model: Any, truth: Any, view: str | None = None, random_state: int = 0) -> None:
        if view is not None and view not in PUBLISHED:
            raise InputError(f"view must be 'list' or 'cluster', or left to chance; not {view!r}.")
        model = fitted_model(model)
        quizzes = make_quiz(model, read_gold(truth, model.data_), random_state=random_state)
        rng = np.random.default_rng(random_state)
        first = int(rng.integers(2))
        self._rounds = [
            (view or list(PUBLISHED)[(first + place) % 2], quizzes[at])
            for place, at in enumerate(rng.permutation(len(quizzes)))
        ]
        rounds = [
            {
                "worker": str(quiz.worker),
                "view": shown,
                **self._study(shown, quiz),
                "questions": [
                    {"pair": _contexts([each.first, each.second]), "wrong": each.wrong}
                    for each in quiz.questions
                ],
            }
            for shown, quiz in self._rounds
        ]
        unit = "task" if quizzes[0].questions[0].first.position is None else "token"
        super().__init__(_quiz=pack({"rounds": rounds, "unit": unit, "published": PUBLISHED}))
        self.observe(lambda _: self.update_still(), "_answers")

    @property
    def answers(self) -> pd.DataFrame:
        """One row a question answered. As in the paper, "I can't tell" (None) counts as not right."""
        asked = [(view, quiz.worker, each) for view, quiz in self._rounds for each in quiz.questions]
        rows = [
            (view, worker, None if side is None else (each.first, each.second)[side].word, side == each.wrong)
            for (view, worker, each), side in zip(asked, self._answers, strict=False)
        ]
        return pd.DataFrame(rows, columns=["view", "worker", "chosen", "right"], dtype=object).astype(
            {"right": bool}
        )

    @property
    def score(self) -> float | None:
        """The share of right answers so far; None before the first."""
        return float(self.answers["right"].mean()) if self._answers else None

    def static_html(self) -> str:
        view, quiz = self._rounds[0]
        return fragment(
            "quiz.html", view=view, quiz=quiz, published=PUBLISHED, answers=self.answers["right"].tolist()
        )

    @staticmethod
    def _study(view: str, quiz: WorkerQuiz) -> dict[str, Any]:
        """A list is one group that has no size and no features."""
        if view == "cluster":
            return {"correct": _groups(quiz.clusters_correct), "wrong": _groups(quiz.clusters_wrong)}
        return {
            "correct": [{"examples": _contexts(quiz.listed_correct)}],
            "wrong": [{"examples": _contexts(quiz.listed_wrong)}],
        }
