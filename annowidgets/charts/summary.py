"""What a fitted model shows of itself in a notebook."""

from typing import Any

from annowidgets.estimators.fitted import fitted_model
from annowidgets.report.pieces import headline_figures, task_entries, worker_rows
from annowidgets.report.rendering import fragment

EACH_END = 4
LEAST_CERTAIN = 5


def summary_html(model: Any) -> str:
    """The best and weakest workers and the least certain answers, as HTML with no script."""
    model = fitted_model(model)
    n_workers = model.data_.coded.layout.n_workers
    left_out = n_workers - 2 * EACH_END if n_workers > 2 * EACH_END + 1 else 0
    ranks = [*range(EACH_END), *range(n_workers - EACH_END, n_workers)] if left_out else None
    return fragment(
        "summary.html",
        name=repr(model),
        figures=headline_figures(model),
        workers=worker_rows(model, ranks),
        left_out=left_out,
        tasks=task_entries(model, LEAST_CERTAIN),
        notes=model.notes_,
    )
