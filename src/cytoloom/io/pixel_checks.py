"""The checks that need pixels as well as headers, kept short enough to run before any job."""

import math
from dataclasses import replace

import numpy as np

from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.io.images import blamed_on
from cytoloom.io.recordings import Stack
from cytoloom.io.samples import Sample, read_calibration, read_frame, read_frames, read_labels, read_psf
from cytoloom.preparation.settings import PrepareSettings

# About five seconds of decompressing, for all samples. The jobs check the frames that this leaves out.
BYTES_TO_READ = 2**29


def check_pixels(sample: Sample, stacks: list[Stack], budget: float, *, are_labels: bool) -> None:
    """Read the first frame, and the frames that can hold NaNs, as far as the budget of bytes goes."""
    frames = []
    for frame, stack in zip(sample.frames, stacks, strict=True):
        dtype = np.dtype(stack.dtype)
        if frame is sample.frames[0] or dtype.kind == "f":
            budget -= math.prod(stack.shape) * len(sample.channel_names) * dtype.itemsize
            frames += [frame] if budget >= 0 else []
    for _ in (read_labels(frame, sample) for frame in frames) if are_labels else read_frames(frames):
        pass
    if sample.flat:
        from cytoloom.preparation.camera import flat_gain

        dark, flat = read_calibration(sample)
        with blamed_on(sample.flat):
            flat_gain(flat, dark)


def check_psf(sample: Sample, prepare: PrepareSettings, settings: DeconvolveSettings) -> None:
    if sample.psf is None or settings.method == "none":
        return
    from cytoloom.deconvolution.psf import choose_psf
    from cytoloom.preparation.deskew import deskewed_voxel

    measured = read_psf(sample)
    voxel = deskewed_voxel(sample.frames[0].voxel, sample.skew, rotate=prepare.rotate)
    with blamed_on(sample.psf):
        choose_psf(voxel, settings, measured, sample.optics, sample.skew, rotated=prepare.rotate)


def settle_skew(sample: Sample, settings: PrepareSettings) -> Sample:
    """Check a stage scan's direction against the image, once, so that all its frames are deskewed alike."""
    if sample.skew is None:
        return sample
    from cytoloom.preparation.deskew import deskewed_voxel
    from cytoloom.preparation.scan_direction import settle_direction

    # A film can start empty and end bleached.
    for frame in dict.fromkeys(sample.frames[index] for index in (len(sample.frames) // 2, -1, 0)):
        image = read_frame(frame)[sample.chosen[0]]
        verdict = settle_direction(image, frame.voxel, sample.skew, insist=bool(settings.deskew))
        if verdict.is_clear:
            break
    update: dict[str, object] = {"skew": verdict.skew, "flags": sample.flags + verdict.flags}
    if verdict.skew is None:
        # Whatever deskewed it left the stage's step in the settings.
        unsheared = replace(sample.skew, direction=1)
        update["frames"] = [
            frame.model_copy(update={"voxel": deskewed_voxel(frame.voxel, unsheared)})
            for frame in sample.frames
        ]
    return sample.model_copy(update=update)
