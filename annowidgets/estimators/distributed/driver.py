"""Fitting to a Dask DataFrame."""

from collections.abc import Iterator
from typing import Any

from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator, Step
from annowidgets.estimators.dawid_skene import DawidSkene
from annowidgets.estimators.distributed import partitions
from annowidgets.estimators.distributed.dawid_skene_steps import dawid_skene_steps
from annowidgets.estimators.distributed.mas_steps import mas_steps
from annowidgets.estimators.mas import MAS


def distributed_steps(model: Estimator, frame: Any, true_labels: Any) -> Iterator[Step]:
    gold = partitions.gold_by_id(true_labels)
    if isinstance(model, MAS) and model.form == "free" and model.inference in ("auto", "em"):
        return mas_steps(model, frame, gold)
    if isinstance(model, DawidSkene) and model._initial_error is None:
        return dawid_skene_steps(model, frame, gold)
    raise InputError(
        "Only MAS(inference='em') and DawidSkene, without initial_error, take a Dask DataFrame. "
        f"For {model!r}, pass frame.compute()."
    )
