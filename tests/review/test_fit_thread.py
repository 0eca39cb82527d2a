import threading

from annowidgets.estimators.base import Step
from annowidgets.review import fit_thread
from annowidgets.review.fit_thread import FitThread


def counting(n):
    return lambda: (Step("em", i, lambda i=i: i) for i in range(n))


def test_frames_are_throttled_but_the_last_always_comes(monkeypatch):
    monkeypatch.setattr(fit_thread, "FRAME_SECONDS", 3600)
    frames, phases = [], []
    FitThread(frames.append, lambda phase, error: phases.append(phase), background=False).request(
        counting(500)
    )
    assert frames == [0, 499]
    assert phases == ["fitting", "idle"]


def test_a_new_request_closes_the_running_fit():
    frames, running, closed = [], threading.Event(), threading.Event()

    def endless():
        try:
            while True:
                running.set()
                yield Step("em", 0)
        finally:
            closed.set()

    runner = FitThread(frames.append, lambda phase, error: None)
    runner.request(endless)
    assert running.wait(30)
    runner.request(counting(3))
    assert runner.wait(30)
    assert closed.is_set()
    assert frames[-1] == 2
