"""Gives the choice between two class models the marks and their origins, and puts its outcome into words."""

from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import object_array
from annowidgets.data.gold import Gold
from annowidgets.models.classes.corrections import ModelChoice
from annowidgets.models.classes.dawid_skene import ClassData
from annowidgets.models.classes.model_choice import Disagreements, Verdict, fair_sample, vote_against
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.wording import counted


def can_judge(gold: Gold) -> bool:
    """Whether any mark is on a task that the reviewer had no say in."""
    return not {"spot_check", "queue"}.isdisjoint(gold.origins.values())


def disagreements_with(
    best: IntArray, labels: ClassData, data: Annotations, rule: ModelChoice
) -> Disagreements:
    """Their order follows from the tasks' ids, so it lasts when the data grows."""
    item, by_vote = vote_against(labels.votes, labels.start, best, rule)
    keys = object_array(list(map(str, data.coded.tasks[item].tolist())))
    order = np.argsort(pd.util.hash_array(keys, categorize=False), kind="stable")
    return Disagreements(item[order], best[item[order]], by_vote[order])


def weigh_models(
    posterior: FloatArray, between: Disagreements, gold: Gold, marks: IntArray, rule: ModelChoice
) -> tuple[FloatArray | None, dict[str, Any]]:
    """The new posterior if the vote decides, and the fields of `Estimates` that tell of the choice."""
    origin, time = gold.origin_codes(len(marks)), np.zeros(len(marks), dtype=np.intp)
    time[list(gold.origins)] = range(len(gold.origins))
    sample = fair_sample(marks[between.item] != NO_GOLD, origin[between.item], time[between.item])
    verdict = Verdict(between, sample, marks, posterior, rule)

    if verdict.vote_decides:
        changed = counted(verdict.still_differs.sum(), "answer")
        side = f"a weighted vote {counted(verdict.n_for_vote, 'time')}, so it now decides; {changed} changed"
    elif (worth := verdict.worth_of_checks()) is None and verdict.n_for_model > verdict.n_for_vote:
        side = f"Dawid-Skene {counted(verdict.n_for_model, 'time')}, so it still decides"
    else:
        return None, {"check_first": worth}
    tasks = counted(verdict.n_checked, "random task")
    learnt = f"On {tasks} where two models disagreed, your marks sided with {side}."
    return verdict.for_vote() if verdict.vote_decides else None, {"learnt": (learnt,)}
