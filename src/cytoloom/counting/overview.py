"""A frame as the window's network sees it."""

import cv2
import numpy as np

from cytoloom.frames import Array

SIDE = 256


def overview(rgb: Array) -> Array:
    """Squeezed to a square, with two more channels for the fine texture by which netting shows."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    halved = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    textures = (cv2.convertScaleAbs(cv2.Laplacian(level, cv2.CV_16S), alpha=2) for level in (grey, halved))
    return np.dstack([squeezed(layer, SIDE) for layer in (rgb, *textures)])


def squeezed(picture: Array, side: int) -> Array:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
