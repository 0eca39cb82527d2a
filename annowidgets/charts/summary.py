"""What a fitted model shows of itself in a notebook."""

from typing import Any

from annowidgets.estimators.fitted import fitted_model
from annowidgets.report.rendering import fragment
from annowidgets.views.fit import fit_view
from annowidgets.views.task import least_certain

LEAST_CERTAIN, WORKERS_AT_EACH_END = 5, 4


def summary_html(model: Any) -> str:
    """What a fitted model shows in a notebook: its best and weakest workers, and its least certain answers.

    Parameters
    ----------
    model : Estimator or Review
        A fitted model. Of a review, the model is taken once it has learnt all the gold.

    Returns
    -------
    str
        HTML with no script, in which ids and labels are escaped.

    Examples
    --------
    >>> import annowidgets as aw
    >>> crowd = aw.simulate("text", n_tasks=20, n_workers=8)
    >>> model = aw.SAD().fit(crowd.data)
    >>> "<b>20</b> tasks" in aw.charts.summary_html(model)
    True
    """
    model = fitted_model(model)
    tasks = least_certain(model, LEAST_CERTAIN)
    return fragment("summary.html", name=repr(model), tasks=tasks, **fit_view(model, WORKERS_AT_EACH_END))
