import numpy  # noqa: F401 (loads the BLAS that is limited)
import pytest

from annowidgets.estimators.blas import _libraries, on_one_thread


def threads():
    return {library["num_threads"] for library in _libraries().info()}


def test_the_limit_holds_only_inside_steps_and_survives_overlap_and_errors():
    def inner():
        yield threads()

    def outer():
        yield [*on_one_thread(inner()), threads()]
        raise ZeroDivisionError

    with _libraries().limit(limits=2):
        own, steps = threads(), on_one_thread(outer())
        assert all(seen <= {1} for seen in next(steps))
        assert threads() == own
        with pytest.raises(ZeroDivisionError):
            next(steps)
        assert threads() == own
