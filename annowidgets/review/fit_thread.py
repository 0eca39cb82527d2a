"""Runs fits off the caller's thread. A newer request cancels an older one between iterations."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from annowidgets.estimators.base import Step

FRAME_SECONDS = 1 / 15
"""Faster frames pile up in the browser."""

Fit = Callable[[], Iterator[Step]]


class FitThread:
    """Calls `on_frame(model)` for throttled snapshots, always the last, and `on_phase(phase, error)`.

    The thread lives only while there is work, so a review that nobody closes leaks none.
    """

    def __init__(
        self,
        on_frame: Callable[[Any], None],
        on_phase: Callable[[str, Exception | None], None],
        background: bool = True,
    ) -> None:
        self._on_frame, self._on_phase, self._background = on_frame, on_phase, background
        self._changed = threading.Condition()
        self._generation = 0
        self._requested: Fit | None = None
        self._thread: threading.Thread | None = None
        self._next_frame = 0.0

    def request(self, fit: Fit) -> None:
        with self._changed:
            self._generation += 1
            if self._background:
                self._requested = fit
                self._changed.notify_all()
                if self._thread is None:
                    self._thread = threading.Thread(target=self._serve, name="annowidgets refit", daemon=True)
                    self._thread.start()
                return
        self._run(fit, self._generation)

    def cancel(self) -> None:
        """Stops at the end of the current iteration, and waits for that."""
        with self._changed:
            self._generation += 1
            self._requested, thread = None, self._thread
            self._changed.notify_all()
        if thread is not None and thread is not threading.current_thread():
            thread.join()

    def wait(self, timeout: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._thread is None, timeout)

    def _serve(self) -> None:
        while True:
            with self._changed:
                fit, generation, self._requested = self._requested, self._generation, None
                if fit is None:
                    self._thread = None
                    self._changed.notify_all()
                    return
            self._run(fit, generation)

    def _run(self, fit: Fit, generation: int) -> None:
        try:
            phase, unshown = None, None
            steps = fit()
            try:
                for step in steps:
                    if generation != self._generation:
                        return
                    unshown = step.snapshot or unshown
                    if unshown is not None and time.monotonic() >= self._next_frame:
                        self._show(unshown)
                        unshown = None
                    now = "compiling" if step.stage == "compiling" and unshown is None else "fitting"
                    if now != phase:
                        self._on_phase(phase := now, None)
            finally:
                getattr(steps, "close", lambda: None)()
            if unshown is not None and self._still_wanted(generation):
                self._show(unshown)
            if generation == self._generation:
                self._on_phase("idle", None)
        except Exception as error:
            if generation == self._generation:
                self._on_phase("failed", error)

    def _still_wanted(self, generation: int) -> bool:
        """Holds the last frame back until it is due, unless a newer request comes first."""
        pause = min(FRAME_SECONDS, self._next_frame - time.monotonic()) if self._background else 0
        with self._changed:
            return not self._changed.wait_for(lambda: generation != self._generation, max(pause, 0))

    def _show(self, snapshot: Callable[[], Any]) -> None:
        started = time.monotonic()
        self._on_frame(snapshot())
        # On large data a frame is costly: leave the fit at least three quarters of the time.
        self._next_frame = started + max(FRAME_SECONDS, 4 * (time.monotonic() - started))
