"""provenance.json: what a folder's results were made from."""

from typing import Any

from cytoloom.io.records import Record
from cytoloom.io.results import RESULTS_FORMAT
from cytoloom.pipeline.config import Config
from cytoloom.pipeline.jobs import ALL
from cytoloom.pipeline.kinds import foreign_to
from cytoloom.pipeline.ledger import Ledger
from cytoloom.pipeline.plan import paths_in


def resolved_settings(config: Config) -> dict[str, Any]:
    """Every setting, as config.yaml holds it. The folder may move, so it is named from inside."""
    return config.model_dump(mode="json", exclude={"example", *foreign_to(config.kind)}) | {"out": "."}


def provenance(ledger: Ledger) -> dict[str, Any]:
    """Holds no clock time, so equal runs write equal files."""
    plan = ledger.schedule.plan
    records = {job: ledger.record(job) for job in ledger.wanted()}
    notes: dict[str, list[dict[str, Any]]] = {key: [] for key in (*ledger.schedule.samples, ALL)}
    for job, record in records.items():
        notes[job.sample_key] += (
            [{"step": job.stage.name} | note.model_dump() for note in record.notes] if record else []
        )
    return {
        "format": RESULTS_FORMAT,
        "complete": all(records.values()) and not plan.failures,
        "versions": versions(list(records.values())),
        "inputs": {path: file.model_dump(exclude={"stamp"}) for path, file in plan.checksums.items()},
        "weights": plan.weights,
        "seeds": (
            {"adapt": plan.config.adapt.seed}
            if "adapt" in plan.config.steps
            else "none: no step of this analysis draws random numbers"
        ),
        "code": {name: plan.code[name] for name in dict.fromkeys(job.stage.name for job in records)},
        "settings": resolved_settings(plan.config),
        "samples": {
            sample.name: {
                "folder": f"samples/{sample.folder}",
                "files": sorted({str(path) for path in paths_in(sample.model_dump())}),
                "frames": sample.frame_count,
                "flags": sample.flags,
                "notes": notes[key],
            }
            for key, sample in ledger.schedule.samples.items()
        },
        "notes": notes[ALL],
        "failures": plan.failures,
    }


def versions(records: list[Record | None]) -> dict[str, str]:
    """The packages that the jobs really loaded. Where jobs differ, every version is listed."""
    found: dict[str, set[str]] = {}
    for record in records:
        for package, version in record.versions.items() if record else ():
            found.setdefault(package, set()).add(version)
    return {package: ", ".join(sorted(found[package])) for package in sorted(found)}
