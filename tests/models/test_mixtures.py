from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

from annowidgets.models.classes.categories import Categories, cluster_labels, same_cluster_f1
from annowidgets.models.classes.corrections import ClassCorrections
from annowidgets.models.classes.coupling import ClusterModel, Coupling
from annowidgets.models.classes.mixtures import Clustering, Members, responsibilities
from annowidgets.models.classes.votes import softmax
from tests.models.class_crowds import hinting_features, simulated_votes


def test_the_m_step_equals_a_dense_one():
    rng = np.random.default_rng(0)
    has, group, counts = rng.random((30, 6)) < 0.15, np.arange(30) % 3, rng.random((30, 2))
    scores = Members(group, np.arange(30), csr_array(has * 1.0)).maximise(counts, np.ones((3, 2), bool))
    for member in range(30):
        own = group == group[member]
        size = counts[own].sum(axis=0)
        on = (has[own].T @ counts[own] + 0.1) / (size + 0.2)
        expected = np.where(has[member][:, None], on, 1 - on).prod(axis=0) * (size + 0.1) / (size.sum() + 0.2)
        np.testing.assert_allclose(np.exp(scores.joint[member]), expected)


def blocks(n_blocks, seed):
    """Items in blocks, each with three features of its own that are nearly always on."""
    block = np.arange(300) % n_blocks
    noise = np.random.default_rng(seed).random((300, 9)) < 0.03
    return block, csr_array(((np.arange(9) // 3 == block[:, None]) ^ noise) * 1.0)


@pytest.mark.parametrize("n_blocks", [1, 2, 3])
def test_auto_finds_the_number_of_clusters(n_blocks):
    block, patterns = blocks(n_blocks, n_blocks)
    cluster = cluster_labels(np.zeros(300, int), np.arange(300), patterns, Clustering(None))
    assert cluster.max() + 1 == n_blocks
    assert same_cluster_f1(np.zeros(300, int), block, cluster, np.ones(300)) > 0.97


def test_a_category_is_clustered_alike_alone_or_with_others():
    _, patterns = blocks(3, 0)
    together = cluster_labels(np.arange(300) // 100, np.arange(300), patterns, Clustering())
    alone = cluster_labels(np.ones(100, int), np.arange(100, 200), patterns, Clustering())
    np.testing.assert_array_equal(together[100:200], alone)


def test_rare_pairs_are_pooled_only_past_two_classes():
    worker, true, given = np.zeros(8, int), np.array([0] * 5 + [0, 1, 1]), np.array([1] * 5 + [0, 0, 1])
    three = Categories(3)
    pools = [three.other_correct, three.other_mistakes, three.other_correct]
    assert three.of_labels(worker, true, given).tolist() == [1] * 5 + pools
    assert Categories(2).of_labels(worker, true, given).tolist() == [1] * 5 + [0, 2, 3]


def test_pair_f1_equals_a_loop_over_pairs():
    worker, reference, found = np.random.default_rng(0).integers(3, size=(3, 60))
    pairs = [(a, b) for a, b in combinations(range(60), 2) if worker[a] == worker[b]]
    theirs, ours = (
        {pair for pair in pairs if codes[pair[0]] == codes[pair[1]]} for codes in (reference, found)
    )
    expected = 2 * len(theirs & ours) / (len(theirs) + len(ours))
    assert same_cluster_f1(worker, reference, found, np.ones(60)) == pytest.approx(expected)


@pytest.fixture
def printed():
    """The printed model's coupling, with diffuse clusters so that a sampler mixes."""
    votes, truth = simulated_votes(0, n_items=80, n_classes=2)
    pattern, patterns = hinting_features(truth, 0)
    model = ClusterModel(np.arange(2), pattern, patterns, Clustering(2), as_printed=True)
    coupling = Coupling(votes, model, votes.shares(), ClassCorrections())
    mixtures = coupling.start(0.6 * votes.shares() + 0.2)
    counts = mixtures.counts + 0.3
    return votes, pattern, coupling, coupling.members.maximise(counts, mixtures.alive), mixtures


def test_the_exact_e_step_counts_the_features_once_for_each_worker(printed):
    votes, pattern, coupling, scores, mixtures = printed
    keys = mixtures.assignment.member_keys.tolist()
    by_member, expected = dict(zip(keys, responsibilities(scores.joint)[1], strict=True)), np.zeros((80, 2))
    for item, worker, label in zip(votes.item, votes.worker, votes.label, strict=True):
        for true in range(2):
            category = Categories(2).key(worker, true, label)
            expected[item, true] += by_member[category * (pattern.max() + 1) + pattern[item]]
    np.testing.assert_allclose(coupling.evidence(scores)[0], expected)


def test_gibbs_sampling_agrees_with_the_exact_e_step(printed):
    votes, _, coupling, scores, _ = printed
    from_labels = np.log(0.6 * votes.shares() + 0.2)
    from_clusters, responsibility, _ = coupling.evidence(scores)
    exact = softmax(from_labels + from_clusters)[0]
    sampled, counts = coupling.sample(scores, from_labels, votes.shares(), 3000)
    np.testing.assert_allclose(sampled, exact, atol=0.06)
    exact_counts = coupling.counts(responsibility, exact)
    np.testing.assert_allclose(counts, exact_counts, atol=0.25)
