"""One run of Dawid-Skene on items: gold goes in, and each iteration can be turned into beliefs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.items import Items
from annowidgets.estimators.beliefs import Beliefs, choose
from annowidgets.models.classes import em, many_classes
from annowidgets.models.classes.calibration import calibrate, correlation_sums, error_correlation
from annowidgets.models.classes.em import Problem, State
from annowidgets.models.classes.gold_trust import camp_weights, weigh_gold
from annowidgets.models.classes.votes import NO_GOLD, lone_workers_decide, softmax
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.wording import counted

_QUICK_CELLS = 200_000
_TAG_TEMPERATURE = 1.5


@dataclass(frozen=True, eq=False)
class WarmStart:
    state: State
    trusted: BoolArray | None


class ClassFit:
    """Fits `items` and reports on `shown`: the same, or their reduction to entity or not."""

    def __init__(
        self, data: Annotations, labels: Mapping[int, Any], items: Items, shown: Items, chained: bool
    ) -> None:
        self.items, self.shown = items, shown
        self.marks, self.classes = shown.encode(data, labels)
        gold = self.marks if shown is items else items.encode(data, labels)[0]
        # Gold of a class that nobody used says nothing about the others, so the fit leaves it open.
        gold = np.where(gold < len(items.classes), gold, NO_GOLD)

        votes, telling = items.votes, None
        if items.are_tokens and labels:
            telling = (np.bincount(votes.item, votes.label) > 0) | (gold > 0)
        self.verdict = weigh_gold(votes, gold, telling)
        first = votes
        if (trusted := self.verdict.trusted) is not None:
            first = replace(votes, weight=camp_weights(votes, trusted, share=1e-3))
            votes = replace(votes, weight=camp_weights(votes, trusted))

        self.shortlist = None
        if not items.are_tokens and many_classes.are_many(votes):
            self.shortlist = many_classes.shortlist(first, gold)
        start = first.shares(gold) if self.shortlist is None else self.shortlist.shares
        self.problem = Problem(votes, gold, start, items.sequences if chained and items.are_tokens else None)

    def usable(self, warm: WarmStart | None) -> State | None:
        """The state to go on from. A quick fit starts afresh, so that undoing a mark restores it exactly."""
        votes, trusted = self.problem.votes, self.verdict.trusted
        is_quick = len(votes.item) * votes.n_classes <= _QUICK_CELLS
        if warm is None or is_quick or self.shortlist is not None:
            return None
        if trusted is None or warm.trusted is None:
            return warm.state if trusted is warm.trusted else None
        return warm.state if np.array_equal(trusted, warm.trusted) else None

    def iterate(self, n_iter: int, tol: float, warm: State | None = None) -> Iterator[State]:
        problem = self.problem
        if self.shortlist is None:
            return em.iterate(problem, n_iter, tol, warm)
        return many_classes.iterate(problem.votes, self.shortlist, n_iter, tol)

    def beliefs(self, posterior: FloatArray) -> Beliefs:
        shown, candidates = self.shown, None if self.shortlist is None else self.shortlist.candidates
        problem = self.problem
        if self.verdict.trusted is None:
            posterior = lone_workers_decide(posterior, problem.votes, problem.gold, problem.start)
        if shown is not self.items:
            posterior = np.column_stack([posterior[:, 0], 1 - posterior[:, 0]]).clip(0)
        best, tie = choose(posterior, candidates)
        if shown.are_tokens:
            if not shown.is_binary:
                best = shown.sequences.chains.best_valid(posterior)
            probability = softmax(np.log(np.maximum(posterior, 1e-300), order="F") / _TAG_TEMPERATURE)[0]
        else:
            votes = problem.votes
            correlation = error_correlation(correlation_sums(votes, best))
            probability = calibrate(posterior, votes, best, correlation, self._guess(candidates))
        return Beliefs(self.classes, best, tie, self.marks, posterior, probability, candidates).with_gold()

    @property
    def notes(self) -> tuple[str, ...]:
        verdict, unit = self.verdict, "token" if self.items.are_tokens else "task"
        opening = (
            f"Gold and agreement point opposite ways: the majority is wrong on {verdict.n_contradicted} of "
            f"{counted(verdict.n_marked, f'gold {unit}')}."
        )
        if verdict.trusted is not None:
            camp, rest = counted(verdict.trusted.sum(), "worker"), (~verdict.trusted).sum()
            outcome = f"The answers now follow the {camp} whom gold supports; the other {rest} count as one."
        elif verdict.n_contradicted >= max(5, 0.6 * verdict.n_marked):
            outcome = "No group of workers sides with gold, so the other answers still follow the crowd."
        else:
            return ()
        return (f"{opening} {outcome}",)

    def _guess(self, candidates: IntArray | None) -> FloatArray | None:
        if candidates is None:
            return None
        guess = (candidates != many_classes.ANY_OTHER) / self.items.votes.n_classes
        guess[:, -1] = np.maximum(1 - guess.sum(axis=1), 0)
        return guess
