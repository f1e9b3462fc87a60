"""The user's stacks as the GAN sees them: on the U-Net's grid, with the background at 0 and cells at 1."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch

from cytoloom.adaptation.noise import Noise
from cytoloom.checks import check_voxel
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.training.material import grid_for, labelled_scene
from cytoloom.training.scenes import Scene

# Of the crops that the GAN learns from, in voxels.
SIDE = 24
# The most that is taken from one stack, in um.
_EXTENT = (8.0, 24.0, 24.0)
_FEWEST_CELLS = 5


@dataclass(frozen=True)
class Example:
    """The scene's cells are the starting model's guesses. They steer the drafts, and are never targets."""

    scene: Scene
    step: float  # um, the side of the scene's voxels
    noise: Noise
    zero: float  # what a voxel of 0, which may be padding, has become


def examples_of(stacks: Iterable[tuple[Array, Voxel]], settings: SegmentSettings) -> list[Example]:
    """Stacks that show no cell are passed over."""
    examples = [example for stack in stacks if (example := _example(*stack, settings))]
    if (cells := sum(len(example.scene.radii) for example in examples)) < _FEWEST_CELLS:
        raise InputError(
            f"Learning a look takes {_FEWEST_CELLS} cells or more, and the stacks show {cells}. "
            "Check the channel and the voxel size, raise adapt.stacks, or set adapt.method to none."
        )
    return examples


def _example(image: Array, voxel: Voxel, settings: SegmentSettings) -> Example | None:
    if image.ndim != 3 or min(image.shape) < 2:
        raise InputError(
            f"The GAN learns from z, y, x stacks, and this image has shape {image.shape}. "
            "For single planes, set adapt.method to none."
        )
    check_voxel(voxel)
    image = _brightest_part(image, voxel)
    return example_of(image, segment(image, voxel, settings), voxel)


def example_of(image: Array, labels: Array, voxel: Voxel) -> Example | None:
    if not labels.any():
        return None
    scene, step = _at_least(labelled_scene(image, labels, voxel), SIDE), grid_for(labels, voxel).step
    low, in_cells = Contrast.of(scene.image).low, torch.from_numpy(scene.rows > 0)
    span = float(scene.image[in_cells].mean()) - low
    if span <= 0:
        return None
    noise = Noise.of(scene.image / span, in_cells)
    # Computed as the voxels are, so that it equals theirs exactly.
    zero = float((torch.zeros(1) - low) / span)
    return Example(replace(scene, image=(scene.image - low) / span), step, noise, zero)


def _brightest_part(image: Array, voxel: Voxel) -> Array:
    """Cut one axis after another, so that the part cannot fall between two colonies."""
    for axis in (2, 1, 0):
        side = max(round(_EXTENT[axis] / voxel[axis]), 1)
        if image.shape[axis] > side:
            light = np.moveaxis(image, axis, 0).sum(axis=(1, 2), dtype=float)
            start = int(np.convolve(light, np.ones(side), "valid").argmax())
            image = image[(slice(None),) * axis + (slice(start, start + side),)]
    return image


def _at_least(scene: Scene, side: int) -> Scene:
    missing = [(0, max(side - n, 0)) for n in scene.rows.shape]
    image, rows = (np.pad(array, missing, mode="symmetric") for array in (scene.image.numpy(), scene.rows))
    return replace(scene, image=torch.from_numpy(image), rows=rows)
