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
    last = len(greys) - 1

    def differences(frames: Sequence[int]) -> Array:
        around = [_patch(greys[n], place + drift * n / last, length, _HALF_SIDE + _PLAY) for n in frames]
        shifted = sliding_window_view(np.array(around), template.shape, axis=(1, 2))
        change = shifted.reshape(len(frames), -1, template.size) - template.ravel()
        variance = np.vecdot(change, change) / template.size - change.mean(axis=2) ** 2
        return np.sqrt(variance.min(axis=1).clip(0))

    [gone] = differences([last])
    if gone < _UNCHANGED:
        return last
    # One vote a frame, so that a mosquito flying over does not end the stay.
    votes = np.sign(_STILL_THERE * gone - differences(range(1, last)))
    return int(np.cumsum([0, *votes]).argmax())


def _patch(grey: Array, place: Array, length: float, half_side: int) -> Array:
    side = 2 * half_side + 1
    wide = round(side * length / _SHRUNK_LENGTH)
    cut = cv2.getRectSubPix(grey, (wide, wide), place.tolist(), patchType=cv2.CV_32F)
    shrunk = cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA)
    return np.log(cv2.GaussianBlur(shrunk, (0, 0), 1) + 30)
