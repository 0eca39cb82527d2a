"""Public crowd data sets, fetched once, checked by checksum and cached, each with its credit and terms."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.coded import object_array
from annowidgets.datasets.fetching import UnavailableError, fetch_file, is_at_hand
from annowidgets.datasets.listing import LISTINGS, Listing
from annowidgets.errors import InputError
from annowidgets.readers import read, read_gold

__all__ = ["Dataset", "UnavailableError", "catalogue", "fetch", "load"]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    data: Annotations
    gold: pd.Series
    """The published reference answers, by task. No fit sees them unless you pass them."""
    distance: str | None
    """The distance that suits the set, where it is not the kind's default."""
    description: str
    credit: str
    terms: str

    def __repr__(self) -> str:
        return (
            f"{self.name}: {self.description}\n"
            f"{len(self.data.frame):,} labels; gold for {len(self.gold):,} tasks.\n"
            f"Credit: {self.credit}\nTerms: {self.terms}"
        )


def catalogue() -> pd.DataFrame:
    """One row a set. `at_hand` says that it loads without a network."""
    rows = {
        name: {column: getattr(listing, column) for column in ("kind", "description", "credit", "terms")}
        | {"at_hand": all(map(is_at_hand, listing.files.values()))}
        for name, listing in LISTINGS.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")


def fetch(name: str, download: bool = True) -> dict[str, Path]:
    """The set's files as published: "labels", "gold" and, for some, "tasks"."""
    return {role: fetch_file(file, download) for role, file in _listing(name).files.items()}


def load(name: str, download: bool = True) -> Dataset:
    """A public set, from the copy that ANNOWIDGETS_DATA names, or else the cache or its publisher."""
    listing, paths = _listing(name), fetch(name, download)
    tasks = listing.read_tasks(paths["tasks"]) if listing.read_tasks else None
    data = read(paths["labels"], kind=listing.kind, tasks=tasks)
    known = read_gold(paths["gold"], data)
    known = {task: label for task, label in known.items() if data.coded.task_code(task) is not None}
    gold = data.label_series(object_array(list(known.values())), pd.Index(list(known), name="task"))
    return Dataset(
        name, data, gold.rename("label"), listing.distance, listing.description, listing.credit, listing.terms
    )


def _listing(name: str) -> Listing:
    if name not in LISTINGS:
        raise InputError(f"There is no data set {name!r}; choose from {', '.join(LISTINGS)}.")
    return LISTINGS[name]
