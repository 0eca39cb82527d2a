"""The cards of one fitted model. Nothing is worked out until it is asked for."""

from functools import cached_property
from typing import Any

import numpy as np

from annowidgets.cards import wording
from annowidgets.cards.grouping import TEAM, Grouping, Shown
from annowidgets.cards.ledger import Ledger, plain
from annowidgets.cards.marking import gold_mark
from annowidgets.cards.records import Cluster, Confusion, Example, GoldMark, WorkerCard, WorkerSummary
from annowidgets.data.ids import id_key
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.models.core.arrays import IntArray
from annowidgets.models.stats.findings import Rule
from annowidgets.models.stats.intervals import wilson_interval
from annowidgets.wording import shown

_MOST_CLASSES = 12


class Cards:
    """What each worker gets wrong and right, by the answers of any model of classes, tags or spans.

    After a refit, pass the last `Cards` as `previous`: findings that still hold keep their ids.
    """

    def __init__(self, model: Estimator, previous: "Cards | None" = None) -> None:
        self.ledger = ledger = Ledger(model)
        self._cards: dict[int, WorkerCard] = {}
        self._members: dict[str, IntArray] = {}
        self._rules: dict[int | None, list[Rule]] = {}
        if (
            previous is not None
            and previous.ledger.items is ledger.items
            and previous.ledger.features.names == ledger.features.names
            and previous.ledger.names == ledger.names
        ):
            self._rules = dict(previous._rules)

    @property
    def unit(self) -> str:
        return "token" if self.ledger.items.are_tokens else "task"

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, self.ledger.classes))

    @property
    def notes(self) -> tuple[str, ...]:
        return self.ledger.features.notes

    @cached_property
    def summaries(self) -> tuple[WorkerSummary, ...]:
        """The interval counts only labels that another worker or gold could have contradicted."""
        ledger, votes = self.ledger, self.ledger.votes
        n_labels = np.bincount(votes.worker, minlength=votes.n_workers)
        n_mistakes = np.bincount(votes.worker[ledger.wrong], minlength=votes.n_workers)
        accuracy = 1 - n_mistakes / np.maximum(n_labels, 1)
        low, high = wilson_interval(accuracy, votes.per_worker(votes.checked(ledger.gold)))
        workers = map(plain, ledger.data.coded.workers)
        return tuple(
            map(WorkerSummary, workers, *(c.tolist() for c in (accuracy, low, high, n_labels, n_mistakes)))
        )

    def card(self, worker: Any) -> WorkerCard:
        code = self.ledger.data.coded.worker_code(worker)
        if code is None:
            raise InputError(f"There is no worker {shown(worker)} in this data.")
        return self._card(code)

    @cached_property
    def team(self) -> tuple[Cluster, ...]:
        """The mistakes that many workers share, which point at the instructions."""
        return self._keep(self._grouping(None).shared())

    def members(self, cluster_id: str, start: int = 0, count: int | None = None) -> list[Example]:
        """A cluster's labels in task order; none if a refit has dissolved it."""
        owner = cluster_id.partition(":")[0]
        if owner == TEAM:
            _ = self.team
        elif owner.isdecimal() and int(owner) < self.ledger.votes.n_workers:
            self._card(int(owner))
        return [self.ledger.example(row) for row in self._members.get(cluster_id, ())[start:][:count]]

    def feedback(self, worker: Any) -> str:
        """The card as a message that names no other worker."""
        return wording.feedback(self.card(worker), self.unit)

    def search(self, text: str) -> list[Any]:
        """The workers whose id holds `text`, or who got a word or class wrong that does."""
        ledger, needle = self.ledger, text.strip().casefold()
        workers = ledger.data.coded.workers
        found = np.array([needle in id_key(worker).casefold() for worker in workers])
        is_named = np.array([needle in name.casefold() for name in ledger.names])
        matches = is_named[ledger.kinds[ledger.best]]
        if ledger.items.words is not None:
            word, distinct = ledger.items.word_codes
            matches |= np.array([needle in each.casefold() for each in distinct])[word]
        found[ledger.votes.worker[ledger.wrong & matches[ledger.votes.item]]] = True
        return [plain(worker) for worker in workers[found]]

    def gold_mark(self, example_id: int, worker_was_right: bool, label: Any = None) -> GoldMark:
        """The gold that a verdict on an example amounts to. `label` names the right class outright."""
        if not 0 <= example_id < len(self.ledger.wrong):
            raise InputError(f"There is no example {shown(example_id)} on these cards.")
        return gold_mark(self.ledger, example_id, worker_was_right, label)

    def _grouping(self, worker: int | None) -> Grouping:
        grouping = Grouping(self.ledger, worker, self._rules.get(worker, ()))
        self._rules[worker] = [finding.rule for finding in grouping.findings]
        return grouping

    def _keep(self, clusters: list[Shown]) -> tuple[Cluster, ...]:
        self._members.update((cluster.id, rows) for cluster, rows in clusters)
        return tuple(cluster for cluster, _ in clusters)

    def _card(self, worker: int) -> WorkerCard:
        if worker not in self._cards:
            summary = self.summaries[worker]
            mistakes: tuple[Cluster, ...] = ()
            correct: tuple[Cluster, ...] = ()
            headline = "no mistakes found"
            if summary.n_labels:
                grouping = self._grouping(worker)
                mistakes, correct = self._keep(grouping.mistakes()), self._keep(grouping.correct())
                if mistakes and mistakes[0].is_finding:
                    headline = mistakes[0].headline
                elif mistakes:
                    headline = "does no better than guessing" if grouping.guesses else "no pattern stands out"
            self._cards[worker] = WorkerCard(summary, headline, self._confusion(worker), mistakes, correct)
        return self._cards[worker]

    def _confusion(self, worker: int) -> Confusion:
        ledger, rows = self.ledger, self.ledger.rows_of(worker)
        names, true, given = ledger.names, ledger.true(rows), ledger.given(rows)
        if len(names) > _MOST_CLASSES:
            use = np.bincount(np.append(true, given), minlength=len(names))
            kept = np.sort(np.argsort(-use, kind="stable")[: _MOST_CLASSES - 1])
            place = np.full(len(names), len(kept))
            place[kept] = np.arange(len(kept))
            names, true, given = [*(names[kind] for kind in kept), "other"], place[true], place[given]
        counts = np.bincount(true * len(names) + given, minlength=len(names) ** 2).reshape(len(names), -1)
        return Confusion(tuple(names), tuple(map(tuple, counts.tolist())))
