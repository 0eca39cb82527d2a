"""The paper's sense-making quiz: given a view of a worker, which of two items did they get wrong?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annowidgets.cards.deck import Cards
from annowidgets.cards.ledger import Ledger
from annowidgets.cards.records import Cluster, Example
from annowidgets.data.gold import match_gold
from annowidgets.errors import InputError
from annowidgets.estimators.base import Estimator
from annowidgets.estimators.settings import check_count, random_generator
from annowidgets.models.classes.votes import NO_GOLD
from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray

N_LISTED, N_CLUSTERS = 12, 3
_MOST_CANDIDATES = 100


@dataclass(frozen=True)
class Question:
    first: Example
    second: Example
    wrong: int
    """0 if the worker got the first wrong, 1 if the second."""


@dataclass(frozen=True)
class WorkerQuiz:
    """Both views of one worker, and questions on words that neither shows."""

    worker: Any
    listed_correct: tuple[Example, ...]
    listed_wrong: tuple[Example, ...]
    clusters_correct: tuple[Cluster, ...]
    clusters_wrong: tuple[Cluster, ...]
    questions: tuple[Question, ...]


def make_quiz(
    model: Estimator,
    truth: Any = None,
    n_workers: int = 8,
    n_questions: int = 5,
    random_state: int | None = 0,
    easiest: bool = True,
) -> list[WorkerQuiz]:
    """As in the paper, the workers and questions are those that a logistic regression finds easiest.

    The views come from the model alone. The questions are judged by `truth` (by task) where it is given,
    else by the model's answers. `easiest=False` draws workers and questions at random.
    """
    check_count("n_workers", n_workers)
    check_count("n_questions", n_questions)
    cards, rng = Cards(model), random_generator(random_state)
    ledger, votes = cards.ledger, cards.ledger.votes
    if not ledger.features.names:
        raise InputError(f"The quiz needs features. {ledger.features.notes[0]}")
    true = ledger.items.encode(ledger.data, match_gold(ledger.data, truth).labels)[0]
    judged = np.where(true == NO_GOLD, ledger.best, true)[votes.item]
    wrong = judged != votes.label
    # Words that are rightly left unmarked would make every question trivial.
    askable = (judged > 0) | wrong | (not ledger.items.are_tokens)
    listable = (votes.label > 0) | ledger.wrong | (not ledger.items.are_tokens)

    n_fewer = np.minimum(votes.per_worker(askable & wrong), votes.per_worker(askable & ~wrong))
    candidates = []
    for worker in np.argsort(-n_fewer, kind="stable")[:_MOST_CANDIDATES].tolist():
        rows = ledger.rows_of(worker)
        rows = rows[askable[rows]]
        if n_fewer[worker] >= N_LISTED + min(n_questions, 5):
            ease, risk = (
                _regress(ledger, rows, wrong[rows]) if easiest else (rng.random(), rng.random(len(rows)))
            )
            candidates.append((ease, worker, rows[np.argsort(risk, kind="stable")]))

    quizzes = []
    for _, worker, by_risk in sorted(candidates, key=lambda candidate: -candidate[0]):
        if quiz := _quiz(cards, worker, listable, by_risk, wrong, n_questions, rng):
            quizzes.append(quiz)
        if len(quizzes) == n_workers:
            break
    if not quizzes:
        raise InputError("No worker has enough different right and wrong labels for a quiz. Use more data.")
    return quizzes


def _regress(ledger: Ledger, rows: IntArray, wrong: BoolArray) -> tuple[float, FloatArray]:
    """The held-out accuracy (balanced) of predicting this worker's mistakes, and each label's risk."""
    from sklearn.linear_model import LogisticRegression

    features, half = ledger.features.table[ledger.pattern(rows)], np.zeros(len(rows), dtype=bool)
    half[np.flatnonzero(wrong)[::2]] = half[np.flatnonzero(~wrong)[::2]] = True
    risk = np.empty(len(rows))
    for train in (half, ~half):
        regression = LogisticRegression(class_weight="balanced", max_iter=500).fit(
            features[train], wrong[train]
        )
        risk[~train] = regression.decision_function(features[~train])
    return float((risk[wrong] > 0).mean() + (risk[~wrong] <= 0).mean()) / 2, risk


def _quiz(
    cards: Cards,
    worker: int,
    listable: BoolArray,
    by_risk: IntArray,
    wrong: BoolArray,
    n_questions: int,
    rng: np.random.Generator,
) -> WorkerQuiz | None:
    ledger = cards.ledger
    card, rows = cards.card(cards.summaries[worker].worker), rng.permutation(ledger.rows_of(worker))
    rows = rows[listable[rows]]
    listed = [
        tuple(map(ledger.example, rows[ledger.wrong[rows] == side][:N_LISTED])) for side in (False, True)
    ]
    correct = tuple(cluster for cluster in card.correct if listable[cluster.examples[0].id])[:N_CLUSTERS]
    mistakes = card.mistakes[:N_CLUSTERS]

    seen = {example.word.casefold() for example in (*listed[0], *listed[1])}
    for cluster in (*correct, *mistakes):
        seen.update(example.word.casefold() for example in cluster.examples)
        seen.update(cluster.headline.casefold().partition("; ")[2].removesuffix("…").split(", "))
    # A word that the worker got both right and wrong would make a question without an answer.
    words = np.array([ledger.word(row).casefold() for row in by_risk], dtype=object)
    missed, found = words[wrong[by_risk]], words[~wrong[by_risk]]
    seen |= set(missed) & set(found)

    def fresh(rows: IntArray, words: Any) -> list[int]:
        first = {word: row for row, word in zip(rows[::-1].tolist(), words[::-1], strict=True)}
        return [first[word] for word in dict.fromkeys(words) if word not in seen][:n_questions]

    pairs = zip(
        fresh(by_risk[wrong[by_risk]][::-1], missed[::-1]),
        fresh(by_risk[~wrong[by_risk]], found),
        strict=False,
    )
    questions = []
    for pair in pairs:
        side = int(rng.integers(2))
        questions.append(Question(ledger.example(pair[side]), ledger.example(pair[1 - side]), side))
    if len(questions) < min(n_questions, 5) or not (all(listed) and correct and mistakes):
        return None
    return WorkerQuiz(card.summary.worker, listed[0], listed[1], correct, mistakes, tuple(questions))
