"""Imports PyMC and compiles each form once a process, on a thread that all fits share."""

import atexit
import ctypes
import sys
import threading
import time
import warnings
from concurrent.futures import Future
from typing import TYPE_CHECKING

from annowidgets.models.mas.pymc_inputs import Problem

if TYPE_CHECKING:
    from annowidgets.models.mas.pymc_model import Density

_SWITCH_SECONDS = 5e-5
_EXIT_SECONDS = 20

_densities: dict[str, "Future[Density]"] = {}
_threads: set[threading.Thread] = set()
_registry, _one_at_a_time = threading.Lock(), threading.Lock()


def is_compiled(form: str) -> bool:
    future = _densities.get(form)
    return future is not None and future.done() and future.exception() is None


def compiled(example: Problem) -> "Future[Density]":
    """The density of the example's form. The work goes on if nobody waits; a failure is retried."""
    with _registry:
        future = _densities.get(example.form)
        if future is None or (future.done() and future.exception() is not None):
            future = _densities[example.form] = Future()
            thread = threading.Thread(
                target=_compile, args=(example, future), name="annowidgets compile", daemon=True
            )
            _threads.add(thread)
            thread.start()
        return future


def _compile(example: Problem, future: "Future[Density]") -> None:
    try:
        with _one_at_a_time:
            usual = sys.getswitchinterval()
            # NumPy gives up the interpreter lock at each call. At the usual 5 ms to get it back from
            # this thread, an EM frame would take seconds.
            sys.setswitchinterval(_SWITCH_SECONDS)
            try:
                density = _build(example)
            finally:
                sys.setswitchinterval(usual)
        future.set_result(density)
    except BaseException as error:
        future.set_exception(error)
    finally:
        _threads.discard(threading.current_thread())


def _build(example: Problem) -> "Density":
    # Neither concerns these models. The filters stay, as `catch_warnings` is not safe on a thread.
    warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing a major refactor")
    warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS installation")
    from annowidgets.models.mas.pymc_model import Density

    return Density(example)


@atexit.register
def _stop_compiling() -> None:
    """A thread inside LLVM while the interpreter unloads it crashes the process, so unwind it first."""
    deadline = time.monotonic() + _EXIT_SECONDS
    for thread in list(_threads):
        while thread.is_alive() and time.monotonic() < deadline:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
            )
            thread.join(0.2)
