"""What a model learns from: simulations, narrowed to the user's PSF and cells, and the user's own labels."""

import hashlib
from dataclasses import dataclass

import numpy as np
import torch

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.relabel import consecutive
from cytoloom.reconstruction.step import reconstruct
from cytoloom.segmentation.unet.grid import Grid
from cytoloom.training.scenes import Scene, random_scene

# Shares of the scenes. The rest stay as varied as ever, so that the model forgets nothing.
_LABELLED_SHARE = 0.4
_RENDERED_SHARE = 0.65
_NARROWED_SHARE = 0.75


@dataclass(frozen=True)
class Material:
    psf: Array | None = None  # on the model's grid
    aspect: float | None = None  # the usual cell's length over its width
    labelled: tuple[Scene, ...] = ()
    rendered: tuple[Scene, ...] = ()  # in the look of the user's microscope

    def scene(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Scene:
        if self.labelled and rng.random() < _LABELLED_SHARE:
            return around_a_cell(self.labelled[rng.integers(len(self.labelled))], shape, rng)
        if self.rendered and rng.random() < _RENDERED_SHARE:
            return self.rendered[rng.integers(len(self.rendered))]
        if (self.psf is not None or self.aspect is not None) and rng.random() < _NARROWED_SHARE:
            return random_scene(rng, shape, self.psf, self.aspect)
        return random_scene(rng, shape)

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.aspect).encode())
        parts = [
            array for scene in self.labelled + self.rendered for array in (scene.image.numpy(), scene.rows)
        ]
        for array in parts if self.psf is None else [self.psf, *parts]:
            digest.update(array.tobytes())
        return digest.hexdigest()


def grid_for(labels: Array, voxel: Voxel) -> Grid:
    return Grid.for_cells(labels.shape, voxel, float(np.median(reconstruct(labels, voxel).models.width)))


def labelled_scene(image: Array, labels: Array, voxel: Voxel) -> Scene:
    """A prepared image in which every cell is labelled, resampled as it would be for segmenting."""
    if not labels.any():
        raise InputError("the labels hold no cell. Label every cell of the frame, or leave the frame out.")
    grid = grid_for(labels, voxel)
    rows, _ = consecutive(grid.enter_labels(labels))
    models = reconstruct(rows, (grid.step,) * 3).models
    return Scene(grid.enter(image), rows, models.axis / grid.step, models.width / (2 * grid.step))


def around_a_cell(scene: Scene, shape: tuple[int, ...], rng: np.random.Generator) -> Scene:
    """A part of a scene. Where the scene is too small for it, the rest is padding."""
    middle = scene.axes[rng.integers(len(scene.axes))].mean(axis=0) + rng.normal(0, 12, 3)
    room = np.subtract(scene.rows.shape, shape).clip(0)
    start = (middle - np.divide(shape, 2)).astype(int).clip(0, room)
    box = tuple(slice(begin, begin + n) for begin, n in zip(start, shape, strict=True))
    missing = [(0, n) for n in np.subtract(shape, scene.rows[box].shape)]
    image, (rows, names) = (
        np.pad(scene.image.numpy()[box], missing),
        consecutive(np.pad(scene.rows[box], missing)),
    )
    return Scene(torch.from_numpy(image), rows, scene.axes[names[1:] - 1] - start, scene.radii[names[1:] - 1])
