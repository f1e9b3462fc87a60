"""The files that a training reads: its recipe, a measured PSF and labelled stacks."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.io.config_file import read_config
from cytoloom.io.images import open_scenes
from cytoloom.io.plan import plan_samples
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import read_corrected, read_frame, read_image
from cytoloom.microscope import MeasuredPsf
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.preparation.step import prepare_in_detail
from cytoloom.training.recipe import Recipe


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe(**read_config(path))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path}: {key}: {problem['msg']}. Start from a copy of a shipped recipe.") from None


def read_bead(path: Path, voxel: Voxel | None) -> MeasuredPsf:
    """A PSF, with the voxel size in its file or else the given one."""
    with open_scenes(path) as (scene, *_):
        known = scene.voxel if None not in scene.voxel else voxel
    if known is None:
        raise InputError(f"{path}: the file does not state its voxel size. Give it with --voxel Z Y X.")
    image = read_image(path).squeeze()
    if image.ndim != 3:
        raise InputError(f"{path}: this is not one z stack. Save the PSF of one channel on its own.")
    return MeasuredPsf(image, known, scene.skew)


def read_labelled(row: SampleRow) -> Iterator[tuple[Path, Array, Array, Voxel]]:
    """For each frame that has labels: their file, the prepared image, the labels and the voxel size."""
    samples = plan_samples([row]).samples
    frames = [(sample, frame) for sample in samples for frame in sample.frames if frame.corrected]
    if not frames:
        raise InputError(
            f"{row.labels}: holds no labels for {row.path}. Name each by its frame, as in t0001.tif."
        )
    for sample, frame in frames:
        assert frame.corrected
        prepared = prepare_in_detail(
            read_frame(frame), frame.voxel, PrepareSettings(), chosen=sample.chosen, skew=sample.skew
        )
        yield frame.corrected, prepared.image, read_corrected(frame, prepared.image.shape), prepared.voxel
