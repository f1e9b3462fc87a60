"""One run of the figures' workflow: what it was asked for, and what it shows at the end."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from cytoloom.cli.dispatch import BAD_INPUT
from cytoloom.cli.terminal import complain, say
from cytoloom.errors import InputError
from figures.catalogue import Study, find_studies
from figures.gallery import INDEX, Gallery
from figures.index import page
from figures.names import file_name, order

CONCLUDED = "concluded"


@dataclass(frozen=True)
class Edition:
    gallery: Gallery
    quick: bool
    data: Path | None
    studies: list[Study]
    chosen: list[Study]

    @cached_property
    def wanted(self) -> list[str]:
        return [study.archive(self.quick, self.data) for study in self.chosen]

    @property
    def names(self) -> list[str]:
        return sorted((name for study in self.studies for name in study.makes), key=order)

    def data_for(self, wildcards: Any) -> Path | None:
        study = next(study for study in self.studies if study.name == wildcards.study)
        return self.data if not self.quick and study.finds(self.data) else None

    def is_on_show(self) -> bool:
        shown = self.gallery.shown
        return set(self.wanted) <= set(shown.values()) and not self.gallery.lacks(self._files(shown))

    def announce(self) -> None:
        pending = sum(not (self.gallery.cache / name).exists() for name in self.wanted)
        say(f"Studies to run: {pending} of {len(self.wanted)}{' (reduced)' if self.quick else ''}.")

    def conclude(self) -> None:
        """Show whatever has been made, even if a study failed. Each keeps one quick and one full result."""
        shown, made = self.gallery.shown, []
        for study, name in zip(self.chosen, self.wanted, strict=True):
            if (archive := self.gallery.cache / name).exists():
                shown[study.name] = name
                made.append(archive)
            elif (log := archive.with_suffix(".log")).exists():
                complain(f"{', '.join(study.makes)} could not be made. See {log}.")
        with _one_message():
            self.gallery.show(shown, self._files(shown))
        for archive in made:
            for older in archive.parent.glob("quick-*" if self.quick else "full-*"):
                if older.stem != archive.stem:
                    older.unlink()

    def _files(self, shown: Mapping[str, str]) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        entries: dict[str, bytes] = {}
        outdated: set[str] = set()
        for study in (study for study in self.studies if study.name in shown):
            archive = shown[study.name]
            with ZipFile(self.gallery.cache / archive) as bundle:
                for name in bundle.namelist():
                    (entries if name.endswith(".json") else files)[name] = bundle.read(name)
            if archive != study.archive(Path(archive).name.startswith("quick"), self.data):
                outdated.update(study.makes)
        return files | {INDEX: page(self.names, entries.values(), outdated).encode()}


def open_edition(config: Mapping[str, Any], other_directory: Path | None, dry: bool) -> Edition:
    """Check the request and take the folder, or end with one message."""
    with _one_message():
        if "out" not in config or other_directory or set(config) - {"out", "quick", "only"}:
            raise InputError("Give `--config out=DIR [quick=true] [only=NAME,NAME]`, and no --directory.")
        if (quick := str(config.get("quick", False)).lower()) not in ("true", "false"):
            raise InputError(f"quick is {config['quick']}. Give true or false.")
        studies, gallery = find_studies(), Gallery(Path(str(config["out"])).expanduser().absolute())
        if dry and "{" in str(gallery.root):
            raise InputError(f"Snakemake cannot make a dry run in {gallery.root}, as that path has braces.")
        chosen = _chosen(studies, str(config.get("only") or ""))
        edition = Edition(gallery, quick == "true", _public_data(quick == "true"), studies, chosen)
        gallery.check([INDEX, *map(file_name, edition.names)])
        if not dry:
            gallery.claim()
        if not edition.is_on_show():
            (gallery.cache / CONCLUDED).unlink(missing_ok=True)
    if not edition.quick:
        for study in (study for study in chosen if study.reads and not study.finds(edition.data)):
            say(f"CYTOLOOM_DATA lacks the data for {', '.join(study.makes)}: using simulations alone.")
    return edition


def _chosen(studies: list[Study], only: str) -> list[Study]:
    """A name picks itself, with or without its suffix, and the names that continue it: `wang-table-3`."""
    picked = set()
    for start in filter(None, (word.strip() for word in only.split(","))):
        fitting = {
            study
            for study in studies
            for name in study.makes
            if f"{file_name(name)}.".startswith((f"{start}.", f"{start}-"))
        }
        if not fitting:
            known = ", ".join(sorted((name for study in studies for name in study.makes), key=order))
            raise InputError(f"No table or figure is called {start}. There are: {known}.")
        picked |= fitting
    return [study for study in studies if study in picked or not picked]


def _public_data(quick: bool) -> Path | None:
    if not (folder := os.environ.get("CYTOLOOM_DATA")):
        return None
    if not quick and not Path(folder).is_dir():
        raise InputError(f"CYTOLOOM_DATA is {folder}, which is not a folder. Correct it, or unset it.")
    return Path(folder).absolute()


@contextmanager
def _one_message() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        complain(str(error))
        raise SystemExit(BAD_INPUT) from None
