import os
from unittest.mock import patch

import pytest
from hypothesis import settings

from annowidgets.estimators.registry import _REGISTERED
from annowidgets.kinds.registry import KINDS
from benchmarks.shared import load_yardstick, shared_folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def registries():
    """Forgets the kinds and estimators that a test registers."""
    with patch.dict(KINDS), patch.dict(_REGISTERED):
        yield


@pytest.fixture(scope="session")
def missing():
    """Skips for want of data or a program; where everything must be present, fails instead."""
    return pytest.fail if os.environ.get("ANNOWIDGETS_NO_SKIPS") else pytest.skip


@pytest.fixture(scope="session")
def shared(missing):
    """The folder of real data sets and exports."""
    return shared_folder() or missing("ANNOWIDGETS_SHARED does not name a folder")


@pytest.fixture(scope="session")
def yardstick(shared):
    """The plain, slow scores that the accuracy goals are stated in."""
    return load_yardstick()
