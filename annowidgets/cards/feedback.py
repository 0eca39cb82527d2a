"""A card as plain text, to be sent to its worker."""

from annowidgets.views.card import Cluster, Example, WorkerCard
from annowidgets.wording import counted

_EXAMPLES_IN_FEEDBACK = 3


def feedback(card: WorkerCard, unit: str) -> str:
    summary = card.summary
    lines = [
        f"Feedback for {summary.worker}",
        "",
        f"You labelled {counted(summary.n_labels, unit)}, and {summary.accuracy:.1%} of your labels match "
        "our current answers. Most of those answers are estimates, so tell us where they seem wrong.",
    ]
    if card.findings:
        lines += ["", "Patterns to watch for:"]
    elif card.mistakes:
        lines += ["", "Your differences follow no clear pattern. The commonest:"]
    for number, cluster in enumerate(card.findings or card.mistakes[:2], 1):
        lines += ["", f"{number}. {_sentence(cluster)}", f"   {cluster.comparison}"]
        lines += [f"   - {_example_line(example)}" for example in cluster.examples[:_EXAMPLES_IN_FEEDBACK]]
    if strengths := [each for each in card.correct if each.category not in ("TN", "O → O", "other correct")]:
        lines += ["", "What goes well:", *(f"- {_sentence(cluster)}" for cluster in strengths[:2])]
    return "\n".join(lines) + "\n"


def _sentence(cluster: Cluster) -> str:
    return cluster.headline[:1].upper() + cluster.headline[1:]


def _example_line(example: Example) -> str:
    shown = example.word if example.position is None else f"{example.before}[{example.word}]{example.after}"
    return f"{' '.join(shown.split())}  (you gave {example.given}; we have {example.inferred})"
