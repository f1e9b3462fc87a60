"""The HSV, CIELab and HOG features of Mkrtchyan (2017), 4.3.4, on a grid of cells that windows share."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cytoloom.frames import Array

LENGTH = 18  # pixels that a mosquito spans, once the picture is resized
CELL = 3  # pixels, and the sliding window's step
WINDOW = 9  # cells
ORIENTATIONS = 6
CHANNELS = 8 + ORIENTATIONS
DARK = 0  # the channel that says how much darker a cell is than its surroundings

_SURROUNDINGS = (13, 13)  # cells


def features(rgb: Array, length: float) -> Array:
    """(row, column, channel) for mosquitoes `length` pixels long, with half a window's margin all round."""
    grid = np.maximum(1, np.round(np.array(rgb.shape[1::-1]) * LENGTH / length / CELL)).astype(int).tolist()
    way = cv2.INTER_AREA if length > LENGTH else cv2.INTER_LINEAR
    picture = cv2.resize(rgb, (grid[0] * CELL, grid[1] * CELL), interpolation=way)
    colours = _colours(cv2.resize(picture, grid, interpolation=cv2.INTER_AREA))
    cells = cv2.merge([*colours, *_gradients(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), grid)])
    half = WINDOW // 2
    return cv2.copyMakeBorder(cells, half, half, half, half, cv2.BORDER_REPLICATE)


def windows(cells: Array) -> Array:
    """A view of (row, column, window's row, window's column, channel)."""
    return sliding_window_view(cells, (WINDOW, WINDOW, CHANNELS))[:, :, 0]


def cell_size(rgb: Array, cells: Array) -> Array:
    """A cell's width and height, in pixels of the picture."""
    return np.divide(rgb.shape[1::-1], windows(cells).shape[1::-1])


def _colours(rgb: Array) -> list[Array]:
    """Each colour against its surroundings, so that neither the skin nor the lamp matters."""
    unit = rgb.astype(np.float32) / 255
    hue, saturation, value = cv2.split(cv2.cvtColor(unit, cv2.COLOR_RGB2HSV))
    lightness, a, b = cv2.split(cv2.cvtColor(unit, cv2.COLOR_RGB2Lab) / 100)
    # Hue is an angle, and means little in a dark or a grey cell.
    hues = cv2.polarToCart(saturation * value, hue, angleInDegrees=True)
    lightness, *others = (
        plane - cv2.blur(plane, _SURROUNDINGS)
        for plane in (lightness, np.log(value + 0.05), saturation, *hues, a, b)
    )
    contrast = lightness / np.sqrt(np.abs(cv2.blur(lightness**2, _SURROUNDINGS)) + 0.03**2)
    return [np.maximum(-contrast, 0), np.maximum(contrast, 0), *others]


def _gradients(grey: Array, grid: list[int]) -> list[Array]:
    """Each cell's histogram of unsigned orientations, divided by the strength of the block around it."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.7)
    along_x, along_y = (cv2.Sobel(smooth, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength, angle = cv2.cartToPolar(along_x, along_y)
    position = np.where(angle < np.pi, angle, angle - np.float32(np.pi)) * np.float32(ORIENTATIONS / np.pi)
    bins = []
    for index in range(ORIENTATIONS):
        distance = np.abs(position - index)
        share = np.maximum(0, 1 - np.minimum(distance, ORIENTATIONS - distance))
        bins.append(cv2.resize(strength * share, grid, interpolation=cv2.INTER_AREA))
    block = np.sqrt(np.abs(cv2.blur(np.square(bins).sum(axis=0), (5, 5))) + 4**2)
    return [np.sqrt(each / block) for each in bins]
