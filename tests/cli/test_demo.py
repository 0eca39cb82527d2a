import os

import pytest

from annowidgets.cli import demo, main


@pytest.fixture
def launched(tmp_path, monkeypatch):
    commands = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "_run_in_place", lambda command: commands.append(command) or 0)
    return commands


def test_the_demo_is_copied_and_opened_with_further_arguments(launched, tmp_path):
    assert main(["demo", "--no-browser", "--port", "8899"]) == 0
    folder = tmp_path / "annowidgets-demo"
    assert {"quick_start.ipynb", "simulated_translations.csv"} <= {path.name for path in folder.iterdir()}
    assert launched[0][1:4] == ["-m", "jupyterlab", str(folder / "quick_start.ipynb")]
    assert launched[0][-3:] == ["--no-browser", "--port", "8899"]


def test_the_users_work_is_kept_and_missing_files_come_back(launched, tmp_path, capsys):
    main(["demo", "--folder", "class"])
    (tmp_path / "class/quick_start.ipynb").write_text("my notes")
    (tmp_path / "class/simulated_truth.csv").unlink()
    main(["demo", "--folder", "class"])
    assert (tmp_path / "class/quick_start.ipynb").read_text() == "my notes"
    assert (tmp_path / "class/simulated_truth.csv").exists()
    assert "Kept your own quick_start.ipynb" in capsys.readouterr().err


@pytest.mark.parametrize(("user", "given", "count"), [(0, [], 1), (0, ["--allow-root"], 1), (1000, [], 0)])
def test_root_is_allowed_once_and_only_for_root(user, given, count, launched, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    main(["demo", *given])
    assert launched[0].count("--allow-root") == count


def test_without_jupyterlab_it_says_how_to_get_it(launched, monkeypatch, capsys):
    monkeypatch.setattr(demo, "find_spec", lambda name: None)
    assert (main(["demo"]), launched) == (1, [])
    assert "pip install jupyterlab" in capsys.readouterr().err
