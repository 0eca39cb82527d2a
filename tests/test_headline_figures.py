"""The accuracy figures in the README, on the real sets. None may fall by more than `SLACK`."""

from statistics import fmean

import pandas as pd
import pytest

import annowidgets as aw
from benchmarks.classes import accuracy, calibration_error
from benchmarks.clustering import load_ner
from benchmarks.mas_accuracy import scored
from benchmarks.review_queue import queue_and_random_rise
from benchmarks.shared import CLASS_SETS, SIX_SETS, load_gold, load_table, set_folder

SLACK = 0.005

pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize(
    ("inference", "gap"), [("em", 0.566), pytest.param("map", 0.573, marks=pytest.mark.pymc)]
)
def test_gap_closed_on_the_six_sets(inference, gap):
    assert fmean(scored(name).gap_closed(aw.MAS(inference=inference)) for name in SIX_SETS) >= gap - SLACK


@pytest.mark.parametrize(
    ("name", "score"), [("pico", 0.709), ("rankings", 0.448), ("boxes", 0.725), ("speech_clean", 0.9376)]
)
def test_merged_answers(name, score, yardstick):
    model = aw.MAS(distance="wer" if name == "speech_clean" else None, inference="em", merge=True)
    assert yardstick.score(set_folder(name), model.fit_predict(load_table(name))) >= score - SLACK


def test_accuracy_and_calibration_on_the_class_sets():
    fits = [(aw.DawidSkene().fit(load_table(name)), pd.Series(load_gold(name))) for name in CLASS_SETS]
    assert fmean(accuracy(model.labels_, gold) for model, gold in fits) >= 0.822 - SLACK
    assert fmean(calibration_error(model, gold) for model, gold in fits) <= 0.064 + SLACK


def test_entity_f1_on_crowd_name_tagging(yardstick):
    answers = aw.ClusteringDawidSkene().fit_predict(load_ner())
    assert yardstick.entity_f1(answers, load_gold("ner_val")) >= 0.803 - SLACK


def test_the_queue_beats_random_checks():
    """A ratio of small rises is noisy, so it is held to its first decimal, as the README gives it."""
    rises = [queue_and_random_rise(name) for name in (*SIX_SETS, *CLASS_SETS)]
    assert fmean(queue / random for queue, random in rises) >= 2.35
