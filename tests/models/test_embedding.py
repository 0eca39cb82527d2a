import numpy as np
import pytest
from scipy.spatial.distance import cdist

from annowidgets.models.mas.embedding import place, place_one, radius_from_centre


def cloud(seed, n, dimensions):
    points = np.random.default_rng(seed).normal(size=(n, dimensions))
    return points, cdist(points, points), np.linalg.norm(points, axis=1)


@pytest.mark.parametrize("seed", range(10))
def test_a_flat_cloud_is_recovered(seed):
    _, distances, radii = cloud(seed, 8, 2)
    placed = place(distances, radii)
    np.testing.assert_allclose(cdist(placed, placed), distances, atol=0.05)


@pytest.mark.parametrize("n", [1, 2, 3, 30])
def test_radii_are_exact_whatever_the_distances(n):
    _, distances, radii = cloud(n, n, 8)
    for gaps, lengths in [(distances, radii), (distances * 0, radii), (distances, radii * 0)]:
        np.testing.assert_allclose(np.linalg.norm(place(gaps, lengths), axis=1), lengths, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_a_frame_stays_close_to_the_one_before(seed):
    _, distances, radii = cloud(seed, 7, 5)
    mirrored = place(distances, radii)[:, ::-1]
    following = place(distances, radii * 1.01, mirrored)
    assert np.abs(following - mirrored).max() < 0.15 * radii.max()


def test_an_extra_label_lands_where_it_belongs():
    points, distances, radii = cloud(0, 9, 2)
    np.testing.assert_allclose(place_one(points[1:], distances[0, 1:], radii[0]), points[0], atol=0.05)
    weights = np.arange(1.0, 9)
    expected = np.linalg.norm(points[0] - weights @ points[1:] / weights.sum())
    assert radius_from_centre(distances[1:, 1:], distances[0, 1:], weights) == pytest.approx(expected)
