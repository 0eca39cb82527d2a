"""A progress line on standard error, for work that turns out to be long."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def with_progress(items: Iterable[Item], title: str) -> Iterator[Item]:
    """Passes the items on. After a quiet start it counts them, naming each one's `stage` if it has one."""
    started, bar, shown = time.monotonic(), None, None
    try:
        for count, item in enumerate(items):
            stage = getattr(item, "stage", "")
            # Compiling is one long silent step, so it has to be announced beforehand.
            if bar is None and (stage == "compiling" or time.monotonic() - started > QUIET_SECONDS):
                from tqdm import tqdm

                bar = tqdm(initial=count, unit=" steps", leave=False)
            if bar is not None:
                if stage != shown:
                    bar.set_description_str(f"{title}: {stage}" if stage else title)
                    shown = stage
                bar.update()
            yield item
    finally:
        if bar is not None:
            bar.close()
