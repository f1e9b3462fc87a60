"""Time an arrival or a departure to the frame, by comparing the pixels around the mosquito."""

from collections.abc import Sequence

import cv2
import numpy as np

from cytoloom.frames import Array

_SHRUNK_LENGTH = 14  # pixels, at which a body is clear and most netting is not
_HALF_SIDE, _PLAY = 8, 3
_UNCHANGED = 0.8


def frames_in_place(greys: Sequence[Array], place: Array, drift: Array, length: float) -> int:
    """For how many frames after `greys[0]` a mosquito stays at `place`, while the arm moves by `drift`."""
    template = _patch(greys[0], place, length, _HALF_SIDE)

    def likeness(index: int) -> float:
        around = _patch(greys[index], place + drift * index / (len(greys) - 1), length, _HALF_SIDE + _PLAY)
        return float(cv2.matchTemplate(around, template, cv2.TM_CCOEFF_NORMED).max())

    gone = likeness(len(greys) - 1)
    if gone > _UNCHANGED:
        return len(greys) - 1
    votes = [likeness(index) - (gone + 0.95) / 2 for index in range(1, len(greys) - 1)]
    return int(np.cumsum([0, *votes]).argmax())


def _patch(grey: Array, place: Array, length: float, half_side: int) -> Array:
    side = 2 * half_side + 1
    wide = round(side * length / _SHRUNK_LENGTH)
    cut = cv2.getRectSubPix(grey, (wide, wide), place.tolist(), patchType=cv2.CV_32F)
    return cv2.GaussianBlur(cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA), (0, 0), 0.8)
