"""The gold that a fit starts from: the export's own, and over it what the user named."""

import os
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold, match_gold
from annowidgets.readers import read_gold
from annowidgets.review.gold_book import GoldBook
from annowidgets.storage.gold_entries import LINE_START
from annowidgets.wording import warn


def given_gold(data: Annotations, source: Any = None) -> Gold:
    """`source` is anything that `read_gold` takes, or the gold log of an earlier review."""
    book = GoldBook(data, match_gold(data, data.gold).labels)
    if not _is_gold_log(source):
        return Gold(dict(sorted((book.labels | match_gold(data, read_gold(source, data)).labels).items())))
    book.attach(source)
    for note in book.notes:
        warn(note)
    return Gold(dict(sorted(book.labels.items())))


def _is_gold_log(source: Any) -> bool:
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(path := os.path.expanduser(source)):
        return False
    with open(path, "rb") as file:
        return LINE_START in file.read(len(LINE_START) + 3)
