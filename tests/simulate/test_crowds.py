import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.simulate.crowds import SIMULATORS
from annowidgets.simulate.news import ENTITY_TYPES

MIXED = {"spammers": 0.1, "constant": 0.05, "copiers": 0.1, "colluders": 0.15}


def errors(crowd):
    """Each label's distance from the truth."""
    kind, n = crowd.kind_spec, len(crowd.frame)
    labels = [kind.parse(label) for label in [*crowd.frame["label"], *crowd.truth[crowd.frame["task"]]]]
    return pd.Series(kind.pair_distances(labels, np.arange(n), np.arange(n) + n))


@pytest.mark.parametrize("kind", SIMULATORS)
def test_labels_are_valid_as_they_stand(kind):
    crowd = aw.simulate(kind, n_tasks=40, **MIXED)
    assert crowd.data.kind == kind
    assert crowd.data.frame["label"].tolist() == crowd.frame["label"].tolist()
    assert (crowd.frame.groupby("task")["worker"].nunique() == 5).all()
    assert crowd.habits.value_counts().to_dict() == {
        "honest": 10, "colluder": 3, "spammer": 2, "copier": 2, "copied": 2, "constant": 1,
    }  # fmt: skip


@pytest.mark.parametrize("kind", SIMULATORS)
def test_the_seed_fixes_the_crowd_and_the_workers_leave_the_tasks_alone(kind):
    crowd = aw.simulate.crowd(kind, n_tasks=20, **MIXED)
    pd.testing.assert_frame_equal(crowd.frame, aw.simulate(kind, n_tasks=20, **MIXED).frame)
    assert crowd.truth.tolist() == aw.simulate(kind, n_tasks=20, n_workers=7).truth.tolist()
    assert crowd.truth.tolist() != aw.simulate(kind, n_tasks=20, random_state=1).truth.tolist()


@pytest.mark.parametrize("kind", SIMULATORS)
def test_true_skill_shows_in_the_labels(kind):
    crowd = aw.simulate(kind, n_tasks=300, spammers=0.1, skill_spread=0.2)
    by_worker = errors(crowd).groupby(crowd.frame["worker"]).mean()
    assert by_worker.corr(crowd.skills) < -0.85


@pytest.mark.parametrize("kind", SIMULATORS)
def test_colluders_agree_on_wrong_answers(kind):
    crowd = aw.simulate(kind, n_tasks=80, n_workers=2, labels_per_task=2, colluders=1.0)
    rows = np.arange(0, 160, 2)
    apart = crowd.kind_spec.pair_distances(crowd.data.frame["label"].tolist(), rows, rows + 1)
    assert apart.mean() < 0.6 * errors(crowd).mean()


def test_copiers_repeat_their_source():
    crowd = aw.simulate("vector", n_tasks=300, copiers=0.1, dimensions=1)
    table = crowd.frame.pivot(index="task", columns="worker", values="label")
    assert len(crowd.copied) == 2
    for copier, source in crowd.copied.items():
        assert (table[copier] == table[source]).sum() > 0.8 * table[copier].count()


def test_a_tagger_with_a_blind_spot_misses_that_class_of_word_only():
    crowd = aw.simulate("tags", n_tasks=300, n_workers=5, blind_spots=0.2, skill=0.95, skill_spread=0)
    (worker,) = crowd.habits.index[crowd.habits == "misses nationalities"]
    given = crowd.frame[crowd.frame["worker"] == worker]["label"].explode().to_numpy()
    true = crowd.truth.explode().to_numpy()
    assert (given[true == f"B-{ENTITY_TYPES['nationalities']}"] == "O").mean() > 0.7
    assert (given[true == "B-LOC"] == "O").mean() < 0.1


def test_a_blind_spot_among_classes_follows_a_feature_column():
    crowd = aw.simulate("category", n_tasks=300, n_workers=5, blind_spots=0.2, skill=0.95, skill_spread=0)
    (worker,) = crowd.habits.index[crowd.habits == "misreads angry messages"]
    wrong = crowd.frame[crowd.frame["worker"] == worker]["label"].to_numpy() != crowd.truth.to_numpy()
    assert wrong[crowd.tasks["angry"]].mean() > 0.7
    assert wrong[~crowd.tasks["angry"]].mean() < 0.1


def test_spans_select_the_words_that_the_tags_mark():
    spans, tags = aw.simulate("spans"), aw.simulate("tags")
    for text, marked, tokens, tagged in zip(
        spans.tasks["text"], spans.truth, tags.tasks["tokens"], tags.truth, strict=True
    ):
        words = [token for token, tag in zip(tokens, tagged, strict=True) if tag != "O"]
        assert " ".join(text[start:end] for start, end, _ in marked) == " ".join(words)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "sound"}, "no simulator for kind 'sound'"),
        ({"spamers": 0.1}, "no option 'spamers'"),
        ({"n_workers": 3}, "labels_per_task=5"),
        ({"n_tasks": 0}, "n_tasks must be a whole number"),
        ({"spammers": 3}, "spammers must be a number from 0 to 1"),
        ({"spammers": 0.6, "colluders": 0.6}, "add up to 1.2"),
        ({"copiers": 1.0}, "honest worker to copy"),
        ({"blind_spots": 0.1}, "not to text"),
        ({"kind": "category", "n_classes": 1}, "at least 2"),
        ({"kind": "ranking", "top": 60}, "top=60"),
    ],
)
def test_impossible_crowds_are_refused(options, message):
    with pytest.raises(aw.InputError, match=message):
        aw.simulate(**options)


def test_a_lean_moves_the_same_crowds_boxes():
    plain, loose = (aw.simulate.crowd("boxes", lean=lean) for lean in (0, 0.03))
    before, after = (
        np.concatenate([np.reshape(x, (-1, 4)) for x in c.frame["label"]]) for c in (plain, loose)
    )
    sizes = [boxes[:, 2:] - boxes[:, :2] for boxes in (before, after)]
    assert np.median(sizes[1] / sizes[0]) == pytest.approx(1.06, abs=0.002)
    assert loose.truth.equals(plain.truth)


@pytest.mark.parametrize("options", [{"kind": "text", "lean": 1}, {"lean": "much"}, {"lean_spread": -1}])
def test_leans_that_cannot_be_simulated(options):
    with pytest.raises(aw.InputError, match="lean"):
        aw.simulate.crowd(**{"kind": "boxes"} | options)
