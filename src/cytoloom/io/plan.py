"""From what the user gave to checked samples, before any job starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.errors import InputError
from cytoloom.io import choices, companions, naming, pixel_checks
from cytoloom.io.images import blamed_on, check_present, format_of
from cytoloom.io.parents import read_parents
from cytoloom.io.recordings import Recording, describe, pick_scene
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import Frame, Sample
from cytoloom.microscope import Skew
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.section import Section


class CheckedSamples(Section):
    """`failures` has a message for each sample that was left out."""

    samples: list[Sample]
    failures: list[str]


@dataclass(frozen=True)
class _Run:
    kind: str
    start: str
    prepare: PrepareSettings
    deconvolve: DeconvolveSettings


def plan_samples(
    rows: Sequence[SampleRow],
    *,
    kind: str = "biofilm",
    start: str = "raw",
    prepare: PrepareSettings | None = None,
    deconvolve: DeconvolveSettings | None = None,
    keep_going: bool = False,
) -> CheckedSamples:
    """Check every input. The first fault is an InputError, unless `keep_going` leaves its sample out."""
    run = _Run(kind, start, prepare or PrepareSettings(), deconvolve or DeconvolveSettings())
    failures: list[str] = []

    @contextmanager
    def tolerated() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not keep_going:
                raise
            failures.append(str(error))

    rows = list(dict.fromkeys(row.anchored(Path.cwd()) for row in rows))
    # Only the endings of image formats drop from a name by themselves.
    named = {
        row.path: row.path.with_suffix("") if kind == "mosquito" and row.path.name else row.path
        for row in rows
    }
    inputs = naming.input_names(named.values())
    names: set[str] = set()
    folders: set[str] = set()
    wanted = []
    for row in rows:
        with tolerated():
            stem = inputs[named[row.path]]
            for scene, recording, suffix in [(0, None, "")] if kind == "mosquito" else _scenes(row, run):
                name = naming.unique((row.sample or stem) + suffix, names)
                identity = {"name": name, "folder": naming.unique(naming.folder_name(name), folders)}
                wanted.append((row, scene, recording, identity | {"replicate": row.replicate or stem}))
    samples = []
    for row, scene, recording, identity in wanted:
        with tolerated():
            if recording is None:
                from cytoloom.io.clips import video_sample

                samples.append(video_sample(row, **identity))
            else:
                sample = _sample(row, scene, recording, identity, run)
                samples.append(_verified(sample, recording, run, pixel_checks.BYTES_TO_READ / len(wanted)))
    if not samples:
        raise InputError("\n".join(dict.fromkeys(failures)) or "No input is given. Name a file or a folder.")
    return CheckedSamples(samples=samples, failures=list(dict.fromkeys(failures)))


def _scenes(row: SampleRow, run: _Run) -> list[tuple[int, Recording, str]]:
    """The chosen scenes, each with what it adds to the sample's name."""
    if row.path.is_file() and not format_of(row.path):
        from cytoloom.io.video_container import SUFFIXES

        if row.path.suffix.lower() in SUFFIXES:
            raise InputError(f"{row.path}: this is a video. Give a stack, or count it with --kind mosquito.")
    companion_files = [path for path in (row.psf, row.labels, run.prepare.dark, run.prepare.flat) if path]
    recordings = describe(row.path, run.prepare.axes, companion_files)
    count = len(recordings)
    is_named = count == 1 or (row.sample and row.scene is not None)
    numbers = range(count) if row.scene is None else [row.scene]
    return [
        (number, pick_scene(row.path, recordings, number), "" if is_named else f"_s{number}")
        for number in numbers
    ]


