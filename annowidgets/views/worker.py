"""The workers of a fitted model, as every widget, page and chart shows them."""

import numpy as np
import pandas as pd

from annowidgets.analysis.ranking import places, standing
from annowidgets.data.annotations import Annotations
from annowidgets.estimators.base import Estimator


def worker_labels(data: Annotations) -> pd.DataFrame:
    """What needs no model, by worker code: `name` and `n_labels`."""
    names = pd.Series([str(worker) for worker in data.coded.workers.tolist()], dtype=object)
    return pd.DataFrame({"name": names, "n_labels": np.bincount(data.coded.layout.worker)})


def worker_table(model: Estimator) -> pd.DataFrame:
    """By worker code: `name`, `n_labels`, `skill` between `low` and `high`, `place` and `standing`."""
    estimates, place = model.estimates_, places(model.estimates_.skill)
    skills = {"skill": estimates.skill, "low": estimates.skill_low, "high": estimates.skill_high}
    return model.data_.derived(worker_labels).assign(**skills, place=place, standing=standing(place))


def ranked_workers(model: Estimator) -> pd.DataFrame:
    """`worker_table`, the best first. `bar` is low, skill and high on a scale of 0 to 100 that all share."""
    table = worker_table(model)
    figures = table[["low", "skill", "high"]].to_numpy()
    known = figures[np.isfinite(figures)]
    lowest, highest = (known.min(), known.max()) if len(known) else (0, 1)
    bars = np.nan_to_num(100 * (figures - lowest) / ((highest - lowest) or 1)).clip(0, 100).round(1)
    return table.assign(bar=bars.tolist()).sort_values("place", kind="stable")
