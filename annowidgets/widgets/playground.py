"""A simulated crowd under sliders, with the methods' scores and one task's embedding following them."""

from numbers import Real
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd
import traitlets

from annowidgets.analysis.embedding import embed_task
from annowidgets.errors import InputError
from annowidgets.models.core.arrays import FloatArray
from annowidgets.report.rendering import fragment
from annowidgets.views.task import TaskView
from annowidgets.views.worker import worker_table
from annowidgets.widgets.base import Widget, pack
from annowidgets.widgets.playground_trial import N_SCORED, N_TASKS, Trial
from annowidgets.widgets.still import WithStill


class Slider(NamedTuple):
    title: str
    low: float
    high: float
    step: float
    tooltip: str


SLIDERS = {
    "n_workers": Slider("Crowd size", 10, 60, 1, "How many workers there are"),
    "labels_per_task": Slider("Labels a task", 2, 10, 1, "How many of them answer each task"),
    "skill_spread": Slider("Skill spread", 0, 0.4, 0.01, "How much honest workers differ in skill"),
    "spammers": Slider("Spammers", 0, 0.9, 0.05, "The share of workers who answer at random"),
    "colluders": Slider("Colluders", 0, 0.9, 0.05, "The share of workers who all translate word for word"),
    "gold": Slider(
        "Gold", 0, 1 - N_SCORED / N_TASKS, 0.05, "The share of tasks whose truth the methods are told"
    ),
}
WRONG_MAJORITY = {"spammers": 0.0, "colluders": 0.6, "gold": 0.0}


def _slider(name: str, value: Any) -> Any:
    title, low, high, step, tooltip = SLIDERS[name]
    whole = step == 1
    if not isinstance(value, Real) or not low <= float(value) <= high or (whole and value % 1):
        raise InputError(f"{name} must be a {'whole ' * whole}number from {low} to {high}, not {value!r}.")
    return (ipywidgets.IntSlider if whole else ipywidgets.FloatSlider)(
        value,
        min=low,
        max=high,
        step=step,
        description=title,
        tooltip=tooltip,
        readout_format="d" if whole else ".2f" if name == "skill_spread" else ".0%",
        layout={"width": "auto"},
        style={"description_width": "92px"},
    )


class PlaygroundView(Widget):
    bundle = "playground"
    task = traitlets.Int(None, allow_none=True).tag(sync=True)
    """The position of the task that the student chose; until then, the playground chooses."""
    _frame = traitlets.Bytes().tag(sync=True)