def _sample(row: SampleRow, scene: int, recording: Recording, identity: dict[str, Any], run: _Run) -> Sample:
    is_raw = run.start == "raw"
    flags = list(recording.flags)
    chosen = choices.chosen_channels(row, recording.channels, recording.stacks[0].shape[0])
    if len(chosen) > 1 and run.start in ("mask", "labels"):
        raise InputError(
            f"{row.path}: labels are read from one channel. Choose only the one that holds them."
        )
    with blamed_on(row.path):
        run.prepare.backgrounds(len(recording.channels))
    shifts = run.prepare.channel_shifts
    if shifts is not None and len(shifts) != len(chosen) - 1:
        raise InputError(
            f"{row.path}: {len(chosen)} channels are chosen, but prepare.channel_shifts has {len(shifts)} "
            "shifts. Give one [z, y, x] for each chosen channel after the first."
        )
    psf, dark, flat = (path if is_raw else None for path in (row.psf, run.prepare.dark, run.prepare.flat))
    if psf:
        check_present(psf)
    for path in (dark, flat):
        companions.check_calibration(path, recording.stacks, len(recording.channels))
    wavelengths = [
        found for number in chosen if (found := recording.wavelengths[number]) and 0.3 <= found <= 1
    ]
    return Sample(
        **identity,
        condition=row.condition or "",
        channel_names=tuple(recording.channels),
        chosen=chosen,
        optics=replace(recording.optics, wavelength=fmean(wavelengths) if wavelengths else None),
        skew=_skew(row, recording.skew if is_raw or run.prepare.deskew else None, run),
        psf=psf,
        dark=dark,
        flat=flat,
        other_files=recording.other_files,
        frames=list(_frames(row, scene, recording, flags, run)),
        flags=list(dict.fromkeys(flags)),
        estimates={},
    )


def _frames(row: SampleRow, scene: int, recording: Recording, flags: list[str], run: _Run) -> Iterator[Frame]:
    stacks = recording.stacks
    times = choices.frame_times(row, recording)
    corrections = choices.z_corrections(row, len(stacks))
    corrected = companions.by_frame(row.labels, stacks)
    parents = companions.by_frame(row.parents, stacks, tables=True)
    for number in choices.chosen_frames(row, len(stacks)):
        stack = stacks[number]
        crop = choices.chosen_crop(row, stack.shape)
        z, y, x = (stop - start for start, stop in crop) if crop else stack.shape
        yield Frame(
            number=number,
            time_min=times[number],
            files=stack.files,
            scene=scene,
            time=stack.time,
            axes=run.prepare.axes,
            crop=crop,
            shape=(z, y, x),
            voxel=choices.voxel_size(row, stack, run.kind, flags),
            z_correction=corrections[number],
            corrected=corrected.get(number),
            parents=parents.get(number),
        )


def _skew(row: SampleRow, stated: Skew | None, run: _Run) -> Skew | None:
    settings = run.prepare
    if run.start in ("mask", "labels"):
        return None
    skew = settings.skew(stated)
    if skew is None and (
        settings.deskew or (settings.rotate and settings.deskew is None and run.start == "raw")
    ):
        raise InputError(
            f"{row.path}: it does not record a stage scan, which deskewing and rotating need. If it is one, "
            "give the light sheet's angle with --set prepare.skew_angle=DEGREES."
        )
    return skew


def _verified(sample: Sample, recording: Recording, run: _Run, budget: float) -> Sample:
    stacks = [recording.stacks[frame.number] for frame in sample.frames]
    are_labels = run.start in ("mask", "labels")
    pixel_checks.check_pixels(sample, stacks, budget, are_labels=are_labels)
    sample = pixel_checks.settle_skew(sample, run.prepare)
    pixel_checks.check_psf(sample, run.prepare, run.deconvolve)
    for frame, stack in zip(sample.frames, stacks, strict=True):
        shapes: list[tuple[int, ...]] = [frame.shape, stack.shape]
        if sample.skew and frame.corrected:
            from cytoloom.preparation.deskew import deskewed_shape

            shapes = [deskewed_shape(frame.shape, frame.voxel, sample.skew, rotate=run.prepare.rotate)]
        companions.check_corrected(frame, shapes)
        if frame.parents:
            read_parents(frame.parents)
    return sample
