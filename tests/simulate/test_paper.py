import pytest

import annowidgets as aw
from tests.simulate.test_crowds import errors


def test_each_worker_ranks_the_top_ten_of_fifty_for_a_fifth_of_the_tasks():
    crowd = aw.simulate.paper_rankings()
    assert crowd.frame["worker"].value_counts().tolist() == [20] * 30
    assert not crowd.frame.duplicated(["task", "worker"]).any()
    assert {len(set(label)) for label in crowd.frame["label"]} == {10}
    assert set(crowd.frame["label"].explode()) == set(range(50))
    assert errors(crowd).groupby(crowd.frame["worker"]).mean().corr(crowd.skills) < -0.85


@pytest.mark.parametrize(("setting", "agreement_helps"), [("basic", True), ("noisy", False)])
def test_agreement_finds_the_better_parses_only_in_the_basic_crowd(setting, agreement_helps):
    crowd = aw.simulate.paper_parses(setting)
    scores = aw.evaluate(crowd.data, crowd.truth, "bau")["score"]
    assert (scores["BAU"] > scores["random pick"]) == agreement_helps


def test_an_unknown_setting_is_refused():
    with pytest.raises(aw.InputError, match="'basic' or 'noisy'"):
        aw.simulate.paper_parses("hard")
