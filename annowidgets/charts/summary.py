"""What a fitted model shows of itself in a notebook."""

from typing import Any

from annowidgets.estimators.fitted import fitted_model
from annowidgets.report.rendering import fragment
from annowidgets.views.fit import fit_view
from annowidgets.views.task import least_certain

LEAST_CERTAIN, WORKERS_AT_EACH_END = 5, 4


def summary_html(model: Any) -> str:
    """The best and weakest workers and the least certain answers, as HTML with no script."""
    model = fitted_model(model)
    tasks = least_certain(model, LEAST_CERTAIN)
    return fragment("summary.html", name=repr(model), tasks=tasks, **fit_view(model, WORKERS_AT_EACH_END))
