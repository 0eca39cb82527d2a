"""Crowds of any kind: who has which habit, who labels what, and how carefully."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from annowidgets.data.coded import object_array
from annowidgets.errors import InputError
from annowidgets.models.core.arrays import FloatArray, IntArray, ObjectArray
from annowidgets.simulate.entities import SpanWorld, TagWorld
from annowidgets.simulate.geometry import BoxWorld, RankingWorld, VectorWorld
from annowidgets.simulate.messages import CategoryWorld, SetWorld
from annowidgets.simulate.parses import TreeWorld
from annowidgets.simulate.result import Crowd, assemble, require_counts, require_shares
from annowidgets.simulate.translations import TextWorld
from annowidgets.simulate.world import World

WORLDS: dict[str, Callable[..., World]] = {
    "category": CategoryWorld,
    "set": SetWorld,
    "vector": VectorWorld,
    "text": TextWorld,
    "spans": SpanWorld,
    "tags": TagWorld,
    "tree": TreeWorld,
    "ranking": RankingWorld,
    "boxes": BoxWorld,
}
COPY_RATE = 0.9
COLLUDER_ERROR = 0.08
DIFFICULTY_SPREAD = 0.35


def crowd(
    kind: str = "text",
    n_tasks: int = 100,
    n_workers: int = 20,
    labels_per_task: int = 5,
    *,
    skill: float = 0.75,
    skill_spread: float = 0.15,
    spammers: float = 0.0,
    constant: float = 0.0,
    copiers: float = 0.0,
    colluders: float = 0.0,
    blind_spots: float = 0.0,
    random_state: int | None = 0,
    **options: Any,
) -> Crowd:
    """A simulated crowd. With one seed, the tasks stay the same whatever the workers are like.

    Honest workers' skills are normal, with mean `skill` and deviation `skill_spread`. These are shares
    of the workers: `spammers` answer at random, `constant` ones always give one answer, `copiers` copy
    one other worker each, `colluders` share one misunderstanding, and those with `blind_spots` miss one
    class of word (tags, spans) or of task (category).

    Options of one kind: `n_classes` (category, set), `dimensions` (vector), `n_elements` and `top` (ranking).
    """
    require_counts(n_tasks=n_tasks, n_workers=n_workers, labels_per_task=labels_per_task)
    require_shares(skill=skill, skill_spread=skill_spread, spammers=spammers, constant=constant)
    require_shares(copiers=copiers, colluders=colluders, blind_spots=blind_spots)
    if labels_per_task > n_workers:
        raise InputError(f"labels_per_task={labels_per_task} needs that many workers; n_workers={n_workers}.")
    world_rng, rng = np.random.default_rng(random_state).spawn(2)
    world = _make_world(kind, n_tasks, world_rng, options)
    if blind_spots and not world.blind_spots:
        raise InputError(f"blind_spots applies to category, spans and tags, not to {kind}.")

    skills = np.clip(skill + skill_spread * rng.standard_normal(n_workers), 0.02, 0.99)
    order = rng.permutation(n_workers)
    shares = {"colluder": colluders, "spammer": spammers, "constant": constant, "copier": copiers}
    habits = _deal_habits(order, shares | {"blind": blind_spots})
    for number, worker in enumerate(order[habits[order] == "blind"]):
        habits[worker] = world.blind_spots[number % len(world.blind_spots)]
    source = _choose_sources(order, habits)
    habits[source[source >= 0]] = "copied"

    difficulty = rng.lognormal(0, DIFFICULTY_SPREAD, n_tasks)
    seats = _seat_workers(n_tasks, n_workers, labels_per_task, rng)
    _seat_sources(seats, source)
    seats.sort(axis=1)
    task, worker = np.repeat(np.arange(n_tasks), labels_per_task), seats.ravel()
    labels = _answer(world, task, worker, habits, 1 - skills[worker] ** difficulty[task])
    _copy_answers(labels, seats, source, rng)

    skills = np.where(source >= 0, skills[source], skills)
    skills[np.isin(habits, ["spammer", "constant", "colluder"])] = 0
    copied = {copier: int(source[copier]) for copier in np.flatnonzero(source >= 0).tolist()}
    return assemble(kind, world, task, worker, labels, skills, list(habits), copied)


def _make_world(kind: str, n_tasks: int, rng: np.random.Generator, options: dict[str, Any]) -> World:
    if kind not in WORLDS:
        raise InputError(f"There is no simulator for kind {kind!r}; choose from {', '.join(WORLDS)}.")
    own = list(inspect.signature(WORLDS[kind]).parameters)[2:]
    if unknown := sorted(options.keys() - own):
        known = [*list(inspect.signature(crowd).parameters)[1:-1], *own]
        raise InputError(f"A {kind} crowd has no option {unknown[0]!r}; it has {', '.join(known)}.")
    require_counts(**options)
    return WORLDS[kind](n_tasks, rng, **options)


def _deal_habits(order: IntArray, shares: dict[str, float]) -> ObjectArray:
    """Rounding the running total keeps the counts within the crowd."""
    if (total := sum(shares.values())) > 1 + 1e-9:
        raise InputError(f"The shares of workers with habits add up to {total:g}; they must not pass 1.")
    habits = np.full(len(order), "honest", dtype=object)
    ends = np.floor(np.cumsum(list(shares.values())) * len(order) + 0.5).astype(int)
    for habit, start, end in zip(shares, [0, *ends[:-1]], ends, strict=True):
        habits[order[start:end]] = habit
    return habits


def _choose_sources(order: IntArray, habits: ObjectArray) -> IntArray:
    """By worker: whom they copy, or -1. Each copier has a source of their own while there are enough."""
    copiers, honest = order[habits[order] == "copier"], order[habits[order] == "honest"]
    if len(copiers) and not len(honest):
        raise InputError("Copiers need an honest worker to copy: lower the shares of workers with habits.")
    source = np.full(len(order), -1)
    source[copiers] = np.resize(honest[::-1], len(copiers))
    return source


def _seat_workers(n_tasks: int, n_workers: int, per_task: int, rng: np.random.Generator) -> IntArray:
    """Distinct workers for each task, by Floyd's sampling, which needs no tasks × workers table."""
    seats = np.empty((n_tasks, per_task), dtype=np.intp)
    for seat, highest in enumerate(range(n_workers - per_task, n_workers)):
        drawn = rng.integers(highest + 1, size=n_tasks)
        seats[:, seat] = np.where((seats[:, :seat] == drawn[:, None]).any(axis=1), highest, drawn)
    return rng.permuted(seats, axis=1)


