"""Mend a segmentation of walled tissue: drop the outside, and join fragments to their cells."""

from typing import Any

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.outside import covers_outside, typical_size
from cytoloom.geometry.relabel import consecutive
from cytoloom.refinement.settings import RefineSettings
from cytoloom.segmentation.watershed.regions import join_fragments, on_edge, survey
from cytoloom.segmentation.watershed.relief import enlarge, relief, suited_smoothing
from cytoloom.segmentation.watershed.ridges import joined

_FRAGMENT = 0.1  # of the typical cell's volume
# Another tool may have known more than this image shows, so its borders get the benefit of the doubt.
_PLAINLY_NO_WALL = -0.05


def mend(
    labels: Array, voxel: Voxel, settings: RefineSettings, image: Array | None, confidence: Array | None
) -> tuple[Array, dict[str, Any], list[str]]:
    """Cells keep their numbers, and a joined cell takes that of its largest part.

    Labels that come without a confidence are another tool's. Their walls are checked against the image.
    """
    cells, names = consecutive(labels)
    size = np.bincount(cells.ravel())
    if len(size) < 3:
        return labels, {}, []
    edge = on_edge(cells)
    typical = typical_size(size[1:])
    outside = np.r_[True, covers_outside(cells, np.arange(1, len(size)), size[1:])]
    group = np.arange(len(size)) * ~outside
    if image is not None and confidence is None:
        land = relief(image, voxel, suited_smoothing(typical, voxel, labels.shape))
        height = enlarge(land.height, land.binning, labels.shape)
        group = join_fragments(survey(cells, height), outside, typical, _PLAINLY_NO_WALL)[0]

    least = _FRAGMENT * typical if settings.min_volume is None else settings.min_volume / np.prod(voxel)
    # A cell cut by the field's edge may be of any size.
    small = (np.bincount(group, size) < least) & (np.bincount(group, edge) == 0)
    small[0] = False
    if small.any():
        group = _absorbed(group.astype(np.int32)[cells], voxel, small)[group]

    name = np.zeros(group.max() + 1, labels.dtype)
    name[group[np.argsort(size)]] = names[np.argsort(size)]
    name[0] = 0
    estimates = {"refine.min_volume": round(least * np.prod(voxel), 2)} if settings.min_volume is None else {}
    return name[group][cells], estimates, []


def _absorbed(cells: Array, voxel: Voxel, small: Array) -> Array:
    """Each label's group, once the small ones have joined the neighbour with whom they share most wall."""
    pairs, area = contacts(cells, voxel)
    pairs = np.concatenate([pairs, pairs[:, ::-1]])[np.argsort(np.tile(area, 2), kind="stable")]
    host = np.arange(len(small))
    host[pairs[:, 0]] = pairs[:, 1]
    return joined(np.stack([np.flatnonzero(small), host[small]], axis=1), len(small))
