"""What a card says, as plain records: `dataclasses.asdict` turns any of them into JSON values."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Example:
    """One label of one worker: a class for a task, or a tag for a token."""

    id: int
    """The same in every refit of the same data; `Cards.gold_mark` takes it."""
    task: Any
    worker: Any
    position: int | None
    """The token's position in its task; None for classes."""
    offsets: tuple[int, int] | None
    """For span data, the token's characters in the task's text."""
    before: str
    word: str
    after: str
    """`before + word + after` is the context. For classes `word` is the task's text, or else its id."""
    given: str
    inferred: str
    confidence: float
    """The probability that `inferred` is right."""
    is_mistake: bool
    is_gold: bool


@dataclass(frozen=True)
class Cluster:
    """Labels of one confusion category that have something in common."""

    id: str
    """Made of the worker, the category and the defining features, so it lasts across refits."""
    category: str
    """Such as "FN" or "MISC → O" (true, then given)."""
    is_mistake: bool
    is_finding: bool
    """True for a pattern that chance does not explain. The others are the rest, to be shown folded."""
    title: str
    """Such as "misses nationalities: capitalised adjectives"."""
    headline: str
    """The title with the count and the commonest words: "…, 41 times; Egyptian, Korean, Peruvian…"."""
    features: tuple[str, ...]
    """What more than half of the members have, in plain words."""
    size: int
    chances: int
    """How many such items the worker met."""
    rate: float
    others_rate: float | None
    """How often the other workers do the same on such items; None if they met none."""
    ratio: float | None
    comparison: str
    """The rates as a sentence, which names no other worker."""
    examples: tuple[Example, ...]
    n_workers: int = 1
    workers: tuple[Any, ...] = ()
    """In the team view: how many workers share the mistake, and who, the most frequent first."""


@dataclass(frozen=True)
class WorkerSummary:
    """The head of a card. Cheap, so that thousands of workers can be listed and sorted."""

    worker: Any
    accuracy: float
    low: float
    high: float
    """The ends of the accuracy's 90% interval."""
    n_labels: int
    """Tokens, for tags and spans."""
    n_mistakes: int


@dataclass(frozen=True)
class Confusion:
    """`counts[t][g]` labels of true class t were given class g. Past 12 classes, the last is "other"."""

    classes: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class WorkerCard:
    summary: WorkerSummary
    headline: str
    """The largest finding, or a few words on why there is none."""
    confusion: Confusion
    mistakes: tuple[Cluster, ...]
    """Findings, largest first; then the folded rest, largest first."""
    correct: tuple[Cluster, ...]

    @property
    def findings(self) -> tuple[Cluster, ...]:
        return tuple(cluster for cluster in self.mistakes if cluster.is_finding)
