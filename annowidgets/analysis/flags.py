"""Workers who answer at random, always give one answer, or copy each other; each with the evidence."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from annowidgets.analysis.copying import find_copying
from annowidgets.data.annotations import Annotations
from annowidgets.data.wording import shown, warn
from annowidgets.errors import DistanceError
from annowidgets.estimators.base import Estimator
from annowidgets.estimators.distances import LabelDistances
from annowidgets.estimators.fitted import fitted_model
from annowidgets.models.arrays import BoolArray, FloatArray, IntArray

FEWEST_LABELS = 8
CONSTANT_SHARE, CONSTANT_CHANCE = 0.9, 1e-3
SAMPLED_LABELS, FEWEST_SAMPLED = 60_000, 30
_TAGGED_WORD = re.compile(r" ?\([^()]*\)")


def flag_workers(model: Any) -> pd.DataFrame:
    """One row a flag: `worker`, `flag` ("random", "constant" or "copying"), `evidence`, and the `other` worker.

    Takes a fitted estimator or a review. A flag is a reason to look at someone's labels, not a verdict.
    Labels cannot show who copied whom, so both workers of a pair are flagged.
    """
    model = fitted_model(model)
    data, workers = model.data_, model.data_.coded.workers.tolist()
    distances = getattr(model, "distances_", None) or LabelDistances(data)
    # A worker's repeats of a task are one piece of evidence.
    layout = data.coded.layout
    first = np.flatnonzero(np.diff(layout.task * np.int64(layout.n_workers) + layout.worker, prepend=-1))
    gold = {task: label for task, label in model.gold_.labels.items() if model.estimates_.is_gold[task]}
    rows, reference = _references(model, distances, first, gold)

    constant = dict(_find_constant(data, rows, reference))
    found = [(worker, "constant", evidence, None) for worker, evidence in constant.items()]
    varied = ~np.isin(layout.worker, list(constant))
    for pair in find_copying(distances, first[varied[first]], gold):
        found += [(a, "copying", pair.evidence(workers[b]), workers[b]) for a, b in (pair[:2], pair[1::-1])]
    unexplained = varied[rows] & ~np.isin(layout.worker[rows], [flag[0] for flag in found])
    try:
        guessing = _find_random(distances, rows[unexplained], reference[unexplained])
        found += [(worker, "random", evidence, None) for worker, evidence in guessing]
    except DistanceError:
        warn("Nobody was checked for random answers: the distance cannot compare labels of different tasks.")

    found.sort(key=lambda flag: flag[:3])
    table = pd.DataFrame(found, columns=["worker", "flag", "evidence", "other"], dtype=object)
    return table.assign(worker=data.coded.workers[table["worker"].to_numpy(dtype=int)])


def _references(
    model: Estimator, distances: LabelDistances, rows: IntArray, gold: dict[int, Any]
) -> tuple[IntArray, IntArray]:
    """The rows that have a peer, and for each the best row by another worker: one's own proves nothing."""
    layout, error = model.data_.coded.layout, model.estimates_.error.copy()
    for code, to_gold in distances.to_labels(gold).items():
        error[layout.rows(code)] = to_gold
    rows = rows[np.bincount(layout.task[rows])[layout.task[rows]] > 1]
    task = layout.task[rows]
    ranked = rows[np.lexsort((-model.estimates_.skill[layout.worker[rows]], error[rows], task))]
    top = np.searchsorted(task, task)
    return rows, np.where(ranked[top] == rows, ranked[top + 1], ranked[top])


def _answer_codes(data: Annotations) -> tuple[IntArray, list[Any]]:
    """By row, a code that is equal for "the same answer": one tag on every token, one shape of tree."""
    coded = data.coded
    if data.kind == "tags":
        names = [
            f"{tags[0]} on every token" if len(set(tags)) == 1 else " ".join(tags) for tags in coded.distinct
        ]
    elif data.kind == "tree":
        names = [f"the shape {_TAGGED_WORD.sub('', tree)}" for tree in coded.distinct]
    else:
        return coded.label, list(coded.distinct)
    codes, distinct = pd.factorize(np.array(names, dtype=object))
    return codes[coded.label], list(distinct)


def _find_constant(data: Annotations, rows: IntArray, reference: IntArray) -> Iterator[tuple[int, str]]:
    """Nearly always one answer, far more often than the best of the others gave it on the same tasks."""
    from scipy.special import bdtrc

    answer, names = _answer_codes(data)
    worker, n_workers = data.coded.layout.worker[rows], data.coded.layout.n_workers
    pairs, counts = np.unique(worker * np.int64(len(names)) + answer[rows], return_counts=True)
    who, what = np.divmod(pairs, len(names))
    n_labels = np.bincount(worker, minlength=n_workers)
    usual = np.flatnonzero(counts >= np.maximum(CONSTANT_SHARE * n_labels[who], FEWEST_LABELS))
    favourite = np.full(n_workers, -1)
    favourite[who[usual]] = what[usual]
    called_for = answer[reference] == favourite[worker]
    by_others = np.bincount(worker[called_for], minlength=n_workers)
    against = np.bincount(worker[~called_for & (answer[rows] == favourite[worker])], minlength=n_workers)
    for code, given in zip(who[usual].tolist(), counts[usual].tolist(), strict=True):
        n, others = int(n_labels[code]), int(by_others[code])
        stubborn = against[code] >= max(5, CONSTANT_SHARE * (n - others))
        if stubborn and bdtrc(given - 1, n, (others + 0.5) / (n + 1)) < CONSTANT_CHANCE:
            yield (
                code,
                f"Gave {shown(names[favourite[code]])} on {given:,} of {n:,} tasks; "
                f"the most trusted other worker gave it on {others:,} of them.",
            )


