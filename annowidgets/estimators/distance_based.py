"""What the estimators that work from distances between labels have in common."""

from collections.abc import Generator
from typing import Any, Self

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.estimators.base import Estimator, Step
from annowidgets.estimators.distances import LabelDistances
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.arrays import FloatArray
from annowidgets.models.disagreement import Disagreement
from annowidgets.models.scores import Scores, pick


class DistanceEstimator(Estimator):
    kind: Any
    distance: Any
    n_jobs: int | None
    cache: Any

    distances_: LabelDistances
    weights_: FloatArray

    def _measure(
        self, data: Annotations, gold: Gold, previous: Self | None
    ) -> Generator[Step, None, tuple[LabelDistances, Disagreement]]:
        if previous is not None and previous.distance == self.distance:
            distances = previous.distances_
        else:
            distances = LabelDistances(data, self.distance, n_jobs=self.n_jobs, cache=self.cache)
        for chunk in distances.compute():
            yield Step("distances", chunk)
        layout = data.coded.layout
        to_gold = np.full(layout.n_labels, np.nan)
        for task, label in gold.labels.items():
            to_gold[layout.rows(task)] = distances.to_label(task, label)
        return distances, Disagreement(layout, distances.pairs, to_gold)

    def _conclude(self, data: Annotations, gold: Gold, distances: LabelDistances, scores: Scores) -> Self:
        coded = data.coded
        row, tie = pick(coded.layout, scores.error, coded.label)
        answer = coded.distinct[coded.label[row]]
        is_gold = np.zeros(coded.layout.n_tasks, dtype=bool)
        for task, label in gold.labels.items():
            if not (data.kind == "tags" and None in label):
                answer[task], is_gold[task] = label, True
                if coded.distinct[coded.label[row[task]]] != label:
                    row[task] = -1
        estimates = Estimates(
            error=scores.error,
            answer=answer,
            answer_row=row,
            confidence=np.where(is_gold, 1.0, np.clip(1 - scores.error[row], 0, 1)),
            difficulty=scores.difficulty,
            tie=tie & ~is_gold,
            is_gold=is_gold,
            skill=scores.skill,
            skill_low=scores.skill_low,
            skill_high=scores.skill_high,
        )
        return self._fitted(data, gold, estimates, distances_=distances, weights_=scores.weights)
