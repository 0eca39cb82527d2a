"""Runs PyMC on a background thread, because its imports, compilers and samplers cannot be paused."""

import atexit
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from annowidgets.errors import AnnoError
from annowidgets.models.core.locks import fork_safe_lock
from annowidgets.models.mas.inference import Solution, find_mode
from annowidgets.models.mas.pymc_inputs import PyMCInputs

_POLL_SECONDS = 0.03
_EXIT_SECONDS = 20
_FORKED = (
    "This process was forked while PyMC was at work, which leaves PyMC unusable in it. "
    "To use PyMC, start processes with the 'spawn' method, or after the first fit has ended."
)

_compilations: dict[str, "PyMCThread"] = {}
# A fork waits for the import: a child that needed a half-imported module, such as SciPy's, would hang.
_registry, _importing = fork_safe_lock(), fork_safe_lock()
_working = threading.Lock()
"""PyTensor is not safe on two threads at once."""
_unusable: str | None = None
"""Why PyMC can never run in this process."""


class PyMCError(AnnoError, RuntimeError):
    """PyMC could not be imported, or could not compile or run the model."""


class PyMCThread(threading.Thread):
    """Runs `work(report)`. The work calls `report()` after each iteration, which ends it once `stopped`."""

    def __init__(self, work: Callable[[Callable[..., None]], Any]) -> None:
        super().__init__(name="annowidgets PyMC", daemon=True)
        self._work, self.iteration, self.stopped = work, 0, False
        self.result: Any = None
        self.failure: BaseException | None = None
        self.start()

    def wait(self) -> Iterator[int]:
        """Yields the number of iterations at short intervals until there is a `result`."""
        while self.is_alive():
            yield self.iteration
            # Not `join`: interrupted by Ctrl-C, it marks a running thread as ended.
            time.sleep(_POLL_SECONDS)
        if self.result is None:
            raise PyMCError(_unusable or _explain(self.failure)) from self.failure

    def run(self) -> None:
        try:
            import_pymc()
            with _working:
                if not self.stopped:
                    self.result = self._work(self._report)
        except BaseException as error:
            self.failure = error
        del self._work  # A compilation is kept for good, but not the data that it started from.

    def _report(self, *_: Any, **__: Any) -> None:
        self.iteration += 1
        if self.stopped:
            raise SystemExit


def import_pymc() -> Any:
    """The module `pymc_calls`. A failure is final, as a half-imported PyTensor cannot be imported again."""
    global _unusable
    with _importing:
        if _unusable:
            raise PyMCError(_unusable)
        # Neither concerns these models. The filters stay, as `catch_warnings` is not safe on a thread.
        warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing a major refactor")
        warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS installation")
        try:
            from annowidgets.models.mas import pymc_calls
        except Exception as error:
            _unusable = _explain(error)
            raise PyMCError(_unusable) from error
    return pymc_calls


def is_compiled(form: str) -> bool:
    return form in _compilations and _compilations[form].result is not None


def run(
    inputs: PyMCInputs, method: str, n_draws: int, rng: Any
) -> Iterator[tuple[str, int, Callable[[], Solution] | None]]:
    """Fits by "map", "advi" or "nuts", and stops if closed.

    Yields the stage, its iteration, and a function that builds the solution so far if there is a new one.
    """
    if method != "map" or not is_compiled(inputs.form):
        yield "compiling", 0, None
    if method == "map":
        thread = _compilation(inputs)
        yield from (("compiling", waited, None) for waited, _ in enumerate(thread.wait(), 1))
        for iteration, solve in enumerate(find_mode(inputs, thread.result.bound_to(inputs))):
            yield method, iteration, solve
        return
    thread = PyMCThread(lambda report: getattr(import_pymc(), method)(inputs, n_draws, rng, report))
    try:
        yield from ((method if done else "compiling", done, None) for done in thread.wait())
    finally:
        thread.stopped = True
    yield method, thread.iteration, lambda: thread.result


def _compilation(example: PyMCInputs) -> PyMCThread:
    """Each form is compiled once a process. The work goes on if nobody waits; a failure is retried."""
    with _registry:
        thread = _compilations.get(example.form)
        if thread is None or not (thread.is_alive() or is_compiled(example.form)):
            thread = _compilations[example.form] = PyMCThread(
                lambda _: import_pymc().CompiledDensity(example)
            )
        return thread


def _explain(error: BaseException | None) -> str:
    if error is None:
        return _FORKED
    reason = str(error).strip().partition("\n")[0]
    return (
        f"PyMC failed ({type(error).__name__}: {reason}). To use it, check that `import pymc` works "
        "and that HOME names a folder where it can write its caches, then restart Python."
    )


def _after_fork() -> None:
    global _unusable
    if _working.locked():
        _unusable = _FORKED


@atexit.register
def _stop_all() -> None:
    """A thread inside LLVM while the interpreter unloads it crashes the process, so unwind it first."""
    threads = [thread for thread in threading.enumerate() if isinstance(thread, PyMCThread)]

    def interrupt(event: str, _: Any) -> None:
        # Importing and compiling have no callbacks, but raise these audit events all the time.
        if event in ("import", "builtins.id") and threading.current_thread() in threads:
            raise SystemExit

    for thread in threads:
        thread.stopped = True
    if threads:
        sys.addaudithook(interrupt)
    for thread in threads:
        thread.join(_EXIT_SECONDS)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
