"""Everything public has a NumPy-style docstring that names its parameters, with an example that runs."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pkgutil import resolve_name

import pytest

import annowidgets as aw

IN_THE_MANUAL = (
    "cards:Cards",
    "readers:read_gold",
    "estimators.merging:contributions",
    "analysis.cluster_quality:pair_f1",
    "analysis.cluster_quality:table_3",
    "errors:LabelError",
)
EXPORTED = [
    *(f"annowidgets:{name}" for name in aw.__all__),
    *(f"annowidgets.{place}" for place in IN_THE_MANUAL),
    *(
        f"annowidgets.{package}:{name}"
        for package in ("charts", "datasets", "kinds", "report", "simulate")
        for name in getattr(aw, package).__all__
    ),
]
PUBLIC = [
    name
    for name in EXPORTED
    if inspect.isclass(resolve_name(name)) or inspect.isfunction(inspect.unwrap(resolve_name(name)))
]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(aw.__path__, "annowidgets.")
    if ">>>" in module.module_finder.find_spec(module.name).loader.get_source(module.name)
]


def section(documented, title):
    found = re.search(
        rf"^{title}\n-+\n(.*?)(?=^[\w ]+\n-+\n|\Z)", inspect.getdoc(documented) or "", re.M | re.S
    )
    return found[1] if found else ""


def entries(documented, title):
    lines = re.findall(r"^[\w*].*", section(documented, title), re.M)
    return {name.strip("* ") for line in lines for name in line.partition(" :")[0].split(",")}


def arguments(function):
    return set(inspect.signature(function).parameters) - {"self", "cls"}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_its_parameters_and_an_example(name):
    public = resolve_name(name)
    assert ">>>" in (public.__doc__ or "")
    assert ">>>" in section(public, "Examples")
    if inspect.isfunction(public.__init__) or not inspect.isclass(public):
        assert entries(public, "Parameters") == arguments(public)


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isclass(resolve_name(name))])
def test_public_methods_are_documented(name):
    public = resolve_name(name)
    own = [cls for cls in public.__mro__ if cls.__module__.startswith("annowidgets")]
    methods = {key: getattr(public, key) for cls in own for key in vars(cls) if not key.startswith("_")}
    routines = {
        key: method for key, method in methods.items() if inspect.isroutine(method) and callable(method)
    }
    assert [key for key, method in routines.items() if not inspect.getdoc(method)] == []


@pytest.mark.parametrize("name", [name for name in aw.__all__ if name != "Estimator"])
def test_an_estimator_names_its_results_and_its_paper(name):
    if inspect.isclass(public := getattr(aw, name)) and issubclass(public, aw.Estimator):
        assert {"labels_", "skills_", "converged_"} <= entries(public, "Attributes")
        assert re.search(r"(19|20)\d\d", section(public, "References"))


@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, tmp_path, monkeypatch, registries):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.testmod(importlib.import_module(name), optionflags=flags)
    assert (results.failed, results.attempted > 0) == (0, True)
