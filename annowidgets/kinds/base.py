"""What every kind of label provides."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from annowidgets.errors import InputError
from annowidgets.models.core.arrays import FloatArray, IntArray

Source = Mapping[str, Any]
"""What the workers saw for one task: `text`, `tokens`, `pos`, `image`, feature columns."""

ENOUGH_TO_MARK = 0.3
"""The share of the vote that keeps a span, entity or box. Workers overlook far more than they make up."""

Part = TypeVar("Part", bound=Hashable)

_to_json = json.JSONEncoder(ensure_ascii=False, default=repr).encode


class Ballot(NamedTuple):
    """One task's distinct labels, the model's pick first, with weights that sum to 1."""

    labels: Sequence[Any]
    weights: Sequence[float]

    def tally(self, parts: Callable[[Any], Iterable[Part]]) -> dict[Part, float]:
        """The weight behind each part of the labels; the pick's parts come first, and so win ties."""
        support: dict[Part, float] = {}
        for label, weight in zip(self.labels, self.weights, strict=True):
            for part in parts(label):
                support[part] = support.get(part, 0.0) + weight
        return support

    def winner(self, part: Callable[[Any], Part]) -> Part:
        support = self.tally(lambda label: [part(label)])
        return max(support, key=support.__getitem__)

    def among(self, wanted: Callable[[Any], bool]) -> "Ballot":
        """The labels that are wanted, of which there must be one."""
        kept = [(x, weight) for x, weight in zip(self.labels, self.weights, strict=True) if wanted(x)]
        total = sum(weight for _, weight in kept)
        return Ballot([label for label, _ in kept], [weight / total for _, weight in kept])


class Kind(ABC):
    """Parses, compares, merges and describes one kind of label.

    Parsed labels are plain JSON values (str, number, bool, list), so they are saved and sent as they are.
    """

    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """The names that `distance=` accepts; the first is the default."""
    vote_powers: ClassVar[tuple[float, float]] = (0.75, 1.0)
    """A label's vote is its worker's reliability over its own estimated error, each to its power."""

    @abstractmethod
    def parse(self, raw: Any, source: Source | None = None) -> Any:
        """The valid, normalised label for a cell or typed text; raises `LabelError` with the reason."""

    @abstractmethod
    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        """Symmetric distances between `labels[left[i]]` and `labels[right[i]]`."""

    def distance(self, a: Any, b: Any, metric: str | None = None) -> float:
        labels = [self.parse(a), self.parse(b)]
        return float(self.pair_distances(labels, np.array([0]), np.array([1]), self.metric(metric))[0])

    def metric(self, name: str | None) -> str:
        """The distance that `name` stands for; a misspelt one is refused."""
        if name is None:
            return self.metrics[0]
        if not isinstance(name, str) or name.lower() not in self.metrics:
            raise InputError(
                f"{self.name.capitalize()} labels have no distance {name!r}. "
                f"Use {' or '.join(map(repr, self.metrics))}, or a function of two labels."
            )
        return name.lower()

    def ceiling(self, metric: str | None = None) -> float | None:
        """The largest possible distance, or None if there is none."""
        return 1.0

    def is_score(self, metric: str | None = None) -> bool:
        """Whether the distance is 1 minus a score, so that 1 means "nothing in common"."""
        return True

    def merge(self, ballot: Ballot) -> Any:
        """A valid label built from one task's labels. A kind that cannot merge keeps the pick."""
        return ballot.labels[0]

    def merge_all(self, ballots: Sequence[Ballot]) -> list[Any]:
        return [self.merge(ballot) for ballot in ballots]

    def objection_to_merging(self, sample: Sequence[Ballot]) -> str | None:
        """A reason not to merge, judging by some tasks with equal votes; it completes "because …"."""
        return None

    def contribution(self, label: Any, merged: Any) -> str:
        """In a few words, what of the merged answer this label has."""
        return "the whole answer" if self.key(label) == self.key(merged) else "another answer"

    def length(self, label: Any) -> int | None:
        """The length that all of a task's labels must share, for kinds that have one."""
        return None

    def depth(self, label: Any) -> int:
        """How deeply the label nests, for kinds where that has no bound of its own."""
        return 0

    def as_given(self, label: Any, example: Any) -> Any:
        """The parsed label in the Python type of `example`, one of the caller's own labels."""
        return label

    def key(self, label: Any) -> str:
        """Equal for equal labels; its order breaks ties."""
        return _to_json(label)

    def to_text(self, label: Any) -> str:
        """The label as a cell or an edit box shows it; `parse` reads it back."""
        return label if isinstance(label, str) else _to_json(label)

    def drawing(self, label: Any, source: Source | None = None) -> Any:
        """The JSON that this kind's renderer in js/ draws."""
        return label

    @property
    def options(self) -> dict[str, Any]:
        """The arguments that build this kind again."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kind) and (type(self), self.options) == (type(other), other.options)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in self.options.items() if value is not None)
        return f"{type(self).__name__}({', '.join(settings)})"


def share_in_words(found: int, total: int, noun: str, outvoted: int = 0) -> str:
    """Such as "spans: 3 of 4; 1 outvoted"."""
    share = f"{noun}: {found} of {total}" if total else f"no {noun}"
    return f"{share}; {outvoted} outvoted" if outvoted else share


def shared_parts(own: Iterable[Hashable], merged: Iterable[Hashable], noun: str) -> str:
    mine, theirs = Counter(own), Counter(merged)
    return share_in_words((mine & theirs).total(), theirs.total(), noun, (mine - theirs).total())
