"""Dawid-Skene over partitions: the local numerics, with only per-worker sums sent between iterations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.data.items import Items, items_of
from annowidgets.errors import InputError
from annowidgets.estimators.base import Step
from annowidgets.estimators.beliefs import Beliefs, choose, estimates_of, skill_sums
from annowidgets.estimators.distributed import partitions
from annowidgets.estimators.distributed.results import Answers, answers_of, joined
from annowidgets.models.classes import dawid_skene
from annowidgets.models.classes.calibration import (
    calibrate,
    correlation_sums,
    error_correlation,
    mistake_counts,
    skill_from,
)
from annowidgets.models.classes.dawid_skene import Parameters, Sums
from annowidgets.models.classes.votes import NO_GOLD, Votes, lone_workers_decide
from annowidgets.models.core.arrays import FloatArray, IntArray

_MOST_CONFUSION_CELLS = 50_000_000
_Votes = tuple[Votes, IntArray]
"""With each task's gold class."""


@dataclass(frozen=True, eq=False)
class _Expected:
    """One partition's E-step; they add up."""

    sums: Sums
    log_likelihood: float

    def __add__(self, other: "_Expected") -> "_Expected":
        return _Expected(self.sums + other.sums, self.log_likelihood + other.log_likelihood)


class _Classes(NamedTuple):
    data: Annotations
    items: Items
    gold: Gold


def dawid_skene_steps(model: Any, frame: Any, true_labels: Any) -> Iterator[Step]:
    gold = partitions.gold_by_id(true_labels)
    model = type(model)(**model.get_params())
    yield Step("shuffling", 0)
    frames = partitions.by_task(frame)
    kind = partitions.read_quietly(partitions.sample_of(frames), model.kind).kind_spec
    if kind.cell_type not in ("name", "free text", "number"):
        raise InputError(
            f"On Dask, DawidSkene takes classes and not {kind.name}: use MAS, or frame.compute()."
        )
    parts, workers = partitions.annotations_of(frames, "category")
    del frames
    used = pd.concat(parts.gather(_used_classes), ignore_index=True)
    classes = partitions.read_quietly(used.assign(task=used.index, worker=0), "category")
    if (n_classes := len(classes.coded.distinct)) ** 2 * len(workers) > _MOST_CONFUSION_CELLS:
        raise InputError(
            f"{n_classes:,} classes and {len(workers):,} workers are too many for a confusion matrix each. "
            "Use MAS(kind='category', inference='em'), or fit on frame.compute()."
        )
    parts = parts.map(_with_classes, classes.coded.distinct, gold)
    votes = parts.map(_votes)

    sums, parameters = votes.total(_expect, None).sums, None
    objectives: list[float] = []
    prior, total_weight = dawid_skene.prior_counts(sums), sums.confusions.sum()
    while len(objectives) < model.n_iter and not dawid_skene.has_converged(objectives, model.tol):
        parameters = dawid_skene.parameters_from(sums, prior)
        expected = votes.total(_expect, parameters)
        sums = expected.sums
        objectives.append(float((expected.log_likelihood + parameters.log_prior) / total_weight))
        yield Step("em", len(objectives))

    mistakes = votes.total(_mistake_counts, parameters, votes.total(_n_labels))
    correlation = error_correlation(votes.total(_correlation_sums, parameters, mistakes))
    believed = parts.map(_believe, parameters, correlation)
    skill, low, high = skill_from(*believed.total(_skill_sums))
    shared = {"skill": skill, "skill_low": low, "skill_high": high, "loss_history": tuple(objectives)}
    fitted = joined(model, believed.gather(_class_answers, model, shared), workers, gold)
    sums, names = believed.total(_final_sums), fitted.probas_.columns[:n_classes]
    confusions = dawid_skene.parameters_from(sums, dawid_skene.prior_counts(sums)).log_confusions
    index = pd.MultiIndex.from_product([workers, names], names=["worker", "label"])
    fitted.errors_ = pd.DataFrame(np.exp(confusions).T.reshape(-1, n_classes), index=index, columns=names)
    fitted.priors_ = pd.Series(sums.classes / sums.classes.sum(), index=names, name="prior")
    yield Step("em", len(objectives), lambda: fitted)


def _used_classes(data: Annotations) -> pd.DataFrame:
    return pd.DataFrame({"label": data.coded.distinct})


def _with_classes(data: Annotations, classes: Any, gold: dict[str, Any]) -> _Classes:
    key = data.kind_spec.key
    codes = {key(label): code for code, label in enumerate(classes)}
    recode = np.array([codes[key(label)] for label in data.coded.distinct])
    shared = data.recoded(replace(data.coded, label=recode[data.coded.label], distinct=classes))
    return _Classes(shared, items_of(shared), partitions.own_gold(shared, gold))


def _votes(part: _Classes) -> _Votes:
    marks = part.items.encode(part.data, part.gold.labels)[0]
    return part.items.votes, np.where(marks < len(part.items.classes), marks, NO_GOLD)


def _posterior(part: _Votes, parameters: Parameters | None) -> tuple[FloatArray, float]:
    votes, gold = part
    return (votes.shares(gold), 0.0) if parameters is None else dawid_skene.posterior(votes, parameters, gold)


def _expect(part: _Votes, parameters: Parameters | None) -> _Expected:
    probability, log_likelihood = _posterior(part, parameters)
    return _Expected(dawid_skene.sums_of(part[0], probability), log_likelihood)


def _decided(part: _Votes, parameters: Parameters | None) -> FloatArray:
    return lone_workers_decide(_posterior(part, parameters)[0], *part)


def _n_labels(part: _Votes) -> int:
    return len(part[0].item)


def _mistake_counts(part: _Votes, parameters: Parameters | None, n_labels: int) -> FloatArray:
    return mistake_counts(part[0], choose(_decided(part, parameters))[0], n_labels)


def _correlation_sums(part: _Votes, parameters: Parameters | None, mistakes: FloatArray) -> FloatArray:
    return correlation_sums(part[0], choose(_decided(part, parameters))[0], mistakes)


def _believe(part: _Classes, parameters: Parameters | None, correlation: float) -> tuple[_Classes, Beliefs]:
    posterior = _decided(_votes(part), parameters)
    (best, tie), (marks, classes) = choose(posterior), part.items.encode(part.data, part.gold.labels)
    probability = calibrate(posterior, part.items.votes, best, correlation)
    return part, Beliefs(classes, best, tie, marks, posterior, probability).with_gold()


def _skill_sums(believed: tuple[_Classes, Beliefs]) -> FloatArray:
    return np.stack(skill_sums(believed[0].items.votes, believed[1]))


def _final_sums(believed: tuple[_Classes, Beliefs]) -> Sums:
    return dawid_skene.sums_of(believed[0].items.votes, believed[1].posterior)


def _class_answers(believed: tuple[_Classes, Beliefs], model: Any, shared: dict[str, Any]) -> Answers:
    (data, items, gold), beliefs = believed
    estimates = replace(estimates_of(data, gold, items, beliefs), **shared)
    fitted = model._fitted(data, gold, estimates, beliefs_=beliefs)
    return answers_of(fitted, fitted.probas_)