def _seat_sources(seats: IntArray, source: IntArray) -> None:
    """Gives each copier's source the seat of a bystander, so that there is an answer to copy."""
    bystander = source < 0
    bystander[source[source >= 0]] = False
    for seat in range(seats.shape[1]):
        tasks = np.flatnonzero(source[seats[:, seat]] >= 0)
        wanted, free = source[seats[tasks, seat]], bystander[seats[tasks]]
        move = (seats[tasks] != wanted[:, None]).all(axis=1) & free.any(axis=1)
        seats[tasks[move], free[move].argmax(axis=1)] = wanted[move]


def _answer(
    world: World, task: IntArray, worker: IntArray, habits: ObjectArray, error: FloatArray
) -> ObjectArray:
    labels = np.empty(len(task), dtype=object)
    for habit in sorted(set(habits)):
        rows = np.flatnonzero((habits == habit)[worker])
        if habit == "spammer":
            given = world.at_random(task[rows])
        elif habit == "constant":
            given = world.constant(task[rows])
        elif habit == "colluder":
            given = world.misled(task[rows], np.full(len(rows), COLLUDER_ERROR))
        elif habit in world.blind_spots:
            given = world.blind(task[rows], error[rows], world.blind_spots.index(habit))
        else:
            given = world.honest(task[rows], error[rows])
        labels[rows] = given if isinstance(given, np.ndarray) else object_array(given)
    return labels


def _copy_answers(labels: ObjectArray, seats: IntArray, source: IntArray, rng: np.random.Generator) -> None:
    task, seat = np.nonzero(source[seats] >= 0)
    is_source = seats[task] == source[seats[task, seat]][:, None]
    copies = is_source.any(axis=1) & (rng.random(len(task)) < COPY_RATE)
    by_seat = labels.reshape(seats.shape)
    by_seat[task[copies], seat[copies]] = by_seat[task[copies], is_source[copies].argmax(axis=1)]
