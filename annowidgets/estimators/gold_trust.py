"""Weighs gold against the crowd for the class estimators, and says in words what any estimator found."""

from dataclasses import replace

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.data.items import items_of
from annowidgets.estimators.estimates import Estimates
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.fit import ClassFit
from annowidgets.models.classes.gold_marks import AgreedClasses
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.gold_trust import GoldTrust
from annowidgets.wording import counted

_OVERTURNED = (
    "Your marks show that the majority is often wrong; the answers now follow the workers nearest to gold."
)


def class_gold_trust(data: Annotations, gold: Gold, corrections: ClassCorrections) -> GoldTrust | None:
    """None without gold."""
    marks = items_of(data).encode(data, gold.labels)[0]
    if (marks == NO_GOLD).all():
        return None
    return data.derived(_agreed_classes).weigh(marks, gold.origin_codes(len(data.coded.tasks)), corrections)


def _agreed_classes(data: Annotations) -> AgreedClasses:
    """By plain Dawid-Skene. Tokens are many, and a few iterations settle them."""
    items = items_of(data)
    fit = ClassFit(items.votes, np.full(items.votes.n_items, NO_GOLD), ClassCorrections())
    *_, last = fit.em().iterate(10 if items.are_tokens else 100, 1e-5)
    best = fit.decide(fit.posterior(last).probability)[1]
    return AgreedClasses(data.coded.layout, items.votes, items.task, best)


def with_gold_trust(estimates: Estimates, trust: GoldTrust | None) -> Estimates:
    """Tells the user if gold has overturned the crowd, or points against it."""
    if trust is None or not (trust.overturns or trust.checks_wanted):
        return estimates
    of_marks = f"of {counted(trust.n_marks, 'gold task')}"
    found = f"the workers who did best on the other marks beat the majority on {trust.n_wins} {of_marks}"
    if trust.overturns:
        note = f"Gold and agreement point opposite ways: {found}. The answers now follow those workers."
        return replace(estimates, notes=(note, *estimates.notes), learnt=(_OVERTURNED, *estimates.learnt))
    if trust.n_misses > trust.n_wins:
        found = f"its answer is wrong, and no better than the average label, on {trust.n_misses} {of_marks}"
    note = (
        f"The marks point against the crowd: {found}. That may hold for those tasks alone, so the other "
        f"answers still follow the crowd. Make {counted(trust.checks_wanted, 'spot check')} to settle it."
    )
    return replace(estimates, notes=(note, *estimates.notes), checks_wanted=trust.checks_wanted)
