import numpy as np
import pytest
from scipy import stats

from annowidgets.kinds import Boxes, Spans
from annowidgets.models.stats.shrinkage import shrunk_group_means, shrunk_mean, trimmed_means

TEXT = {"text": "Ann Lee met Bo in New York, twice."}


def test_a_box_leans_by_shares_of_its_own_size():
    label, truth = [[10, 20, 110, 70, "cat"], [300, 300, 310, 310]], [[15, 20, 100, 75, "cat"]]
    found = Boxes().measure_leans([label, label, []], [truth, [], truth], [{}] * 3)
    assert found[0] == pytest.approx([0.05, 0, 0.1, -0.1])
    assert np.isnan(found[1:]).all()
    assert Boxes().without_leans(label[:1], found[0].tolist(), {}) == truth


def test_boxes_stay_valid_and_inside_the_image():
    image, boxes = {"width": 100, "height": "50"}, [[1, 2, 99, 49], [0, 10, 100, 50]]
    assert Boxes().without_leans(boxes, [-0.2] * 4, image)[0] == [0, 0, 100, 50]
    assert Boxes().without_leans(boxes, [0.1] * 4, image)[1] == [0, 14, 100, 50]
    assert all(a < c and b < d for a, b, c, d in Boxes().without_leans(boxes, [0.9] * 4, image))


@pytest.mark.parametrize(
    ("leans", "said"),
    [
        ([0.015, 0, 0.015, 0], ("draws boxes 3% too wide", "tightened")),
        ([0, -0.004, 0, -0.004], ("draws boxes 0.8% too short", "loosened")),
        ([-0.04, 0, 0.04, 0], ("draws boxes 4% too far right", "moved")),
    ],
)
def test_leans_of_boxes_in_words(leans, said):
    assert Boxes().describe_leans(leans) == said


def test_a_span_leans_by_words_where_the_text_is_known():
    found = Spans().measure_leans([[[15, 27]]] * 2, [[[18, 21]]] * 2, [TEXT, {}])
    assert found[0].tolist() == [1, 2]
    assert np.isnan(found[1]).all()
    assert Spans().without_leans([[15, 27]], [1, 2], TEXT) == [[18, 21]]
    assert Spans().without_leans([[15, 27]], [1, 2], {}) == [[15, 27]]
    assert Spans().describe_leans([-1, 0.2]) == ("starts spans 1 word too late", "lengthened")


def test_spans_keep_a_word_and_stay_apart():
    label = [[0, 7, "PER"], [12, 14, "PER"]]
    assert Spans().without_leans(label, [0, 5], TEXT) == [[0, 3, "PER"], [12, 14, "PER"]]
    assert Spans().without_leans(label, [-9, -9], TEXT) == [[0, 11, "PER"], [12, 34, "PER"]]


def test_trimmed_means_are_scipys():
    values, group = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 2 * 2
    means, _, n = trimmed_means(values, group, 3, 0.2)
    assert means[2] == pytest.approx(stats.trim_mean(values[1::2], 0.2))
    assert n.tolist() == [15, 0, 15]


def test_noise_is_seldom_taken_for_a_lean():
    noise = np.random.default_rng(0).normal(size=(200, 20, 4))
    assert np.mean([shrunk_mean(values, 0.2, 0.05).any() for values in noise]) < 0.13
    assert shrunk_mean(noise[0] + 2, 0.2, 0.05) == pytest.approx([2] * 4, abs=0.3)
    group = np.repeat(np.arange(200), 20)
    assert abs(shrunk_group_means(noise.reshape(-1, 4), group, 200, 0.2, 0.05)).max() < 0.15
