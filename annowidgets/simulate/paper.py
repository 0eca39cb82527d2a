"""The simulators of Braylan and Lease (2020), sections 4.3 and 4.4."""

import numpy as np

from annowidgets.errors import InputError
from annowidgets.models.core.arrays import IntArray
from annowidgets.simulate.geometry import RankingWorld
from annowidgets.simulate.parses import TreeWorld
from annowidgets.simulate.result import Crowd, assemble, require_counts, require_shares

ACCURACY_BETAS = {"basic": (4, 1), "noisy": (3, 2)}
N_CANDIDATES = 16
WORST_DAMAGE = 0.25


def _share_out(
    n_tasks: int, n_workers: int, share: float, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """Each worker gets the same share of the tasks, so some tasks get many labels and some few."""
    require_counts(n_tasks=n_tasks, n_workers=n_workers)
    require_shares(share=share)
    each = max(1, round(share * n_tasks))
    task = np.concatenate([rng.choice(n_tasks, each, replace=False) for _ in range(n_workers)])
    order = np.argsort(task, kind="stable")
    return task[order], order // each


def paper_rankings(
    n_tasks: int = 100,
    n_workers: int = 30,
    *,
    share: float = 0.2,
    n_elements: int = 50,
    top: int = 10,
    random_state: int | None = 0,
) -> Crowd:
    """Top-ten lists by perceived scores, normal around the true ones with scale σ_worker · σ_task.

    σ_worker is uniform on (0, 1) and the skill is 1 − σ_worker. The paper leaves σ_task open; here it is
    uniform too. Each worker labels a `share` of the tasks.
    """
    require_counts(n_elements=n_elements, top=top)
    rng = np.random.default_rng(random_state)
    task, worker = _share_out(n_tasks, n_workers, share, rng)
    world = RankingWorld(n_tasks, rng, n_elements, top)
    worker_noise, task_noise = rng.random(n_workers), rng.random(n_tasks)
    labels = world.perceive(world.scores, task, worker_noise[worker] * task_noise[task])
    return assemble("ranking", world, task, worker, labels, 1 - worker_noise)


def paper_parses(
    setting: str = "basic",
    n_tasks: int = 100,
    n_workers: int = 30,
    *,
    share: float = 0.2,
    random_state: int | None = 0,
) -> Crowd:
    """Each worker gives the candidate parse whose bracket F1 is nearest their accuracy plus N(0, 0.1).

    Accuracies are Beta(4, 1) in the "basic" setting and Beta(3, 2) in the "noisy" one. The candidates are
    perturbed trees, where the paper had parsers' k-best lists. As there, weak workers all land on the
    worst candidate, so in the noisy setting agreement points the wrong way.
    """
    if setting not in ACCURACY_BETAS:
        raise InputError(f"setting must be 'basic' or 'noisy', not {setting!r}.")
    rng = np.random.default_rng(random_state)
    task, worker = _share_out(n_tasks, n_workers, share, rng)
    world = TreeWorld(n_tasks, rng)
    accuracy = rng.beta(*ACCURACY_BETAS[setting], n_workers)
    aims = accuracy[worker] + rng.normal(0, 0.1, len(worker))
    starts = np.searchsorted(task, np.arange(n_tasks + 1))
    labels = [
        parse
        for code in range(n_tasks)
        for parse in _nearest_candidates(world, code, aims[starts[code] : starts[code + 1]].tolist())
    ]
    return assemble("tree", world, task, worker, labels, accuracy)


def _nearest_candidates(world: TreeWorld, task: int, aims: list[float]) -> list[str]:
    truth = world.brackets[task]
    right = {bracket[:3] for bracket in truth}
    by_score = {}
    for number in range(N_CANDIDATES):
        candidate = world.perturb(truth, WORST_DAMAGE * number / (N_CANDIDATES - 1))
        shared = len(right.intersection([bracket[:3] for bracket in candidate]))
        by_score[2 * shared / (len(truth) + len(candidate))] = candidate
    return [world.write(task, by_score[min(by_score, key=lambda score: abs(score - aim))]) for aim in aims]
