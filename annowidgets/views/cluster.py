"""A group of labels in plain words: its title, its headline, and how it compares with the other workers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from annowidgets.analysis.findings import LabelGroup
from annowidgets.analysis.judged_labels import JudgedLabels
from annowidgets.data.naming import category_name, describe
from annowidgets.models.stats.findings import ANY, ENTITY, SAME, Rule
from annowidgets.views.card import Cluster
from annowidgets.views.example import varied_examples
from annowidgets.views.word_groups import group_name, typical_words
from annowidgets.wording import counted

_WORDS_IN_HEADLINE, _WORDS_READ = 3, 2000


def cluster_view(judged: JudgedLabels, owner: str, group: LabelGroup) -> Cluster:
    """`owner` opens the cluster's id: a worker's code, or the name for the team."""
    rows, rule, items = group.rows, group.rule, judged.items
    sample = judged.votes.item[rows[:: len(rows) // _WORDS_READ + 1]].tolist()
    words = [items.words[item] for item in sample if items.words[item]] if items.words else []
    if group.role == "other":
        name = category = title = "other mistakes" if judged.wrong[rows[0]] else "other correct"
        majority = []
    else:
        category, title = _category(judged, rule), _title(judged, group, words)
        scope = category if group.role == "right" else f"{rule.true} {rule.given}"
        name = f"{group.role} {scope} {rule.features}"
        majority = np.flatnonzero(judged.shares(rows) > 0.5).tolist()
    rate = group.n_hits / group.n_chances
    others_rate = group.others_hits / group.others_chances if group.others_chances else None
    return Cluster(
        id=f"{owner}:{name}",
        category=category,
        is_mistake=bool(judged.wrong[rows[0]]),
        is_finding=group.is_finding,
        title=title,
        headline=_headline(title, len(rows), typical_words(words)),
        features=tuple(judged.features.names[feature] for feature in majority),
        size=len(rows),
        chances=group.n_chances,
        rate=rate,
        others_rate=others_rate,
        ratio=None if others_rate is None else rate / max(others_rate, 0.5 / group.others_chances),
        comparison=_comparison(group, rate, others_rate, "label" if group.workers else judged.unit),
        examples=varied_examples(judged, rows),
        n_workers=len(group.workers) or 1,
        workers=tuple(judged.workers[worker] for worker in group.workers),
    )


def _category(judged: JudgedLabels, rule: Rule) -> str:
    names = judged.names
    if rule.given == SAME or rule.true == ANY:
        return "wrong edge" if judged.items.are_tokens else "any mistake"
    if len(names) == 2:
        return category_name(2 * bool(rule.true) + bool(rule.given), names)
    return " → ".join("entity" if code == ENTITY else names[code] for code in (rule.true, rule.given))


def _title(judged: JudgedLabels, group: LabelGroup, words: Sequence[str]) -> str:
    action = _tag_action(judged, group, words) if judged.items.are_tokens else _class_action(judged, group)
    if features := [judged.features.names[feature] for feature in sorted(set(group.features))]:
        return f"{action}: {describe(features, judged.items.are_tokens)}"
    return f"{action} (the rest)" if group.is_partial else action


def _class_action(judged: JudgedLabels, group: LabelGroup) -> str:
    names, rule = judged.names, group.rule
    if group.role == "right":
        return f"gets {names[rule.true]} right"
    return "gets tasks wrong" if rule.true == ANY else f"answers {names[rule.given]} for {names[rule.true]}"


def _tag_action(judged: JudgedLabels, group: LabelGroup, words: Sequence[str]) -> str:
    names, rule, has_types = judged.names, group.rule, len(judged.names) > 2
    if group.role == "right":
        return (
            f"finds {names[rule.true] if has_types else 'entities'}"
            if rule.true
            else "rightly leaves unmarked"
        )
    named, types = group_name(words) if group.role == "habit" else None, np.bincount(judged.true(group.rows))
    if rule.given in (SAME, 0):
        of_one_type = has_types and types.max() >= 0.9 * len(group.rows)
        what = named or (f"{names[types.argmax()]} entities" if of_one_type else "entities")
        return f"splits or joins {what}" if rule.given == SAME else f"misses {what}"
    given = names[rule.given] if has_types and rule.given != ENTITY else "entities"
    if rule.true == 0:
        return f"marks {named or 'ordinary words'} as {given}"
    true = names[rule.true]
    return f"tags {named} as {given} instead of {true}" if named else f"tags {true} as {given}"


def _headline(title: str, size: int, words: Sequence[str]) -> str:
    times = "once" if size == 1 else f"{size:,} times"
    commonest = [word for word, _ in Counter(words).most_common(_WORDS_IN_HEADLINE + 1)]
    if not commonest:
        return f"{title}, {times}"
    more = "…" if len(commonest) > _WORDS_IN_HEADLINE else ""
    return f"{title}, {times}; {', '.join(commonest[:_WORDS_IN_HEADLINE])}{more}"


def _comparison(group: LabelGroup, rate: float, others_rate: float | None, unit: str) -> str:
    own = f"{group.n_hits:,} of {counted(group.n_chances, f'such {unit}')} ({_percent(rate)})"
    if group.workers:
        return f"{own}, shared by {len(group.workers):,} of {group.n_workers_met:,} workers."
    if others_rate is None:
        return f"{own}."
    if others_rate == 0:
        return f"{own}; the other workers never do on the same {unit}s."
    ratio = rate / others_rate
    times = "about" if 0.8 < ratio < 1.25 else f"{ratio:.{0 if ratio >= 10 else 1}f} times"
    return f"{own}, {times} as often as the other workers on the same {unit}s ({_percent(others_rate)})."


def _percent(rate: float) -> str:
    return f"{rate:.0%}" if rate >= 0.095 else f"{rate:.1%}" if rate >= 0.001 else "under 0.1%"
