"""Gives the choice between two class models the marks and their origins, and puts its outcome into words."""

from typing import Any

import numpy as np
import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import object_array
from annowidgets.data.gold import Gold
from annowidgets.data.items import items_of
from annowidgets.models.classes.corrections import ModelChoice
from annowidgets.models.classes.model_choice import Disagreements, Verdict, fair_sample, vote_against
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.wording import counted


def can_judge(gold: Gold) -> bool:
    """Whether any mark is on a task that the reviewer had no say in."""
    return not {"spot_check", "queue"}.isdisjoint(gold.origins.values())


def disagreements_with(best: IntArray, data: Annotations, rule: ModelChoice) -> Disagreements:
    """Their order follows from the tasks' ids, so it lasts when the data grows."""
    item, by_vote = vote_against(items_of(data).votes, best, rule)
    keys = object_array(list(map(str, data.coded.tasks[item].tolist())))
    order = np.argsort(pd.util.hash_array(keys, categorize=False), kind="stable")
    return Disagreements(item[order], best[item[order]], by_vote[order])


def with_choice(
    posterior: FloatArray, between: Disagreements, gold: Gold, marks: IntArray, rule: ModelChoice
) -> tuple[FloatArray, dict[str, Any]]:
    """The posterior of the model that decides, and the fields of `Estimates` that tell of the choice."""
    origin, time = gold.origin_codes(len(marks)), np.zeros(len(marks), dtype=np.intp)
    time[list(gold.origins)] = range(len(gold.origins))
    sample = fair_sample(marks[between.item] != NO_GOLD, origin[between.item], time[between.item])
    verdict = Verdict(between, sample, marks, posterior, rule)

    if verdict.vote_decides:
        posterior, changed = verdict.for_vote(), counted(verdict.still_differs.sum(), "answer")
        side = f"a weighted vote {counted(verdict.n_for_vote, 'time')}, so it now decides; {changed} changed"
    elif (worth := verdict.worth_of_checks()) is None and verdict.n_for_model > verdict.n_for_vote:
        side = f"Dawid-Skene {counted(verdict.n_for_model, 'time')}, so it still decides"
    else:
        return posterior, {"check_first": worth}
    tasks = counted(verdict.n_checked, "random task")
    return posterior, {"learnt": (f"On {tasks} where two models disagreed, your marks sided with {side}.",)}
