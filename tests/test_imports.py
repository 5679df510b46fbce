"""Imports point one way, as the table in docs/architecture.md says, and no modules form a circle."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for suffix in ("py", "pyx")
    for path in (ROOT / "timevec").rglob(f"*.{suffix}")
}
del SOURCES["timevec"], SOURCES["timevec.__main__"]


def imports_of(module):
    """The package's modules that one imports, also inside functions and for type checking."""
    text = SOURCES[module].read_text(encoding="utf-8")
    if SOURCES[module].suffix == ".pyx":
        return set(re.findall(r"^from (timevec[\w.]*) c?import", text, re.MULTILINE)) & SOURCES.keys()
    found = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            named = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in SOURCES else node.module for name in named}
    return found & SOURCES.keys()


@pytest.fixture(scope="module")
def depths():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"^\| (`.+?) \|", page.split("\n## ")[0], re.MULTILINE)
    return {name: depth for depth, cell in enumerate(first_cells) for name in re.findall(r"`(\w+)", cell)}


def test_each_part_imports_only_those_below_it(depths):
    parts = {(module.split(".")[1], other.split(".")[1]) for module in SOURCES for other in imports_of(module)}
    assert {module.split(".")[1] for module in SOURCES} <= depths.keys()
    assert [(part, other) for part, other in parts if part != other and depths[part] >= depths[other]] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imports_of(module) for module in SOURCES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_no_module_is_imported_by_its_name_where_the_tests_above_cannot_see_it():
    hiding = [module for module, path in SOURCES.items() if "import_module" in path.read_text(encoding="utf-8")]
    assert [module for module in hiding if not module.startswith("timevec.cli")] == []  # commands import only downwards
