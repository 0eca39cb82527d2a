"""The cards of one fitted model. Nothing is worked out until it is asked for."""

from functools import cached_property
from typing import Any

import numpy as np

from annowidgets.analysis.findings import FindingSearch, LabelGroup
from annowidgets.analysis.judged_labels import JudgedLabels
from annowidgets.cards.feedback import feedback
from annowidgets.cards.marking import GoldMark, gold_mark
from annowidgets.data.ids import id_key
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.estimators.fitted import fitted_model
from annowidgets.models.core.arrays import IntArray
from annowidgets.models.stats.findings import Rule
from annowidgets.models.stats.intervals import wilson_interval
from annowidgets.views.card import Cluster, Confusion, Example, WorkerCard, WorkerSummary
from annowidgets.views.cluster import cluster_view
from annowidgets.views.example import example
from annowidgets.wording import shown

_TEAM = "team"
_MOST_CLASSES = 12


class Cards:
    """What each worker gets wrong and right, by the answers of any model of classes, tags or spans.

    A mistake is a label that differs from the model's answer. A finding is a group of mistakes with
    features in common that chance does not explain. A card is worked out when it is first asked for.

    Parameters
    ----------
    model : Estimator or Review
        A fitted model. Of a review, the model is taken once it has learnt all the gold.
    previous : Cards, optional
        The cards before a refit. Findings that still hold keep their ids.

    Attributes
    ----------
    summaries : tuple of WorkerSummary
        Each worker's accuracy with its 90% interval, and their numbers of labels and mistakes.
    team : tuple of Cluster
        The mistakes that many workers share.
    unit : str
        What is counted: "task" or "token".
    classes : tuple of str
        The classes or tags.
    notes : tuple of str
        Remarks on the features, such as that there are none.

    References
    ----------
    Nguyen, Lease and Wallace (2019). Explainable Modeling of Annotations in Crowdsourcing. IUI '19.

    Examples
    --------
    >>> import annowidgets as aw
    >>> crowd = aw.simulate("tags", n_tasks=200, n_workers=8, blind_spots=0.125)
    >>> worker = crowd.habits.ne("honest").idxmax()
    >>> Cards(aw.DawidSkene().fit(crowd.data)).card(worker).headline
    'misses nationalities...'
    """

    def __init__(self, model: Estimator, previous: "Cards | None" = None) -> None:
        self.judged = judged = JudgedLabels(fitted_model(model))
        self.unit, self.classes = judged.unit, tuple(map(str, judged.classes))
        self._cards: dict[int, WorkerCard] = {}
        self._members: dict[str, IntArray] = {}
        self._rules: dict[int | None, list[Rule]] = {}
        if previous is not None and judged.shares_codes_with(previous.judged):
            self._rules = dict(previous._rules)

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks on the features, such as that there are none."""
        return self.judged.features.notes

    @cached_property
    def summaries(self) -> tuple[WorkerSummary, ...]:
        """The interval counts only labels that another worker or gold could have contradicted."""
        judged, votes = self.judged, self.judged.votes
        n_labels = np.bincount(votes.worker, minlength=votes.n_workers)
        n_mistakes = np.bincount(votes.worker[judged.wrong], minlength=votes.n_workers)
        accuracy = 1 - n_mistakes / np.maximum(n_labels, 1)
        low, high = wilson_interval(accuracy, votes.per_worker(votes.checked(judged.gold)))
        figures = (column.tolist() for column in (accuracy, low, high, n_labels, n_mistakes))
        return tuple(map(WorkerSummary, judged.workers, *figures))

    def most_mistaken(self, count: int) -> list[int]:
        """The positions in `summaries` of the workers with most mistakes.

        Parameters
        ----------
        count : int
            How many to list.
        """
        return np.argsort([-summary.n_mistakes for summary in self.summaries], kind="stable")[:count].tolist()

    def card(self, worker: Any) -> WorkerCard:
        """One worker's `summary`, `headline`, `confusion`, and clusters of `mistakes` and `correct` labels.

        Parameters
        ----------
        worker : id
            The worker.
        """
        return self._card(self._code(worker))

    @cached_property
    def team(self) -> tuple[Cluster, ...]:
        """The mistakes that many workers share, which point at the instructions."""
        return self._clusters(_TEAM, self._search(None).shared())

    def members(self, cluster_id: str, start: int = 0, count: int | None = None) -> list[Example]:
        """A cluster's labels in task order; none if a refit has dissolved it.

        Parameters
        ----------
        cluster_id : str
            The `id` of a cluster on a card or in `team`.
        start : int, default 0
            How many labels to skip.
        count : int, optional
            How many to give at most.
        """
        owner = cluster_id.partition(":")[0]
        if owner == _TEAM:
            _ = self.team
        elif owner.isdecimal() and int(owner) < self.judged.votes.n_workers:
            self._card(int(owner))
        return [example(self.judged, row) for row in self._members.get(cluster_id, ())[start:][:count]]

    def confusion(self, worker: Any) -> Confusion:
        """One worker's labels, counted by true and given class. It needs no search for findings.

        Parameters
        ----------
        worker : id
            The worker.
        """
        names, counts = self.judged.confusion(self._code(worker), _MOST_CLASSES)
        return Confusion(tuple(names), tuple(map(tuple, counts.tolist())))

    def feedback(self, worker: Any) -> str:
        """The card as a plain-text message that names no other worker.

        Parameters
        ----------
        worker : id
            The worker.
        """
        return feedback(self.card(worker), self.unit)

    def search(self, text: str) -> list[Any]:
        """The workers whose id holds a text, or who got a word or class wrong that does.

        Parameters
        ----------
        text : str
            What to look for, in any case.
        """
        judged, needle = self.judged, text.strip().casefold()
        found = np.array([needle in id_key(worker).casefold() for worker in judged.workers])
        is_named = np.array([needle in name.casefold() for name in judged.names])
        matches = is_named[judged.type_of[judged.best]]
        if judged.items.words is not None:
            word, distinct = judged.items.word_codes
            matches |= np.array([needle in each.casefold() for each in distinct])[word]
        found[judged.votes.worker[judged.wrong & matches[judged.votes.item]]] = True
        return judged.data.coded.workers[found].tolist()

    def gold_mark(self, example_id: int, worker_was_right: bool, label: Any = None) -> GoldMark:
        """The gold that a verdict on an example amounts to, as arguments for `Review.mark_gold`.

        Parameters
        ----------
        example_id : int
            The `id` of an example.
        worker_was_right : bool
            The verdict on the worker's label.
        label : optional
            The right class, if the verdict does not settle it.
        """
        if not 0 <= example_id < len(self.judged.wrong):
            raise InputError(f"There is no example {shown(example_id)} on these cards.")
        return gold_mark(self.judged, example_id, worker_was_right, label)

    def _code(self, worker: Any) -> int:
        if (code := self.judged.data.coded.worker_code(worker)) is None:
            raise InputError(f"There is no worker {shown(worker)} in this data.")
        return code

    def _search(self, worker: int | None) -> FindingSearch:
        search = FindingSearch(self.judged, worker, self._rules.get(worker, ()))
        self._rules[worker] = [finding.rule for finding in search.findings]
        return search

    def _clusters(self, owner: str, groups: list[LabelGroup]) -> tuple[Cluster, ...]:
        clusters = tuple(cluster_view(self.judged, owner, group) for group in groups)
        self._members.update(
            (cluster.id, group.rows) for cluster, group in zip(clusters, groups, strict=True)
        )
        return clusters

    def _card(self, worker: int) -> WorkerCard:
        if worker not in self._cards:
            summary, headline = self.summaries[worker], "no mistakes found"
            search = self._search(worker) if summary.n_labels else None
            mistakes = self._clusters(str(worker), search.mistakes() if search else [])
            correct = self._clusters(str(worker), search.correct() if search else [])
            if search and mistakes:
                headline = "does no better than guessing" if search.guesses else "no pattern stands out"
                headline = mistakes[0].headline if mistakes[0].is_finding else headline
            self._cards[worker] = WorkerCard(
                summary, headline, self.confusion(summary.worker), mistakes, correct
            )
        return self._cards[worker]
