"""Which axes are cells. Others are spurs of a cell, or gaps between hollow ones."""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array
from cytoloom.lcuts.arcs import chords, distinct
from cytoloom.segmentation.ridges.relief import Relief
from cytoloom.segmentation.ridges.survey import weighted_quantile

# Lengths are in cell widths.
_CLOSEST_FILLED, _CLOSEST_HOLLOW = 0.68, 0.8
_SMOOTHING = 0.13
_RAY = np.linspace(0, 0.7, 22, dtype=np.float32)
_ABOVE = 0.28
# The axis point that each ray starts from, and its angle to the axis: 18 go sideways, and 8 round the poles.
_ORIGINS = np.r_[0:9, 0:9, [8] * 4, [0] * 4]
_TURNS = np.pi * np.r_[[0.5] * 9, [-0.5] * 9, -0.3, -0.1, 0.1, 0.3, 0.7, 0.9, 1.1, 1.3]
_SIDEWAYS = 18
_LEAST_LIKENESS = 0.42


def vetted(axes: Array, relief: Relief) -> Array:
    """The axes (n, 9, 3) that are cells, the likeliest first. No two take the same room."""
    closest = _CLOSEST_HOLLOW if relief.is_hollow else _CLOSEST_FILLED
    return distinct(axes, merit(axes, relief), closest * relief.width)


def merit(axes: Array, relief: Relief) -> Array:
    """How much each axis looks like a cell's. It is 0 for one that does not."""
    length = chords(axes) / relief.width
    if relief.is_hollow and len(axes):
        return (_walled(axes, length, relief) - _LEAST_LIKENESS).clip(0)
    return relief.sample(relief.core, axes).mean(axis=1) * (length + 0.5)


def _walled(axes: Array, length: Array, relief: Relief) -> Array:
    """How well the walls around each axis match those of the image's usual cell, less the marks of a gap."""
    smooth = ndimage.gaussian_filter(relief.image, _SMOOTHING * relief.width / np.array(relief.voxel))
    walls = -ndimage.laplace(smooth, axes=(1, 2))
    sideways, polar = np.split(_rays(axes, relief.width), [_SIDEWAYS], axis=1)
    sides = relief.sample(walls, sideways)
    profile = sides.mean(axis=1)
    crest, height = profile.argmax(axis=1), abs(profile).max(axis=1) + 1e-20

    # Long objects with the same profile all along are surely cells, and set the norm.
    weight = (length + 0.1) * ((profile**2).sum(axis=1) / ((sides**2).mean(axis=1).sum(axis=1) + 1e-30)) ** 4
    radius = int(weighted_quantile(crest, weight))
    likeness = (_unit(sides) @ _unit(weight * (abs(crest - radius) <= 1) @ _unit(profile))).mean(axis=1)
    weight = (length + 0.1) * likeness.clip(0) ** 4
    shortness = 1 - np.minimum((length + 0.25) / (0.6 * (weighted_quantile(length, weight) + 0.25)), 1)

    # A cell's top and bottom light its middle.
    inner, outer = (
        relief.sample(smooth, sideways[:, :, [0, radius]]).mean(axis=1) - np.quantile(smooth, 0.05)
    ).T
    fill = inner / np.maximum(outer, 1e-6)
    darkness = (weighted_quantile(fill, weight) - fill - 0.05).clip(0)

    # Its poles are closed, unless the field's edge cuts them off.
    caps = relief.sample(walls, polar[:, :, 6:]).max(axis=2) / height[:, None]
    tips = polar[:, :, -1, 1:] / relief.voxel[1:]
    caps[((tips < 0) | (tips > smooth.shape[1:])).any(axis=2)] = 1
    openness = (0.35 - np.quantile(caps, 0.15, axis=1)).clip(0)

    # Above and below the axis, a cell's walls close in and a gap's part. A single plane shows neither.
    flanks = sideways[:, :, np.clip([radius - 4, radius + 4], 0, len(_RAY) - 1)]
    below, level, above = (
        relief.sample(walls, flanks + np.array([z * relief.width, 0, 0])).mean(axis=1) @ [1, -1]
        for z in (-_ABOVE, 0, _ABOVE)
    )
    curl = ((below + above) / 2 - level) / height
    enough = np.clip(weighted_quantile(curl, weight), 0, 0.27)
    return likeness - 0.5 * shortness - 1.5 * darkness - openness + np.minimum(curl, enough) - 2 / 3 * enough


def _rays(axes: Array, width: float) -> Array:
    """Points (n, rays, steps, 3). The rays lie in the plane, where walls are sharpest."""
    chord = axes[:, -1] - axes[:, 0]
    turn = _TURNS + np.arctan2(chord[:, 1], chord[:, 2])[:, None]
    heading = np.stack([0 * turn, np.sin(turn), np.cos(turn)], axis=2, dtype=np.float32)
    return axes[:, _ORIGINS, None].astype(np.float32) + heading[:, :, None] * (width * _RAY[:, None])


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-20)
