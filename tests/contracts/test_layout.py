import ast
import subprocess
import sys
import tomllib

import networkx as nx
import pytest
from support.paths import ROOT

import bluffsolve as bs

LAYERS = ["games", "solver", "analysis", "api"]


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(p for p in ("bluffsolve", *parts) if p not in ("api", "__init__"))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


SOURCES = {module_of(p): p for layer in LAYERS for p in (ROOT / layer).rglob("*.py")}
GRAPH = nx.DiGraph(
    (name, imported)
    for name, path in SOURCES.items()
    for imported in imports_of(path)
    if imported in SOURCES
)


def layer_of(name):
    return LAYERS.index(SOURCES[name].relative_to(ROOT).parts[0])


def test_imports_run_one_way():
    assert len(GRAPH) > 30
    assert [edge for edge in GRAPH.edges if layer_of(edge[1]) > layer_of(edge[0])] == []


def test_the_generic_solver_names_no_game():
    generic = [name for name, path in SOURCES.items() if path.parent == ROOT / "solver/extensive"]
    reached = {other for name in generic if name in GRAPH for other in nx.descendants(GRAPH, name)}
    assert "bluffsolve.games.protocol" in reached
    assert [name for name in reached if "bidding_war" in name or "auction" in name] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {name for name, path in SOURCES.items() if path.stem == "__init__"}


def test_the_command_line_starts_without_the_numerical_libraries():
    code = "import sys, bluffsolve.cli.app; print({'numpy', 'numba', 'pyspiel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_public_names():
    assert all(getattr(bs, name) is not None for name in bs.__all__)
    with pytest.raises(AttributeError):
        _ = bs.no_such_name
