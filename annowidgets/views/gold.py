"""Gold as every view counts it, and a mark as the widgets credit it (js/status/records.ts)."""

from collections.abc import Collection, Mapping
from typing import Any

from annowidgets.errors import MarkConflictError
from annowidgets.kinds.base import Kind
from annowidgets.review.review import Review
from annowidgets.storage.gold_entries import Entry


def count_gold(kind: Kind, labels: Mapping[int, Any], marked: Collection[int]) -> dict[str, int]:
    """Tasks whose gold is `whole`, those `partly` marked, and how many of both were `marked` in a review."""
    whole = sum(map(kind.is_whole, labels.values()))
    return {"whole": whole, "partly": len(labels) - whole, "marked": sum(task in labels for task in marked)}


def credit(mark: Entry | MarkConflictError) -> dict[str, Any]:
    return {"by": mark.by, "at": mark.at, "reason": mark.reason}


def mark_record(review: Review, task: int) -> dict[str, Any] | None:
    """Who marked a task, when, how and why. None if it has no gold, or only what came with the data."""
    if (entry := review.mark_entries.get(task)) is None:
        return None
    return credit(entry) | {
        "origin": review.current_gold.origin(task),
        "isOwn": entry.id in review.own_entries,
    }
