import pytest

import annowidgets as aw


@pytest.fixture(scope="module")
def texts():
    return aw.simulate("text", n_tasks=40, n_workers=8, labels_per_task=4, spammers=0.25)


@pytest.fixture(scope="module")
def mas(texts):
    return aw.MAS(inference="em").fit(texts.data, texts.truth[:2])


@pytest.fixture(scope="module")
def clustering():
    crowd = aw.simulate("tags", n_tasks=60, n_workers=8, labels_per_task=4, blind_spots=0.25)
    return aw.ClusteringDawidSkene(n_iter=5).fit(crowd.data)
