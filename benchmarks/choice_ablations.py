"""What each value of `ModelChoice` gains, over many orders in which the disagreements might be checked.

The sets are the nine real class sets, each whole and in three draws of each of these: three labels a task,
half of the tasks, and 70% of the workers. In each of 100 random orders, the disagreements get their true
labels while the queue would ask for them, and at most 20 do. Dawid-Skene is not refitted, so the mean change
in accuracy on the unmarked tasks is the choice's alone. A harm is a change below −0.02.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import annowidgets as aw
from annowidgets.models.classes.beliefs import Beliefs
from annowidgets.models.classes.corrections import ModelChoice
from annowidgets.models.classes.model_choice import Disagreements, Verdict, vote_against
from annowidgets.models.classes.votes import NO_GOLD, Votes
from benchmarks.measure import Figure
from benchmarks.shared import CLASS_SETS, load_gold, load_table

N_ORDERS, N_MARKS = 100, 20
ABLATIONS = {
    "As it is": {},
    "A plain vote as the rival": {"weight_power": 0},
    "Weights to the power 1": {"weight_power": 1},
    "No imaginary labels in a weight": {"prior_labels": 1e-6},
    "One imaginary mark for each model": {"prior_marks": 1},
    "None more for the answers at stake": {"marks_per_share": 0},
    "Neither: 90% certainty from a flat prior": {"prior_marks": 1, "marks_per_share": 0},
    "75% certainty": {"certainty": 0.75},
    "Asking while one answer is to be gained": {"least_worth": 0},
}


def variants(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    yield frame
    for seed in range(3):
        yield frame.sample(frac=1, random_state=seed).groupby("task").head(3)
        for column, share in [("task", 0.5), ("worker", 0.7)]:
            kept = frame[column].drop_duplicates().sample(frac=share, random_state=seed)
            yield frame[frame[column].isin(kept)]


@cache
def fits() -> list[tuple[Votes, Beliefs, np.ndarray]]:
    """The votes, the fit without gold and the true classes."""
    found = []
    for name in (*CLASS_SETS, "zencrowd"):
        gold = load_gold(name)
        frame = load_table(name).loc[lambda frame, gold=gold: frame["task"].isin(gold)]
        for part in variants(frame):
            model = aw.DawidSkene().fit(part)
            truth = model.probas_.columns.get_indexer([gold[task] for task in model.labels_.index])
            found.append((model.items_.votes, model.beliefs_, truth))
    return found


def checked(
    between: Disagreements, beliefs: Beliefs, truth: np.ndarray, rule: ModelChoice
) -> tuple[float, int]:
    """The change in accuracy on the unmarked tasks, and the marks that were asked for."""
    gold = np.full(len(truth), NO_GOLD)
    for n in range(N_MARKS + 1):
        gold[between.item[:n]] = truth[between.item[:n]]
        verdict = Verdict(between, np.arange(n), gold, beliefs.posterior, rule)
        if verdict.worth_of_checks() is None:
            break
    best = verdict.for_vote().argmax(axis=1) if verdict.vote_decides else beliefs.best
    return float(np.mean(((best == truth) * 1 - (beliefs.best == truth))[gold == NO_GOLD])), n


def outcomes(rule: ModelChoice) -> Iterator[tuple[float, int]]:
    rng = np.random.default_rng(0)
    for votes, beliefs, truth in fits():
        item, by_vote = vote_against(votes, votes.shares(), beliefs.best, rule)
        for order in (rng.permutation(len(item)) for _ in range(N_ORDERS)):
            between = Disagreements(item[order], beliefs.best[item[order]], by_vote[order])
            yield checked(between, beliefs, truth, rule)


def run() -> Iterator[Figure]:
    for title, changes in ABLATIONS.items():
        change, n_marks = np.array(list(outcomes(replace(ModelChoice(), **changes)))).T
        harms = np.mean(change < -0.02)
        yield Figure(title, f"{change.mean():+.4f}; harm in {harms:.2%} of runs; {n_marks.mean():.1f} marks")
