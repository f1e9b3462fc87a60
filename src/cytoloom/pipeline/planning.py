"""From a config to a plan. All bad input is found here, before any job starts."""

import json
from importlib.metadata import version
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.checksums import Checksum, checksums, sha256
from cytoloom.io.plan import plan_samples
from cytoloom.io.results import ResultsFolder
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import Sample
from cytoloom.io.sheet import read_sheet
from cytoloom.io.sources import code_hash
from cytoloom.locations import bundled
from cytoloom.pipeline.config import SAMPLE_DEFAULTS, SECTIONS, Config
from cytoloom.pipeline.layout import STACK_TABLES, VIDEO_TABLES
from cytoloom.pipeline.plan import PLAN_FILE, Plan, paths_in
from cytoloom.pipeline.stages import stages_of
from cytoloom.weights import BIOFILM, MOSQUITO

# Trying a piece of a file larger than this does not wait for a checksum of all of it.
_QUICK_TO_READ_BYTES = 2 * 2**30


def make_plan(config: Config, folder: ResultsFolder, *, dry: bool = False) -> Plan:
    """Check the inputs and the results folder. A dry run reads no file to its end."""
    tables = VIDEO_TABLES if config.kind == "mosquito" else (*STACK_TABLES, "conditions", "replicates")
    folder.check([f"{table}.csv" for table in tables] + (["adaptation"] if "adapt" in config.steps else []))
    if config.example is not None and not config.example.exists():
        from cytoloom.pipeline.example import simulate_example

        simulate_example(config.example)
    settings_files = _files_in_settings(config)
    weights = _weights(config)
    rows = _rows(config)
    checked = plan_samples(
        rows,
        kind=config.kind,
        start=config.start,
        prepare=config.prepare,
        deconvolve=config.deconvolve,
        keep_going=config.keep_going,
    )
    config.measure.reference_among([sample.condition or "all" for sample in checked.samples])
    config.assay.control_among(sample.condition for sample in checked.samples)
    files = {*settings_files, *(path for sample in checked.samples for path in paths_in(sample.model_dump()))}
    _refuse_inputs_among_results(files, checked.samples, folder)
    in_pieces = {row.path for row in rows if row.scene is not None or row.frames or row.crop}
    plan = Plan(
        config=config.model_copy(update={"out": folder.root}),
        samples=checked.samples,
        failures=checked.failures,
        checksums=checksums(
            files | ({config.samples} if config.samples else set()),
            _known_checksums(folder),
            lambda path, size: not dry and (size <= _QUICK_TO_READ_BYTES or path not in in_pieces),
        ),
        version=version("cytoloom"),
        weights=weights,
        code={
            name: code_hash(
                bundled("workflow") / "scripts" / f"{name}.py",
                (file for pattern in stage.resources for file in bundled("resources").glob(pattern)),
            )
            for name, stage in stages_of(config).items()
        },
    )
    # Jobs read the plan from JSON, where a default of 24 has become 24.0. Fingerprints must agree.
    return Plan.model_validate_json(plan.model_dump_json())


def _rows(config: Config) -> list[SampleRow]:
    rows = read_sheet(config.samples) if config.samples else []
    rows += [SampleRow(path=path) for path in config.inputs]
    if not rows:
        raise InputError(
            "There is nothing to analyse. Name a file or folder, or list some in the sample sheet."
        )
    defaults = config.model_dump(include=set(SAMPLE_DEFAULTS), exclude_none=True)
    if window := config.mosquito.window:
        defaults["window"] = " ".join(f"{x},{y}" for x, y in window)
    return [row.with_defaults(defaults) for row in rows]


def _files_in_settings(config: Config) -> list[Path]:
    files = []
    for step in SECTIONS:
        for name, value in getattr(config, step).model_dump().items():
            for path in paths_in(value):
                if not path.exists():
                    raise InputError(f"{path} does not exist. Correct the setting {step}.{name}.")
                files.append(path)
    return files


def _weights(config: Config) -> dict[str, str]:
    if config.kind == "mosquito":
        path = config.mosquito.weights or MOSQUITO.shipped
        MOSQUITO.check(path)
    elif config.uses_unet:
        path = config.segment.weights or BIOFILM.shipped
        BIOFILM.check(path)
    else:
        return {}
    return {"file": path.name, "sha256": sha256(path)}


def _refuse_inputs_among_results(files: set[Path], samples: list[Sample], folder: ResultsFolder) -> None:
    root = folder.root.resolve()
    homes = {root / "adaptation", *(root / "samples" / sample.folder for sample in samples)}
    if not any(home.exists() for home in homes):
        return
    for path in sorted(files):
        if homes.intersection(path.resolve().parents):
            raise InputError(
                f"{path} lies among the results that this run replaces. "
                "Move it out of the results folder, or choose another --out."
            )


def _known_checksums(folder: ResultsFolder) -> dict[str, Checksum]:
    # The rest of an earlier plan may come from another version, and need not be valid any more.
    earlier = json.loads(folder.read(PLAN_FILE) or "{}").get("checksums", {})
    return {path: Checksum.model_validate(checksum) for path, checksum in earlier.items()}
