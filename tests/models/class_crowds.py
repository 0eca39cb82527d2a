"""Small simulated votes for the tests of the class numerics."""

import numpy as np
from scipy.sparse import csr_array

from annowidgets.models.classes.votes import NO_GOLD, Votes


def simulated_votes(seed, n_items=60, n_workers=6, n_classes=3, per_item=3, accuracy=0.7):
    """Votes and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_classes, size=n_items)
    item = np.repeat(np.arange(n_items), per_item)
    worker = np.argsort(rng.random((n_items, n_workers)), axis=1)[:, :per_item].ravel()
    label = np.where(rng.random(len(item)) < accuracy, truth[item], rng.integers(n_classes, size=len(item)))
    return Votes(item, worker, label, np.ones(len(item)), n_items, n_workers, n_classes), truth


def no_gold(votes):
    return np.full(votes.n_items, NO_GOLD)


def hinting_features(truth, seed, n_features=4):
    """Patterns whose first feature leans towards class 0: (pattern by item, patterns × features)."""
    rng = np.random.default_rng(seed)
    has = rng.random((len(truth), n_features)) < 0.4
    has[:, 0] = rng.random(len(truth)) < np.where(truth == 0, 0.85, 0.15)
    table, pattern = np.unique(has, axis=0, return_inverse=True)
    return pattern.ravel(), csr_array(table.astype(float))
