"""What each correction of the class models gains: the default fit, and the same with that one switched off.

Each figure is a mean over a group of sets. "Real" is the eight class sets and `zencrowd`. A thinned copy
keeps so many random labels a task. Each simulated group has four seeds, and the wrong majority ten.
Calibration error is that of the top class in 10 equal bins, over tokens for tags. Log loss is minus the log
of the true class's probability. Skill error is the mean distance of a worker's skill from their accuracy by
gold in the whole set. Where gold is given, the other tasks are scored.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import annowidgets as aw
from annowidgets.analysis.cluster_quality import pair_f1
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.core.gold_trust import GoldTrustRule
from benchmarks.clustering import load_ner
from benchmarks.measure import Figure
from benchmarks.shared import CLASS_SETS, load_gold, load_table, load_yardstick


class Case(NamedTuple):
    data: aw.Annotations
    truth: pd.Series
    given: Any = None
    whole: aw.Annotations | None = None
    """The set that this one was thinned from."""


def real() -> list[Case]:
    names = *CLASS_SETS, "zencrowd"
    return [Case(aw.Annotations(load_table(name)), pd.Series(load_gold(name))) for name in names]


def thinned(group: str, *sizes: int) -> list[Case]:
    """Each task keeps a number of labels drawn from `sizes`."""
    copies = []
    for data, truth, *_ in cases(group):
        frame = data.frame.sample(frac=1, random_state=0)
        size = np.random.default_rng(0).choice(sizes, len(frame))[frame["task"].factorize()[0]]
        kept = frame[frame.groupby("task").cumcount() < size]
        copies.append(Case(aw.Annotations(kept, data.kind_spec, data.tasks), truth, whole=data))
    return copies


def with_gold(group: str, share: float) -> list[Case]:
    draws = [(case, case.truth.sample(frac=share, random_state=0)) for case in cases(group)]
    return [
        Case(case.data, case.truth.drop(given.index), aw.KnownGold(given, "spot_check"))
        for case, given in draws
    ]


def simulated(*arguments: Any, n_seeds: int = 4, **options: Any) -> list[Case]:
    crowds = [aw.simulate.crowd(*arguments, random_state=seed, **options) for seed in range(n_seeds)]
    return [Case(crowd.data, crowd.truth) for crowd in crowds]


def with_random_features(group: str) -> list[Case]:
    copies = []
    for data, truth, *_ in cases(group):
        noise = np.random.default_rng(0).random((len(data.coded.tasks), 20))
        tasks = pd.DataFrame(noise).add_prefix("x").assign(task=data.coded.tasks)
        copies.append(Case(aw.Annotations(data.frame, tasks=tasks), truth))
    return copies


def many_classes(habitual: float, n_voters: int = 4) -> list[Case]:
    """100 classes. This share of the wrong labels is one default class, and the rest are random."""
    crowds = []
    for rng in np.random.default_rng(0).spawn(4):
        truth, task = rng.integers(100, size=2000), np.repeat(np.arange(2000), n_voters)
        worker = rng.random((2000, 100)).argsort()[:, :n_voters].ravel()
        wrong = rng.integers(100, size=len(task)) * (rng.random(len(task)) >= habitual)
        label = np.where(rng.random(len(task)) < rng.uniform(0.3, 0.9, 100)[worker], truth[task], wrong)
        frame = pd.DataFrame({"task": task, "worker": worker, "label": label})
        crowds.append(Case(aw.Annotations(frame, "category"), pd.Series(truth)))
    return crowds


GROUPS: dict[str, Callable[[], list[Case]]] = {
    "real": real,
    "thinned to 3": partial(thinned, "real", 3),
    "thinned to 1–3": partial(thinned, "real", 1, 2, 3),
    "real, 10% gold": partial(with_gold, "real", 0.1),
    "real, random features": partial(with_random_features, "real"),
    "simulated": partial(simulated, "category", 1000, 20, 3, skill=0.6, spammers=0.1, blind_spots=0.2),
    "simulated, few workers": partial(simulated, "category", 3000, 6, 3, skill=0.6, blind_spots=0.5),
    "simulated wrong majority, 10 marks": partial(with_gold, "colluding", 0.025),
    "colluding": partial(simulated, "category", 400, 20, 7, n_seeds=10, skill=0.85, colluders=0.6),
    "simulated wrong majority of taggers, 10 marks": partial(with_gold, "colluding taggers", 0.05),
    "colluding taggers": partial(simulated, "tags", 200, 20, 7, n_seeds=10, skill=0.85, colluders=0.6),
    "simulated, 100 classes": partial(many_classes, 0.0),
    "simulated, 100 classes and a default": partial(many_classes, 0.5),
    "simulated, 20 labels a task": partial(many_classes, 0.0, 20),
    "`ner_val`": lambda: [Case(load_ner(), pd.Series(load_gold("ner_val")))],
    "`ner_val` thinned to 2": partial(thinned, "`ner_val`", 2),
    "`ner_val`, 10% gold": partial(with_gold, "`ner_val`", 0.1),
    "simulated tags": partial(simulated, "tags", 400, 10, 3, skill=0.6, blind_spots=0.3),
}


@cache
def cases(group: str) -> list[Case]:
    return GROUPS[group]()


def accuracy(model: Any, case: Case) -> float:
    return float((model.labels_[case.truth.index] == case.truth).mean())


def entity_f1(model: Any, case: Case) -> float:
    return load_yardstick().entity_f1(model.labels_.to_dict(), case.truth.to_dict())


def _by_item(model: Any, case: Case) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of the tasks or tokens that have a truth, and which column is true."""
    probas = model.probas_.loc[case.truth.index]
    return probas.to_numpy(), probas.columns.to_numpy() == case.truth.explode().to_numpy()[:, None]


