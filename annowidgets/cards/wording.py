"""Headlines, comparisons and feedback in plain words."""

from collections import Counter
from collections.abc import Sequence

from annowidgets.cards.records import Cluster, Example, WorkerCard
from annowidgets.models.stats.findings import ANY, ENTITY, SAME, Rule
from annowidgets.wording import counted

_WORDS_IN_HEADLINE, _EXAMPLES_IN_FEEDBACK = 3, 3


def tag_mistake(rule: Rule, names: Sequence[str], group: str | None, entity_type: str | None) -> str:
    """`group` names the words, such as "nationalities"; `entity_type` is the type that most of them have."""
    what = group or (f"{entity_type} entities" if entity_type and len(names) > 2 else "entities")
    if rule.given == SAME:
        return f"splits or joins {what}"
    if rule.given == 0:
        return f"misses {what}"
    given = "entities" if rule.given == ENTITY or len(names) == 2 else names[rule.given]
    if rule.true == 0:
        return f"marks {group or 'ordinary words'} as {given}"
    return (
        f"tags {group} as {given} instead of {names[rule.true]}"
        if group
        else f"tags {names[rule.true]} as {given}"
    )


def class_mistake(rule: Rule, names: Sequence[str]) -> str:
    return "gets tasks wrong" if rule.true == ANY else f"answers {names[rule.given]} for {names[rule.true]}"


def success(true: int, names: Sequence[str], are_tokens: bool) -> str:
    if not are_tokens:
        return f"gets {names[true]} right"
    return (
        "rightly leaves unmarked" if true == 0 else f"finds {names[true] if len(names) > 2 else 'entities'}"
    )


def headline(title: str, size: int, words: Sequence[str]) -> str:
    times = "once" if size == 1 else f"{size:,} times"
    commonest = [word for word, _ in Counter(words).most_common(_WORDS_IN_HEADLINE + 1)]
    if not commonest:
        return f"{title}, {times}"
    more = "…" if len(commonest) > _WORDS_IN_HEADLINE else ""
    return f"{title}, {times}; {', '.join(commonest[:_WORDS_IN_HEADLINE])}{more}"


def comparison(size: int, chances: int, others_rate: float | None, unit: str) -> str:
    rate = size / chances
    own = f"{size:,} of {counted(chances, f'such {unit}')} ({_percent(rate)})"
    if others_rate is None:
        return f"{own}."
    if others_rate == 0:
        return f"{own}; the other workers never do on the same {unit}s."
    if 0.8 < rate / others_rate < 1.25:
        return f"{own}, about as often as the other workers on the same {unit}s ({_percent(others_rate)})."
    times = f"{rate / others_rate:.{0 if rate / others_rate >= 10 else 1}f} times"
    return f"{own}, {times} as often as the other workers on the same {unit}s ({_percent(others_rate)})."


def feedback(card: WorkerCard, unit: str) -> str:
    """A card as a message to its worker."""
    summary = card.summary
    lines = [
        f"Feedback for {summary.worker}",
        "",
        f"You labelled {counted(summary.n_labels, unit)}, and {summary.accuracy:.1%} of your labels match "
        "our current answers. Most of those answers are estimates, so tell us where they seem wrong.",
    ]
    findings = [cluster for cluster in card.mistakes if cluster.is_finding]
    if findings:
        lines += ["", "Patterns to watch for:"]
    elif card.mistakes:
        lines += ["", "Your differences follow no clear pattern. The commonest:"]
    for number, cluster in enumerate(findings or card.mistakes[:2], 1):
        lines += ["", f"{number}. {_sentence(cluster)}", f"   {cluster.comparison}"]
        lines += [f"   - {_example_line(example)}" for example in cluster.examples[:_EXAMPLES_IN_FEEDBACK]]
    if strengths := [
        cluster for cluster in card.correct if cluster.category not in ("TN", "O → O", "other correct")
    ]:
        lines += ["", "What goes well:", *(f"- {_sentence(cluster)}" for cluster in strengths[:2])]
    return "\n".join(lines) + "\n"


def _sentence(cluster: Cluster) -> str:
    return cluster.headline[:1].upper() + cluster.headline[1:]


def _example_line(example: Example) -> str:
    shown = example.word if example.position is None else f"{example.before}[{example.word}]{example.after}"
    return f"{' '.join(shown.split())}  (you gave {example.given}; we have {example.inferred})"


def _percent(rate: float) -> str:
    return f"{rate:.0%}" if rate >= 0.095 else f"{rate:.1%}" if rate >= 0.001 else "under 0.1%"
