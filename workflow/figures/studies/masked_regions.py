"""Regions of interest cut from a first segmentation, each with its truth (Wang 2021, 3.5)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.overlaps import overlaps
from figures.studies.dense_biofilms import (
    VOXEL,
    Biofilm,
    biofilm,
    network_output,
    restored,
    watershed_segments,
)

_REGIONS_A_BIOFILM = 25


@dataclass(frozen=True)
class Region:
    """`truth` gives each voxel of `mask` to a cell. `cells` are those cells as they were simulated."""

    mask: Array
    truth: Array
    cells: Array
    image: Array


def clumps(count: int, first_seed: int) -> list[Region]:
    """Binary masks of 1 to 29 touching cells, from the U-Net."""
    regions: list[Region] = []
    for film, rng, wanted in _biofilms(count, first_seed):
        owner = _nearest_cell(film.truth) * (network_output(film).labels > 0)
        image = restored(film)
        for cells in _groups(owner, np.exp(rng.uniform(np.log(1.8), np.log(30), wanted)), rng):
            parts = ndimage.label(np.isin(owner, cells))[0]
            clump = parts == 1 + np.bincount(parts.ravel())[1:].argmax()
            regions.append(_region(clump.astype(np.int32), cells, film.truth, image))
    return regions


def fragments(count: int, first_seed: int) -> list[Region]:
    """The watershed's segments that lie mostly in one of 2 to 10 touching cells."""
    regions: list[Region] = []
    for film, rng, wanted in _biofilms(count, first_seed):
        image = restored(film)
        segments = watershed_segments(image)
        pairs, shared = overlaps(segments, _nearest_cell(film.truth) * (segments > 0))
        cell_of = np.zeros(segments.max() + 1, np.int32)
        cell_of[pairs[shared.argsort(), 0]] = pairs[shared.argsort(), 1]
        owner = cell_of[segments]
        for cells in _groups(owner, rng.integers(2, 11, wanted), rng):
            regions.append(_region(segments * np.isin(owner, cells), cells, film.truth, image))
    return regions


def _biofilms(regions: int, first_seed: int) -> Iterator[tuple[Biofilm, np.random.Generator, int]]:
    for seed, done in enumerate(range(0, regions, _REGIONS_A_BIOFILM), first_seed):
        yield biofilm(seed), np.random.default_rng(seed), min(_REGIONS_A_BIOFILM, regions - done)


def _groups(owner: Array, sizes: Array, rng: np.random.Generator) -> Iterator[list[int]]:
    """Connected sets of cells. Each grows across a contact drawn by its area, as masks fuse there first."""
    pairs, area = contacts(owner, VOXEL)
    pairs, area = pairs[pairs[:, 0] > 0], area[pairs[:, 0] > 0]
    for size in sizes.astype(int):
        group = {int(rng.choice(rng.choice(pairs)))}
        while len(group) < size and (chance := area * (np.isin(pairs, list(group)).sum(axis=1) == 1)).any():
            group.update(rng.choice(pairs, p=chance / chance.sum()).tolist())
        yield sorted(group)


def _region(mask: Array, names: list[int], truth: Array, image: Array) -> Region:
    box = tuple(
        slice(max(side.start - 2, 0), side.stop + 2) for side in ndimage.find_objects(mask.clip(0, 1))[0]
    )
    cells = truth[box] * np.isin(truth[box], names)
    return Region(mask[box].copy(), _nearest_cell(cells) * (mask[box] > 0), cells, image[box].copy())


def _nearest_cell(cells: Array) -> Array:
    return cells[*ndimage.distance_transform_edt(cells == 0, return_distances=False, return_indices=True)]
