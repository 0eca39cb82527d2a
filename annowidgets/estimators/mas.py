"""Multidimensional annotation scaling (Braylan and Lease 2020)."""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from annowidgets.data.annotations import Annotations
from annowidgets.data.gold import Gold
from annowidgets.distances.comparing import Distance
from annowidgets.distances.merging import Merged, Merger
from annowidgets.errors import InputError, NotFittedError
from annowidgets.estimators.base import Step
from annowidgets.estimators.distance_based import (
    DistanceEstimator,
    DistanceInputs,
    distance_inputs,
    gold_notes,
    with_convergence,
)
from annowidgets.estimators.merging import merge_answers
from annowidgets.estimators.posterior import as_arviz, diagnose, doubts_about
from annowidgets.estimators.settings import check_choice, check_count, check_number, random_generator
from annowidgets.kinds import Kind
from annowidgets.models.core.arrays import FloatArray
from annowidgets.models.core.sums import total_of
from annowidgets.models.mas import closed_form, compiling
from annowidgets.models.mas.baselines import best_available_user
from annowidgets.models.mas.inference import Solution, find_mode, sample, score_solution
from annowidgets.models.mas.pymc_inputs import Problem, free_problem, paper_problem

MOST_PAIRS_FOR_MAP = 100_000
"""Beyond this many pairs of labels, inference="auto" stops after EM."""

_POLL_SECONDS = 0.03


