"""Names that people typed, and that may be one name spelt in two ways."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from annowidgets.models.core.arrays import ObjectArray
from annowidgets.wording import warn

MOST_COMPARED = 5000
"""Beyond this many, names come from a machine and not from a keyboard."""


def tidy_name(name: str) -> str:
    """Without the differences that nobody can see in a cell."""
    return unicodedata.normalize("NFC", name.replace("\xa0", " ").strip(" \t\x00"))


def class_names(labels: ObjectArray, kind: str) -> Iterable[Any]:
    """The classes that these labels use."""
    labels = labels[:MOST_COMPARED]
    if kind in ("set", "tags"):
        return sorted({member for label in labels for member in label}, key=str)
    if kind in ("spans", "boxes"):
        return sorted({region[-1] for label in labels for region in label if isinstance(region[-1], str)})
    return labels if kind == "category" else ()


def warn_of_twins(names: Iterable[Any], what: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        # Single letters such as a and A are more often two codes than one.
        if isinstance(name, str) and len(name) > 1:
            bare = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
            if bare and (twin := seen.setdefault(bare, name)) != name:
                return warn(
                    f"The {what} {twin!r} and {name!r} differ only in letter case, spaces or how they were "
                    "typed, and are counted as two. If they are one, give them one spelling."
                )
