"""A PyMC fit's posterior as ArviZ data, labelled with the caller's own ids, and its convergence."""

from typing import Any

import numpy as np

from annowidgets.data.coded import Coded
from annowidgets.models.mas.inference import MOST_ITERATIONS, Solution

_MOST_R_HAT = 1.05
_LEAST_EFFECTIVE_DRAWS = 100


def as_arviz(solution: Solution, coded: Coded, unit: float) -> Any:
    """`InferenceData` with ArviZ 0.x, and the `DataTree` that replaces it from 1.0 on."""
    import arviz
    import xarray

    draws, sample = solution.draws, ("chain", "draw")
    # Only the product γδ is identified, so the tasks' mean is moved into γ.
    shift = draws["log_difficulty"].mean(axis=2, keepdims=True)
    variables: dict[str, Any] = {
        "worker_error": ((*sample, "worker"), unit * np.exp(draws["log_error"] + shift)),
        "task_difficulty": ((*sample, "task"), np.exp(draws["log_difficulty"] - shift)),
    }
    if "log_noise" in draws:
        variables["noise"] = (sample, unit * np.exp(draws["log_noise"]))
    steps = {name: np.arange(size) for name, size in zip(sample, shift.shape, strict=False)}
    ids = {"worker": coded.workers.to_numpy(), "task": coded.tasks.to_numpy()}
    groups = {"posterior": xarray.Dataset(variables, steps | ids)}
    if solution.stats:
        groups["sample_stats"] = xarray.Dataset({n: (sample, v) for n, v in solution.stats.items()}, steps)
    return arviz.InferenceData(**groups) if arviz.__version__ < "1" else xarray.DataTree.from_dict(groups)


def diagnose(solution: Solution, coded: Coded) -> dict[str, float]:
    """For NUTS, the worst R-hat and effective sample size of the workers' errors, and the divergences.
    For ADVI, how much the loss still fell over its last tenth, in standard deviations of its noise."""
    if not solution.stats:
        *_, before, last = np.array_split(solution.loss_history, 10)
        return {"loss": float(last.mean()), "loss_drift": float((before.mean() - last.mean()) / last.std())}
    import arviz

    posterior = as_arviz(solution, coded, 1.0)
    return {
        "r_hat": float(arviz.rhat(posterior, var_names=["worker_error"])["worker_error"].max()),
        "ess_bulk": float(arviz.ess(posterior, var_names=["worker_error"])["worker_error"].min()),
        "divergences": float(solution.stats["diverging"].sum()),
    }


def convergence_notes(solution: Solution, diagnostics: dict[str, float]) -> tuple[str, ...]:
    """A sentence for the user if the fit has ended without converging."""
    if not solution.converged and len(solution.loss_history) > MOST_ITERATIONS:
        return ("MAP had not converged at its limit of iterations, so skills may still be imprecise.",)
    if diagnostics.get("loss_drift", 0) > 2:
        return ("ADVI was still improving at its limit of iterations; inference='nuts' is surer.",)
    if "r_hat" not in diagnostics:
        return ()
    r_hat, effective, divergences = (diagnostics[name] for name in ("r_hat", "ess_bulk", "divergences"))
    if r_hat <= _MOST_R_HAT and effective >= _LEAST_EFFECTIVE_DRAWS and not divergences:
        return ()
    return (
        f"The sampler has not settled (R-hat up to {r_hat:.2f}, as few as {effective:.0f} effective draws, "
        f"{divergences:.0f} divergences), so the intervals are rough. More n_draws may help.",
    )
