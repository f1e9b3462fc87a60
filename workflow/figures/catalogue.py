"""Find the studies without importing them, and name each one's result after its code and data."""

import ast
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cytoloom.io.checksums import checksums, sha256
from cytoloom.io.sources import reached_from
from cytoloom.locations import bundled

PACKAGE = Path(__file__).resolve().parent
_IMPORT = re.compile(r"^\s*from figures((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


@dataclass(frozen=True)
class Study:
    """`reads` are paths within the folder of public data."""

    name: str
    makes: tuple[str, ...]
    reads: tuple[str, ...]

    def finds(self, data: Path | None) -> bool:
        return data is not None and bool(self.reads) and all((data / path).exists() for path in self.reads)

    def archive(self, quick: bool, data: Path | None) -> str:
        """Where the result is cached. Only content counts, so installing again re-runs nothing."""
        digests = self._code
        if data is not None and not quick and self.finds(data):
            sums = checksums([data / path for path in self.reads], {}, lambda *_: True)
            digests = [*digests, *(checksum.identity for checksum in sums.values())]
        key = hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
        return f"studies/{self.name}/{'quick' if quick else 'full'}-{key}.zip"

    @cached_property
    def _code(self) -> list[str]:
        own = _modules_reached([PACKAGE / "studies" / f"{self.name}.py", PACKAGE / "making.py"])
        files = set().union(*map(reached_from, own))
        if any("weights" in file.name for file in files):
            files |= set((bundled("resources") / "weights").glob("*.safetensors"))
        return sorted(map(sha256, files))


def find_studies() -> list[Study]:
    studies = []
    for file in sorted((PACKAGE / "studies").glob("*.py")):
        declared = {
            target.id: tuple(ast.literal_eval(node.value))
            for node in ast.parse(file.read_bytes()).body
            if isinstance(node, ast.Assign)
            for target in node.targets
            if isinstance(target, ast.Name) and target.id in ("MAKES", "READS")
        }
        if "MAKES" in declared:
            studies.append(Study(file.stem, declared["MAKES"], declared.get("READS", ())))
    return studies


def _modules_reached(waiting: list[Path]) -> set[Path]:
    """These modules of `figures`, and those that they import from it."""
    reached = set()
    while waiting:
        if (file := waiting.pop()) not in reached and file.is_file():
            reached.add(file)
            for dotted, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
                module = PACKAGE.joinpath(*dotted.split("."))
                waiting += [module.with_suffix(".py")]
                waiting += [module / f"{name}.py" for name in re.findall(r"\w+", names)]
    return reached
