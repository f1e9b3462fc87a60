"""The window by Sobel edges, their convex hull and its bounding quadrilateral: Mkrtchyan (2017), 4.3.3.

Where this departs from her text:

- She takes the hull of all edge points, as only the window has edges in her frames. Folds, screws and the
  arm have them too, so here the hull is that of the largest compact region which edges enclose.
- The gradient is the strongest of the three colours', after a median filter has removed the netting.
- She gives no threshold. Several are tried, from the faintest up, until one leaves such a region.
- The quadrilateral comes from dropping the hull's cheapest side until four are left, and is nearly the least.
- A round window keeps its hull, as a quadrilateral's corners would lie on the glove.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from cytoloom.frames import Array

_SHORT_SIDE = 320  # pixels, at which the frame is searched
_THRESHOLDS = (24, 36, 54, 80, 120)
_SMALLEST = 0.02  # of the frame's area
_LEAST_FILL = 0.6  # of the hull. A rim is hollow, and mosquitoes leave holes.
_LEAST_EDGED = 0.85  # of the hull's boundary
_ROUND_FROM = 1.13  # the quadrilateral's area over the hull's, which is 1.27 for an ellipse


def find_window(rgb: Array) -> Array | None:
    """The window's corners as x, y, or None if edges enclose nothing like one."""
    size = np.array(rgb.shape[1::-1])
    small = np.maximum(1, size * min(1, _SHORT_SIDE / size.min())).astype(int)
    strength = _gradient(cv2.resize(rgb, small.tolist(), interpolation=cv2.INTER_AREA))
    for threshold in _THRESHOLDS:
        hull = max(_enclosed(strength, threshold), key=cv2.contourArea, default=None)
        if hull is not None:
            return (_outline(hull) + 0.5) * size / small - 0.5
    return None


def _gradient(rgb: Array) -> Array:
    smooth = cv2.medianBlur(cv2.GaussianBlur(rgb, (0, 0), 1), 7)
    along_x, along_y = (cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return np.maximum.reduce(cv2.split(cv2.magnitude(along_x, along_y)))


def _enclosed(strength: Array, threshold: float) -> Iterator[Array]:
    """The hull of each region that is clear of the frame's sides, compact, and edged all round."""
    # Widening the edges closes their gaps.
    flat = cv2.erode((strength < threshold).astype(np.uint8), np.ones((3, 3)))
    _, regions, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    corner, extent, area = stats[:, :2], stats[:, 2:4], stats[:, 4]
    is_clear = ((corner > 0) & (corner + extent < flat.shape[::-1])).all(axis=1)
    nearby = cv2.dilate(strength, np.ones((9, 9)))
    for label in np.flatnonzero((is_clear & (area > _SMALLEST * flat.size))[1:]) + 1:
        # The edge's crest lies about three pixels outside the region.
        region = cv2.dilate((regions == label).astype(np.uint8), np.ones((3, 3)), iterations=3)
        hull = cv2.convexHull(cv2.findNonZero(region))
        boundary = cv2.polylines(np.zeros_like(flat), [hull], True, (1,)) > 0
        is_edged = (nearby[boundary] > 2 * threshold).mean() > _LEAST_EDGED
        if is_edged and np.count_nonzero(region) > _LEAST_FILL * cv2.contourArea(hull):
            yield hull


def _outline(hull: Array) -> Array:
    hull = cv2.approxPolyDP(hull, 0.7, True).astype(np.float32)
    if len(hull) > 4:
        quadrilateral = cv2.approxPolyN(hull, 4).reshape(-1, 2)
        if cv2.contourArea(quadrilateral) < _ROUND_FROM * cv2.contourArea(hull):
            return quadrilateral
    return hull.reshape(-1, 2)