class MAS(DistanceEstimator):
    """Places each task's labels around its unknown truth, from their distances alone, and picks the nearest.

    kind, distance: what the labels are and how to compare them; inferred by default.
    form: "free", or "paper" for the model as printed.
    inference: "em" (closed form), or PyMC's "map", "advi" or "nuts". "auto" is "map", or "em" on large data.
    merge: build answers that no single worker gave.
    n_dims: K, the dimensions of the embedding.
    worker_scale: Φ, the prior spread of the workers' log errors.
    task_scale: Ψ, that of the tasks' log difficulties. By default it is estimated; 1 for the paper's form.
    n_draws: posterior draws a chain, for "advi" and "nuts".
    n_jobs, cache: joblib workers for distances and merging; a folder that keeps a custom distance's results.
    """

    distance_unit_: float
    """What `solution_` is measured in."""
    inference_: str
    """What made this result: "em" until PyMC has taken over."""
    solution_: Solution | None
    worker_error_: FloatArray
    """By worker: γ, in the distance's own unit."""
    diagnostics_: dict[str, float]
    """Of the posterior; empty without one."""
    merged_: Merged | None

    def __init__(
        self,
        kind: str | Kind | None = None,
        distance: Distance = None,
        form: str = "free",
        inference: str = "auto",
        merge: bool = False,
        random_state: int | None = 0,
        *,
        n_dims: int = 8,
        worker_scale: float = 1.0,
        task_scale: float | None = None,
        n_draws: int = 500,
        n_jobs: int | None = None,
        cache: str | Path | None = None,
    ) -> None:
        super().__init__(kind, distance, n_jobs=n_jobs, cache=cache)
        self.form, self.inference, self.merge, self.random_state = form, inference, merge, random_state
        self.n_dims, self.worker_scale, self.task_scale, self.n_draws = (
            n_dims,
            worker_scale,
            task_scale,
            n_draws,
        )

    @cached_property
    def fit_(self) -> closed_form.Fit:
        """EM's parameters, from which PyMC and any refit start. A loaded model works them out again."""
        self._check_fitted()
        *_, fit = self._em(distance_inputs(self.distances_, self.gold_), None)
        return fit

    @property
    def pymc_model_(self) -> Any:
        """A new `pm.Model` of the fitted data and gold, with the fit's start as its initial point."""
        self._check_fitted()
        from annowidgets.models.mas.pymc_model import build_model

        inputs = distance_inputs(self.distances_, self.gold_)
        return build_model(self._problem(inputs, self.fit_, random_generator(self.random_state)))

    @property
    def posterior_(self) -> Any:
        """ArviZ data: `worker_error` (γ), `task_difficulty` (δ), and the sampler's statistics."""
        self._check_fitted()
        if self.solution_ is None or not self.solution_.draws:
            raise NotFittedError("This fit has no posterior: use inference='advi' or 'nuts'.")
        return as_arviz(self.solution_, self.data_.coded, self.distance_unit_)

    def _steps(self, data: Annotations, gold: Gold, previous: Self | None) -> Iterator[Step]:
        self._check_settings()
        rng = random_generator(self.random_state)
        inputs = yield from self._inputs(data, gold, previous)
        merged = getattr(previous, "merged_", None)
        for iteration, fit in enumerate(self._em(inputs, vars(previous).get("fit_") if previous else None)):
            yield Step("em", iteration, partial(self._snapshot, inputs, fit, merged))
        if (inference := self._inference(inputs)) == "em":
            return

        problem, waited = self._problem(inputs, fit, rng), 0
        if not compiling.is_compiled(self.form):
            yield Step("compiling", waited)
        density = compiling.compiled(problem)
        while wait([density], _POLL_SECONDS).not_done:
            yield Step("compiling", waited := waited + 1)
        log_density = density.result().bound_to(problem)
        if inference == "map":
            moments = find_mode(problem, log_density)
        else:
            moments = sample(problem, log_density, inference, self.n_draws, rng)
        for iteration, solve in enumerate(moments):
            yield Step(
                inference,
                iteration,
                solve and partial(self._snapshot, inputs, fit, merged, (problem, solve)),
            )

    def _dask_steps(self, frame: Any, true_labels: Any) -> Iterator[Step]:
        if self.form != "free" or self.inference not in ("auto", "em"):
            return super()._dask_steps(frame, true_labels)
        from annowidgets.estimators.distributed.mas_steps import mas_steps

        self._check_settings()
        return mas_steps(self, frame, true_labels)

    def _snapshot(
        self,
        inputs: DistanceInputs,
        fit: closed_form.Fit,
        earlier: Merged | None,
        by_pymc: tuple[Problem, Callable[[], Solution]] | None = None,
    ) -> Self:
        evidence, solution, diagnostics = inputs.evidence, None, {}
        calibration, notes = closed_form.calibration_of(total_of(evidence), fit), gold_notes(fit)
        if by_pymc is None:
            scores, skills, errors = (
                closed_form.score(evidence, fit, calibration),
                closed_form.worker_skills(fit),
                closed_form.worker_errors(fit),
            )
        else:
            problem, solution = by_pymc[0], by_pymc[1]()
            scores, skills, errors = score_solution(evidence, fit, calibration, problem, solution)
            diagnostics = diagnose(solution, inputs.data.coded) if solution.draws else {}
            notes = (notes if self.form == "free" else ()) + doubts_about(diagnostics)
        estimates, merged = inputs.estimates(scores, skills, (solution or fit).loss_history, notes), None
        if by_pymc is None:
            is_last = fit.finished and self._inference(inputs) == "em"
            estimates = with_convergence(estimates, is_last, fit.converged)
        if self.merge:
            merger = inputs.distances.derived(Merger.after_trial)
            estimates, merged = merge_answers(merger, estimates, scores.weights, self.n_jobs, earlier)
        return self._concluded(
            inputs,
            estimates,
            scores.weights,
            fit_=fit,
            distance_unit_=inputs.statistics.unit,
            inference_=self._inference(inputs) if solution else "em",
            solution_=solution,
            worker_error_=errors * inputs.statistics.unit,
            diagnostics_=diagnostics,
            merged_=merged,
        )

    def _em(self, inputs: DistanceInputs, earlier: closed_form.Fit | None) -> Iterator[closed_form.Fit]:
        total, statistics = total_of(inputs.evidence), inputs.statistics
        if earlier is None or not closed_form.can_resume(
            earlier, statistics, self.worker_scale, self.task_scale
        ):
            earlier = closed_form.start(total, statistics, self.worker_scale, self.task_scale)
        return closed_form.fit_em(total, earlier, bool(inputs.evidence.has_gold.any()))

    def _worker_columns(self) -> dict[str, FloatArray]:
        return {"worker_error": self.worker_error_}

    def _inference(self, inputs: DistanceInputs) -> str:
        if self.inference != "auto":
            return self.inference
        n_pairs = len(inputs.evidence.pairs)
        return "map" if self.form == "paper" or n_pairs <= MOST_PAIRS_FOR_MAP else "em"

    def _problem(self, inputs: DistanceInputs, fit: closed_form.Fit, rng: np.random.Generator) -> Problem:
        evidence, parameters, sampled = inputs.evidence, fit.parameters, self.inference in ("advi", "nuts")
        if self.form == "free":
            return free_problem(evidence, parameters, self.n_dims, sampled)
        if self.task_scale is None:
            parameters = replace(parameters, task_scale=1.0)
        average_distance = np.empty(evidence.layout.n_workers)
        average_distance[evidence.layout.worker] = best_available_user(evidence, inputs.statistics).error
        return paper_problem(evidence, parameters, average_distance, self.n_dims, sampled, rng)

    def _check_settings(self) -> None:
        check_choice("form", self.form, ("free", "paper"))
        check_choice("inference", self.inference, ("auto", "em", "map", "advi", "nuts"))
        check_choice("merge", self.merge, (False, True))
        check_count("n_dims", self.n_dims)
        check_count("n_draws", self.n_draws, least=10)
        check_number("worker_scale", self.worker_scale)
        if self.task_scale is not None:
            check_number("task_scale", self.task_scale)
        if (self.form, self.inference) == ("paper", "em"):
            raise InputError("form='paper' has no closed form: use inference='map', or form='free'.")
