"""The one EM loop behind DawidSkene and ClusteringDawidSkene, for classes and for tags."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes import feature_evidence
from annowidgets.models.classes.categories import Clustering
from annowidgets.models.classes.chains import Chains
from annowidgets.models.classes.coupling import ClusterState, Coupling, is_worth_coupling
from annowidgets.models.classes.dawid_skene import (
    evidence,
    has_converged,
    parameters_from,
    prior_counts,
    rule_out,
    sums_of,
)
from annowidgets.models.classes.tag_prior import TagPrior, TagWeights
from annowidgets.models.classes.votes import NO_GOLD, Votes, settled, softmax
from annowidgets.models.core.arrays import FloatArray, IntArray

TAGGER_CORRELATION = 0.1
"""Taggers overlook the same words, so against the features n of them count as n / (1 + 0.1 (n − 1))."""
# Imaginary labels in each row of a tagger's confusion matrix. Without the right ones, EM finds uses
# for a rare tag that have nothing to do with its name.
_TAGS_LIKE_CROWD, _TAGS_RIGHT, _TAGS_ANY = 3.0, 7.0, 2.0
_MOST_CONFUSION_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Sequences:
    """What tags have that classes lack."""

    chains: Chains
    context: IntArray
    """By label: the entity type that this worker gave the token before, or 0."""
    word: IntArray | None
    """By item."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """The features and settings of the clustering model."""

    kinds: IntArray
    pattern: IntArray
    patterns: csr_array
    how: Clustering
    as_printed: bool = False
    gibbs: bool = False


@dataclass(frozen=True, eq=False)
class Problem:
    votes: Votes
    gold: IntArray
    start: FloatArray
    """Items × classes, from a vote."""
    sequences: Sequences | None = None
    clusters: Clusters | None = None
    history: FloatArray | None = None
    """Labels from earlier work, [true, given, worker], added to the prior."""
    first_confusions: FloatArray | None = None
    """Stands in for the first M-step."""


@dataclass(frozen=True, eq=False)
class State:
    probability: FloatArray
    objectives: tuple[float, ...] = ()
    """The log posterior for each label, after each iteration."""
    tag_weights: TagWeights | None = None
    clusters: ClusterState | None = None


def iterate(problem: Problem, n_iter: int, tol: float, warm: State | None = None) -> Iterator[State]:
    """Yields the state after each iteration. `warm` is the last state of a fit with other gold."""
    gold, clusters = problem.gold, problem.clusters
    votes, prior = _raters(problem)
    tags, offset, coupling = _use_features(problem, votes, prior, warm)
    if tags and tags.pattern is not None:
        discount = 1 + TAGGER_CORRELATION * np.maximum(problem.votes.n_voters - 1, 0)
        votes = replace(votes, weight=votes.weight / discount[votes.item])

    probability = problem.start if warm is None else settled(warm.probability.copy(order="K"), gold)
    weights = tags.start(probability, warm.tag_weights if warm else None) if tags else None
    if coupling:
        mixtures = warm.clusters.mixtures if warm and warm.clusters else coupling.first_mixtures()
        counts = coupling.counts(mixtures, probability)
        rng = np.random.default_rng(coupling.how.seed)

    objectives: list[float] = []
    total_weight = float(problem.votes.n_voters.sum())
    while len(objectives) < n_iter and not has_converged(objectives, tol):
        sums = sums_of(votes, probability)
        if problem.first_confusions is not None and not objectives:
            parameters = parameters_from(replace(sums, confusions=problem.first_confusions), prior * 1e-9)
        else:
            parameters = parameters_from(sums, prior)
        scores, objective = evidence(votes, parameters)
        objective += parameters.log_prior
        if offset is not None:
            scores += offset
        if not tags:
            scores += parameters.log_classes
        rule_out(scores, gold)

        sampled = None
        if coupling and clusters:
            fitted = coupling.members.maximise(counts, mixtures.alive)
            from_clusters, responsibility, rest = coupling.evidence(fitted)
            if clusters.gibbs:
                # Sharp clusters pin the sampler to its first classes, so those are drawn with z summed out.
                sampled = coupling.sample(fitted, scores, softmax(scores + from_clusters)[0], rng)
            mixtures = replace(mixtures, responsibility=responsibility)
            scores += from_clusters
            objective += rest

        if tags and weights:
            probability, weights, rest = tags.posterior(tags.refit(weights, probability), scores)
            objective += rest - parameters.log_classes.sum()
        else:
            probability, log_totals = softmax(scores)
            objective += log_totals.sum()
        if coupling:
            probability, counts = sampled or (probability, coupling.counts(mixtures, probability))

        objectives.append(float(objective) / total_weight)
        yield State(probability, tuple(objectives), weights, coupling.state(mixtures) if coupling else None)


def _raters(problem: Problem) -> tuple[Votes, FloatArray]:
    """Who has a confusion matrix, and its prior. A tagger has one for each type that they may be inside."""
    votes, sequences = problem.votes, problem.sequences
    if sequences is None:
        prior = prior_counts(sums_of(votes, problem.start))
        return votes, prior if problem.history is None else prior + problem.history
    n_classes, n_contexts = votes.n_classes, int(sequences.context.max()) + 1
    if n_contexts * votes.n_workers * n_classes**2 > _MOST_CONFUSION_CELLS:
        n_contexts = 1
    raters = replace(
        votes,
        worker=votes.worker + votes.n_workers * sequences.context * (n_contexts > 1),
        n_workers=n_contexts * votes.n_workers,
    )
    counts = sums_of(raters, problem.start).confusions.reshape(n_classes, n_classes, n_contexts, -1)
    crowd = counts.sum(axis=3) + 0.1
    prior = _TAGS_LIKE_CROWD * crowd / crowd.sum(axis=1, keepdims=True)
    prior += _TAGS_RIGHT * np.eye(n_classes)[:, :, None] + _TAGS_ANY / n_classes
    return raters, np.repeat(prior, votes.n_workers, axis=2)


def _use_features(
    problem: Problem, votes: Votes, prior: FloatArray, warm: State | None
) -> tuple[TagPrior | None, FloatArray | None, Coupling | None]:
    """The prior over tags, a fixed log-likelihood by item and class, and the mixtures: each if it applies."""
    sequences, clusters = problem.sequences, problem.clusters
    tags = None if sequences is None else TagPrior(sequences.chains)
    if clusters is None:
        return tags, None, None

    # One iteration without features: near enough to the answers to learn the features from.
    parameters = parameters_from(sums_of(votes, problem.start), prior)
    from_labels = rule_out(evidence(votes, parameters)[0], problem.gold)
    if tags:
        first = tags.posterior(tags.start(problem.start), from_labels)[0]
    else:
        first = softmax(from_labels + parameters.log_classes)[0]

    offset, couple = None, True
    if not clusters.as_printed:
        ratios = feature_evidence.from_features(first, clusters.pattern, clusters.patterns)
        scale = feature_evidence.useful_scale(ratios, parameters.log_classes, from_labels)
        couple = scale > 0 and is_worth_coupling(
            problem.votes, clusters.kinds, clusters.patterns, clusters.how
        )
        if sequences is None:
            offset = scale * ratios if scale else None
        else:
            pattern = clusters.pattern if scale else np.zeros_like(clusters.pattern)
            tilt = None
            if sequences.word is not None:
                ratios, usual = feature_evidence.from_words(
                    first, sequences.word, pattern, problem.gold != NO_GOLD
                )
                if word_scale := feature_evidence.useful_scale(ratios, usual, from_labels):
                    tilt = np.exp(word_scale * ratios)
            if scale or tilt is not None:
                tags = TagPrior(sequences.chains, pattern, tilt)
    if not couple:
        return tags, offset, None
    coupling = Coupling(
        problem.votes,
        clusters.kinds,
        clusters.pattern,
        clusters.patterns,
        warm.clusters.start if warm and warm.clusters else first,
        clusters.how,
        clusters.as_printed,
    )
    return tags, offset, None if coupling.is_empty else coupling
