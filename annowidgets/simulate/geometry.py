"""Labels made of numbers: vectors, rankings and boxes."""

from typing import Any

import numpy as np

from annowidgets.errors import InputError
from annowidgets.kinds.ranking import Ranking
from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.simulate.simulator import Labels, Simulator


class VectorSimulator(Simulator):
    """Ratings of about 0 to 100; one dimension gives plain numbers. Colluders read the scale 25 too high."""

    def __init__(self, n_tasks: int, rng: np.random.Generator, dimensions: int = 2) -> None:
        super().__init__(rng)
        self.points = rng.uniform(0, 100, (n_tasks, dimensions)).round(2)
        self.truth = self._as_labels(self.points)

    @staticmethod
    def _as_labels(points: FloatArray) -> Labels:
        return (points[:, 0] if points.shape[1] == 1 else points).round(2).tolist()

    def _attempt(self, aim: FloatArray, error: FloatArray) -> Labels:
        return self._as_labels(aim + 25 * error[:, None] * self.rng.standard_normal(aim.shape))

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.points[task], error)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.points[task] + 25, error)

    def at_random(self, task: IntArray) -> Labels:
        return self._as_labels(self.rng.uniform(0, 100, self.points[task].shape))

    def constant(self, task: IntArray) -> Labels:
        return self._as_labels(np.full_like(self.points[task], 50))


class RankingSimulator(Simulator):
    """The top elements by a perceived score. Colluders mostly rank by another quality than was asked for."""

    CHUNK = 20_000

    def __init__(self, n_tasks: int, rng: np.random.Generator, n_elements: int = 50, top: int = 10) -> None:
        super().__init__(rng)
        if top > n_elements:
            raise InputError(f"top={top} needs that many elements; n_elements={n_elements}.")
        self.top, self.kind_spec = top, Ranking(n_elements)
        self.scores = rng.standard_normal((n_tasks, n_elements), dtype=np.float32)
        self.truth = self.perceive(self.scores, np.arange(n_tasks), np.zeros(n_tasks))

    def perceive(self, scores: FloatArray, task: IntArray, noise: FloatArray) -> Labels:
        """Rankings by scores drawn from a normal around the given ones, with scale `noise`."""
        rankings: list[list[int]] = []
        for start in range(0, len(task), self.CHUNK):
            rows = slice(start, start + self.CHUNK)
            aim = scores[task[rows]]
            perceived = aim + noise[rows, None] * self.rng.standard_normal(aim.shape)
            rankings += np.argsort(-perceived, axis=1)[:, : self.top].tolist()
        return rankings

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self.perceive(self.scores, task, 2 * error)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self.perceive(0.4 * self.scores + np.roll(self.scores, 1, axis=1), task, 2 * error)

    def at_random(self, task: IntArray) -> Labels:
        return self.perceive(np.zeros_like(self.scores), task, np.ones(len(task)))

    def constant(self, task: IntArray) -> Labels:
        return [list(range(self.top)) for _ in task]


class BoxSimulator(Simulator):
    """Up to four objects in a frame, drawn loosely, missed or imagined. Colluders box only the top half."""

    FRAME = np.array([640, 480, 640, 480])
    MOST = 4

    def __init__(self, n_tasks: int, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.boxes = self._scatter(n_tasks)
        self.present = self._choose_present(n_tasks)
        self.truth = self._as_labels(self.boxes, self.present)
        self.sources = {"width": self.FRAME[0], "height": self.FRAME[1]}

    def _scatter(self, count: int) -> FloatArray:
        """One place more than there can be objects: the last is for a box where there is nothing."""
        size = self.rng.uniform([50, 70], [150, 200], (count, self.MOST + 1, 2))
        corner = self.rng.random(size.shape) * (self.FRAME[:2] - size)
        return np.concatenate([corner, corner + size], axis=2).round()

    def _choose_present(self, count: int) -> FloatArray:
        return (np.arange(self.MOST + 1) <= self.rng.integers(self.MOST, size=(count, 1))).astype(float)

    def _as_labels(self, boxes: FloatArray, chance: FloatArray) -> Labels:
        drawn = self.rng.random(chance.shape) < chance
        kept = boxes[drawn].round()
        kept[:, :2] = np.clip(kept[:, :2], 0, self.FRAME[:2] - 4)
        kept[:, 2:] = np.clip(kept[:, 2:], kept[:, :2] + 4, self.FRAME[2:])
        flat, ends = kept.tolist(), np.cumsum(drawn.sum(axis=1)).tolist()
        return [sorted(flat[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def _attempt(self, boxes: FloatArray, task: IntArray, error: FloatArray) -> Labels:
        size = np.tile(boxes[..., 2:] - boxes[..., :2], 2)
        boxes += 0.2 * error[:, None, None] * size * self.rng.standard_normal(boxes.shape, dtype=np.float32)
        boxes[:, -1] = self._scatter(len(task))[:, -1]
        chance = self.present[task] * (1 - 0.3 * error[:, None])
        chance[:, -1] = 0.3 * error
        return self._as_labels(boxes, chance)

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.boxes[task], task, error)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        boxes = self.boxes[task]
        boxes[..., 3] = (boxes[..., 1] + boxes[..., 3]) / 2
        return self._attempt(boxes, task, error)

    def at_random(self, task: IntArray) -> Labels:
        return self._as_labels(self._scatter(len(task)), self._choose_present(len(task)))

    def constant(self, task: IntArray) -> Labels:
        return [[[220.0, 140.0, 420.0, 340.0]] for _ in task]

    def leaning(self, task: int, label: Any, lean: float) -> Any:
        boxes = np.reshape(label, (-1, 4))
        margin = max(lean, -0.4) * (boxes[:, 2:] - boxes[:, :2])
        return np.clip(boxes + np.hstack([-margin, margin]), 0, self.FRAME).round(1).tolist()
