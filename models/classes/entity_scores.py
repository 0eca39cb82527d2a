"""The entity F1 to expect of a sequence of tags, given each token's probabilities. Tag 0 is outside."""

import numpy as np

from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray


class EntityScores:
    """`inside` says by tag whether it carries on an entity. `task` is by token."""

    def __init__(self, probability: FloatArray, inside: BoolArray, task: IntArray, n_tasks: int) -> None:
        self.is_first, self.inside = np.diff(task, prepend=-1) > 0, inside
        entity, carries_on = 1 - probability[:, 0], probability @ self.inside
        carries_on = np.minimum(carries_on, np.roll(entity, 1)) * ~self.is_first
        self.ends = 1 - np.roll(carries_on, -1)
        self.expected = np.bincount(task, entity - carries_on, n_tasks)
        self.none = np.exp(np.bincount(task, np.log(probability[:, 0]), n_tasks))

    def expected_f1(
        self, item: IntArray, tag: IntArray, probability: FloatArray, owner: IntArray, task: IntArray
    ) -> FloatArray:
        """By owner, whose task is `task`. An entity is as likely as its least likely token, or its end."""
        marked = np.flatnonzero(tag)
        opens = ~self.inside[tag[marked]] | (tag[marked - 1] == 0) | self.is_first[item[marked]]
        firsts, lasts = np.flatnonzero(opens), marked[np.roll(opens, -1)]
        right = np.minimum(np.minimum.reduceat(probability[marked], firsts), self.ends[item[lasts]])
        n_marked = np.bincount(owner[lasts], minlength=len(task))
        f1 = 2 * np.bincount(owner[lasts], right, len(task)) / np.maximum(n_marked + self.expected[task], 1)
        return np.clip(np.where(n_marked > 0, f1, self.none[task]), 0, 1)
