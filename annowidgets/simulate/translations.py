"""Text: translations of Spanish sentences, phrase by phrase."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.simulate.phrasebook import MONTHS, STORIES, TIMES, Phrase
from annowidgets.simulate.simulator import Labels, Simulator

SPANISH, RIGHT, WORD_FOR_WORD = 0, 1, -1


def _sentence(phrases: list[str]) -> str:
    text = " ".join(phrases)
    return f"{text[0].upper()}{text[1:]}."


class TextSimulator(Simulator):
    """Careless workers translate loosely, mistype and drop words. Colluders go word for word."""

    def __init__(self, n_tasks: int, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.plans = [self._plan() for _ in range(n_tasks)]
        self.truth = [_sentence([phrase[RIGHT] for phrase in plan]) for plan in self.plans]
        self.sources = {"text": [_sentence([phrase[SPANISH] for phrase in plan]) for plan in self.plans]}

    def _plan(self) -> list[Phrase]:
        who, what, why = map(self.pick, self.pick(STORIES))
        when = self.pick(TIMES) if self.chance() < 0.7 else self._date()
        return self.pick(([when, who, what, why], [who, what, when, why], [when, who, what, why]))

    def _date(self) -> Phrase:
        day, (mes, month) = 1 + int(self.chance() * 28), self.pick(MONTHS)
        loose = (f"on {month} {day}", f"in {month}", f"by {day} {month}")
        return (f"el {day} de {mes}", f"on {day} {month}", *loose, f"the {day} of {month}")

    def _slip(self, phrase: str) -> str:
        """Drops a word, swaps two letters or drops one."""
        words = phrase.split()
        at = int(self.chance() * len(words))
        word = words[at]
        if len(word) > 3:
            cut = 1 + int(self.chance() * (len(word) - 2))
            words[at] = word[:cut] + word[cut + 1] + word[cut] * (self.chance() < 0.5) + word[cut + 2 :]
        elif len(words) > 1:
            del words[at]
        return " ".join(words)

    def _attempt(self, task: IntArray, error: FloatArray, aim: int) -> Labels:
        chance, labels = self.chance, []
        for code, level in zip(task.tolist(), error.tolist(), strict=True):
            loose, slip, phrases = level**0.7, 0.5 * level, []
            for phrase in self.plans[code]:
                # The better the worker, the nearer the front of the list their second choice is.
                text = phrase[2 + int(chance() * (2.5 + 1.5 * level))] if chance() < loose else phrase[aim]
                phrases.append(self._slip(text) if chance() < slip else text)
            labels.append(_sentence(phrases))
        return labels

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(task, error, RIGHT)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(task, error, WORD_FOR_WORD)

    def at_random(self, task: IntArray) -> Labels:
        return [_sentence([self.pick(phrase[RIGHT:]) for phrase in self._plan()]) for _ in task]

    def constant(self, task: IntArray) -> Labels:
        return ["No translation is available."] * len(task)
