"""The stacks that the GANs learn from, and the tiles on which they are compared."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from cytoloom.adaptation.drafts import Physics
from cytoloom.adaptation.examples import Example, examples_of
from cytoloom.frames import Array
from cytoloom.io.samples import read_image
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.simulation.processing import deconvolved_elsewhere
from cytoloom.training.scenes import Scene
from figures.studies.dim_biofilms import PSF, VOXEL, dim_biofilm
from figures.study import Effort

type Box = tuple[slice, ...]

_TILE = (8, 80, 80)
_DRAFT = (32, 88, 88)


class Tile(NamedTuple):
    scene: Scene
    box: Box

    @property
    def labels(self) -> Array:
        return self.scene.rows[self.box]

    @property
    def image(self) -> Array:
        return self.scene.image[self.box].numpy()

    def unlikeness(self, other: Tile) -> float:
        """In how full and how bright they are. An empty tile is like none."""
        return abs(self.fill - other.fill) + abs(self.image.mean() - other.image.mean()) + (self.fill == 0)

    @property
    def fill(self) -> float:
        return float(np.mean(self.labels > 0))


def real_examples(effort: Effort) -> tuple[list[Example], str]:
    """The examples, and what they are."""
    if effort.data:
        stacks = [read_image(effort.data / "biofilm/myxo.tif").squeeze()]
        data = "Public: myxo.tif, a deconvolved lattice light-sheet stack of M. xanthus (BCM3D)."
    else:
        rng = np.random.default_rng(0)
        raw = (torch.from_numpy(dim_biofilm(sbr, rng) - 190.0).float() for sbr in (2.2, 1.8, 1.3))
        stacks = [deconvolved_elsewhere(image, PSF.psf(VOXEL), 4).numpy() for image in raw]
        data = (
            "Simulated: deconvolved stacks at her signal-to-background ratios, 2.2, 1.8 and 1.3, stand in "
            "for real ones."
        )
    return examples_of(((stack, VOXEL) for stack in stacks), SegmentSettings(passes=1)), data


def real_tiles(examples: list[Example], count: int, rng: np.random.Generator) -> list[Tile]:
    """Each is the fullest of a few random tiles, as hers were cut where there are cells."""
    scenes = (examples[index % len(examples)].scene for index in range(count))
    return [max((_random_tile(scene, rng) for _ in range(8)), key=lambda tile: tile.fill) for scene in scenes]


def draft_tiles(physics: Physics, like: list[Tile], rng: np.random.Generator) -> list[Tile]:
    """For each real tile, a tile of a new colony that is about as full and as bright."""
    tiles = []
    for real in like:
        drafts = [physics.draft(rng, _DRAFT) for _ in range(5)]
        offered = [_random_tile(draft, rng) for draft in drafts for _ in range(6)]
        tiles.append(min(offered, key=partial(Tile.unlikeness, other=real)))
    return tiles


def _random_tile(scene: Scene, rng: np.random.Generator) -> Tile:
    start = rng.integers(np.subtract(scene.rows.shape, _TILE) + 1)
    return Tile(scene, tuple(slice(begin, begin + n) for begin, n in zip(start, _TILE, strict=True)))
