import ipywidgets
import numpy as np
import pytest

import annowidgets as aw
from annowidgets.errors import InputError
from annowidgets.widgets.playground import SLIDERS
from annowidgets.widgets.playground_trial import N_SCORED, Trial
from tests.widgets.packed import unpack


def frame(playground):
    return unpack(playground.children[-1]._frame)


@pytest.mark.parametrize("seed", range(3))
def test_a_wrong_majority_wins_until_there_is_gold(seed):
    playground = aw.Playground(colluders=0.6, random_state=seed)
    before, shown = playground.scores, frame(playground)
    assert before["MAS"] < shown["random_pick"]
    assert "add gold" in shown["commentary"]

    playground.controls["gold"].value = 0.2
    assert playground.scores["MAS"] > shown["random_pick"] + 0.15
    assert playground.scores["Vote"] == before["Vote"]
    assert "Gold has exposed" in frame(playground)["commentary"]
    assert frame(playground)["task"] == shown["task"]


def test_scores_are_the_plain_ones_on_tasks_that_have_no_gold():
    trial = Trial(gold=0.5, n_workers=12, labels_per_task=3)
    assert min(trial.mas.gold_.labels) == N_SCORED
    distance = trial.crowd.data.kind_spec.distance
    for name, model in trial.models.items():
        away = list(map(distance, model.labels_[:N_SCORED], trial.crowd.truth[:N_SCORED]))
        assert trial.scores[name] == pytest.approx(1 - np.mean(away))


@pytest.mark.parametrize("name", SLIDERS)
def test_every_slider_works_at_both_ends(name):
    playground = aw.Playground()
    slider, frames = playground.controls[name], []
    assert isinstance(slider, ipywidgets.IntSlider | ipywidgets.FloatSlider)
    for end in (slider.max, slider.min):
        slider.value = end
        assert playground.scores.between(0, 1).all()
        frames.append(playground.children[-1]._frame)
    assert frames[0] != frames[1]


def test_spammers_give_way_to_colluders():
    playground = aw.Playground(spammers=0.5)
    playground.controls["colluders"].value = 0.9
    assert playground.controls["spammers"].value == pytest.approx(0.1)
    assert "Nobody aims at the truth" in frame(playground)["commentary"]


@pytest.mark.parametrize("settings", [{"gold": 20}, {"n_workers": 12.5}, {"spammers": "many"}])
def test_values_off_a_slider_are_refused(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be a"):
        aw.Playground(**settings)
