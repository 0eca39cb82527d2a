"""How a fit reads its data: only as sums over partitions of the tasks, which may lie on other machines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Protocol, Self, TypeVar


@dataclass(frozen=True, eq=False)
class Sums:
    """Numbers and per-worker arrays that add up, field by field, over partitions."""

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + vars(other)[name] for name, value in vars(self).items()})


Added = TypeVar("Added")
"""`Sums`, or anything else that adds up, such as an array."""


class Total(Protocol):
    def __call__(self, function: Callable[..., Added], /, *arguments: Any) -> Added:
        """The sum of `function(partition, *arguments)` over all partitions."""


def total_of(*parts: Any) -> Total:
    """For partitions that are all in this process."""

    def total(function: Callable[..., Added], /, *arguments: Any) -> Added:
        return reduce(add, (function(part, *arguments) for part in parts))

    return total
