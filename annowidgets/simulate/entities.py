"""Tags and spans: the named entities of invented news sentences."""

from abc import abstractmethod
from itertools import accumulate
from math import floor
from typing import Any

import numpy as np

from annowidgets.models.core.arrays import FloatArray, IntArray
from annowidgets.simulate.news import ENTITY_TYPES, Entity, invent_sentence
from annowidgets.simulate.simulator import MISS_RATE, Labels, Simulator

CLASSES = tuple(ENTITY_TYPES)
TYPES = ("LOC", "MISC", "ORG", "PER")
BEGIN, INSIDE = ({name: f"{prefix}-{name}" for name in TYPES} for prefix in "BI")
MISREAD = ENTITY_TYPES | {"nationalities": "LOC", "acronyms": "MISC", "organisations": "MISC"}


class _EntitySimulator(Simulator):
    """Honest slips fall on every class of word alike: a miss, a wrong type or edge, a stray mark.

    Colluders take nationalities for places, and file organisations under MISC.
    """

    blind_spots = tuple(f"misses {name}" for name in CLASSES)

    def __init__(self, n_tasks: int, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.sentences = [invent_sentence(self.pick) for _ in range(n_tasks)]
        self.sources = {
            "text": [sentence.text for sentence in self.sentences],
            "tokens": [sentence.tokens for sentence in self.sentences],
            "pos": [sentence.pos for sentence in self.sentences],
        }
        self.truth = self.honest(np.arange(n_tasks), np.zeros(n_tasks))

    @abstractmethod
    def _as_label(self, task: int, marks: list[Entity]) -> Any:
        """The label for token ranges that do not overlap, each with its type."""

    def _attempt(self, task: IntArray, error: FloatArray, types: dict[str, str], unseen: str = "") -> Labels:
        chance, labels = self.chance, []
        for code, level in zip(task.tolist(), error.tolist(), strict=True):
            sentence, marks = self.sentences[code], []
            for start, end, word_class in sentence.entities:
                if word_class == unseen and chance() < MISS_RATE:
                    continue
                draw = chance()
                if draw >= level:
                    marks.append((start, end, types[word_class]))
                elif draw < 0.35 * level:
                    marks.append((start, end, self.pick(TYPES)))
                elif draw < 0.55 * level and end - start > 1:
                    marks.append((start + 1, end, types[word_class]))
            if chance() < 0.6 * level:
                self._add_stray(marks, len(sentence.tokens))
            labels.append(self._as_label(code, marks))
        return labels

    def _add_stray(self, marks: list[Entity], n_tokens: int) -> None:
        at = int(self.chance() * (n_tokens - 1))
        if not any(start <= at < end for start, end, _ in marks):
            marks.append((at, at + 1, self.pick(TYPES)))

    def honest(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(task, error, ENTITY_TYPES)

    def misled(self, task: IntArray, error: FloatArray) -> Labels:
        return self._attempt(task, error, MISREAD)

    def blind(self, task: IntArray, error: FloatArray, spot: int) -> Labels:
        return self._attempt(task, error, ENTITY_TYPES, CLASSES[spot])

    def at_random(self, task: IntArray) -> Labels:
        labels = []
        for code in task.tolist():
            marks: list[Entity] = []
            for _ in range(3):
                self._add_stray(marks, len(self.sentences[code].tokens))
            labels.append(self._as_label(code, marks))
        return labels

    def constant(self, task: IntArray) -> Labels:
        return [self._as_label(code, []) for code in task.tolist()]


class TagSimulator(_EntitySimulator):
    def _as_label(self, task: int, marks: list[Entity]) -> Any:
        tags = ["O"] * len(self.sentences[task].tokens)
        for start, end, name in marks:
            tags[start:end] = [BEGIN[name]] + [INSIDE[name]] * (end - start - 1)
        return tags


class SpanSimulator(_EntitySimulator):
    def __init__(self, n_tasks: int, rng: np.random.Generator) -> None:
        self._ends: dict[int, list[int]] = {}
        super().__init__(n_tasks, rng)

    def _as_label(self, task: int, marks: list[Entity]) -> Any:
        tokens = self.sentences[task].tokens
        if task not in self._ends:
            widths = (len(token) + (token not in ",.") for token in tokens)
            self._ends[task] = list(accumulate(widths, initial=-1))[1:]
        ends = self._ends[task]
        return [[ends[start] - len(tokens[start]), ends[end - 1], name] for start, end, name in sorted(marks)]

    def leaning(self, task: int, label: Any, lean: float) -> Any:
        ends = self._ends[task]
        starts = [end - len(token) for end, token in zip(ends, self.sentences[task].tokens, strict=True)]
        marks, firsts = [], [*(starts.index(span[0]) for span in label), len(ends)]
        for (_, end, name), first, following in zip(label, firsts, firsts[1:], strict=False):
            stop = ends.index(end) + 1 + floor(lean + self.chance())
            marks.append((first, min(max(stop, first + 1), following), name))
        return self._as_label(task, marks)
