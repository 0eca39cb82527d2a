"""The weighted labels of one task, from which a kind merges an answer."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

ENOUGH_TO_MARK = 0.3
"""The share of the vote that keeps a span, entity or box. Workers overlook far more than they make up."""

Part = TypeVar("Part", bound=Hashable)


class Ballot(NamedTuple):
    """One task's distinct labels, the model's pick first, with weights that sum to 1.

    Attributes
    ----------
    labels : sequence
        The parsed labels.
    weights : sequence of float
        Each one's share of the vote.
    keep : float, optional
        The share of the vote that keeps a part, if gold has shown a better one than the kind's `keep_share`.

    Examples
    --------
    >>> import annowidgets as aw
    >>> ballot = aw.kinds.Ballot([["cat"], ["cat", "dog"]], [0.75, 0.25])
    >>> ballot.tally(lambda label: label)
    {'cat': 1.0, 'dog': 0.25}
    """

    labels: Sequence[Any]
    weights: Sequence[float]
    keep: float | None = None

    def tally(self, parts: Callable[[Any], Iterable[Part]]) -> dict[Part, float]:
        """The weight behind each part of the labels; the pick's parts come first, and so win ties."""
        support: dict[Part, float] = {}
        for label, weight in zip(self.labels, self.weights, strict=True):
            for part in parts(label):
                support[part] = support.get(part, 0.0) + weight
        return support

    def winner(self, part: Callable[[Any], Part]) -> Part:
        """The value of `part(label)` that has the most weight behind it."""
        support = self.tally(lambda label: [part(label)])
        return max(support, key=support.__getitem__)

    def among(self, wanted: Callable[[Any], bool]) -> "Ballot":
        """The labels that are wanted, of which there must be one."""
        kept = [(x, weight) for x, weight in zip(self.labels, self.weights, strict=True) if wanted(x)]
        total = sum(weight for _, weight in kept)
        return Ballot([label for label, _ in kept], [weight / total for _, weight in kept], self.keep)


def share_in_words(found: int, total: int, noun: str, outvoted: int = 0) -> str:
    """Such as "spans: 3 of 4; 1 outvoted"."""
    share = f"{noun}: {found} of {total}" if total else f"no {noun}"
    return f"{share}; {outvoted} outvoted" if outvoted else share


def shared_parts(own: Iterable[Hashable], merged: Iterable[Hashable], noun: str) -> str:
    mine, theirs = Counter(own), Counter(merged)
    return share_in_words((mine & theirs).total(), theirs.total(), noun, (mine - theirs).total())
