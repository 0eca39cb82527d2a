"""The one EM loop of the class models. As in scikit-learn's `mixture`, a model supplies the two steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Iteration:
    expected: Any
    """The E-step's result."""
    parameters: Any = None
    """What that E-step was given; None before the first iteration."""
    objectives: tuple[float, ...] = ()
    """The log posterior for each label, after each iteration so far."""
    converged: bool = False


class EM(ABC):
    first: Iteration
    """Where the fit starts."""

    @abstractmethod
    def m_step(self, expected: Any) -> Any:
        """The likeliest parameters, given the last E-step's result."""

    @abstractmethod
    def e_step(self, parameters: Any) -> tuple[Any, float]:
        """What the next M-step needs, and the log posterior of `parameters` for each label."""

    def iterate(self, n_iter: int, tol: float) -> Iterator[Iteration]:
        """Stops after `n_iter` iterations, or once the objective rises by less than a `tol` above 0."""
        last = self.first
        while len(earlier := last.objectives) < n_iter and not last.converged:
            parameters = self.m_step(last.expected)
            expected, objective = self.e_step(parameters)
            converged = bool(tol > 0 and earlier and objective - earlier[-1] < tol)
            yield (last := Iteration(expected, parameters, (*earlier, float(objective)), converged))
