"""Every label of a fitted model beside the answer that it is judged by."""

from functools import cached_property
from typing import Any

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.features import Features, features_of
from annowidgets.data.items import has_tokens, items_of
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.models.classes.categories import Categories, cluster_labels
from annowidgets.models.classes.mixtures import Clustering
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.codes import total_by
from annowidgets.models.core.ragged import offsets, ranges
from annowidgets.models.stats.findings import Cells


def has_cards(data: Annotations) -> bool:
    """Cards are for classes, tags, and spans with their text."""
    return data.kind_spec.is_class or has_tokens(data)


class JudgedLabels:
    """A *row* is one label in `items.votes`. `true` and `given` are types: B-PER and I-PER are both PER."""

    def __init__(self, model: Estimator) -> None:
        self.model, self.data = model, model.data_
        if hasattr(model, "beliefs_") and hasattr(model, "items_"):
            self.items, beliefs = model.items_, model.beliefs_
            self.classes, self.best, gold = beliefs.classes, beliefs.best, beliefs.gold
            self.confidence = beliefs.of(beliefs.probability, np.arange(len(gold)), self.best)
        elif has_cards(self.data):
            self.items = items_of(self.data)
            self.best, self.classes = self.items.encode(self.data, dict(enumerate(model.estimates_.answer)))
            gold = self.items.encode(self.data, model.gold_.labels)[0]
            # An answer opens an entity where gold for one word says that it goes on; the gold is the judge.
            self.best = np.where((gold != NO_GOLD) & (gold < len(self.items.classes)), gold, self.best)
            self.confidence = np.where(gold == NO_GOLD, model.estimates_.confidence[self.items.task], 1.0)
        else:
            remedy = " Give tasks= with each task's text." if self.data.kind_spec.marks_characters else ""
            raise InputError(
                f"Worker cards are for classes, tags and spans with text, not {self.data.kind}.{remedy}"
            )
        self.gold, self.votes, self.workers = gold, self.items.votes, self.data.coded.workers.tolist()
        self.type_of, self.names = self.items.entity_types(self.classes)
        self.unit = "token" if self.items.are_tokens else "task"
        self.wrong = self.votes.label != self.best[self.votes.item]

    @cached_property
    def features(self) -> Features:
        own = getattr(self.model, "features_", None)
        return own if isinstance(own, Features) else features_of(self.data)

    def shares_codes_with(self, other: "JudgedLabels") -> bool:
        """Whether a code stands for the same item, type or feature in both."""
        return self.items is other.items and (self.names, self.features.names) == (
            other.names,
            other.features.names,
        )

    def true(self, rows: IntArray) -> IntArray:
        return self.type_of[self.best[self.votes.item[rows]]]

    def given(self, rows: IntArray) -> IntArray:
        return self.type_of[self.votes.label[rows]]

    def pattern(self, rows: IntArray) -> IntArray:
        return self.features.pattern[self.votes.item[rows]]

    def shares(self, rows: IntArray) -> FloatArray:
        """By feature: the share of these labels that has it."""
        patterns, counts = np.unique(self.pattern(rows), return_counts=True)
        return counts @ self.features.table[patterns] / len(rows)

    def confusion(self, worker: int, most: int) -> tuple[list[str], IntArray]:
        """Type names, and counts by true and given type. Past `most` types, the rarest are one, "other"."""
        rows = self.rows_of(worker)
        names, true, given = self.names, self.true(rows), self.given(rows)
        if len(names) > most:
            use = np.bincount(np.append(true, given), minlength=len(names))
            kept = np.sort(np.argsort(-use, kind="stable")[: most - 1])
            place = np.full(len(names), len(kept))
            place[kept] = np.arange(len(kept))
            names, true, given = [*(names[code] for code in kept), "other"], place[true], place[given]
        return names, np.bincount(true * len(names) + given, minlength=len(names) ** 2).reshape(
            len(names), -1
        )

    def rows_of(self, worker: int) -> IntArray:
        order, starts = self._by_worker
        return order[starts[worker] : starts[worker + 1]]

    def clusters(self, rows: IntArray, as_one_worker: bool = False) -> IntArray:
        """A code for each label's mixture cluster: the model's own, or else clustered after aggregation."""
        if hasattr(self.model, "clusters_of") and not as_one_worker:
            category, cluster = self.model.clusters_of(rows)
        else:
            category = Categories(len(self.names)).of_labels(0 * rows, self.true(rows), self.given(rows))
            cluster = cluster_labels(category, self.pattern(rows), self.features.sparse, Clustering())
        return np.unique(category * (cluster.max() + 1) + cluster, return_inverse=True)[1]

    def cells(self, rows: IntArray, for_team: bool = False) -> tuple[Cells, IntArray]:
        """These labels counted for the search, with the other workers' on the same items; each one's cell."""
        votes, n_types = self.votes, len(self.names)
        peers, weight = rows[:0], self._decisions(rows)
        if for_team:
            weight = weight / votes.n_voters[votes.item[rows]]
        else:
            (order, starts), items = self._by_item, np.unique(votes.item[rows])
            peers = order[ranges(starts[items], starts[items + 1] - starts[items])]
            peers = peers[votes.worker[peers] != votes.worker[rows[0]]]
        both = np.concatenate([rows, peers])
        key = ((self.pattern(both) * n_types + self.true(both)) * n_types + self.given(both)) * 2
        keys, cell = np.unique(key + self._is_own_mistake(both), return_inverse=True)
        own, theirs, pair = cell[: len(rows)], cell[len(rows) :], keys // 2
        true, features = pair // n_types % n_types, self.features.table[pair // n_types**2]
        if self.items.are_tokens:
            # The entity's type is a feature too, after the others: some workers miss just one.
            features = np.hstack([features, true[:, None] == np.arange(1, n_types)])
        counts = [total_by(own, size, len(keys)) for size in (votes.weight[rows], weight)]
        others = total_by(theirs, votes.weight[peers], len(keys))
        return Cells(true, pair % n_types, keys % 2 == 1, features, counts[0], counts[1], others), own

    def _is_own_mistake(self, rows: IntArray) -> BoolArray:
        """Wrong, unless it is B for I or the reverse only because the token before has the wrong type."""
        before = np.maximum(rows - 1, 0)
        knock_on = (self.true(rows) == self.given(rows)) & (self.true(before) != self.given(before))
        return self.wrong[rows] & ~knock_on

    def _decisions(self, rows: IntArray) -> FloatArray:
        """By label: its share of one decision. A run of tokens in an entity, or marked as one, is one."""
        weight = self.votes.weight[rows]
        if not self.items.are_tokens:
            return weight
        item = self.votes.item[rows]
        tag = np.where(self.best[item] > 0, self.best[item], self.votes.label[rows])
        follows = (np.diff(rows, prepend=-2) == 1) & (self.items.position[item] > 0) & (np.roll(tag, 1) > 0)
        run = np.cumsum(~(follows & self.items.inside(self.classes)[tag])) - 1
        return weight / np.bincount(run)[run]

    def task_of(self, item: int) -> Any:
        task = self.data.coded.tasks[self.items.task[item]]
        return task.item() if isinstance(task, np.generic) else task

    @cached_property
    def _by_worker(self) -> tuple[IntArray, IntArray]:
        return _grouped(self.votes.worker)

    @cached_property
    def _by_item(self) -> tuple[IntArray, IntArray]:
        return _grouped(self.votes.item)


def _grouped(codes: IntArray) -> tuple[IntArray, IntArray]:
    # NumPy sorts 16-bit integers in linear time.
    order = np.argsort(codes.astype(np.uint16) if codes.max() < 2**16 else codes, kind="stable")
    return order, offsets(np.bincount(codes))
