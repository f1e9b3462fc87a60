"""The level that the image has where there are no cells."""

import math
from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array

_BLOCK = 6
_MOST_BLOCKS = 20_000
_DARKEST_PERCENT = 2
# With this much of the picture at its lowest value, the background was already taken off and clipped.
_CLIPPED = 0.25


@dataclass(frozen=True)
class Levels:
    """`noise` is a background voxel's standard deviation; `bright` is the cells' level above that."""

    background: float
    noise: float
    bright: float


def levels(image: Array, imaged: Array) -> Levels:
    """From the means of small blocks: the darkest of them, and all that differ from those only by noise.

    So a field that is mostly cells has no higher a background than an empty one.
    """
    blocks = _blocks(image)[_blocks(imaged).all(axis=1)].astype(np.float64)
    if not len(blocks):
        return Levels(float(image.min()), 0.0, float(image.max()) - float(image.min()))
    means = blocks.mean(axis=1)
    darkest = np.percentile(means, _DARKEST_PERCENT)
    noise = float(np.median(blocks[means <= np.percentile(means, 5 * _DARKEST_PERCENT)].std(axis=1)))
    background = float(np.median(means[means <= darkest + 4 * noise / math.sqrt(blocks.shape[1])]))
    lowest = float(image.min())
    if np.mean(blocks == lowest) > _CLIPPED:
        background = lowest
    return Levels(background, noise, _bright(image, means, background, noise))


def _bright(image: Array, means: Array, background: float, noise: float) -> float:
    """The level of the brighter cells, however few they are. It is 0 in an image of noise alone."""
    lit = means[means > background + 1.2 * noise]
    if not len(lit) and image.size > _MOST_BLOCKS * _BLOCK**2:
        means = _blocks(image, most=image.size).mean(axis=1, dtype=np.float32)
        lit = means[means > background + 1.2 * noise]
    if not len(lit):
        return 0.0
    # Weighing by brightness keeps a wide, faint haze from outvoting the cells.
    lit = np.sort(lit - background)
    weight = np.cumsum(lit**2)
    return float(lit[np.searchsorted(weight, 0.75 * weight[-1])])


def _blocks(image: Array, most: int = _MOST_BLOCKS) -> Array:
    """Squares of pixels spread evenly through the stack, a row each."""
    depth, height, width = image.shape
    tall, wide = min(_BLOCK, height), min(_BLOCK, width)
    squares = image[:, : height - height % tall, : width - width % wide]
    squares = squares.reshape(depth, height // tall, tall, width // wide, wide).transpose(0, 1, 3, 2, 4)
    step = math.ceil((math.prod(squares.shape[:3]) / most) ** (1 / 3))
    return squares[::step, ::step, ::step].reshape(-1, tall * wide)
