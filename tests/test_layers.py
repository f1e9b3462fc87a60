"""The code keeps to docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

from cytoloom.locations import PACKAGE
from cytoloom.pipeline.config import SECTIONS
from cytoloom.section import method_names

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
LAYERS = PAGE.partition("| Layer |")[2].partition("\n\n")[0]
ORDER = [name for row in LAYERS.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[2])]
STEPS = re.findall(r"\| `(\w+)\.method` \| `(\w+)` \|", PAGE)


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file}: fingerprints do not follow relative imports"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*.py")):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert own in ORDER, f"give {own} a layer in docs/architecture.md"
        used = {name.split(".")[1] for name in imported(file) if name.startswith("cytoloom.")}
        assert used <= set(ORDER[: ORDER.index(own) + 1]), file


@pytest.mark.parametrize(("step", "package"), STEPS)
def test_each_method_has_a_module_of_its_name(step, package):
    modules = {file.stem for file in (PACKAGE / package / "methods").glob("[!_]*.py")}
    assert modules == set(method_names(SECTIONS[step]))
