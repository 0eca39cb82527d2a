"""What each of MAS's corrections gains: the fit by EM with all of them, less the fit without that one.

A gain in picks or merges is in points (hundredths) of the gap between a random pick and the best pick.
A gain in confidence is the fall in its squared error against the answer's true score, in thousandths.
A gain in skills is in hundredths of their rank correlation with the workers' true distances from gold.
Each figure is the mean over a group's sets, with its standard error over tasks and random draws. The thinned
copies are of `speech_clean` and the six sets but `urdu`, in five draws. The simulated crowds are one of each
of eight kinds, in three draws: with spammers and copiers, or with a colluding majority. Gold is drawn at
random ten times, or twice for each thinned or simulated draw, and only the other tasks are scored.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import annowidgets as aw
from annowidgets.data.gold import match_gold
from annowidgets.distances.label_distances import LabelDistances
from annowidgets.distances.merging import Merger, vote_shares
from annowidgets.models.core.gold_trust import GoldTrustRule
from annowidgets.models.core.origins import SPOT_CHECK
from annowidgets.models.core.sums import total_of
from annowidgets.models.mas import closed_form
from annowidgets.models.mas.agreement_statistics import agreement_statistics
from annowidgets.models.mas.scores import pick
from annowidgets.models.mas.tuning import MASTuning
from benchmarks.measure import Figure
from benchmarks.shared import SIX_SETS, load_gold, load_table, load_yardstick

KINDS = ("set", "vector", "text", "spans", "tags", "tree", "ranking", "boxes")
THINNED = (*SIX_SETS[1:], "speech_clean")
NEVER = 1e12
"""A prior so strong that the data never move it."""


class Labels:
    """A set whose labels each carry their true score; NaN where the truth is not known."""

    def __init__(self, data: aw.Annotations, truth: Any, metric: Any, distance: str | None = None) -> None:
        self.coded, self.distances = data.coded, LabelDistances(data, distance)
        self.evidence = self.distances.evidence(match_gold(data, truth))
        self.truth, self.metric = [truth.get(task) for task in self.coded.tasks], metric
        labels = self.coded.distinct[self.coded.label]
        self.true = pd.Series(map(self.score, self.coded.layout.task, labels))
        by_task = self.true.groupby(self.coded.layout.task)
        self.gap = (by_task.max() - by_task.mean()).mean()

    def score(self, task: int, label: Any) -> float:
        return np.nan if self.truth[task] is None else self.metric(label, self.truth[task])


@cache
def real(name: str, per_task: int | None = None) -> list[Labels]:
    table, gold, metric = load_table(name), load_gold(name), load_yardstick().metric(name)
    thinned = (table.sample(frac=1, random_state=seed).groupby("task").head(per_task) for seed in range(5))
    distance = "wer" if name == "speech_clean" else None
    return [
        Labels(aw.Annotations(each), gold, metric, distance) for each in (thinned if per_task else [table])
    ]


def _minus_distance(kind: Any, a: Any, b: Any) -> float:
    return -kind.distance(a, b)


@cache
def simulated(kind: str, **habits: float) -> list[Labels]:
    crowds = [aw.simulate.crowd(kind, n_tasks=150, random_state=seed, **habits) for seed in range(3)]
    return [Labels(c.data, c.truth.to_dict(), partial(_minus_distance, c.kind_spec)) for c in crowds]


GROUPS: dict[str, Callable[[], list[list[Labels]]]] = {
    "six sets": lambda: [real(name) for name in SIX_SETS],
    "`speech_clean`": lambda: [real("speech_clean")],
    "`parses_noisy`": lambda: [real("parses_noisy")],
    "thinned to 3": lambda: [real(name, 3) for name in THINNED],
    "thinned to 2": lambda: [real(name, 2) for name in THINNED],
    "simulated": lambda: [simulated(kind, spammers=0.1, copiers=0.1) for kind in KINDS],
    "simulated colluders": lambda: [simulated(kind, colluders=0.6) for kind in KINDS],
}


@dataclass(frozen=True)
class Trial:
    """One way to fit and to score."""

    measure: str = "picks"
    gold: float = 0
    """A share of the tasks, or their number."""
    clicked: bool = False
    """Whether gold is the best of the task's labels, in place of the truth."""
    tuning: MASTuning = MASTuning()  # noqa: RUF009
    task_scale: float | None = None
    vote_powers: tuple[float, float] | None = None
    merge_trial: bool = True


@cache
def without_gold(labels: Labels, tuning: MASTuning, task_scale: float | None) -> closed_form.Fit:
    total = total_of(labels.evidence)
    statistics = agreement_statistics(total, labels.distances.ceiling, labels.distances.is_score, tuning)
    *_, fit = closed_form.fit_em(total, closed_form.start(total, statistics, 1.0, task_scale), False)
    return fit


def gold_distances(labels: Labels, trial: Trial, seed: int) -> np.ndarray:
    """By label; NaN outside the drawn tasks."""
    layout, known = labels.coded.layout, np.flatnonzero(labels.evidence.has_gold)
    n_gold = round(trial.gold * len(known)) if trial.gold < 1 else int(trial.gold)
    to_gold = np.full(layout.n_labels, np.nan)
    for task in np.random.default_rng(seed).choice(known, n_gold, replace=False):
        rows = layout.rows(task)
        true = labels.evidence.to_gold[rows]
        to_gold[rows] = labels.distances.matrix(task)[true.argmin()] if trial.clicked else true
    return to_gold


