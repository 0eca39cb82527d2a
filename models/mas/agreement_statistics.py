"""What the distances say before any model is fitted: their unit, their spread, each worker's plain record."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import Sums, Total
from annowidgets.models.mas.evidence import Evidence, Scaled
from annowidgets.models.mas.tuning import MASTuning

FLOOR = 0.003
"""The least squared error, in units. Without it, workers who always agree would seem infinitely good."""


@dataclass(frozen=True, eq=False)
class AgreementStatistics:
    tuning: MASTuning
    """What these were worked out with, and what a fit from them uses."""
    unit: float
    """A typical label's distance from the truth. The models work in multiples of it."""
    identical: float
    """The share of pairs of workers who gave the same label."""
    discount: float
    """See `Evidence.scaled`."""
    scale: float
    """The distance at which an answer scores 0."""
    stretch: float
    """Turns a radius into an expected distance."""
    unchecked: float
    """The least distance to expect of a label that no other worker can bear out."""
    level: float
    """The mean of `Scaled.level`."""
    task_scale: float
    """The standard deviation of the tasks' log difficulty, less what chance explains."""
    two_label_share: float
    """Of the labels that have a peer, those that have only one."""
    usual_distance: FloatArray
    """By worker: the root of half their mean squared distance, in units, to the labels that differ."""
    dissent: FloatArray
    """By worker: how much farther from their peers than the others on the same tasks, in units."""

    @property
    def loss_a_unit(self) -> float:
        """The score that a radius of one unit is expected to cost."""
        return self.stretch * self.unit / self.scale

    def in_units(self, distances: FloatArray) -> FloatArray:
        """Rounded as in `Evidence.scaled`."""
        return np.round(distances / self.unit, 6)

    def of(self, part: Evidence) -> Scaled:
        return part.scaled(self.unit, self.discount)


@dataclass(frozen=True, eq=False)
class _PairSums(Sums):
    n_pairs: float
    n_different: float
    roots: float
    distances: float
    squares: float
    largest: float

    def __add__(self, other: Self) -> Self:
        return replace(super().__add__(other), largest=max(self.largest, other.largest))


@dataclass(frozen=True, eq=False)
class _TaskSums(Sums):
    n_tasks: float
    level: float
    logs: float
    log_squares: float
    chance: float
    n_two: float
    n_checked: float
    apart: FloatArray
    n_apart: FloatArray
    dissent: FloatArray
    n_labels: FloatArray


def agreement_statistics(
    total: Total, ceiling: float | None, is_score: bool, tuning: MASTuning
) -> AgreementStatistics:
    """`ceiling` is the largest possible distance, if known; `is_score` says that it is 1 minus a score."""
    pairs = total(_pair_sums)
    largest = pairs.largest or 1.0
    scale = 1.0 if is_score else ceiling or largest
    # A mean of fourth roots: a few wild distances do not move it.
    unit = (pairs.roots / pairs.n_different) ** 4 / 2**0.5 if pairs.n_different else scale / 2
    # Where identical labels are rare they suggest copying or a shared slip; where common, a small choice.
    identical = 1 - pairs.n_different / max(pairs.n_pairs, 1)
    discount = round(tuning.identical_discount * max(1 - identical / tuning.common_identical, 0), 9)
    spread = total(_task_sums, unit, discount)
    n_tasks = max(spread.n_tasks, 1)
    variance = (spread.log_squares - spread.logs**2 / n_tasks - spread.chance) / n_tasks
    prior, typical = tuning.prior_pairs, (spread.apart.sum() + 1) / (spread.n_apart.sum() + 1)
    return AgreementStatistics(
        tuning=tuning,
        unit=unit,
        identical=identical,
        discount=discount,
        scale=scale,
        stretch=1
        + tuning.saturation * pairs.distances / max(pairs.n_pairs, 1) / max(ceiling or scale, largest),
        unchecked=((pairs.squares + scale**2) / (pairs.n_pairs + 2)) ** 0.5,
        level=spread.level / n_tasks or 1.0,
        task_scale=max(variance, 0.1) ** 0.5 / 2,
        two_label_share=spread.n_two / max(spread.n_checked, 1),
        usual_distance=np.sqrt((spread.apart + prior * typical) / (spread.n_apart + prior)),
        dissent=spread.dissent / (spread.n_labels + 1),
    )


def _pair_sums(part: Evidence) -> _PairSums:
    vote, pairs = part.layout.pair_vote, part.pairs
    return _PairSums(
        n_pairs=float(vote.sum()),
        n_different=float(vote[pairs > 0].sum()),
        roots=float((vote * np.sqrt(np.sqrt(pairs))).sum()),
        distances=float((vote * pairs).sum()),
        squares=float((vote * pairs**2).sum()),
        largest=float(pairs.max(initial=0)),
    )


def _task_sums(part: Evidence, unit: float, discount: float) -> _TaskSums:
    layout = part.layout
    scaled, checked = part.scaled(unit, discount), layout.n_voters > 1
    logs = np.log(scaled.level[checked] + FLOOR)
    to_peers = layout.over_pairs(layout.pair_vote * scaled.pairs) / layout.vote
    return _TaskSums(
        n_tasks=float(checked.sum()),
        level=float(scaled.level.sum()),
        logs=float(logs.sum()),
        log_squares=float((logs**2).sum()),
        chance=float((2 / (layout.n_voters[checked] - 1)).sum()),
        n_two=2.0 * float((layout.n_voters == 2).sum()),
        n_checked=float(layout.n_voters[checked].sum()),
        apart=layout.by_worker(layout.over_pairs(layout.pair_vote * scaled.squared.data)) / 2,
        n_apart=layout.by_worker(layout.over_pairs(layout.pair_vote * (scaled.pairs > 0))),
        dissent=layout.by_worker(layout.vote * layout.centred(to_peers / np.maximum(layout.n_peers, 1))),
        n_labels=layout.by_worker(layout.vote),
    )
