"""The order of imports is checked by import-linter, in `make lint`."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import annowidgets as aw
from annowidgets.kinds.registry import KINDS

ROOT = Path(__file__).parent.parent
MAY_NAME_KINDS = {"kinds", "readers", "writers", "simulate", "datasets"}
KIND_CLASSES = {kind.__name__ for kind in KINDS.values()}
KIND_NAME = re.compile(r"(.*[._])?kind(_spec)?(\.name|\.base_name|\.renderer)?")


def branches_on_a_kind(code):
    """The lines that compare a kind with a name, look something up by its name, or use one kind's class."""

    def is_kind(node):
        return KIND_NAME.fullmatch(text := ast.unparse(node)) and not text.endswith("dtype.kind")

    def is_kind_name(node):
        return is_kind(node) and not isinstance(node, ast.Name)

    def is_literal(node):
        parts = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
        return any(
            getattr(part, "value", None) in KINDS or getattr(part, "id", "").isupper() for part in parts
        )

    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Compare(left, _, others):
                found = any(map(is_kind, [left, *others])) and any(map(is_literal, [left, *others]))
            case ast.Subscript(slice=key) | ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]):
                found = is_kind_name(key)
            case ast.Match(subject):
                found = is_kind(subject)
            case ast.ImportFrom(module=str(module), names=names) if module.startswith("annowidgets.kinds"):
                found = any(alias.name in KIND_CLASSES for alias in names)
            case ast.Attribute(attr=name, value=ast.Name("kinds")):
                found = name in KIND_CLASSES
            case ast.Attribute(attr=name):
                found = name == "base_name"
            case _:
                found = False
        if found:
            yield node.lineno


@pytest.mark.parametrize(
    "code",
    [
        "data.kind == 'tags'",
        "kind not in ('set', 'ranking')",
        "model.data_.kind_spec.name in BLIND_KINDS",
        "LEVELS.get(data.kind)",
        "LEVELS[kind.name]",
        "match data.kind:\n case 'text': pass",
        "from annowidgets.kinds.tags import Tags",
        "isinstance(kind, kinds.Tags)",
    ],
)
def test_a_branch_on_a_kind_is_noticed(code):
    assert list(branches_on_a_kind(code)) == [1]


def test_only_kinds_and_formats_know_a_kind_by_name():
    package = ROOT / "annowidgets"
    files = [
        path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in MAY_NAME_KINDS
    ]
    assert len(files) > 50
    lines = [f"{path}:{line}" for path in files for line in branches_on_a_kind(path.read_text("utf-8"))]
    in_template = re.compile(r"kind(\.name|\.renderer)? (==|!=|in|not in) |(get\(|\[)[\w.]*kind\b")
    pages = [path for path in package.rglob("*.html") if in_template.search(path.read_text("utf-8"))]
    assert [*lines, *pages] == []


@pytest.mark.parametrize("name", aw.__all__)
def test_every_public_name_loads(name):
    assert getattr(aw, name) is not None


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, annowidgets; print(sorted({'pymc', 'pandas', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
