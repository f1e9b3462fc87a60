"""Follow the window from one look to the next. A motion is a 3x3 affine matrix on x, y."""

import cv2
import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.motions import moved

_SIDE = 96  # of the patch that holds the window, which is too coarse to show the mesh
_MARGIN = 1.3  # takes in the rim
_LOST, _STALE = 0.5, 0.7  # correlations with the anchor
# Holds still whatever the picture cannot tell, such as the turn of a plain round window.
_DAMPING = 2e-3


class Steadier:
    """Fits each frame to one anchor frame, so that errors do not add up. Mosquitoes are left out of the fit.

    `places` are rows of x, y and length in the latest frame that was followed.
    """

    def __init__(self, grey: Array, outline: Array, places: Array) -> None:
        low, high = outline.min(axis=0), outline.max(axis=0)
        self._scale = float((high - low).max() * _MARGIN / _SIDE)
        corner = (low + high) / 2 - self._scale * (_SIDE - 1) / 2
        self._to_frame = np.array([[self._scale, 0, corner[0]], [0, self._scale, corner[1]], [0, 0, 1]])
        widened = (outline - (low + high) / 2) * _MARGIN / self._scale + (_SIDE - 1) / 2
        self._region = cv2.fillPoly(np.zeros((_SIDE, _SIDE), np.float32), [widened.astype(np.int32)], (1,))
        self._anchor_to(self._relief(grey), places)

    def follow(self, grey: Array, places: Array) -> Array | None:
        """The motion since the latest frame that was followed, or None if the window is not recognised."""
        relief, weights = self._relief(grey), self._anchor_weights * self._clear_of(places)
        fits = [self._fit(relief, self._to_frame, weights)]
        if fits[0][0] < 0.9:
            taper = cv2.createHanningWindow((_SIDE, _SIDE), cv2.CV_32F)
            shift, _ = cv2.phaseCorrelate(self._anchor * taper, self._patch(relief, self._to_frame) * taper)
            if np.linalg.norm(shift) > 1.5:
                jump = np.array([[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]])
                fits.append(self._fit(relief, self._to_frame @ jump, weights))
        likeness, to_frame = max(fits, key=lambda fit: fit[0])
        if likeness < _LOST:
            return None
        motion, self._to_frame = to_frame @ np.linalg.inv(self._to_frame), to_frame
        if likeness < _STALE:
            self._anchor_to(relief, np.column_stack([moved(places[:, :2], motion), places[:, 2]]))
        return motion

    def _anchor_to(self, relief: tuple[Array, Array], places: Array) -> None:
        self._anchor = self._patch(relief, self._to_frame)
        self._anchor_weights = self._region * self._clear_of(places)
        along_y, along_x = np.gradient(self._anchor)
        y, x = np.mgrid[:_SIDE, :_SIDE].astype(np.float32) / (_SIDE / 2) - 1
        self._slopes = np.array(
            [(slope * lever).ravel() for slope in (along_x, along_y) for lever in (x, y, 1)]
        )

    def _fit(self, relief: tuple[Array, Array], to_frame: Array, weights: Array) -> tuple[float, Array]:
        """Inverse compositional Lucas-Kanade, in which pixels that have changed count less."""
        anchor, weights = self._anchor.ravel(), weights.ravel()
        to_unit = np.array([[2 / _SIDE, 0, -1], [0, 2 / _SIDE, -1], [0, 0, 1]])
        power = float(weights @ anchor**2)
        # A blank patch, or noise alone, says nothing of motion.
        if power < 1e-4 * weights.sum() or not weights.any():
            return 0, to_frame
        for _ in range(12):
            patch = self._patch(relief, to_frame).ravel()
            patch *= np.sqrt(power / (weights @ patch**2 + 1e-9))
            error = patch - anchor
            trusted = self._slopes * (weights / (1 + error**2 * (weights.sum() / power)))
            normal = trusted @ self._slopes.T
            step = np.linalg.solve(normal + (_DAMPING * normal.trace() + 1e-9) * np.eye(6), trusted @ error)
            if abs(step).max() < 0.03:
                break
            to_frame = to_frame @ np.linalg.inv(
                np.eye(3) + np.vstack([step.reshape(2, 3), np.zeros(3)]) @ to_unit
            )
        stretch = np.linalg.svd(to_frame[:2, :2] @ np.linalg.inv(self._to_frame[:2, :2]), compute_uv=False)
        return float(weights @ (patch * anchor)) / power * (abs(np.log(stretch)).max() < 0.2), to_frame

    def _relief(self, grey: Array) -> tuple[Array, Array]:
        """Edges at the patch's scale, whatever the light; and the map from the frame to them."""
        factor = max(1, round(self._scale))
        height, width = (max(1, side // factor) for side in grey.shape)
        small = cv2.resize(
            grey[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA
        )
        level = cv2.log(cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1.2) + 20)
        offset = (1 / factor - 1) / 2
        to_small = np.array([[1 / factor, 0, offset], [0, 1 / factor, offset], [0, 0, 1]])
        return level - cv2.blur(level, (15, 15)), to_small

    def _patch(self, relief: tuple[Array, Array], to_frame: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(relief[0], (relief[1] @ to_frame)[:2], (_SIDE, _SIDE), flags=flags)

    def _clear_of(self, places: Array) -> Array:
        clear = np.ones((_SIDE, _SIDE), np.float32)
        middles = moved(places[:, :2], np.linalg.inv(self._to_frame)).round().astype(int)
        for middle, length in zip(middles.tolist(), places[:, 2], strict=True):
            cv2.circle(clear, middle, round(0.7 * length / self._scale + 2), (0,), -1)
        return clear
