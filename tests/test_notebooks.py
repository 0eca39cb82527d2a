import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted((ROOT / "demo_notebooks").glob("*.ipynb"))
WITH_REAL_DATA = [path for path in NOTEBOOKS if "aw.datasets" in path.read_text("utf-8")]


def shown_by(path, folder, **settings):
    """Runs a notebook, in which any warning of ours is an error, and returns all the text that it showed."""
    notebook = nbformat.read(path, as_version=4)
    strict = "import warnings, annowidgets; warnings.simplefilter('error', annowidgets.AnnoWarning)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(strict))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANNOWIDGETS_")}
    environment |= {"ANNOWIDGETS_CACHE": str(folder / "cache"), **settings}
    client = NotebookClient(notebook, timeout=600, store_widget_state=False)
    client.execute(cwd=str(folder), env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("text") or output["data"].get("text/plain", "") for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_runs_offline(path, tmp_path):
    shown = shown_by(path, tmp_path)
    assert shown
    assert "Credit:" not in shown


@pytest.mark.parametrize("path", WITH_REAL_DATA, ids=lambda path: path.stem)
def test_uses_the_real_sets_where_they_are_at_hand(path, shared, tmp_path):
    shown = shown_by(
        path, tmp_path, ANNOWIDGETS_SHARED=str(shared), ANNOWIDGETS_DATA=str(shared / "upstream")
    )
    assert "Credit:" in shown
    assert "unavailable" not in shown


def test_six_notebooks_are_kept_without_outputs():
    assert len(NOTEBOOKS) == 6
    for path in NOTEBOOKS:
        assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells), path.name


def test_the_demo_ships_the_quick_start():
    assert (ROOT / "annowidgets" / "demo" / "quick_start.ipynb").read_bytes() == NOTEBOOKS[0].read_bytes()
