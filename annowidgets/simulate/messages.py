"""Classes and sets: customers' messages, to be routed by topic."""

import numpy as np

from annowidgets.data.coded import object_array
from annowidgets.errors import InputError
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray
from annowidgets.simulate.simulator import MISS_RATE, Labels, Simulator

TOPICS = {
    "billing": ("I was charged twice for the {}.", "The invoice for the {} shows the wrong total."),
    "delivery": ("My {} still has not arrived.", "The courier left the {} at the wrong address."),
    "returns": ("I would like to send the {} back.", "Can I swap the {} for a larger one?"),
    "account": ("I cannot log in to order the {}.", "My password stopped working after I bought the {}."),
    "damage": ("The {} came with a crack in it.", "The {} fell apart on the second day."),
    "stock": ("When will the {} be available again?", "Do you still sell the {} in green?"),
    "advice": ("How do I clean the {}?", "Is the {} safe for children?"),
    "praise": ("The {} is the best I have owned.", "Everyone admires my new {}."),
}
PRODUCTS = ("kettle", "lamp", "backpack", "tent", "desk", "blender", "helmet", "teapot", "stool", "clock")
CALM = ("", "Hello. ", "Good morning. ", "Sorry to bother you. ", "A quick note. ")
ANGRY = ("This is my third message! ", "Does anyone read these? ", "I am tired of waiting! ")


class _MessageSimulator(Simulator):
    def __init__(self, n_tasks: int, rng: np.random.Generator, n_classes: int) -> None:
        super().__init__(rng)
        if n_classes < 2:
            raise InputError(f"n_classes must be at least 2, not {n_classes}.")
        numbered = [f"topic {number + 1}" for number in range(len(TOPICS), n_classes)]
        self.classes = object_array([*TOPICS, *numbered][:n_classes])
        self.sources = {
            "angry": rng.random(n_tasks) < 0.25,
            "channel": object_array(["email", "chat", "letter"])[rng.choice(3, n_tasks, p=[0.5, 0.3, 0.2])],
            "has_photo": rng.random(n_tasks) < 0.3,
            "customer_years": rng.integers(0, 12, n_tasks),
        }

    def _sentence(self, topic: str) -> str:
        return self.pick(TOPICS.get(topic) or (f"A question on {topic} and the {{}}.",))

    def _messages(self, bodies: list[str]) -> list[str]:
        return [
            self.pick(ANGRY if angry else CALM) + body.replace("{}", self.pick(PRODUCTS))
            for body, angry in zip(bodies, self.sources["angry"].tolist(), strict=True)
        ]


class CategorySimulator(_MessageSimulator):
    """A careless worker guesses. Colluders have the first two classes the wrong way round."""

    blind_spots = ("misreads angry messages", "misreads messages with a photo", "misreads chats")

    def __init__(self, n_tasks: int, rng: np.random.Generator, n_classes: int = 3) -> None:
        super().__init__(n_tasks, rng, n_classes)
        self.codes = rng.integers(n_classes, size=n_tasks)
        self.swapped = np.array([1, 0, *range(2, n_classes)])
        self.truth = self.classes[self.codes]
        self.sources = {"text": self._messages(list(map(self._sentence, self.truth))), **self.sources}

    def _attempt(self, aim: IntArray, error: FloatArray) -> Labels:
        guesses = self.rng.integers(len(self.classes), size=len(aim))
        return self.classes[np.where(self.rng.random(len(aim)) < error, guesses, aim)]

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.codes[task], error)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.swapped[self.codes[task]], error)

    def blind(self, task: IntArray, error: FloatArray, spot: int) -> Labels:
        exposed = (self.sources["angry"], self.sources["has_photo"], self.sources["channel"] == "chat")[spot]
        misread = exposed[task] & (self.rng.random(len(task)) < MISS_RATE)
        return self._attempt((self.codes[task] + misread) % len(self.classes), error)

    def at_random(self, task: IntArray) -> Labels:
        return self._attempt(task, np.ones(len(task)))

    def constant(self, task: IntArray) -> Labels:
        return [self.classes[0]] * len(task)


class SetSimulator(_MessageSimulator):
    """A message has one topic or several. Colluders tick the box below the one that they mean."""

    def __init__(self, n_tasks: int, rng: np.random.Generator, n_classes: int = 8) -> None:
        super().__init__(n_tasks, rng, n_classes)
        self.classes.sort()
        self.rate = 1 / n_classes
        self.ticked = rng.random((n_tasks, n_classes)) < self.rate
        self.ticked[np.arange(n_tasks), rng.integers(n_classes, size=n_tasks)] = True
        self.truth = self._as_lists(self.ticked)
        bodies = [" ".join(map(self._sentence, topics)) for topics in self.truth]
        self.sources = {"text": self._messages(bodies), **self.sources}

    def _as_lists(self, ticked: BoolArray) -> list[list[str]]:
        names = self.classes[np.nonzero(ticked)[1]].tolist()
        ends = np.cumsum(ticked.sum(axis=1)).tolist()
        return [names[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _attempt(self, aim: BoolArray, error: FloatArray) -> Labels:
        draws = self.rng.random((2, *aim.shape), dtype=np.float32)
        return self._as_lists(np.where(draws[0] < error[:, None], draws[1] < 2 * self.rate, aim))

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(self.ticked[task], error)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(np.roll(self.ticked[task], 1, axis=1), error)

    def at_random(self, task: IntArray) -> Labels:
        return self.honest(task, np.ones(len(task)))

    def constant(self, task: IntArray) -> Labels:
        return [[self.classes[0]] for _ in task]
