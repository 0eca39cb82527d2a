"""What each part of the rule for overturning the crowd does, on many more crowds than `reviewers` has.

The sound crowds are the real sets but `parses_noisy`, cut to 400 tasks; copies of them with three labels a
task; and simulated crowds of nine kinds, with spammers or a colluding minority. The wrong ones are
`parses_noisy` and simulated colluding majorities: 12 of 20 workers, 120 of 200, and 4 of 5. MAS fits the
complex labels, and Dawid-Skene the classes and tags. Marks are random (three draws), the least sure answers,
or the worst answers, and are judged after 2, 5, 10 and 20. For sound crowds a figure counts the series of
marks that ever overturn one, so fewer is better. For wrong crowds it is the share that are overturned after 5
marks and after 20.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

import annowidgets as aw
from annowidgets.data.gold import Gold, match_gold
from annowidgets.estimators.gold_trust import class_gold_trust
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.core.gold_trust import GoldTrust
from annowidgets.models.core.sums import total_of
from annowidgets.models.mas import closed_form
from benchmarks.clustering import load_ner
from benchmarks.mas_ablations import KINDS
from benchmarks.measure import Figure
from benchmarks.shared import CLASS_SETS, SIX_SETS, load_gold, load_table

N_MARKS = (2, 5, 10, 20)
SERIES = [
    ("spot checks", "random", "spot_check"),
    ("queue", "doubtful", "queue"),
    ("chosen worst", "worst", "chosen"),
    ("unknown worst", "worst", "unknown"),
    ("unknown random", "random", "unknown"),
]


class Crowd:
    def __init__(self, data: aw.Annotations, truth: Any, distance: str | None = None) -> None:
        self.data, self.truth = data, match_gold(data, truth).labels
        self.by_classes = data.kind in ("category", "tags")
        self.model = (aw.DawidSkene() if self.by_classes else aw.MAS(None, distance, inference="em")).fit(
            data
        )

    def loss(self, answers: Any) -> pd.Series:
        """By task with a truth."""
        distance = self.data.kind_spec.distance
        return pd.Series({task: distance(answers[task], label) for task, label in self.truth.items()})

    @cache  # noqa: B019
    def orders(self, by: str) -> list[list[int]]:
        tasks, estimates = pd.Series(list(self.truth)), self.model.estimates_
        if by == "random":
            return [tasks.sample(frac=1, random_state=seed).tolist() for seed in range(3)]
        key = -self.loss(estimates.answer).to_numpy() if by == "worst" else estimates.confidence[tasks]
        return [tasks[np.argsort(key, kind="stable")].tolist()]

    def gold(self, tasks: list[int], origin: str) -> Gold:
        return Gold({task: self.truth[task] for task in sorted(tasks)}, origins=dict.fromkeys(tasks, origin))

    def trust(self, gold: Gold, values: dict[str, Any]) -> GoldTrust:
        values = dict(values)
        kappa = values.pop("least_kappa", ClassCorrections.least_kappa)
        if self.by_classes:
            rule = replace(ClassCorrections().gold_trust, **values)
            return class_gold_trust(self.data, gold, ClassCorrections(gold_trust=rule, least_kappa=kappa))
        fit = self.model.fit_
        tuning = replace(
            fit.statistics.tuning, gold_trust=replace(fit.statistics.tuning.gold_trust, **values)
        )
        parameters = replace(fit.parameters, statistics=replace(fit.statistics, tuning=tuning))
        total = total_of(self.model.distances_.evidence(gold))
        return next(closed_form.fit_em(total, replace(fit, parameters=parameters), True)).gold_trust


def real(name: str, per_task: int = 1000) -> Crowd:
    """Up to 400 tasks with gold."""
    gold = dict(list(load_gold(name).items())[:400])
    table = (load_ner().frame if name == "ner_val" else load_table(name)).query("task in @gold")
    table = table.sample(frac=1, random_state=0).groupby("task").head(per_task)
    kind = "category" if name in (*CLASS_SETS, "zencrowd") else None
    gold = {task: gold[task] for task in table["task"].unique()}
    return Crowd(aw.Annotations(table, kind), gold, "wer" if name == "speech_clean" else None)


def simulated(**options: Any) -> Iterator[Crowd]:
    kinds = [(kind, {}) for kind in KINDS] + [("category", {"n_classes": n}) for n in (2, 3, 5)]
    for kind, own in kinds:
        crowd = aw.simulate.crowd(kind, 150, **options, **own)
        yield Crowd(crowd.data, crowd.truth)


@cache
def sound_crowds() -> dict[str, Crowd]:
    names = (*SIX_SETS, "speech_clean", *CLASS_SETS, "zencrowd", "ner_val")
    crowds = {name + tag: real(name, n) for name in names for tag, n in [("", 1000), (", thinned", 3)]}
    for habits in ({"spammers": 0.1, "constant": 0.2}, {"colluders": 0.25}):
        crowds |= {f"{at} {crowd.data.kind} {habits}": crowd for at, crowd in enumerate(simulated(**habits))}
    return crowds


@cache
def wrong_crowds() -> list[Crowd]:
    designs = [(20, 7, 0.6), (200, 7, 0.6), (5, 5, 0.8)]
    made = (simulated(n_workers=n, labels_per_task=k, skill=0.85, colluders=share) for n, k, share in designs)
    return [real("parses_noisy"), *chain.from_iterable(made)]


def verdicts(crowds: Any, by: str, origin: str, values: dict[str, Any]) -> np.ndarray:
    """Series × numbers of marks: whether the crowd is overturned."""
    series = [(crowd, order) for crowd in crowds for order in crowd.orders(by)]
    golds = [[(crowd, crowd.gold(order[:n], origin)) for n in N_MARKS] for crowd, order in series]
    return np.array([[crowd.trust(gold, values).overturns for crowd, gold in row] for row in golds])


ABLATIONS = {
    "The whole rule": {},
    "Without corroboration": {"corroboration_range": (-4, -3)},
    "Without the check of κ": {"least_kappa": -np.inf},
    "All origins count alike": {"origin_weights": (1, 1, 1, 1)},
    "No least sum of wins": {"wins_needed": 1e-9},
    "Spot checks need corroboration too": {"least_spot_check_weight": 0},
}


def run() -> Iterator[Figure]:
    for name, values in ABLATIONS.items():
        sound, wrong = [], []
        for title, by, origin in SERIES:
            found = verdicts(sound_crowds().values(), by, origin, values)
            sound.append(f"{title} {found.any(axis=1).sum()} of {len(found)}")
            _, early, _, late = verdicts(wrong_crowds(), by, origin, values).mean(axis=0)
            wrong.append(f"{title} {early:.0%}, {late:.0%}")
        yield Figure(f"{name}: sound crowds", "; ".join(sound))
        yield Figure(f"{name}: wrong crowds", "; ".join(wrong))
