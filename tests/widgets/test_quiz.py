import pytest

import annowidgets as aw
from annowidgets.errors import InputError
from tests.widgets.packed import unpack


@pytest.fixture(scope="module")
def fitted():
    crowd = aw.simulate("tags", n_tasks=300, n_workers=6, labels_per_task=4, blind_spots=0.5)
    return aw.ClusteringDawidSkene(n_iter=10).fit(crowd.data), crowd.truth


def rounds(quiz):
    return unpack(quiz._quiz)["rounds"]


def test_the_views_are_the_papers(fitted):
    listed, clustered = (rounds(aw.Quiz(*fitted, view=view))[0] for view in ("list", "cluster"))
    for side in ("correct", "wrong"):
        assert [len(group["examples"]) for group in listed[side]] == [12]
        assert 1 <= len(clustered[side]) <= 3
        assert all(len(group["examples"]) <= min(4, group["size"]) for group in clustered[side])
    assert len(listed["questions"]) == 5
    assert listed["questions"] == clustered["questions"]


def test_left_to_chance_the_views_alternate(fitted):
    assert {each["view"] for each in rounds(aw.Quiz(*fitted))[:2]} == {"list", "cluster"}


def test_cant_tell_counts_as_wrong(fitted):
    quiz = aw.Quiz(*fitted)
    assert quiz.score is None
    wrong = [question["wrong"] for question in rounds(quiz)[0]["questions"]]
    quiz._answers = [*wrong[:3], 1 - wrong[3], None]
    assert quiz.answers["right"].tolist() == [True, True, True, False, False]
    assert quiz.score == pytest.approx(0.6)
    assert "You had 3 of 5 right" in quiz.static_html()


def test_an_unknown_view_is_refused(fitted):
    with pytest.raises(InputError, match="'list' or 'cluster'"):
        aw.Quiz(*fitted, view="clusters")
