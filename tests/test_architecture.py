import ast
import subprocess
import sys
from pathlib import Path

import pytest

import annowidgets as aw

ROOT = Path(__file__).parent.parent
LAYERS = [
    {"errors", "progress"},
    {"models"},
    {"kinds"},
    {"data"},
    {"readers"},
    {"estimators"},
    {"analysis", "cards", "charts", "datasets", "report", "simulate", "writers"},
    {"review"},
    {"widgets"},
    {"exploring"},
    {"cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imported_at_load(path):
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    upward = [
        (str(path.relative_to(ROOT)), module)
        for path in (ROOT / "annowidgets").rglob("*.py")
        if (home := path.relative_to(ROOT / "annowidgets").parts[0].removesuffix(".py")) in HEIGHT
        for module in imported_at_load(path)
        if module.startswith("annowidgets.") and HEIGHT.get(module.split(".")[1], 0) > HEIGHT[home]
    ]
    assert upward == []


def test_models_know_nothing_of_tables_or_widgets():
    roots = {
        module.split(".")[0] for path in (ROOT / "models").rglob("*.py") for module in imported_at_load(path)
    }
    assert "numpy" in roots
    assert not roots & {"pandas", "pathlib", "ipywidgets", "anywidget", "altair"}


@pytest.mark.parametrize("name", aw.__all__)
def test_every_public_name_loads(name):
    assert getattr(aw, name) is not None


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, annowidgets; print(sorted({'pymc', 'pandas', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
