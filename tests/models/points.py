"""Simulated crowds whose labels are points, so that every truth and error is known exactly."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from annowidgets.models.core.layout import Layout
from annowidgets.models.mas.evidence import Evidence


@dataclass
class Points:
    layout: Layout
    points: np.ndarray
    truth: np.ndarray
    worker_error: np.ndarray

    @property
    def errors(self):
        return np.linalg.norm(self.points - self.truth[self.layout.task], axis=1)

    @property
    def frame(self):
        layout = self.layout
        return pd.DataFrame({"task": layout.task, "worker": layout.worker, "label": self.points.tolist()})

    def gold(self, n):
        return dict(enumerate(self.truth[:n].tolist()))

    def evidence(self, n_gold=0):
        left, right = self.layout.pairs
        pairs = np.linalg.norm(self.points[left] - self.points[right], axis=1)
        return Evidence(self.layout, pairs, np.where(self.layout.task < n_gold, self.errors, np.nan))

    def mean_error(self, model, skip=0):
        """Of a model's answers, leaving out the first tasks."""
        return np.linalg.norm(np.array(model.labels_.tolist()) - self.truth, axis=1)[skip:].mean()


def points(n_tasks=60, n_workers=12, per_task=5, n_dims=4, colluders=0, seed=0):
    """The first `colluders` workers all give nearly the same wrong answer."""
    rng = np.random.default_rng(seed)
    task = np.repeat(np.arange(n_tasks), per_task)
    worker = np.concatenate([np.sort(rng.choice(n_workers, per_task, replace=False)) for _ in range(n_tasks)])
    worker_error, truth = rng.lognormal(0, 0.5, n_workers), rng.normal(0, 10, (n_tasks, n_dims))
    offsets = rng.normal(size=(len(task), n_dims)) * worker_error[worker, None]
    misled = worker < colluders
    offsets[misled] = offsets[misled] / 10 + rng.normal(0, 3, (n_tasks, n_dims))[task[misled]]
    offsets *= rng.lognormal(0, 0.3, n_tasks)[task, None]
    return Points(Layout(task, worker, n_tasks, n_workers), truth[task] + offsets, truth, worker_error)
