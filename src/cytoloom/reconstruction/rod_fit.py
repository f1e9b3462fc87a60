"""Fit a bendable spherocylinder to every label (Wang 2021, 5.1.1, with a curved axis).

The axis is a principal curve: voxels are placed along it, and it is redrawn through them, until it rests.
"""

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.capsules import capsule_length, capsule_radius, tube_area
from cytoloom.geometry.directions import unit
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.models import NODES, Models, straight_axes, tangents
from cytoloom.reconstruction.slices import Slices, slice_cells

_MOST_ROUNDS = 15
# An axis rests when no node moves by this many radii.
_AT_REST = 0.15
# The axis is a polynomial. It gains a degree as the cylinder passes each of these lengths, in widths.
_DEGREE_STEPS = (1.25, 4.5, 7, 10, 14, 19)
_POWERS = np.arange(len(_DEGREE_STEPS) + 2)
_ALONG = np.linspace(-1, 1, NODES)


def fit_rods(runs: Runs, cells: Moments, voxel: Voxel) -> Models:
    """A model for every label, however small or odd. In a single plane, the outline is fitted."""
    dimensions = 3 if runs.shape[0] > 1 else 2
    voxel_size = np.prod(voxel[-dimensions:])
    variance, direction = principal_axes(cells, voxel)
    size = cells.volume / np.prod(voxel) * voxel_size
    length = capsule_length(size, variance[:, 0], dimensions)
    radius = capsule_radius(size, length, dimensions)
    direction = direction[:, 0].copy()
    axis = straight_axes(cells.centre, direction, _guide(length, radius))
    profile, fit = np.ones((len(size), NODES)), np.zeros(len(size))

    rows = np.arange(len(size))
    for _ in range(_MOST_ROUNDS):
        if not len(rows):
            break
        slices = slice_cells(runs, voxel, rows, axis[rows], radius[rows])
        seen = slices.voxels.any(axis=1)
        rows, slices = rows[seen], Slices(*(part[seen] for part in slices))
        middle, length[rows] = _ends(slices, voxel_size, dimensions, max(voxel[-dimensions:]))
        radius[rows] = capsule_radius(slices.voxels.sum(axis=1) * voxel_size, length[rows], dimensions)
        profile[rows] = _profile(slices, length[rows], radius[rows])
        fit[rows] = slices.inside.sum(axis=1) * voxel_size / size[rows]
        redrawn = _redraw(slices, axis[rows], middle, length[rows], radius[rows])
        moved = np.linalg.norm(redrawn - axis[rows], axis=2).max(axis=1, initial=0)
        axis[rows] = redrawn
        rows = rows[moved > _AT_REST * radius[rows]]

    chord = unit(axis[:, -1] - axis[:, 0])
    direction = np.where(chord.any(axis=1, keepdims=True), chord, direction)
    cylinder = length - 2 * radius
    turning = np.linalg.norm(np.diff(tangents(axis, direction), axis=1), axis=2).sum(axis=1)
    curvature = turning / (2 * _guide(length, radius))
    centre = axis[:, [NODES // 2]]
    axis = centre + (axis - centre) * (cylinder / 2 / _guide(length, radius))[:, None, None]
    profile *= radius[:, None]
    area = tube_area(profile, cylinder) if dimensions == 3 else np.full(len(size), np.nan)
    return Models(
        cells.label, axis, profile, direction, length, 2 * radius, cells.volume, area, curvature, fit
    )


def principal_axes(cells: Moments, voxel: Voxel) -> tuple[Array, Array]:
    """Variances of the voxel centres (n, 3) and their directions (n, 3, 3), the largest first."""
    variance, direction = np.linalg.eigh(cells.covariance - np.diag(np.square(voxel)) / 12)
    return np.maximum(variance[:, ::-1], 0), direction.transpose(0, 2, 1)[:, ::-1]


def _guide(length: Array, radius: Array) -> Array:
    """Half the length of the axis while it is fitted: even a sphere needs one to be sliced along."""
    return np.maximum(length / 2 - radius, radius / 2)


def _ends(slices: Slices, voxel_size: float, dimensions: int, step: float) -> tuple[Array, Array]:
    """The place midway between the poles, and their distance apart."""
    count = slices.voxels.sum(axis=1)
    mean = slices.place.sum(axis=1) / count
    length = capsule_length(
        count * voxel_size, slices.place_squared.sum(axis=1) / count - mean**2, dimensions
    )
    # Pointed or blunt ends mislead the capsule, but a pole is always within a voxel of the last one.
    extent = slices.last - slices.first
    length = np.clip(length, extent, extent + 2 * step)
    return np.clip(mean, slices.last - length / 2, slices.first + length / 2), length


def _profile(slices: Slices, length: Array, radius: Array) -> Array:
    """The radius at each node over the cell's mean radius, smoothed over half a radius."""
    count, away = slices.voxels[:, 1:-1], np.maximum(slices.away[:, 1:-1], 0)
    gaps = _ALONG[:, None] - (_ALONG[1:] + _ALONG[:-1]) / 2
    reach = (2 * _guide(length, radius) / radius).astype(np.float32)
    weights = np.exp(-0.5 * np.minimum(reach[:, None, None] ** 2 * gaps.astype(np.float32) ** 2, 40))
    near = weights @ np.stack([away, count], axis=2, dtype=np.float32)
    profile = np.sqrt((near[..., 0] + radius[:, None] ** 2 / 2) / (near[..., 1] + 1))
    return profile / np.sqrt((profile**2).mean(axis=1, keepdims=True))


def _redraw(slices: Slices, axis: Array, middle: Array, length: Array, radius: Array) -> Array:
    """The polynomial through the slices' centres, as nodes in equal steps."""
    half = _guide(length, radius)
    count = np.maximum(slices.voxels, 1)
    place = (slices.place / count - middle[:, None]) / half[:, None]
    # The caps continue straight on from the cylinder's ends.
    within = np.clip(place, -1, 1)
    basis = np.polynomial.polynomial.polyvander(within, _POWERS[-1])
    basis[..., 1:] += basis[..., :-1] * _POWERS[1:] * (place - within)[..., None]
    basis *= (np.searchsorted(_DEGREE_STEPS, half / radius)[:, None] + 1 >= _POWERS)[:, None]
    # Solving for the change from the chord lets the chord stand where the voxels say nothing.
    centre, chord = (axis[:, -1] + axis[:, 0]) / 2, unit(axis[:, -1] - axis[:, 0]) * half[:, None]
    offset = slices.position - slices.voxels[..., None] * (
        centre[:, None] + place[..., None] * chord[:, None]
    )
    normal = basis.mT @ (basis * slices.voxels[..., None]) + 1e-3 * np.eye(len(_POWERS))
    coefficients = np.linalg.solve(normal, basis.mT @ offset)
    coefficients[:, 0] += centre
    coefficients[:, 1] += chord
    return _equal_steps(coefficients)


def _equal_steps(coefficients: Array) -> Array:
    steps = np.linalg.norm(np.diff(_ALONG[:, None] ** _POWERS @ coefficients, axis=1), axis=2)
    arc = np.cumulative_sum(steps + 1e-9, axis=1, include_initial=True)
    # One call to interp serves every cell, each in its own interval.
    shift = 2 * np.arange(len(arc))[:, None]
    if not len(arc):
        return np.empty((0, NODES, 3))
    along = np.interp(
        (_ALONG + 1) / 2 + shift, (arc / arc[:, -1:] + shift).ravel(), np.tile(_ALONG, len(arc))
    )
    return np.polynomial.polynomial.polyvander(along, _POWERS[-1]) @ coefficients
