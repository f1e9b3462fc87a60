"""The output folder. A file in it is replaced only if it still holds what cytoloom wrote there."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.checksums import sha256
from cytoloom.io.results import ResultsFolder

INDEX = "index.html"
_CACHE = ".cytoloom-figures"
_WRITTEN, _SHOWN = "written.json", "shown.json"


class Gallery:
    def __init__(self, root: Path) -> None:
        self.root, self.cache = root, root / _CACHE
        self._state = ResultsFolder(self.cache)

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would destroy someone's work."""
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Name a folder for the figures with --out.")
        written = self._read(_WRITTEN)
        foreign = [
            name
            for name in names
            if os.path.lexists(file := self.root / name)
            and (file.is_symlink() or not file.is_file() or sha256(file) not in written.get(name, ()))
        ]
        if foreign:
            raise InputError(
                f"{self.root} holds {', '.join(foreign)}, which cytoloom did not write, or which has been "
                "edited since. Move or rename it, or choose another folder with --out."
            )

    def claim(self) -> None:
        self._state.claim()
        # Snakemake's locks and records add nothing to ours, and after a kill they only stand in the way.
        shutil.rmtree(self.cache / ".snakemake", ignore_errors=True)

    @property
    def shown(self) -> dict[str, str]:
        """For each study, the archive whose files are on show."""
        return {study: name for study, name in self._read(_SHOWN).items() if (self.cache / name).exists()}

    def lacks(self, files: Mapping[str, bytes]) -> list[str]:
        """Those of the files that are missing here, or differ."""
        return [
            name
            for name, content in files.items()
            if not (file := self.root / name).is_file() or file.read_bytes() != content
        ]

    def show(self, shown: Mapping[str, str], files: Mapping[str, bytes]) -> None:
        """Bring the files up to date, each in one move."""
        self.check(files)
        changed = self.lacks(files)
        # The old and the new content are both on record before either goes, so a kill disowns nothing.
        pending = {name: [hashlib.sha256(files[name]).hexdigest()] for name in changed}
        for name in changed:
            pending[name] += [sha256(self.root / name)] if (self.root / name).exists() else []
        self._state.write(_WRITTEN, json.dumps(self._read(_WRITTEN) | pending))
        self._state.write(_SHOWN, json.dumps(shown))
        for name in changed:
            draft = self._state.scratch() / name
            draft.write_bytes(files[name])
            draft.replace(self.root / name)

    def _read(self, name: str) -> dict:
        return json.loads(self._state.read(name) or "{}")
