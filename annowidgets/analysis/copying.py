"""Pairs of workers who share their mistakes. Agreeing on right answers is no evidence of anything."""

from typing import Any, NamedTuple

import numpy as np

from annowidgets.distances.label_distances import LabelDistances
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.models.core.layout import Layout

COPY_RATE = 0.8
"""How often a copier is supposed to copy, in the likelihood ratio."""
FEWEST_SHARED, SHARED_SHARE = 3, 0.65
ODDS = 20
"""The likelihood ratio needed, for each partner that a worker has."""
EXCUSED_BY_ONE, EXCUSED_BY_SEVERAL = 0.7, 0.1
"""Two experts look wrong together whenever the others err: about this often, against an average worker."""
EXPERT_CHANCE = 0.2
"""Lenient, because those two shares are on the high side."""
RARE_MATCHES = 0.05
MOST_PAIRS = 4_000_000


class CopyingPair(NamedTuple):
    first: int
    second: int
    n_tasks: int
    n_same: int
    n_mistakes: int
    n_shared: int
    usual_share: float

    def evidence(self, other: Any) -> str:
        return (
            f"Gave the same label as {other} on {self.n_same:,} of {self.n_tasks:,} tasks, and on "
            f"{self.n_shared:,} of the {self.n_mistakes:,} where the others or gold do not bear them out. "
            f"Other pairs share {self.usual_share:.0%} of such mistakes."
        )


def find_copying(distances: LabelDistances, rows: IntArray, gold: dict[int, Any]) -> list[CopyingPair]:
    """Among `rows`, which hold no worker twice on a task."""
    from scipy.special import pdtrc

    whole = distances.data.coded.layout
    rows = _affordable(whole, rows)
    layout = Layout(whole.task[rows], whole.worker[rows], whole.n_tasks, whole.n_workers)
    left, right = layout.pairs
    if not len(left):
        return []
    apart = _pair_distances(distances, rows[left], rows[right])
    same = apart == 0
    keys, pair = np.unique(
        layout.worker[left] * np.int64(layout.n_workers) + layout.worker[right], return_inverse=True
    )
    workers = np.array(np.divmod(keys, layout.n_workers))

    def count(cases: BoolArray) -> IntArray:
        return np.bincount(pair[cases], minlength=len(keys))

    n_tasks, n_same = np.bincount(pair), count(same)
    # Would-be copiers are left out of what is usual.
    usual = ((n_same < COPY_RATE * n_tasks) | (n_tasks < FEWEST_SHARED))[pair]
    matches_are_rare = (same[usual].sum() + 1) / (usual.sum() + 2) < RARE_MATCHES
    wrong, excused = _mistakes(layout, apart, _gold_verdicts(distances, gold)[rows], matches_are_rare)
    n_shared, n_mistakes = count(same & wrong[0]), count(wrong[0] | wrong[1])
    n_wrong = np.array([count(wrong[0]), count(wrong[1])])
    log_odds = _log_odds(workers, n_shared, n_wrong) + _log_odds(
        workers, n_same - n_shared, n_tasks - n_wrong
    )
    partners = np.bincount(workers.ravel())[workers].max(axis=0)
    suspect = (n_shared >= np.maximum(FEWEST_SHARED, SHARED_SHARE * n_mistakes)) & (
        log_odds.min(axis=0) > np.log(ODDS * partners)
    )
    usual_share = n_shared[~suspect].sum() / max(n_mistakes[~suspect].sum(), 1)
    suspect &= pdtrc(np.maximum(n_shared - 1, 0), np.bincount(pair, excused)) < EXPERT_CHANCE
    facts = np.array([*workers, n_tasks, n_same, n_mistakes, n_shared])[:, suspect]
    return [CopyingPair._make([*counts, float(usual_share)]) for counts in facts.T.tolist()]


def _affordable(layout: Layout, rows: IntArray) -> IntArray:
    """Every so-manyth task, where all of them would make too many pairs."""
    sizes = np.bincount(layout.task[rows])
    stride = 1 + int((sizes * (sizes - 1) // 2).sum()) // MOST_PAIRS
    return rows[layout.task[rows] % stride == 0]


def _pair_distances(distances: LabelDistances, left: IntArray, right: IntArray) -> FloatArray:
    """A distance model has them already; other models never needed them."""
    coded = distances.data.coded
    layout = coded.layout
    if distances.measurement_level == "nominal":
        return (coded.label[left] != coded.label[right]).astype(float)
    if layout.pair_starts[-1] > 10 * MOST_PAIRS:
        return distances.rows(left, right)
    task = layout.task[left]
    size, i, j = np.diff(layout.starts)[task], left - layout.starts[task], right - layout.starts[task]
    return distances.pairs[layout.pair_starts[task] + i * size - i * (i + 1) // 2 + j - i - 1]


def _gold_verdicts(distances: LabelDistances, gold: dict[int, Any]) -> FloatArray:
    """By row: its distance from gold, or NaN."""
    layout = distances.data.coded.layout
    verdicts = np.full(layout.n_labels, np.nan)
    for task, to_gold in distances.to_labels(gold).items():
        verdicts[layout.rows(task)] = to_gold
    return verdicts


def _mistakes(
    layout: Layout, apart: FloatArray, to_gold: FloatArray, matches_are_rare: bool
) -> tuple[BoolArray, FloatArray]:
    """For each pair of rows: whether either side looks wrong, and how often a right label would.

    A model's answer cannot be the judge, since two workers who always agree win its trust. A label looks
    wrong if it is not the gold, or is further from the remaining workers than they are from each other.
    """
    sides = np.array(layout.pairs)
    task = layout.task[sides[0]]
    others = np.diff(layout.starts)[task] - 2
    totals = np.bincount(sides.ravel(), np.tile(apart, 2), layout.n_labels)[sides]
    among_others = np.bincount(task, apart)[task] - totals.sum(axis=0) + apart
    among_others = np.where(others > 1, among_others / np.maximum(others * (others - 1) / 2, 1), apart.mean())
    wrong = (totals - apart) / np.maximum(others, 1) > among_others + 1e-9 * apart.max()

    excused = np.zeros(len(apart))
    for judged, share in (others == 1, EXCUSED_BY_ONE), (others > 1, EXCUSED_BY_SEVERAL):
        excused[judged] = share * wrong[:, judged].mean() if judged.any() else 0
    if matches_are_rare:
        # Where hardly any two labels match, a match needs no third worker to be telling.
        wrong[:, others < 2], excused[others < 2] = True, RARE_MATCHES
    has_gold = ~np.isnan(to_gold[sides[0]])
    return np.where(has_gold, to_gold[sides] > 0, wrong), excused * ~has_gold


def _log_odds(workers: IntArray, matches: IntArray, chances: IntArray) -> FloatArray:
    """Copying against independence, in both directions.

    Independent, one side would match the other as often as they match anyone, or as anyone matches the other.
    """
    overall = (2 * matches.sum() + 1) / (chances.sum() + 2)

    def rate_elsewhere(side: IntArray) -> FloatArray:
        matched = np.bincount(side.ravel(), np.tile(matches, 2))[side] - matches
        offered = np.bincount(side.ravel(), chances.ravel())[side] - chances
        return (matched + 10 * overall) / (offered + 10)

    rate = np.maximum(rate_elsewhere(workers), rate_elsewhere(workers[::-1])).clip(0.01)
    return matches * np.log(1 - COPY_RATE + COPY_RATE / rate) + (chances - matches) * np.log(1 - COPY_RATE)
