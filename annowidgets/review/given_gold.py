"""The gold that a fit starts from: the export's own, and over it what the user named."""

from dataclasses import replace
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold, KnownGold, match_gold
from annowidgets.readers import read_gold
from annowidgets.review.gold_book import GoldBook
from annowidgets.storage.gold_log import is_gold_log
from annowidgets.wording import warn


def given_gold(data: Annotations, source: Any = None) -> Gold:
    """`source` is anything that `read_gold` takes or an earlier review's gold log, maybe in a `KnownGold`."""
    known = source if isinstance(source, KnownGold) else KnownGold(source, "unknown")
    own = match_gold(data, data.gold)
    if not is_gold_log(known.labels):
        named = match_gold(data, KnownGold(read_gold(known.labels, data), known.origin))
        return Gold(
            dict(sorted((own.labels | named.labels).items())), origins=named.origins, files=named.files
        )
    book = GoldBook(data, own)
    book.attach(known.labels)
    for note in book.notes:
        warn(note)
    gold = book.gold
    stated = {} if known.origin == "unknown" else dict.fromkeys(book.marks, known.origin)
    return replace(gold, origins=stated | gold.origins)
