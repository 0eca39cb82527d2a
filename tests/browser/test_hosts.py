"""The explorer outside JupyterLab, and without a kernel."""

import nbformat
import pytest
from markupsafe import escape
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser import hosts
from tests.browser.explorer_page import ExplorerPage

pytestmark = pytest.mark.browser

EXPLORE = "aw.simulate.crowd('text', n_tasks=8).data, model=aw.MAS(inference='em')"


def mark_the_worst(page):
    page.locator(".aw-x-label").last.get_by_role("button", name="Mark gold").click()
    expect(page.locator(".aw-x-status")).to_contain_text("changed")
    return page.locator("[data-state=gold] .aw-x-drawing").text_content()


@pytest.fixture(scope="module")
def saved(browser, jupyter):
    """A notebook that was used in Notebook 7 and saved with its widget state; and the gold marked in it."""
    notebook = jupyter.open(hosts.offline_page(browser), app="notebook")
    explorer = ExplorerPage(notebook, EXPLORE)
    gold = mark_the_worst(notebook.page)
    assert list(explorer.gold().values()) == [gold]
    still = notebook.page.locator("[class^=aw-still]")
    expect(still).to_contain_text("★ gold")
    expect(still).to_be_hidden()
    notebook.save()
    notebook.close()
    return nbformat.read(notebook.path, 4), gold


def copy_of(saved, with_state):
    notebook = nbformat.from_dict(saved[0])
    assert notebook.metadata.widgets
    if not with_state:
        del notebook.metadata["widgets"]
    return notebook


def test_notebook_7_marks_gold_and_saves_it_in_the_still_view(saved):
    notebook, gold = saved
    assert escape(gold) in notebook.cells[0].outputs[-1].data["text/html"]


@pytest.mark.parametrize(("with_state", "trusted"), [(True, True), (False, True), (False, False)])
def test_a_reopened_notebook_shows_the_results(saved, jupyter, page, with_state, trusted):
    notebook, name = copy_of(saved, with_state), f"reopened-{with_state}-{trusted}.ipynb"
    if trusted:
        jupyter.trust(notebook)
    nbformat.write(notebook, jupyter.folder / name)
    reopened = jupyter.open(page, name=name)
    view = page.locator(".aw-x" if with_state else "[class^=aw-still]")
    expect(view.get_by_text(saved[1]).first).to_be_visible()
    expect(view).to_contain_text("8 tasks")
    if trusted:
        expect(page.get_by_text("Error displaying widget")).to_be_hidden()
    if with_state:
        view.locator(".aw-x-row").nth(1).click()
        expect(view).to_contain_text("this is a saved view")
    reopened.close()


@pytest.mark.parametrize("with_state", [True, False])
def test_an_html_export_shows_the_results_offline(saved, page, tmp_path, with_state):
    html, _ = HTMLExporter().from_notebook_node(copy_of(saved, with_state))
    (tmp_path / "export.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "export.html").as_uri())
    expect(page.get_by_role("cell", name=saved[1])).to_be_visible()
    expect(page.get_by_role("heading", name="workers")).to_be_visible()


def test_marimo_marks_gold(page, tmp_path):
    (tmp_path / "review.py").write_text(
        "import marimo\napp = marimo.App(width='full')\n\n@app.cell\ndef _():\n"
        "    import annowidgets as aw\n"
        f"    review = aw.explore({EXPLORE}, gold_log='gold.jsonl')\n"
        "    review\n    return\n"
    )
    homes = {f"XDG_{name}_HOME": str(tmp_path) for name in ("CONFIG", "CACHE", "STATE")}
    arguments = ["marimo", "run", "review.py", "--headless", "--host", "127.0.0.1"]
    with hosts.serve(arguments, tmp_path, homes | {"MARIMO_SKIP_UPDATE_CHECK": "1"}) as address:
        page.goto(address)
        assert mark_the_worst(page) in (tmp_path / "gold.jsonl").read_text()
        page.keyboard.press("j")
        expect(page.locator(".aw-x-tasks .aw-x-row").nth(1)).to_have_attribute("aria-selected", "true")
        expect(page.locator(".aw-x-answers")).to_have_css("display", "grid")
