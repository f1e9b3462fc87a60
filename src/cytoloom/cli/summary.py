"""What the user reads when a run ends."""

import errno
import os
import re
from collections import Counter
from pathlib import Path

from cytoloom.cli.engine import SNAKEMAKE_LOG
from cytoloom.io.results import ResultsFolder
from cytoloom.pipeline.jobs import ALL, Job
from cytoloom.pipeline.layout import STACK_TABLES, VIDEO_TABLES, file_name
from cytoloom.pipeline.run import Run

DISK_FULL = "the disk is full. Free some space, and the same command carries on from here"
_MOST_LINES = 8
_LEFT_BY = {"prepare": "prepared", "deconvolve": "deconvolved", "reconstruct": "meshes"}
_LEFT_OF_VIDEO = {"segment": "intermediate/watch.npz", "track": "{counts,landings}.csv"}


def summary(run: Run, seconds: float | None) -> str:
    """Each sample's size, the commonest doubts, and where to look. No `seconds` means no work was needed."""
    lines = [
        "Nothing to do: the results are up to date." if seconds is None else f"Done in {_duration(seconds)}."
    ]
    samples, doubts = [], Counter[str]()
    for key, sample in run.schedule.samples.items():
        records = [record for job in run.ledger.wanted(key) if (record := run.ledger.record(job))]
        counts = {"frames": sample.frame_count} | {name: n for r in records for name, n in r.counts.items()}
        samples.append(f"  {sample.name}: {', '.join(_count(n, name) for name, n in counts.items())}")
        flags = [*sample.flags, *(flag for record in records for note in record.notes for flag in note.flags)]
        doubts.update(
            f"  {sample.name}: {flag}" if len(run.plan.samples) > 1 else f"  {flag}" for flag in flags
        )
    shared = [record for job in run.ledger.wanted(ALL) if (record := run.ledger.record(job))]
    doubts.update(f"  {flag}" for record in shared for note in record.notes for flag in note.flags)
    lines += _at_most(samples, _MOST_LINES)
    if doubts:
        lines += ["To check:", *_at_most([doubt for doubt, _ in doubts.most_common()], _MOST_LINES // 2)]
    if run.plan.failures:
        lines.append(f"Left out, for the errors above: {_count(len(run.plan.failures), 'samples')}.")
    elif former := run.ledger.former_samples():
        lines.append(
            f"No longer in the tables, but still in samples/: {_count(len(former), 'earlier samples')}."
        )
    return "\n".join([*lines, *_places(run)])


def _places(run: Run) -> list[str]:
    config, root = run.plan.config, run.folder.root
    is_video = config.kind == "mosquito"
    names = ",".join(VIDEO_TABLES if is_video else STACK_TABLES)
    sample = root / "samples" / (run.plan.samples[0].folder if len(run.plan.samples) == 1 else "*")
    places = [f"Tables: {_short(root)}/{{{names}}}.csv"]
    if config.assay.annotate:
        places.append(f"Video:  {_short(sample / 'annotated.mp4')}")
    if config.until == "report":
        return [*places, f"Report: {_short(root / 'report.html')}"]
    if config.until == "measure":
        return places
    if config.until == "adapt":
        return [f"Model: {_short(root / file_name('model'))}"]
    left = (_LEFT_OF_VIDEO if is_video else _LEFT_BY).get(config.until, "labels")
    return [f"Results: {_short(sample / left)}"]


def failure_message(job: Job, folder: ResultsFolder) -> str:
    """The sample, the step, the cause and the log."""
    log = f"logs/{job.name}.log"
    text = folder.read(log)
    causes = [line for line in (text or "").splitlines() if line.startswith("Failed: ")]
    cause = "it was stopped from outside, or ran out of memory, disk or time"
    if causes:
        cause = causes[-1].removeprefix("Failed: ")
    elif not text:
        log = SNAKEMAKE_LOG
        cause = (
            "it could not be started. Check the free disk space and, on a cluster, the partition and account"
        )
    # NumPy, which writes the stacks, has words of its own for that.
    if os.strerror(errno.ENOSPC) in cause or re.fullmatch(r"OSError: \d+ requested and \d+ written", cause):
        cause = DISK_FULL
    subject = f" of sample {job.sample.name}" if job.sample else ""
    return f"Step {job.stage.step}{subject} failed: {cause.rstrip('.')}.\nLog: {_short(folder.root / log)}"


def _at_most(lines: list[str], count: int) -> list[str]:
    return lines if len(lines) <= count + 1 else [*lines[:count], f"  and {len(lines) - count} more"]


def _count(number: int, plural: str) -> str:
    return f"{number:,} {re.sub(r's\b', '', plural, count=1) if number == 1 else plural}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
