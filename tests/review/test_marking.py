import gc
import threading
import time
import weakref

import numpy as np
import pytest

import annowidgets as aw
from annowidgets.estimators.base import Step


def test_a_mark_becomes_the_answer(open_review):
    review = open_review()
    review.mark_gold(1, "words that nobody gave")
    review.mark_gold("2", worker="w3")
    review.wait()
    assert review.gold.to_dict() == {1: "words that nobody gave", 2: "sun"}
    assert review.model.labels_[[1, 2]].tolist() == ["words that nobody gave", "sun"]


def test_unmark_undo_and_redo(open_review):
    review = open_review(gold={4: "given"})
    review.mark_gold(1, "first")
    review.mark_gold(1, "second")
    review.unmark(4)
    states = [review.gold.to_dict()]
    for step in [review.undo] * 4 + [review.redo] * 2:
        step()
        states.append(review.gold.to_dict())
    second, first, start = {1: "second", 4: "given"}, {1: "first", 4: "given"}, {4: "given"}
    assert states == [{1: "second"}, second, first, start, start, first, second]
    review.mark_gold(2, "new")
    assert not review.can_redo


def test_unmarking_restores_the_models_answer(open_review):
    review = open_review()
    before = review.wait().model.labels_
    review.mark_gold(1, worker="w3")
    review.wait().unmark(1)
    assert review.wait().model.labels_.equals(before)


def test_status_says_what_changed(open_review):
    review = open_review().wait()
    review.mark_gold(1, "another answer")
    status = review.wait().status
    assert status.phase == "idle"
    assert 0 in status.changed_tasks
    assert status.changes.startswith(f"{len(status.changed_tasks)} answer")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": 99, "label": "x"}, "no task 99"),
        ({"task": 1, "worker": "nobody"}, "'nobody' did not label task 1; w0, w1, w2, w3 did"),
        ({"task": 1}, "either a label or worker="),
        ({"task": 1, "label": "x", "worker": "w0"}, "either a label or worker="),
        ({"task": 1, "label": "x", "token": 0}, "token= is for tags"),
    ],
)
def test_a_bad_mark_is_refused_and_changes_nothing(open_review, arguments, message):
    review = open_review()
    with pytest.raises(aw.InputError, match=message):
        review.mark_gold(**arguments)
    assert review.gold.empty
    assert not review.can_undo


def test_single_tokens_can_be_gold(open_review, tags):
    review = open_review(tags, model=None)
    assert isinstance(review.model, aw.ClusteringDawidSkene)
    review.mark_gold("s1", worker="a", token=2)
    review.mark_gold("s1", "O", token=1)
    assert review.gold["s1"] == [None, "O", "B-LOC"]
    assert review.wait().model.labels_["s1"] == ["B-PER", "O", "B-LOC"]
    assert "s1" in review.suggest(2)
    review.unmark("s1", token=2)
    review.unmark("s1", token=1)
    assert review.gold.empty
    with pytest.raises(aw.InputError, match="Task s1 has no token 3"):
        review.mark_gold("s1", "O", token=3)


def test_false_and_zero_are_labels(open_review, texts):
    review = open_review(texts.assign(label=[True, True, False, True] * 4), model=None)
    review.mark_gold(1, False)
    assert review.wait().model.labels_.tolist()[0] is False


def test_fifty_quick_marks_end_in_the_cold_fit(open_review):
    crowd = aw.simulate.crowd("text", n_tasks=80)
    review = open_review(crowd.data)
    for task, label in crowd.truth.iloc[:50].items():
        review.mark_gold(task, label)
    cold = aw.MAS(inference="em").fit(crowd.data, crowd.truth.iloc[:50])
    assert review.wait().model.labels_.equals(cold.labels_)
    np.testing.assert_allclose(review.model.skills_, cold.skills_, rtol=1e-2)


def test_a_closed_review_stays_readable_and_leaves_nothing_behind(texts):
    threads = set(threading.enumerate())
    with aw.explore(texts, kind="text", model=aw.MAS(inference="em")) as review:
        review.mark_gold(1, "kept")
        review.wait()
    assert review.gold[1] == review.model.labels_[1] == "kept"
    with pytest.raises(aw.AnnoError, match="closed"):
        review.mark_gold(2, "late")
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
        assert not thread.is_alive()
    alive = weakref.ref(review)
    del review
    gc.collect()
    assert alive() is None


class FailsWithGold(aw.SAD):
    def _steps(self, data, gold, previous):
        if gold.labels:
            raise RuntimeError("out of luck")
        yield from super()._steps(data, gold, previous)


def test_an_error_in_a_refit_is_shown_and_raised_from_wait(open_review):
    review = open_review(model=FailsWithGold())
    good = review.wait().model
    review.mark_gold(1, "x")
    with pytest.raises(RuntimeError, match="out of luck"):
        review.wait()
    assert (review.status.phase, review.status.error) == ("failed", "RuntimeError: out of luck")
    assert review.model is good
    review.undo()
    assert review.wait().status.error is None


class NeverEnds(aw.SAD):
    def _steps(self, data, gold, previous):
        yield from super()._steps(data, gold, previous)
        while True:
            time.sleep(0.001)
            yield Step("compiling", 0)


def test_a_long_fit_can_be_overtaken_and_stopped(open_review):
    review = open_review(model=NeverEnds())
    learnt = threading.Event()
    review.subscribe(lambda event: review.model.labels_[1] == "x" and learnt.set())
    review.mark_gold(1, "x")
    assert learnt.wait(30)
    with pytest.raises(TimeoutError):
        review.wait(timeout=0.01)
    review.stop()
    assert review.wait().model.labels_[1] == "x"
    assert review.status.phase == "idle"


def test_a_failing_distance_fails_where_it_was_called(open_review, log):
    def picky(a, b):
        return 1 / ("bad" not in (a, b)) * (a != b)

    review = open_review(distance=picky, gold_log=log)
    with pytest.raises(aw.InputError, match=r"task .?1"):
        review.mark_gold(1, "bad")
    assert not log.exists()
    with pytest.raises(aw.InputError, match="w0"):
        open_review(distance=lambda a, b: 1 / 0)


def test_a_broken_listener_stops_no_mark(open_review):
    review = open_review(background=False)
    unsubscribe = review.subscribe(lambda event: 1 / 0)
    review.mark_gold(1, "x")
    assert review.model.labels_[1] == "x"
    with pytest.raises(ZeroDivisionError):
        review.wait()
    unsubscribe()
    review.undo()
    assert review.wait().status.error is None
