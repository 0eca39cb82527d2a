"""Keeps BLAS to one thread during a fit's steps.

The matrices are tall and a few columns wide. More threads only wait for each other, which made the
clustering model up to three times slower on two cores.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from annowidgets.models.core.locks import fork_safe_lock

Item = TypeVar("Item")

_lock = fork_safe_lock()
_running = 0
_limit: Any = None


def on_one_thread(steps: Iterator[Item]) -> Iterator[Item]:
    """The same steps. Between them the setting is the caller's own again, since it is process-wide."""
    try:
        while True:
            with _limited():
                step = next(steps, None)
            if step is None:
                return
            yield step
    finally:
        getattr(steps, "close", lambda: None)()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _limited() -> Iterator[None]:
    """Counted, because fits on several threads overlap and only the last may restore the setting."""
    global _running, _limit
    with _lock:
        if not _running:
            _limit = _libraries().limit(limits=1)
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                _limit.restore_original_limits()