def _find_random(distances: LabelDistances, rows: IntArray, reference: IntArray) -> list[tuple[int, str]]:
    """Labels hardly nearer to their own task's reference than to another task's, in a crowd whose labels are."""
    data = distances.data
    layout, is_class = data.coded.layout, data.kind == "category" and distances.metric is not None
    if not len(rows):
        return []
    compare = _class_distances if is_class else _sampled_distances
    kept, own, by_chance = compare(distances, rows, reference)
    worker = layout.worker[rows[kept]]
    n = np.bincount(worker, minlength=layout.n_workers)
    if not len(judged := np.flatnonzero((n >= FEWEST_LABELS) & (np.bincount(worker, by_chance, len(n)) > 0))):
        return []

    def mean(values: FloatArray) -> FloatArray:
        return np.bincount(worker, values, len(n))[judged] / n[judged]

    # Kappa: 1 for labels that equal the reference, 0 for ones that owe nothing to the task.
    near, far = mean(own), mean(by_chance)
    kappa = 1 - near / far
    spread = np.sqrt(np.maximum(mean((by_chance - own) ** 2) - (far - near) ** 2, 0) / (n[judged] - 1)) / far
    typical = float(np.quantile(kappa, 0.6))
    # An honest crowd varies too, so a flag needs a clear gap to it as well as none to zero.
    guessing = (kappa < np.clip(2.5 * spread, 0.2 * typical, 0.4 * typical)) & (
        typical - kappa > 2.5 * spread
    )
    guessing &= (kappa > -3 * spread - 0.2 * typical) & (typical > 0.05)
    found = []
    for at in np.flatnonzero(guessing):
        code = int(judged[at])
        if not is_class:
            facts = (
                f"On {n[code]:,} tasks their labels are at distance {near[at]:.3g} from the most trusted other "
                f"worker's, and at {far[at]:.3g} from labels for unrelated tasks."
            )
        elif _depends_on(*(data.coded.label[side[worker == code]] for side in (rows, reference))):
            continue
        else:
            facts = (
                f"Agrees with the most trusted other worker on {1 - near[at]:.0%} of {n[code]:,} tasks; "
                f"guessing would give {1 - far[at]:.0%}."
            )
        found.append((code, f"{facts} That is {max(kappa[at], 0):.0%} of the way from chance to full agreement, "
                            f"against {typical:.0%} for a typical worker."))  # fmt: skip
    return found


def _class_distances(
    distances: LabelDistances, rows: IntArray, reference: IntArray
) -> tuple[BoolArray, FloatArray, FloatArray]:
    """For classes chance is known exactly, from the references on each worker's own tasks."""
    coded = distances.data.coded
    given, best, worker = coded.label[rows], coded.label[reference], coded.layout.worker[rows]
    cell = worker * np.int64(len(coded.distinct))
    cells, distinct = pd.factorize(np.concatenate([cell + given, cell + best]))
    frequency = np.bincount(cells[len(rows) :], minlength=len(distinct))[cells[: len(rows)]]
    differs = (given != best).astype(float)
    by_chance = 1 - (frequency - 1 + differs) / np.maximum(np.bincount(worker)[worker] - 1, 1)
    return np.ones(len(rows), dtype=bool), differs, by_chance


def _sampled_distances(
    distances: LabelDistances, rows: IntArray, reference: IntArray
) -> tuple[IntArray, FloatArray, FloatArray]:
    """A seeded sample of each worker's labels, each also set beside another task's reference of its length."""
    coded, length = distances.data.coded, distances.data.kind_spec.length
    layout, rng = coded.layout, np.random.default_rng(0)
    shuffled = rng.permutation(len(rows))
    turn = pd.Series(layout.worker[rows[shuffled]]).groupby(layout.worker[rows[shuffled]]).cumcount()
    sample = shuffled[turn.to_numpy() < max(FEWEST_SAMPLED, SAMPLED_LABELS // layout.n_workers)]
    sizes = np.array([length(label) or 0 for label in coded.distinct[coded.label[rows[sample]]]])
    order = np.argsort(sizes, kind="stable")
    sample, sizes = sample[order], sizes[order]
    stranger = np.roll(reference[sample], 1)
    usable = (sizes == np.roll(sizes, 1)) & (layout.task[stranger] != layout.task[rows[sample]])
    sample = sample[usable]
    return (
        sample,
        distances.rows(rows[sample], reference[sample]),
        distances.rows(rows[sample], stranger[usable]),
    )


def _depends_on(given: IntArray, best: IntArray) -> bool:
    """Whether wrong classes follow the right ones by a rule, as when two are swapped: that is not guessing."""
    from scipy.special import chdtrc

    table = pd.crosstab(given, best).to_numpy()
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    statistic = ((table - expected) ** 2 / expected).sum()
    return bool(freedom and statistic > 0.1 * table.sum() and chdtrc(freedom, statistic) < 1e-4)
