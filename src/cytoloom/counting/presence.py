"""Time an arrival or a departure to the frame, by comparing the pixels around the mosquito."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cytoloom.frames import Array

_SHRUNK_LENGTH = 16  # pixels, at which a body is clear and most netting is not
_HALF_SIDE, _PLAY = 7, 2
_UNCHANGED = 0.05  # RMS difference of the logarithms of brightness
_STILL_THERE = 0.6  # share of the difference that its absence makes


def frames_in_place(greys: Sequence[Array], place: Array, drift: Array, length: float) -> int:
    """For how many frames after `greys[0]` a mosquito stays at `place`, while the arm moves by `drift`."""
    template = _patch(greys[0], place, length, _HALF_SIDE)

    def difference(index: int) -> float:
        around = _patch(greys[index], place + drift * index / (len(greys) - 1), length, _HALF_SIDE + _PLAY)
        return float((sliding_window_view(around, template.shape) - template).std(axis=(2, 3)).min())

    gone = difference(len(greys) - 1)
    if gone < _UNCHANGED:
        return len(greys) - 1
    # One vote a frame, so that a mosquito flying over does not end the stay.
    votes = [np.sign(_STILL_THERE * gone - difference(index)) for index in range(1, len(greys) - 1)]
    return int(np.cumsum([0, *votes]).argmax())


def _patch(grey: Array, place: Array, length: float, half_side: int) -> Array:
    side = 2 * half_side + 1
    wide = round(side * length / _SHRUNK_LENGTH)
    cut = cv2.getRectSubPix(grey, (wide, wide), place.tolist(), patchType=cv2.CV_32F)
    shrunk = cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA)
    return np.log(cv2.GaussianBlur(shrunk, (0, 0), 1) + 30)