def rank_agreement(labels: Labels, worker_error: np.ndarray) -> pd.Series:
    """By worker. Its mean is 100 × Spearman's correlation with how they truly compare on their tasks."""
    layout = labels.coded.layout
    true = pd.Series(layout.centred(labels.evidence.to_gold)).groupby(layout.worker).mean().dropna()
    apart = true.rank(pct=True) - pd.Series(worker_error)[true.index].rank(pct=True)
    return (100 - 600 * apart**2).set_axis(labels.coded.workers[true.index])


@cache
def outcome(labels: Labels, trial: Trial, seed: int) -> pd.Series:
    """By task that was not given as gold; higher is better."""
    origins = np.full(labels.coded.layout.n_tasks, SPOT_CHECK)
    evidence = replace(labels.evidence, to_gold=gold_distances(labels, trial, seed), origins=origins)
    total, layout, kind = total_of(evidence), evidence.layout, labels.distances.kind
    *_, fit = closed_form.fit_em(total, without_gold(labels, trial.tuning, trial.task_scale), trial.gold > 0)
    scores = closed_form.score(evidence, fit, closed_form.calibration_of(total, fit))
    if trial.measure == "skills":
        return rank_agreement(labels, closed_form.worker_errors(fit))
    row, _ = pick(layout, scores.error, labels.coded.label)
    found = labels.true.to_numpy()[row]
    merger = labels.distances.derived(Merger.after_trial) if trial.measure == "merges" else None
    if merger and not (merger.objection and trial.merge_trial):
        shares = vote_shares(layout, scores.weights, scores.error, trial.vote_powers or kind.vote_powers)
        merged = merger.merge(row, shares, 1, None)
        for task in np.flatnonzero(merged.pick >= 0):
            found[task] = labels.score(task, merged.answer[task])
    if trial.measure == "confidence":
        true_score = (1 - labels.evidence.to_gold[row] / fit.statistics.scale).clip(0)
        found = -1000 * (scores.confidence[row] - true_score) ** 2
    else:
        found *= 100 / labels.gap
    return pd.Series(found, labels.coded.tasks)[~evidence.has_gold].dropna()


def gain(draws: list[Labels], whole: Trial, ablated: Trial) -> tuple[float, float]:
    """The mean on one set, and its squared standard error."""
    n_seeds = 1 if not whole.gold else 10 if len(draws) == 1 else 2
    gains = pd.DataFrame(
        outcome(labels, whole, seed) - outcome(labels, ablated, seed)
        for at, labels in enumerate(draws)
        for seed in range(at * n_seeds, (at + 1) * n_seeds)
    )
    by_task, by_draw = gains.mean(), gains.mean(axis=1)
    return by_draw.mean(), by_task.sem() ** 2 + (by_draw.sem() ** 2 if len(by_draw) > 1 else 0)


def gains(whole: Trial, ablated: Trial) -> Iterator[str]:
    for group, sets in GROUPS.items():
        means, variances = np.transpose([gain(draws, whole, ablated) for draws in sets()])
        yield f"{group} {round(means.mean(), 1) + 0:+.1f} ± {variances.sum() ** 0.5 / len(means):.1f}"


def off(**values: Any) -> dict[str, Any]:
    return {"tuning": MASTuning(**values)}


PICKS, GOLD, FIVE_GOLD = Trial(), Trial(gold=0.1), Trial(gold=5)
CONFIDENCE, MERGES = Trial("confidence"), Trial("merges")
ABLATIONS = [
    ("Estimated Ψ", {"task_scale": 1.0}, [PICKS, CONFIDENCE]),
    ("Identical labels", off(identical_discount=0), [PICKS, GOLD]),
    ("Worker's record", off(record_share=0, record_prior_tasks=NEVER, most_robustness=0), [PICKS, GOLD]),
    ("Learning the record's share", off(record_prior_tasks=NEVER), [PICKS, GOLD]),
    ("Outlying labels", off(most_robustness=0), [PICKS, GOLD, MERGES]),
    ("Two labels", off(settle_pairs=False), [PICKS, GOLD]),
    ("Gold level", off(level_prior_labels=None), [GOLD, Trial("skills", 0.1)]),
    ("Gold weight", off(most_gold_weight=1), [GOLD, FIVE_GOLD]),
    ("Gold trust", off(overruling_share=0.0), [GOLD, FIVE_GOLD]),
    ("Shrinking the records", off(gold_trust=GoldTrustRule(prior_labels=1e-6)), [FIVE_GOLD]),
    ("Saturation", off(saturation=0), [CONFIDENCE]),
    ("Confidence line", off(line_noise=NEVER), [Trial("confidence", 0.1)]),
    ("Clicked gold", off(clicked_gold_weight=1), [Trial("confidence", 0.1, c) for c in (True, False)]),
    ("Vote weights", {"vote_powers": (0.0, 0.0)}, [MERGES]),
    ("Each kind's own vote powers", {"vote_powers": aw.kinds.Kind.vote_powers}, [MERGES]),
    ("Merge trial", {"merge_trial": False}, [MERGES]),
]


def described(trial: Trial) -> str:
    amount = f"{trial.gold:.0%}" if trial.gold < 1 else f"{trial.gold:g} tasks of"
    return trial.measure + (f", {amount} {'clicked ' * trial.clicked}gold" if trial.gold else "")


def run() -> Iterator[Figure]:
    for name, change, trials in ABLATIONS:
        for trial in trials:
            yield Figure(f"{name}: {described(trial)}", "; ".join(gains(trial, replace(trial, **change))))
