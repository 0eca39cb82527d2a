"""How good the current answers are: the model's own estimate, corrected by random spot checks.

Marks that the queue or the user chose are a biased sample, so they never narrow the interval.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.distances.label_distances import LabelDistances
from annowidgets.estimators.base import Estimator
from annowidgets.models.core.arrays import IntArray
from annowidgets.wording import counted

_Z_90 = 1.645
_MODEL_DOUBT = 0.3
"""The model's estimate q is taken to be off by this × √(q(1 − q)), as one standard deviation."""


@dataclass(frozen=True)
class Quality:
    """The mean score of all answers against the truth, 0 to 1, with a 90% interval. Gold counts as 1."""

    estimate: float
    low: float
    high: float
    n_gold: int
    basis: str


@dataclass(frozen=True)
class Check:
    """What one mark showed about the answer that it replaced."""

    task: int
    score: float
    confidence: float
    expected_loss: float
    """The sum of 1 − confidence over the tasks that were unmarked."""
    n_unmarked: int


class QualityEstimate:
    """Remembers the spot checks and what each mark showed. `settled` are the tasks that have whole gold."""

    def __init__(self) -> None:
        self._checks: list[Check] = []
        self._drawn: dict[int, None] = {}
        self._curve: dict[int, Quality] = {}

    def draw(self, n_tasks: int, settled: list[int], n: int) -> IntArray:
        order = np.random.default_rng(0).permutation(n_tasks)
        drawn = order[~np.isin(order, settled)][:n]
        self._drawn = self._drawn | dict.fromkeys(drawn.tolist())
        return drawn

    def check(
        self, model: Estimator, distances: LabelDistances, settled: list[int], task: int, label: Any
    ) -> None:
        """Called just before a whole task is marked, while the model's own answer still stands."""
        estimates = model.estimates_
        if task in settled or estimates.is_gold[task]:
            return
        worst = getattr(model, "distance_scale_", None) or distances.ceiling or 1.0
        score = 1 - min(distances.between(task, estimates.answer[task], label) / worst, 1.0)
        losses = 1 - np.delete(estimates.confidence, settled)
        check = Check(task, score, float(estimates.confidence[task]), float(losses.sum()), len(losses))
        self._checks = [*(other for other in self._checks if other.task != task), check]

    def now(self, model: Estimator, settled: list[int]) -> Quality:
        marked = set(settled)
        # Skipping a drawn task is a choice too, so the sample ends at the first one without a mark.
        fair = set(takewhile(marked.__contains__, self._drawn))
        checks = [check for check in self._checks if check.task in marked]
        return estimate_quality(model, settled, checks, fair)

    def record(self, quality: Quality) -> None:
        self._curve[quality.n_gold] = quality

    def curve(self, now: Quality) -> pd.DataFrame:
        points = [point for point in list(self._curve.values()) if point.n_gold < now.n_gold] + [now]
        curve = pd.DataFrame([vars(point) for point in points], columns=["n_gold", "estimate", "low", "high"])
        return curve.sort_values("n_gold", ignore_index=True)


def estimate_quality(
    model: Estimator, settled: Collection[int], checks: list[Check], fair: set[int]
) -> Quality:
    """`checks` are in the order of marking; `fair` holds the tasks that were drawn at random."""
    confidence = np.delete(model.estimates_.confidence, list(settled))
    n_tasks, n_open = len(model.estimates_.confidence), len(confidence)
    if not n_open:
        return Quality(1.0, 1.0, 1.0, n_tasks, "Every task has gold.")
    mean = float(confidence.mean())
    spread = max(mean * (1 - mean), 0.02)
    variance = _MODEL_DOUBT**2 * spread + spread / n_open
    basis = "The model's own estimate: no random spot check has tested it."
    if n_fair := sum(check.task in fair for check in checks):
        sampled = _spot_check_estimates(checks, fair, n_open)
        # Two imagined checks of the widest spread keep a few lucky ones from closing the interval.
        noise = (float(((sampled - sampled.mean()) ** 2).sum()) + 2 * 0.25) / (n_fair + 1)
        noise *= 1 / n_fair + 1 / n_open
        mean += variance / (variance + noise) * (float(sampled.mean()) - mean)
        variance *= noise / (variance + noise)
        basis = f"The model's estimate, corrected by {counted(n_fair, 'random spot check')}."
    if len(settled) > n_fair:
        basis += " Chosen marks teach the model and can sway this figure, but are no fair sample."
    margin = _Z_90 * variance**0.5
    estimate, low, high = 1 - (1 - np.clip([mean, mean - margin, mean + margin], 0, 1)) * n_open / n_tasks
    return Quality(float(estimate), float(low), float(high), len(settled), basis)


def _spot_check_estimates(checks: list[Check], fair: set[int], n_open: int) -> np.ndarray:
    """From each fair check, the mean score of the tasks that are open now.

    The model's expected loss then, plus the check's surprise scaled to all tasks, is unbiased for the
    loss then, however wrong the model. What marks have removed since is known exactly.
    """
    removed = np.cumsum([1 - check.score for check in reversed(checks)])[::-1]
    losses = [
        check.expected_loss + check.n_unmarked * (check.confidence - check.score) - since
        for check, since in zip(checks, removed, strict=True)
        if check.task in fair
    ]
    return 1 - np.array(losses) / n_open
