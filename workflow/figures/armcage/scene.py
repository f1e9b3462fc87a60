"""The cage, and the gloved arm with its netted window, each drawn once."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cytoloom.frames import Array

type Shape = tuple[int, ...]
type Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Style:
    seed: int
    size: tuple[int, int]  # width, height
    length: float  # pixels, from head to tail
    most: int
    shape: Literal["quadrilateral", "round"]
    pitch: float  # of the mesh, in mosquito lengths
    rim: Colour
    fittings: Literal["screws", "magnets", "clips"]
    skin: Colour
    glove: Colour
    crf: int  # H.264 quality: 18 is near lossless, 32 is poor


def clouds(rng: Generator, shape: Shape, grain: float, stretch: float = 1.0) -> Array:
    """Smooth noise of about unit spread."""
    knots = rng.standard_normal((int(shape[0] / grain) + 3, int(shape[1] / grain / stretch) + 3), np.float32)
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)


def fill(shape: Shape, polygon: Array, blur: float = 0.6) -> Array:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [np.round(polygon * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return cv2.GaussianBlur(mask, (0, 0), blur).astype(np.float32) / 255


def tint(colour: ArrayLike, shade: Array) -> Array:
    return shade[..., None] * np.asarray(colour, np.float32)


def lay(image: Array, paint: ArrayLike, cover: Array) -> None:
    image += (np.asarray(paint, np.float32) - image) * cover[..., None]


def ring(corners: int = 48) -> Array:
    angle = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def threads(rng: Generator, shape: Shape, pitch: float, angle: float) -> Array:
    """The share of each pixel that a woven, slightly sagging net covers."""
    y, x = np.indices(shape, np.float32)
    cos, sin, width = np.array([np.cos(angle), np.sin(angle), rng.uniform(0.16, 0.26)], np.float32)
    holes = np.ones(shape, np.float32)
    for along, step in ((cos * x + sin * y, pitch), (cos * y - sin * x, pitch * 26 / 22)):
        place = along + 1.5 * clouds(rng, shape, 160)
        edges = np.stack([place - 0.6, place + 0.6]) / np.float32(step)
        covered = np.floor(edges) * width + np.minimum(edges % 1, width)
        holes *= 1 - (covered[1] - covered[0]) * np.float32(step / 1.2)
    return 1 - holes


def cage(rng: Generator, style: Style) -> Array:
    """The out-of-focus floor of the cage: bench, paper or screen, with a strut and specks."""
    shape = style.size[::-1]
    shade = (
        1 + 0.07 * clouds(rng, shape, 250) + 0.03 * clouds(rng, shape, 6, stretch=int(rng.choice([1, 20])))
    )
    image = tint(rng.uniform(60, 215) * rng.uniform(0.9, 1.1, 3), shade)
    lay(image, (205, 205, 200), rng.choice([0, 0.6]) * threads(rng, shape, style.length * 0.3, 0.05))
    left = int(rng.uniform(0, 0.12) * shape[1])
    image[:, left : left + int(style.length)] = rng.uniform(40, 230)
    image[clouds(rng, shape, style.length / 5) > 3.1] *= 0.5
    return cv2.convertScaleAbs(cv2.GaussianBlur(image, (0, 0), 1 + style.length / 30))


def window_outline(rng: Generator, style: Style) -> Array:
    short = min(style.size)
    half = min(0.4 * short, style.length * rng.uniform(6, 8)) * np.array([rng.uniform(1, 1.2), 1])
    if style.size[0] < style.size[1]:
        half = half[::-1]
    if style.shape == "round":
        unit = ring()
    else:
        unit = 0.9 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) + rng.uniform(-0.05, 0.05, (4, 2))
    outline = (unit * half) @ turn(rng.uniform(-0.2, 0.2)).T
    slack = (np.array(style.size) - np.ptp(outline, axis=0)) / 2
    return outline + np.array(style.size) / 2 + rng.uniform(-0.3, 0.3, 2) * slack


def netted_skin(rng: Generator, style: Style, shape: Shape) -> Array:
    unit = style.length
    veins = np.exp(-((clouds(rng, shape, 5 * unit, stretch=3) / 0.1) ** 2))
    shade = 1 + 0.06 * clouds(rng, shape, 3 * unit) + 0.03 * clouds(rng, shape, unit / 8) - 0.08 * veins
    image = tint(style.skin, shade)
    marks = np.zeros(shape, np.uint8)
    for root in rng.uniform(0, shape[::-1], (rng.choice([0, 150, 600]), 2)):
        hair = root + np.cumsum(rng.normal((0.3, 0.1), 0.1, (5, 2)), axis=0) * unit
        cv2.polylines(marks, [hair.astype(np.int32)], False, 70, 1, cv2.LINE_AA)
    for x, y in rng.integers(0, shape[::-1], (25, 2)):
        cv2.circle(marks, (int(x), int(y)), int(unit * rng.uniform(0.05, 0.15)), 90, -1, cv2.LINE_AA)
    lay(image, (45, 28, 20), cv2.GaussianBlur(marks, (0, 0), 0.5 + unit / 40) / np.float32(255))
    angle, pitch = rng.uniform(0, np.pi), style.pitch * unit
    treated = threads(rng, shape, pitch * 1.04, angle + rng.uniform(0.03, 0.3))
    lay(image, (200, 200, 195), 0.5 * cv2.GaussianBlur(treated, (0, 0), 0.6 + unit / 30))
    lay(
        image,
        tint((225, 226, 224), 1 + 0.05 * clouds(rng, shape, unit)),
        0.8 * threads(rng, shape, pitch, angle),
    )
    return image


def fit(image: Array, rng: Generator, style: Style, places: Array, radius: float) -> None:
    """Draw what holds the rim down."""
    for place in places:
        unit = ring(4) * 1.35 if style.fittings == "clips" else ring()
        axes = radius * turn(rng.uniform(0, np.pi))
        corner = np.maximum(place - 3 * radius, 0).astype(np.int32)
        patch = image[corner[1] : corner[1] + int(6 * radius), corner[0] : corner[0] + int(6 * radius)]
        if patch.size:
            shape, place = patch.shape[:2], place - corner
            metal = 45 if style.fittings == "clips" else 165
            lay(patch, 10, 0.6 * fill(shape, unit @ axes + place + radius / 4, radius / 5))
            lay(
                patch,
                tint([metal] * 3, 1 + 0.25 * clouds(rng, shape, radius)),
                fill(shape, unit @ axes + place),
            )
            if style.fittings != "magnets":
                lay(patch, 200 - metal, fill(shape, ring() * (0.9, 0.16) @ axes + place))


def arm(rng: Generator, style: Style) -> tuple[Array, Array, Array]:
    """The arm's picture, its mask and the window's outline, at rest."""
    shape, unit = style.size[::-1], style.length
    outline = window_outline(rng, style)
    centre, reach = outline.mean(axis=0), np.ptp(outline, axis=0).min() / 2
    folds = clouds(rng, shape, reach / 4, stretch=2.5)
    image = tint(style.glove, 0.92 + 0.07 * folds - 0.25 * np.exp(-np.abs(folds - 0.8) * 9))
    lay(image, 245, np.clip(0.3 * (clouds(rng, shape, reach / 6, stretch=3) - 1.3), 0, 0.6))
    image *= 1 + 0.025 * clouds(rng, shape, 2.5)[..., None]
    width = rng.uniform(0.13, 0.2)
    rim = centre + (outline - centre) * (1 + width)
    lay(image, 0, 0.5 * fill(shape, rim + rng.uniform(-0.05, 0.05, 2) * reach, reach / 40))
    lay(image, tint(style.rim, 1 + 0.08 * clouds(rng, shape, reach / 2)), fill(shape, rim))
    lit = fill(shape, outline + rng.uniform(-0.5, 0.5, 2) * unit, unit / 5)
    lay(image, netted_skin(rng, style, shape) * (0.72 + 0.28 * lit[..., None]), fill(shape, outline))
    middle = (outline + rim) / 2
    halfway = (middle + np.roll(middle, 1, axis=0)) / 2
    places = middle[::8] if style.shape == "round" else np.vstack([middle, halfway])
    fit(image, rng, style, places, 0.42 * width * reach)
    limb = ring() * (rng.uniform(3, 6), rng.uniform(1.9, 2.4)) * reach
    mask = fill(shape, limb @ turn(rng.uniform(0, np.pi)).T + centre) > 0.5
    return cv2.convertScaleAbs(image), mask.astype(np.uint8), outline
