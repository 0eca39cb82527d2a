"""Turns what a class model believes about items into `Estimates` for tasks, labels and workers."""

from typing import Any

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.data.items import Items
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.classes.beliefs import Beliefs
from annowidgets.models.classes.entity_scores import EntityScores
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import FloatArray


def estimates_of(
    data: Annotations, gold: Gold, items: Items, beliefs: Beliefs, skills: tuple[FloatArray, ...], **more: Any
) -> Estimates:
    """`skills` are by worker, with the ends of their intervals. `more` are further fields of the result."""
    layout, votes, best = data.coded.layout, items.votes, beliefs.best
    given = beliefs.of(beliefs.probability, votes.item, votes.label)
    confidence = beliefs.of(beliefs.probability, np.arange(votes.n_items), best)
    differs, tie = votes.label != best[votes.item], beliefs.tie
    answer, is_gold = items.decode(best, beliefs.classes), beliefs.gold != NO_GOLD

    if items.row is not None:
        inside = items.inside(beliefs.classes)
        entities = EntityScores(beliefs.dense(beliefs.probability), inside, items.task, layout.n_tasks)
        given = entities.expected_f1(votes.item, votes.label, given, items.row, layout.task)
        tasks = np.arange(layout.n_tasks)
        confidence = entities.expected_f1(np.arange(votes.n_items), best, confidence, items.task, tasks)
        differs = np.bincount(items.row, differs, layout.n_labels) > 0
        tie = np.bincount(items.task, tie, layout.n_tasks) > 0
        whole = {task: label for task, label in gold.labels.items() if data.kind_spec.is_whole(label)}
        is_gold = np.isin(tasks, list(whole))
        confidence[is_gold] = 1.0
        if items.bounds is not None and not items.is_binary:
            # Gold spans keep their own offsets, which need not fall between tokens.
            for task, label in gold.labels.items():
                answer[task] = data.kind_spec.completed(
                    label, answer[task], data.source(data.coded.tasks[task])
                )

    answer_row = np.full(layout.n_tasks, -1)
    agreeing = np.flatnonzero(~differs)[::-1]
    answer_row[layout.task[agreeing]] = agreeing
    if items.is_binary or items.bounds is not None:
        labels = data.coded.distinct[data.coded.label[answer_row]]
        answer_row[[ours != theirs for ours, theirs in zip(answer, labels, strict=True)]] = -1

    error = 1 - given
    difficulty = np.bincount(layout.task, layout.vote * error) / np.bincount(layout.task, layout.vote)
    skill, low, high = skills
    return Estimates(
        error, answer, answer_row, confidence, difficulty, tie, is_gold, skill, low, high, **more
    )
