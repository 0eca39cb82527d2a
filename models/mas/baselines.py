"""The baselines of the MAS paper: SAD, BAU, a random worker, and ZenCrowd."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.models.mas.agreement_statistics import Survey
from annowidgets.models.mas.confidence import calibrate, expected_loss, outcomes
from annowidgets.models.mas.disagreement import Disagreement, Evidence
from annowidgets.models.mas.em import Parameters, locate
from annowidgets.models.mas.scores import Z_90, Scores, Skills, as_score


@dataclass(frozen=True, eq=False)
class Ranked:
    """A baseline's view of the labels."""

    error: FloatArray
    """By label, in the distance's own unit."""
    skills: Skills
    reliability: FloatArray
    """By worker."""
    loss_history: tuple[float, ...] = ()


def smallest_average_distance(seen: Disagreement, survey: Survey) -> Ranked:
    """Equation 8. The skills are for the reader only: they play no part in the pick."""
    error = np.where(seen.n_peers > 0, seen.to_peers / np.maximum(seen.n_peers, 1), survey.unchecked)
    _, skills = _worker_means(seen, survey, seen.to_peers, seen.n_peers)
    return Ranked(error, skills, np.ones(seen.layout.n_workers))


def best_available_user(part: Evidence, survey: Survey) -> Ranked:
    """Equation 9, with gold as one more worker."""
    seen, marked = part.seen, ~np.isnan(part.to_gold)
    summed = seen.to_peers + np.nan_to_num(part.to_gold)
    error, skills = _worker_means(seen, survey, summed, seen.n_peers + marked)
    return Ranked(error[seen.layout.worker], skills, 1 / ((error / survey.unit) ** 2 + 0.01))


def random_user(seen: Disagreement, survey: Survey, rng: np.random.Generator) -> Ranked:
    """Errors are drawn at random, so that each worker of a task is as likely to win as any other."""
    _, skills = _worker_means(seen, survey, seen.to_peers, seen.n_peers)
    # In a race of exponential waits, a worker's repeats together are as quick as another's one label.
    waits = rng.exponential(size=seen.layout.n_labels) / seen.layout.vote
    return Ranked(survey.unchecked * waits / (1 + waits), skills, np.ones(seen.layout.n_workers))


def zencrowd(part: Evidence, survey: Survey, label: IntArray, n_iter: int, tol: float) -> Iterator[Ranked]:
    """EM for a vote weighted by each worker's chance of giving exactly the true label.

    The truth, like a mistake, may be any label that occurs in the data; the answer is one that was given.
    """
    seen, layout = part.seen, part.seen.layout
    n_values = max(int(label.max()) + 1, 2)
    options, option = np.unique(layout.task.astype(np.int64) * n_values + label, return_inverse=True)
    task = options // n_values
    opens = np.searchsorted(task, np.arange(layout.n_tasks))
    marked = part.has_gold[layout.task]
    # A label that nobody can contradict says nothing about its worker.
    vote = layout.vote * (marked | (seen.n_peers > 0))
    count = seen.by_worker(vote)
    accuracy, history = np.full(layout.n_workers, 2 / 3), []
    for _ in range(n_iter):
        weight = logit(accuracy) + np.log(n_values - 1)
        support = np.bincount(option, layout.vote * weight[layout.worker])
        top = np.maximum(np.maximum.reduceat(support, opens), 0)
        odds = np.exp(support - top[task])
        total = np.add.reduceat(odds, opens) + (n_values - np.bincount(task)) * np.exp(-top)
        chance = (odds / total[task])[option]
        right = np.where(marked, part.to_gold == 0, chance)
        by_task = np.where(
            part.has_gold, seen.by_task(right * vote * weight[layout.worker]), top + np.log(total)
        )
        wrong = seen.by_worker(layout.vote) * np.log((1 - accuracy) / (n_values - 1))
        prior = 2 * np.log(accuracy) + np.log(1 - accuracy)
        history.append(-float(by_task.sum() + wrong.sum() + prior.sum()))
        before, accuracy = accuracy, (seen.by_worker(vote * right) + 2) / (count + 3)
        margin = Z_90 * np.sqrt(accuracy * (1 - accuracy) / (count + 2))
        skills = Skills(accuracy, np.maximum(accuracy - margin, 0), np.minimum(accuracy + margin, 1))
        yield Ranked((1 - chance) * survey.unchecked, skills, np.maximum(weight, 1e-3), tuple(history))
        if np.abs(accuracy - before).max() < tol:
            return


def scores_of(part: Evidence, survey: Survey, ranked: Ranked) -> Scores:
    """Adds what baselines have no model of, confidence and difficulty, from each task's plain centre."""
    seen, layout, rows = part.seen, part.seen.layout, part.gold_rows
    located = locate(part, Parameters(survey, 1.0, survey.task_scale, np.zeros(layout.n_workers)))
    loss = expected_loss(seen, survey, np.sqrt(located.squared))
    calibration = calibrate(outcomes(part.gold_part, survey, ranked.error[rows], loss[rows]))
    return Scores(
        error=np.where(np.isnan(part.to_gold), ranked.error, part.to_gold),
        confidence=calibration.confidence(loss),
        weights=layout.vote * ranked.reliability[layout.worker],
        difficulty=survey.loss_a_unit * np.sqrt(located.task_variance),
    )


def _worker_means(
    seen: Disagreement, survey: Survey, summed: FloatArray, n_compared: FloatArray
) -> tuple[FloatArray, Skills]:
    """Each worker's mean distance to others, from each label's sum; and 1 minus it as a skill."""
    vote, worker = seen.layout.vote, seen.layout.worker
    count, used = seen.by_worker(vote * n_compared), vote * (n_compared > 0)
    mean = np.where(count > 0, seen.by_worker(vote * summed) / np.maximum(count, 1e-9), survey.unchecked)
    deviations = used * (summed / np.maximum(n_compared, 1) - mean[worker]) ** 2
    n = seen.by_worker(used)
    # Two imagined labels of wide spread keep a short record from having a narrow interval.
    variance = (seen.by_worker(deviations) + survey.unchecked**2 / 2) / (n + 1) / np.maximum(n, 0.5)
    margin = Z_90 * np.sqrt(variance)
    return mean, Skills(*as_score(np.stack([mean, mean + margin, mean - margin]) / survey.scale))
