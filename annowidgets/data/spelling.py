"""Names that people typed, and that may be one name spelt in two ways."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from annowidgets.wording import warn

MOST_COMPARED = 5000
"""Beyond this many, names come from a machine and not from a keyboard."""


def tidy_name(name: str) -> str:
    """Without the differences that nobody can see in a cell."""
    return unicodedata.normalize("NFC", name.replace("\xa0", " ").strip(" \t\x00"))


def warn_of_similar(names: Iterable[Any], what: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        # Single letters such as a and A are more often two codes than one.
        if isinstance(name, str) and len(name) > 1:
            bare = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
            if bare and (other := seen.setdefault(bare, name)) != name:
                return warn(
                    f"The {what} {other!r} and {name!r} differ only in letter case, spaces or how they were "
                    "typed, and are counted as two. If they are one, give them one spelling."
                )