def calibration_error(model: Any, case: Case) -> float:
    probas, is_true = _by_item(model, case)
    confidence, right = probas.max(axis=1), is_true[np.arange(len(probas)), probas.argmax(axis=1)]
    if isinstance(model, aw.MajorityVote):
        confidence = model.tasks_["confidence"][case.truth.index].to_numpy()
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def log_loss(model: Any, case: Case) -> float:
    probas, is_true = _by_item(model, case)
    return float(-np.log(probas[is_true]).mean())


def skill_error(model: Any, case: Case) -> float:
    frame = (case.whole or case.data).frame
    frame = frame[frame["task"].isin(case.truth.index)]
    right = (frame["label"] == frame["task"].map(case.truth)).groupby(frame["worker"]).mean()
    return float((model.skills_ - right).abs().mean())


def mistake_pair_f1(model: Any, case: Case) -> float:
    return float(pair_f1(model, case.truth, n_trials=40)["mistakes"].mean())


MEASURES = {
    "accuracy": accuracy,
    "entity F1": entity_f1,
    "calibration error": calibration_error,
    "log loss": log_loss,
    "skill error": skill_error,
    "pair F1 over wrong labels": mistake_pair_f1,
}
CLASSES = "real", "thinned to 3", "thinned to 1–3", "simulated"
MANY = "simulated, 100 classes", "simulated, 100 classes and a default"
TAGS = "`ner_val`", "`ner_val` thinned to 2", "simulated tags"
FEATURES = "simulated", "real, random features"
GOLD = "real, 10% gold", "simulated wrong majority, 10 marks"
WRONG_TAGS = "simulated wrong majority of taggers, 10 marks"
PLAIN, CLUSTERING = aw.DawidSkene(), aw.ClusteringDawidSkene()
BINARY = aw.ClusteringDawidSkene(binary=True)
# A title, the values that switch it off, the model, the measure and the groups.
ABLATIONS: list[tuple[str, dict[str, Any], Any, str, tuple[str, ...]]] = [
    ("Prior on confusions", {"prior_labels": 1e-6}, PLAIN, "accuracy", CLASSES),
    ("The worker's own accuracy in that prior", {"accuracy_prior": 1e9}, PLAIN, "accuracy", CLASSES),
    ("Prior on skills", {"accuracy_prior": 1e-6}, PLAIN, "skill error", CLASSES),
    ("Lone workers decide", {"lone_workers_decide": False}, PLAIN, "accuracy", ("thinned to 1–3",)),
    ("Tempering, by the base correlation", {"base_correlation": 0}, PLAIN, "log loss", CLASSES),
    ("Tempering, by the correlation seen", {"correlation_factor": 0}, PLAIN, "log loss", CLASSES),
    ("Error rates by class in it", {"class_rates_per_vote": 0}, PLAIN, "calibration error", CLASSES),
    ("Mixing with chance, for few voters", {"uninformative": (0, 0.15, 0.8)}, PLAIN, "log loss", CLASSES),
    ("Mixing with chance, for dissent", {"uninformative": (0.15, 0, 0.8)}, PLAIN, "log loss", CLASSES),
    ("Mixing with chance, for correlation", {"uninformative": (0.15, 0.15, 0)}, PLAIN, "log loss", CLASSES),
    ("The vote's random vote", {"blind_votes": 0}, aw.MajorityVote(), "calibration error", CLASSES),
    ("Gold trust", {"gold_trust": GoldTrustRule(wins_needed=np.inf)}, PLAIN, "accuracy", (*GOLD, WRONG_TAGS)),
    ("Shrinking the records more", {"gold_trust": GoldTrustRule()}, PLAIN, "accuracy", (GOLD[1], WRONG_TAGS)),
    ("One accuracy for many classes", {"most_full_classes": np.inf}, PLAIN, "accuracy", MANY),
    ("The crowd's confusions of many classes", {"confusion_smoothing": 1e9}, PLAIN, "accuracy", MANY),
    (
        "Shortlist of eight classes",
        {"n_candidates": 100},
        PLAIN,
        "accuracy",
        ("simulated, 20 labels a task",),
    ),
    ("Taggers' prior, like the crowd", {"tag_prior_labels": (0, 7, 2)}, CLUSTERING, "entity F1", TAGS),
    ("Taggers' prior, right labels", {"tag_prior_labels": (3, 0, 2)}, CLUSTERING, "entity F1", TAGS),
    ("Taggers' prior, even labels", {"tag_prior_labels": (3, 7, 0)}, CLUSTERING, "entity F1", TAGS),
    ("Taggers' context", {"tag_context": False}, CLUSTERING, "entity F1", TAGS),
    ("Taggers' correlation", {"tagger_correlation": 0}, CLUSTERING, "entity F1", TAGS),
    ("Tag temperature", {"tag_temperature": 1}, CLUSTERING, "log loss", TAGS),
    ("Features of tasks", {"feature_scales": ()}, CLUSTERING, "accuracy", FEATURES),
    ("Scaling features", {"least_gain": -np.inf, "feature_scales": (1,)}, CLUSTERING, "accuracy", FEATURES),
    ("Features of tokens", {"feature_scales": ()}, CLUSTERING, "entity F1", TAGS),
    ("A word's tags elsewhere", {"word_scales": ()}, CLUSTERING, "entity F1", TAGS),
    ("Gold's weight among them", {"gold_word_weight": 1}, CLUSTERING, "entity F1", ("`ner_val`, 10% gold",)),
    ("Coupling", {"coupling": 0}, CLUSTERING, "entity F1", TAGS),
    ("Coupling", {"coupling": 0}, CLUSTERING, "log loss", ("simulated, few workers",)),
    ("Coupling", {"coupling": 0}, BINARY, "pair F1 over wrong labels", ("`ner_val`",)),
]


@cache
def fitted(model: Any, group: str, corrections: ClassCorrections) -> list[Any]:
    estimator = type(type(model).__name__, (type(model),), {"_corrections": corrections})
    return [estimator(**model.get_params()).fit(case.data, case.given) for case in cases(group)]


def score(model: Any, measure: str, group: str, **changes: Any) -> float:
    fits = fitted(model, group, replace(ClassCorrections(), **changes))
    return float(np.mean(list(map(MEASURES[measure], fits, cases(group)))))


def run() -> Iterator[Figure]:
    for title, changes, model, measure, groups in ABLATIONS:
        scored = partial(score, model, measure)
        figures = [f"{group}: {scored(group):.3f} / {scored(group, **changes):.3f}" for group in groups]
        yield Figure(f"{title}: {measure}, with / without", "; ".join(figures))
