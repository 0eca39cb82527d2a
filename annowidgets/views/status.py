"""How a review's fit and gold stand (`Status` in js/status/records.ts)."""

from typing import Any

from annowidgets.review.review import Review


def status_record(review: Review) -> dict[str, Any]:
    """What the status bar shows. Read it before the model: a fit that is said to be over is then at hand."""
    status = review.status
    return {
        "model": type(review.model).__name__,
        "phase": status.phase,
        "error": status.error,
        "changes": status.changes,
        "nChanged": len(status.changed_tasks),
        "notes": list(status.notes),
        "nGold": len(review.marks),
        "nUnsaved": len(review.unsaved),
        "log": None if review.gold_log is None else str(review.gold_log),
        "canUndo": review.can_undo,
        "canRedo": review.can_redo,
    }
