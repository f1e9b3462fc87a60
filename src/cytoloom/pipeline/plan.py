"""An experiment with all of its inputs checked: what every job of a run starts from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cytoloom.errors import InputError
from cytoloom.io.checksums import Checksum
from cytoloom.io.results import STATE, ResultsFolder
from cytoloom.io.samples import Sample
from cytoloom.pipeline.config import Config

PLAN_FILE = f"{STATE}/plan.json"


class Plan(BaseModel, frozen=True):
    config: Config
    samples: list[Sample]
    # Why samples were left out, under `keep_going`.
    failures: list[str]
    # Of every file that the samples and the settings name.
    checksums: dict[str, Checksum]
    # A hash of each stage's code.
    code: dict[str, str]
    version: str
    # The name and the checksum of the network's weights, if one runs.
    weights: dict[str, str]


def stored_plan(folder: ResultsFolder) -> Plan:
    """The plan of the run that is working in `folder`."""
    text = folder.read(PLAN_FILE)
    if text is None:
        raise InputError(f"{folder.root} has no run in progress. Jobs and the run must share this folder.")
    return Plan.model_validate_json(text)


def paths_in(value: Any) -> Iterator[Path]:
    """Every path in a dumped model."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from paths_in(item)
