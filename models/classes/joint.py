"""Dawid-Skene fitted jointly with a chain over tags, the items' features, and clusters of mistakes."""

from dataclasses import dataclass, replace

import numpy as np

from annowidgets.models.classes.chains import Sequences
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.coupling import ClusterModel, ClusterState, Coupling, is_worth_coupling
from annowidgets.models.classes.dawid_skene import (
    ClassData,
    ConfusionParameters,
    count_confusions,
    label_evidence,
    maximise,
    normalised,
    prior_counts,
)
from annowidgets.models.classes.em import EM, Iteration
from annowidgets.models.classes.feature_evidence import feature_evidence, word_factor
from annowidgets.models.classes.mixtures import MixtureScores
from annowidgets.models.classes.tag_prior import TagPrior, TagWeights
from annowidgets.models.classes.votes import NO_GOLD, Votes, fix_gold, rule_out, softmax
from annowidgets.models.core.arrays import FloatArray

_MOST_CONFUSION_CELLS = 10_000_000
_JointParameters = tuple[ConfusionParameters, TagWeights | None, MixtureScores | None]


@dataclass(frozen=True, eq=False)
class ClassPosterior:
    """Items × classes, with all else that a refit needs in order to go on from here."""

    probability: FloatArray
    tag_weights: TagWeights | None = None
    clusters: ClusterState | None = None


class JointEM(EM):
    """`warm` is the end of a fit with other gold."""

    tags: TagPrior | None = None
    coupling: Coupling | None = None
    from_features: FloatArray | None = None

    def __init__(
        self,
        data: ClassData,
        sequences: Sequences | None,
        clusters: ClusterModel | None,
        corrections: ClassCorrections,
        warm: ClassPosterior | None = None,
    ) -> None:
        self.data, self.corrections, self.votes = data, corrections, data.votes
        if sequences:
            self.tags = TagPrior(sequences.chains)
            self.votes, self.prior = _taggers(data, sequences, corrections)
        else:
            self.prior = prior_counts(count_confusions(data.votes, data.start), corrections)
        earlier = warm or ClassPosterior(data.start)
        if clusters:
            self._add_features(sequences, clusters, earlier.clusters)
        probability = fix_gold(earlier.probability.copy(order="K"), data.gold)
        weights = self.tags.start(probability, earlier.tag_weights) if self.tags else None
        mixtures = self.coupling.start(probability, earlier.clusters) if self.coupling else None
        self.first = Iteration(ClassPosterior(probability, weights, mixtures))

    def m_step(self, expected: ClassPosterior) -> _JointParameters:
        probability, weights, clusters = expected.probability, expected.tag_weights, expected.clusters
        return (
            maximise(count_confusions(self.votes, probability), self.prior),
            self.tags.refit(weights, probability) if self.tags and weights else None,
            self.coupling.members.maximise(clusters.counts, clusters.alive)
            if self.coupling and clusters
            else None,
        )

    def e_step(self, parameters: _JointParameters) -> tuple[ClassPosterior, float]:
        confusions, weights, mixtures = parameters
        scores, objective = label_evidence(self.votes, confusions)
        objective += confusions.log_prior
        if self.from_features is not None:
            scores += self.from_features
        if not self.tags:
            scores += confusions.log_classes
        rule_out(scores, self.data.gold)

        sampled = clusters = None
        if (coupling := self.coupling) and mixtures:
            from_clusters, responsibility, rest = coupling.evidence(mixtures)
            if coupling.model.gibbs:
                # Sharp clusters pin the sampler to its first classes, so those are drawn with z summed out.
                sampled = coupling.sample(mixtures, scores, softmax(scores + from_clusters)[0])
            scores += from_clusters
            objective += rest

        if self.tags and weights:
            probability, weights, rest = self.tags.posterior(weights, scores)
            objective += rest - confusions.log_classes.sum()
        else:
            probability, log_totals = softmax(scores)
            objective += log_totals.sum()
        if coupling:
            probability, counts = sampled or (probability, coupling.counts(responsibility, probability))
            clusters = replace(self.first.expected.clusters, responsibility=responsibility, counts=counts)
        return ClassPosterior(probability, weights, clusters), float(
            objective / self.data.votes.n_voters.sum()
        )

    def _add_features(
        self, sequences: Sequences | None, clusters: ClusterModel, earlier: ClusterState | None
    ) -> None:
        data, corrections = self.data, self.corrections
        # One iteration without features comes near enough to the answers to learn the features from.
        confusions = maximise(count_confusions(self.votes, data.start), self.prior)
        from_labels = rule_out(label_evidence(self.votes, confusions)[0], data.gold)
        if self.tags:
            first = self.tags.posterior(self.tags.start(data.start), from_labels)[0]
        else:
            first = softmax(from_labels + confusions.log_classes)[0]

        if not clusters.as_printed:
            pattern, patterns = clusters.pattern, clusters.patterns
            found = feature_evidence(
                first, pattern, patterns, confusions.log_classes, from_labels, corrections
            )
            if sequences is None:
                self.from_features = found
            else:
                pattern = np.zeros_like(pattern) if found is None else pattern
                is_gold = data.gold != NO_GOLD
                words = word_factor(first, sequences.word, pattern, is_gold, from_labels, corrections)
                if found is not None or words is not None:
                    self.tags = TagPrior(sequences.chains, pattern, words)
                    discount = 1 + corrections.tagger_correlation * np.maximum(data.votes.n_voters - 1, 0)
                    self.votes = replace(self.votes, weight=data.votes.weight / discount[data.votes.item])
            if found is None or not corrections.coupling or not is_worth_coupling(data.votes, clusters):
                return
        coupling = Coupling(data.votes, clusters, earlier.start if earlier else first, corrections.coupling)
        self.coupling = None if coupling.is_empty else coupling


def _taggers(
    data: ClassData, sequences: Sequences, corrections: ClassCorrections
) -> tuple[Votes, FloatArray]:
    """The votes, with a worker for each tagger and context; and the prior of their confusion matrices."""
    votes, n_classes, n_contexts = data.votes, data.votes.n_classes, int(sequences.context.max()) + 1
    if not corrections.tag_context or n_contexts * votes.n_workers * n_classes**2 > _MOST_CONFUSION_CELLS:
        n_contexts = 1
    worker = votes.worker + votes.n_workers * sequences.context * (n_contexts > 1)
    taggers = replace(votes, worker=worker, n_workers=n_contexts * votes.n_workers)
    counts = count_confusions(taggers, data.start).confusions.reshape(n_classes, n_classes, n_contexts, -1)
    # Without the right labels, EM finds uses for a rare tag that have nothing to do with its name.
    like_crowd, right, even = corrections.tag_prior_labels
    prior = like_crowd * normalised(counts.sum(axis=3) + 0.1)
    prior += right * np.eye(n_classes)[:, :, None] + even / n_classes
    return taggers, np.repeat(prior, votes.n_workers, axis=2)
