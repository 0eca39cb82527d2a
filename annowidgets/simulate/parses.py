"""Trees: constituency parses of invented news sentences."""

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.simulate.news import Bracket, invent_sentence
from annowidgets.simulate.simulator import Labels, Simulator

PHRASES = ("NP", "VP", "PP", "S", "SBAR", "ADJP", "ADVP")
MISREAD = {"PP": "ADVP", "VP": "S", "SBAR": "PP"}


class TreeSimulator(Simulator):
    """A slip renames a phrase, leaves it out, or attaches its last child too high.

    Colluders have learnt other names for three of the phrases.
    """

    SHORTEST = 10

    def __init__(self, n_tasks: int, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.brackets: list[list[Bracket]] = []
        self.leaves: list[list[str]] = []
        self.sources = {"text": []}
        while len(self.leaves) < n_tasks:
            sentence = invent_sentence(self.pick)
            if len(sentence.tokens) >= self.SHORTEST:
                self.brackets.append(sentence.brackets)
                self.leaves.append(list(map("({} {})".format, sentence.pos, sentence.tokens)))
                self.sources["text"].append(sentence.text)
        self.truth = [self.write(task, brackets) for task, brackets in enumerate(self.brackets)]

    def write(self, task: int, brackets: list[Bracket]) -> str:
        pieces = self.leaves[task].copy()
        for label, start, end, _ in reversed(brackets):
            pieces[start] = f"({label} {pieces[start]}"
            pieces[end - 1] += ")"
        return " ".join(pieces)

    def perturb(self, brackets: list[Bracket], rate: float) -> list[Bracket]:
        """Damages each phrase below the root with this probability."""
        chance, kept = self.chance, brackets[:1]
        for bracket in brackets[1:]:
            draw = chance()
            if draw >= rate:
                kept.append(bracket)
                continue
            label, start, end, last_child = bracket
            if draw < 0.4 * rate:
                kept.append((self.pick(PHRASES), start, end, last_child))
            elif draw < 0.75 * rate and last_child > start:
                kept.append((label, start, last_child, start))
        return kept

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return [
            self.write(code, self.perturb(self.brackets[code], level))
            for code, level in zip(task.tolist(), error.tolist(), strict=True)
        ]

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        labels = []
        for code, level in zip(task.tolist(), error.tolist(), strict=True):
            aim = [
                (MISREAD.get(name, name), start, end, cut) for name, start, end, cut in self.brackets[code]
            ]
            labels.append(self.write(code, self.perturb(aim, level)))
        return labels

    def _split_at_random(self, start: int, end: int) -> list[Bracket]:
        if end - start < 2:
            return []
        cut = start + 1 + int(self.chance() * (end - start - 1))
        below = self._split_at_random(start, cut) + self._split_at_random(cut, end)
        return [(self.pick(PHRASES), start, end, cut), *below]

    def at_random(self, task: IntArray) -> Labels:
        return [self.write(code, self._split_at_random(0, len(self.leaves[code]))) for code in task.tolist()]

    def constant(self, task: IntArray) -> Labels:
        return [self.write(code, self.brackets[code][:1]) for code in task.tolist()]