class Playground(WithStill, ipywidgets.VBox):  # type: ignore[misc]
    """A widget that shows how the vote, SAD, BAU and MAS fare as a simulated crowd of translators changes.

    All arguments but the seed are the first values of its sliders.

    Parameters
    ----------
    n_workers : int, default 20
        The crowd's size, from 10 to 60.
    labels_per_task : int, default 5
        How many workers answer each task, from 2 to 10.
    skill_spread : float, default 0.15
        How much the honest workers differ in skill, up to 0.4.
    spammers : float, default 0
        The share of workers who answer at random, up to 0.9.
    colluders : float, default 0
        The share of workers who all translate word for word, up to 0.9.
    gold : float, default 0
        The share of tasks whose truth the methods are told, up to 0.5.
    random_state : int, default 0
        The seed of the crowd.

    Attributes
    ----------
    controls : dict
        The ipywidgets sliders, by the names of the arguments.
    scores : pandas.Series
        By method, the mean GLEU of its answers with the truth, on tasks that never get gold.

    References
    ----------
    Braylan and Lease (2020). Modeling and Aggregation of Complex Annotations via Annotation Distances.

    Examples
    --------
    >>> import annowidgets as aw
    >>> playground = aw.Playground(colluders=0.6)
    >>> fooled = playground.scores["MAS"]
    >>> playground.controls["gold"].value = 0.2
    >>> bool(playground.scores["MAS"] > fooled)
    True
    """

    def __init__(
        self,
        n_workers: int = 20,
        labels_per_task: int = 5,
        skill_spread: float = 0.15,
        spammers: float = 0.0,
        colluders: float = 0.0,
        gold: float = 0.0,
        random_state: int = 0,
    ) -> None:
        values = (n_workers, labels_per_task, skill_spread, spammers, colluders, gold)
        self.controls = {name: _slider(name, value) for name, value in zip(SLIDERS, values, strict=True)}
        self._seed, self._adjusting = random_state, False
        self._points: tuple[Any, FloatArray | None] = (None, None)
        self._view = PlaygroundView()
        self._refit()
        self._view.observe(lambda _: self._draw(), "task")
        for control in self.controls.values():
            control.observe(self._on_slide, "value")
        majority = ipywidgets.Button(description="Wrong majority", tooltip="60% colluders, and no gold")
        majority.on_click(lambda _: self._set(WRONG_MAJORITY))
        another = ipywidgets.Button(description="New crowd", tooltip="The same settings, with another seed")
        another.on_click(self._reseed)
        sliders = ipywidgets.GridBox(
            list(self.controls.values()),
            layout={"grid_template_columns": "repeat(auto-fit, minmax(280px, 1fr))"},
        )
        super().__init__([sliders, ipywidgets.HBox([majority, another]), self._view])
        self.add_class("aw-t-playground")

    @property
    def scores(self) -> pd.Series:
        """By method: the mean GLEU of its answers with the truth, on tasks that never get gold."""
        return self._trial.scores

    def static_html(self) -> str:
        settings = {
            each.description: format(each.value, each.readout_format) for each in self.controls.values()
        }
        return fragment("playground.html", settings=settings, trial=self._trial)

    def close(self) -> None:
        """Closes the widget."""
        if hasattr(self, "_view"):
            self._view.close()
        super().close()

    def _on_slide(self, change: Any) -> None:
        if self._adjusting:
            return
        # Spammers and colluders cannot be more than everyone, so the other slider gives way.
        other = "colluders" if change.owner is self.controls["spammers"] else "spammers"
        excess = self.controls["spammers"].value + self.controls["colluders"].value - 1
        self._set({other: round(self.controls[other].value - excess, 9)} if excess > 1e-9 else {})

    def _set(self, values: dict[str, float]) -> None:
        """Moves several sliders for one refit."""
        self._adjusting = True
        for name, value in values.items():
            self.controls[name].value = value
        self._adjusting = False
        self._refit()

    def _reseed(self, _button: Any) -> None:
        self._seed += 1
        self._refit()

    def _refit(self) -> None:
        settings = {name: control.value for name, control in self.controls.items()}
        self._trial = Trial(random_state=self._seed, **settings)
        self._draw()
        self.update_still()

    def _draw(self) -> None:
        trial, workers = self._trial, worker_table(self._trial.mas)
        code = trial.most_instructive_task() if self._view.task is None else self._view.task
        task = TaskView(trial.mas, code)
        key = (self._seed, code, len(task.labels))
        previous = self._points[1] if self._points[0] == key else None
        picture = embed_task(trial.mas, code, trial.truth[code], previous)
        self._points = (key, picture.points)
        labels = task.label_table().drop(columns="error")
        labels["picked_by"] = [
            [name for name in trial.picks if trial.picks[name][code] == at] for at in labels.index
        ]
        labels = labels.assign(
            habit=trial.habits[task.workers], quality=trial.quality[code], at=picture.points.tolist()
        )
        names, standing = workers["name"].tolist(), workers["standing"].to_numpy()
        self._view._frame = pack(
            {
                "commentary": trial.commentary(),
                "methods": [{"name": name, "score": score} for name, score in trial.scores.items()],
                "random_pick": trial.random_pick,
                "best_pick": trial.best_pick,
                "workers": {"names": names, "habits": trial.habits, "standing": standing},
                "key": str(key),
                "task": code,
                "n_tasks": N_SCORED,
                "source": task.text,
                "truth": trial.truth[code],
                "truth_at": picture.gold,
                "labels": labels.to_dict("records"),
            }
        )
