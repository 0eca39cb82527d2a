"""Lets a model or a review show and export itself without depending on the code that does it.

Presenting depends on models and reviews, never the reverse. So they ask for a presenter by its job, and the
package's `__init__` says which function does each job. It is imported on first use.
"""

from pkgutil import resolve_name
from typing import Any

_PRESENTERS: dict[str, str] = {}


def provide(**presenters: str) -> None:
    """Each job's presenter, as "module:name"."""
    _PRESENTERS.update(presenters)


def presenter(job: str) -> Any:
    return resolve_name(_PRESENTERS[job])
