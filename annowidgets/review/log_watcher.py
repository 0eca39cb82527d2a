"""Looks every second for marks that other notebooks have made."""

import threading
from collections.abc import Callable
from weakref import WeakMethod

WATCH_SECONDS = 1.0


def watch(refresh: Callable[[], None], closed: threading.Event) -> None:
    """Calls a review's method until the review is closed or forgotten, without keeping it alive."""
    method = WeakMethod(refresh, lambda _: closed.set())

    def poll() -> None:
        while not closed.wait(WATCH_SECONDS) and (alive := method()):
            alive()
            del alive

    threading.Thread(target=poll, name="annowidgets gold log", daemon=True).start()
