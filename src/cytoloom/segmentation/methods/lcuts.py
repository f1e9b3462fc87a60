"""Segment rods in a plane or a stack with LCuts, which needs no network (Wang 2021, 2.3 to 2.5).

Nodes are the peaks of the image's curvature and not of its brightness, which parts cells that touch and
serves hollow ones too. Her result is groups of points; here a level set grows each into a cell.
"""

from functools import partial

from cytoloom.frames import Array, Voxel
from cytoloom.lcuts.linear_clusters import rod_axes
from cytoloom.segmentation.result import Segmentation
from cytoloom.segmentation.ridges.cells import cells_around_axes
from cytoloom.segmentation.ridges.nodes import ridge_nodes
from cytoloom.segmentation.ridges.relief import Relief
from cytoloom.segmentation.settings import SegmentSettings

_NECK = 0.66


def segment(image: Array, voxel: Voxel, settings: SegmentSettings) -> Segmentation:
    return cells_around_axes(image, voxel, settings, lambda relief: (find_axes(relief), []))


def find_axes(relief: Relief) -> Array:
    step = max(relief.voxel[len(relief.core) == 1 :])
    return rod_axes(*ridge_nodes(relief), partial(relief.sample, relief.core), relief.width / 2, _NECK, step)
