"""Mixed strains, a channel each: one image to segment, and each cell's strain."""

from collections.abc import Sequence

import numpy as np

from cytoloom.frames import Array
from cytoloom.preparation.background import Levels

# A channel with no cells in it is never raised by more than its noise allows.
_FAINTEST_NOISES = 3
_ROUNDS = 10


def combine(channels: Sequence[Array], levels: Sequence[Levels]) -> Array:
    """The sum, with each channel's cells about as bright as the brightest channel's."""
    if len(channels) == 1:
        return channels[0]
    brightest = max(level.bright for level in levels)
    combined = np.zeros_like(channels[0])
    for channel, level in zip(channels, levels, strict=True):
        if level.bright > 0:
            combined += channel * np.float32(
                max(brightest / max(level.bright, _FAINTEST_NOISES * level.noise), 1)
            )
        elif not brightest:
            combined += channel
    return combined


def class_cells(intensities: Array) -> Array:
    """For each cell, the column of the channel that it belongs to.

    `intensities` has a row a cell of one frame, and a column a channel, with the background subtracted.
    Cells are grouped by colour, starting from each channel's pure one, whatever its gain.
    """
    light = np.maximum(np.nan_to_num(np.asarray(intensities, float)), 0) + 1e-12
    if not len(light):
        return np.zeros(0, np.int64)
    colour = light / np.percentile(light, 99.5, axis=0, method="higher")
    colour /= np.linalg.norm(colour, axis=1, keepdims=True)
    centres = np.eye(light.shape[1])
    for _ in range(_ROUNDS):
        classes = (colour @ centres.T).argmax(axis=1)
        for column in np.unique(classes):
            total = colour[classes == column].sum(axis=0)
            centres[column] = total / np.linalg.norm(total)
    typical = {column: np.median(light[classes == column], axis=0) for column in np.unique(classes)}
    for column in sorted(typical, key=lambda column: typical[column][column]):
        if (brighter := int(typical[column].argmax())) != column and _is_echo(typical, column, brighter):
            classes[classes == column] = brighter
    return classes


def _is_echo(typical: dict[int, Array], faint: int, bright: int) -> bool:
    """Whether a channel's strain is absent, and its class only the other's bleed-through, or noise."""
    if bright not in typical:
        return bool(typical[faint][bright] > 3 * typical[faint][faint])
    ours, theirs = typical[faint], typical[bright]
    same_colour = ours[faint] / ours[bright] < 1.5 * theirs[faint] / theirs[bright]
    return bool(same_colour or ours[bright] > max(0.6 * theirs[bright], 10 * ours[faint]))
