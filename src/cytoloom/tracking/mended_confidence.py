"""The segmenter's confidence says nothing about a cell that tracking has redrawn."""

import numpy as np

from cytoloom.frames import Array


def confidence_of_unchanged(confidence: Array | None, before: Array, after: Array) -> Array | None:
    """`confidence`, indexed by the labels of `after`, and NaN for each cell that differs from `before`."""
    if confidence is None:
        return None
    kept = np.full(max(len(confidence), int(after.max()) + 1), np.nan, confidence.dtype)
    kept[: len(confidence)] = confidence
    kept[after[before != after]] = kept[before[before != after]] = np.nan
    return kept
