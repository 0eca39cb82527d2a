"""Checks of an estimator's settings. As in scikit-learn, they run when it is fitted."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from annowidgets.errors import InputError


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise InputError(f"{name}={value!r} is not one of {', '.join(map(repr, choices))}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name}={value!r} must be a whole number, {least} or more.")


def check_number(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name}={value!r} must be a number, 0 or more.")


def random_generator(random_state: Any) -> np.random.Generator:
    if random_state is not None:
        check_count("random_state", random_state, least=0)
    return np.random.default_rng(random_state)
