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

    `intensities` has a row a cell of one frame, and a column a channel, with the background subtracted. A cell
    goes to the channel in which it is brightest, relative to that channel's own cells.
    """
    light = np.maximum(np.nan_to_num(np.asarray(intensities, float)), 0)
    if not light.any():
        return np.zeros(len(light), np.int64)
    # Cells of one strain differ in brightness but not in colour. A channel that tells no cells apart,
    # because its strain is absent or alone, cannot be scaled by its brightest cells.
    scale = np.maximum(np.sort(light, axis=0)[-min(len(light), 1 + len(light) // 200)], 1e-12)
    classes = light.argmax(axis=1)
    if _is_one_colour(light / scale):
        return classes
    for _ in range(_ROUNDS):
        classes = (light / scale).argmax(axis=1)
        for column in np.unique(classes):
            scale[column] = max(np.median(light[classes == column, column]), 1e-12)
    return _merge_absent(light, classes)


def _is_one_colour(light: Array) -> bool:
    colour = light / np.maximum(light.sum(axis=1, keepdims=True), 1e-12)
    return bool(np.ptp(colour, axis=0).max() < 0.25)


def _merge_absent(light: Array, classes: Array) -> Array:
    """A class whose cells are far brighter in another channel, and as bright there as that class, is part of it."""
    typical = {column: np.median(light[classes == column], axis=0) for column in np.unique(classes)}
    for column, own in typical.items():
        other = own.argmax()
        if (
            other != column
            and other in typical
            and own[other] > max(0.6 * typical[other][other], 3 * own[column])
        ):
            classes[classes == column] = other
    return classes
