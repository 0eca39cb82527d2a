import pytest

from tests.browser import hosts


@pytest.fixture(scope="session")
def browser(missing):
    if hosts.find_chromium() is None:
        missing("no chromium on PATH")
    with hosts.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A blank page with no network."""
    page = hosts.offline_page(browser)
    yield page
    page.close()


@pytest.fixture(scope="session")
def jupyter(browser, tmp_path_factory):
    with hosts.jupyter(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture(scope="session")
def lab_notebook(browser, jupyter):
    notebook = jupyter.open(hosts.offline_page(browser))
    yield notebook
    notebook.close()


@pytest.fixture
def lab(lab_notebook):
    """A notebook in JupyterLab. Tests share its page and kernel, because starting them is the slow part."""
    errors = []

    def record(error):
        # Widget bundles are loaded from blob: addresses; JupyterLab's own errors are not ours to judge.
        if "blob:" in (error.stack or ""):
            errors.append(error.stack)

    lab_notebook.page.on("pageerror", record)
    yield lab_notebook
    lab_notebook.page.remove_listener("pageerror", record)
    assert not errors
