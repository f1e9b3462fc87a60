"""A hash of the library code behind a script, so that a change in that code re-runs its step."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cytoloom.locations import PACKAGE

# A module is named in an import, or in a string such as "cytoloom.a.b" or f"cytoloom.a.{name}".
_MODULE = re.compile(r"\bcytoloom((?:\.\w+)+)(\.\{)?(?: import (\([^)]*\)|[^\n]*))?")


def code_hash(script: Path, resources: Iterable[Path] = ()) -> str:
    """Covers the script, every module that it can import, and the files in `resources`.

    Only content counts, so installing the same version again re-runs nothing.
    """
    reached = reached_from(script) | set(resources)
    return hashlib.sha256(b"".join(sorted(map(_digest, reached)))).hexdigest()


def reached_from(script: Path) -> set[Path]:
    """The script and the library's modules that it can import, directly or not."""
    reached, waiting = set(), [script]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _imports(file)
    return reached


def imported_by(script: Path) -> list[str]:
    """The library's modules that a script names."""
    return re.findall(r"from (cytoloom[\w.]*) import", script.read_text(encoding="utf-8"))


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _imports(file: Path) -> list[Path]:
    source = file.read_text(encoding="utf-8")
    found: list[Path] = []
    for dotted, any_member, names in _MODULE.findall(source):
        module = PACKAGE.joinpath(*dotted.split("."))
        found += module.glob("*.py") if any_member else []
        candidates = [module, *(module / name for name in re.findall(r"\w+", names))]
        found += [path for candidate in candidates if (path := candidate.with_suffix(".py")).is_file()]
    # This package only passes settings and paths along, and it imports the settings of every step.
    return [path for path in found if path.parent != PACKAGE / "pipeline"]
