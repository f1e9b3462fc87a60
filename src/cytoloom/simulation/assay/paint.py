"""Random colours, smooth fields and shapes to paint with."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array

type Size = tuple[int, int]  # width, height

# OpenCV draws at fractions of a pixel when points are given in these units.
SHIFT = 4


def fixed(points: Array) -> Array:
    return np.round(np.asarray(points) * 2**SHIFT).astype(np.int32)


def spread(rng: Generator, low: float, high: float) -> float:
    """Uniform in its logarithm."""
    return float(low * (high / low) ** rng.random())


def heading(angle: float | Array) -> Array:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def rotation(angle: float) -> Array:
    """Turns row vectors, from the right."""
    return np.array([heading(angle), heading(angle + np.pi / 2)])


def hsv(hue: float, saturation: float, value: float) -> Array:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def any_colour(rng: Generator) -> Array:
    return hsv(rng.random(), rng.random() ** 1.5 * 0.95, rng.uniform(0.06, 1))


def neutral(rng: Generator, low: float, high: float) -> Array:
    return hsv(rng.random(), rng.uniform(0, 0.1), rng.uniform(low, high))


def skin_colour(rng: Generator) -> Array:
    value = rng.uniform(0.2, 0.98)
    return hsv(rng.uniform(-0.01, 0.11), rng.uniform(0.12, 0.45) + 0.25 * (1 - value), value)


def field(rng: Generator, size: Size, grain: float) -> Array:
    """Smooth noise, of about unit variance, whose features are `grain` pixels wide."""
    coarse = rng.standard_normal((int(size[1] / grain) + 2, int(size[0] / grain) + 2), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def blurred(image: Array, sigma: float) -> Array:
    if sigma < 4:
        return cv2.GaussianBlur(image, (0, 0), sigma) if sigma > 0.25 else image
    side = 2 * round(sigma * 1.2) + 1
    return cv2.blur(cv2.blur(image, (side, side)), (side, side))


def shaded(image: Array, gain: Array) -> Array:
    return image * cv2.merge([gain] * 3)


def filled(size: Size, colour: Array) -> Array:
    return cv2.merge([np.full(size[::-1], level, np.float32) for level in colour])


def over(below: Array, above: Array, cover: Array) -> Array:
    """`above`, a picture or a colour, laid on `below` where `cover` is 1."""
    above = filled(below.shape[1::-1], above) if above.ndim == 1 else above
    return cv2.blendLinear(above, below, cover, 1 - cover)


def cover_of(size: Size, polygons: list[Array]) -> Array:
    canvas = np.zeros(size[::-1], np.uint8)
    for polygon in polygons:
        cv2.fillPoly(canvas, [fixed(polygon)], (255,), cv2.LINE_AA, SHIFT)
    return canvas * np.float32(1 / 255)


def rounded(half_sides: Array | tuple[float, float], squareness: float = 2, corners: int = 48) -> Array:
    """An ellipse about the origin at `squareness` 2, nearing a rectangle as that grows."""
    around = heading(np.linspace(0, 2 * np.pi, corners, endpoint=False))
    return around / np.linalg.norm(around, squareness, axis=1, keepdims=True) * half_sides


def wander(rng: Generator, start: Array, angle: float, length: float, bend: float) -> Array:
    """A smooth random stroke."""
    angles = angle + np.cumsum(rng.normal(rng.normal(0, bend), bend, 8))
    return start + np.cumsum(heading(angles), axis=0) * length / 8


def stroked(size: Size, strokes: list[Array], width: float) -> Array:
    """The cover of lines, which grow fainter when thinner than a pixel."""
    canvas = np.zeros(size[::-1], np.uint8)
    cv2.polylines(
        canvas, [fixed(s) for s in strokes], False, (255,), max(1, round(width)), cv2.LINE_AA, SHIFT
    )
    return canvas * np.float32(min(1, width) / 255)
