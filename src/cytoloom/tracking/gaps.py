"""Carry tracks across a frame that missed their cell."""

import numpy as np

from cytoloom.frames import Array
from cytoloom.tracking.passage import Passage, hosts

_VOLUME_TOLERANCE = 1.3


def bridge_gaps(first: Passage, second: Passage) -> Array:
    """Pairs of labels (two frames ago, now) from a cell lost in `first` to one or two new in `second`."""
    lost, new = first.unlinked, second.reversed().unlinked
    if not (len(lost) and len(new) and len(first.rows) and len(second.rows)):
        return np.zeros((0, 2), np.int64)
    earlier, later = first.source, second.target
    centre = second.flow(first.flow(earlier.centre[lost]))
    matrix = first.flow.matrix @ second.flow.matrix
    host = hosts(later.centre[new], centre, matrix.T @ earlier.covariance[lost] @ matrix)
    new, host = new[host >= 0], host[host >= 0]

    expected = earlier.volume[lost[host]] * first.growth * second.growth
    family = np.bincount(host, later.volume[new])[host]
    fits = (abs(np.log(family / expected)) < np.log(_VOLUME_TOLERANCE)) & (np.bincount(host)[host] <= 2)
    return np.c_[earlier.label[lost[host[fits]]], later.label[new[fits]]]
