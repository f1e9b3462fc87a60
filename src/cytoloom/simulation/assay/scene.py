"""A gloved arm with a netted window, before any mosquito lands."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array
from cytoloom.simulation.assay import surfaces
from cytoloom.simulation.assay.paint import (
    Size,
    any_colour,
    blurred,
    cover_of,
    field,
    filled,
    heading,
    neutral,
    over,
    rotation,
    rounded,
    shaded,
    skin_colour,
    spread,
    stroked,
)


@dataclass(frozen=True)
class Scene:
    picture: Array
    outline: Array  # of the window, as x, y
    window: Array  # its cover
    arm: Array  # the cover of all that moves with the window

    @property
    def tone(self) -> float:
        """The brightness that a mosquito is seen against."""
        weights = self.window + 1e-4
        return float((cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY) * weights).sum() / weights.sum())


def paint_scene(
    rng: Generator, size: Size, centre: Array, radius: float, length: float, with_window: bool = True
) -> Scene:
    """The window reaches about `radius` pixels from `centre`, and a mosquito is `length` pixels long."""
    angle = rng.uniform(0, np.pi * 2) if rng.random() < 0.5 else rng.normal(rng.integers(4) * np.pi / 2, 0.12)
    to_frame = rotation(angle) * radius
    shape = _window_shape(rng)
    outline = shape @ to_frame + centre
    window = cover_of(size, [outline] * with_window)
    skin_tone = skin_colour(rng) if rng.random() < 0.9 else any_colour(rng) * 0.7 + 0.25
    picture = surfaces.skin(rng, size, skin_tone, length)
    period = spread(rng, 2, min(22, 4 + length / 2))
    # Netting may also lie over all that surrounds the window, as when the arm is held to a cage's wall.
    netted_throughout = window.min() < 1 and rng.random() < 0.08
    if rng.random() < 0.93 and not netted_throughout:
        picture = surfaces.netted(rng, picture, period)
    if window.min() == 1:
        return Scene(picture, outline, window, window)

    around, arm = _arm(rng, size, centre, to_frame, skin_tone, length)
    if rng.random() < 0.25:
        around = surfaces.cluttered(rng, around, radius / 2)
    if with_window:
        around = _framed(rng, around, shape, centre, to_frame)
        if rng.random() < 0.5:
            shadow = np.roll(1 - window, np.round(rng.normal(0, radius * 0.04, 2)).astype(int), (0, 1))
            picture = shaded(
                picture, 1 - blurred(shadow, radius * spread(rng, 0.01, 0.1)) * rng.uniform(0, 0.7)
            )
    picture = over(around, picture, window)
    if netted_throughout:
        picture = surfaces.netted(rng, picture, period)
    if with_window and rng.random() < 0.65:
        picture = _fastened(rng, picture, outline, radius)
    return Scene(picture, outline, window, np.maximum(arm, window))


def _window_shape(rng: Generator) -> Array:
    sides = np.array([1, rng.uniform(0.5, 1) if rng.random() < 0.7 else 1])
    kind = rng.random()
    if kind < 0.45:
        corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * sides
        return corners + rng.normal(0, rng.uniform(0, 0.09), (4, 2))
    shape = rounded(sides, 2 if kind < 0.85 else spread(rng, 3, 20), 64)
    return shape / (1 + shape @ rng.normal(0, 0.05, (2, 1)))


def _arm(
    rng: Generator, size: Size, centre: Array, to_frame: Array, skin_tone: Array, length: float
) -> tuple[Array, Array]:
    glove = surfaces.rubber(rng, size, any_colour(rng) if rng.random() < 0.8 else neutral(rng, 0, 1), length)
    if rng.random() < 0.25:
        return glove, np.ones(size[::-1], np.float32)
    wide, long = rng.uniform(1.15, 2.1), rng.uniform(1.5, 3)
    wrist = rounded((20, wide * rng.uniform(0.65, 1)), 20) - (20 * (rng.random() < 0.7), 0)
    parts = [rounded((long, wide), spread(rng, 2.3, 10)), wrist]
    for finger in np.linspace(-0.75, 0.75, 4) if rng.random() < 0.5 else ():
        parts.append(rounded((wide, wide * 0.23), 3) @ rotation(finger * 0.2) + (long, finger * wide))
    arm = cover_of(size, [part @ to_frame + centre for part in parts])
    if rng.random() < 0.45:
        bare = rounded((20, 20), 40) - (20 + rng.uniform(1.4, 3), 0)
        forearm = surfaces.skin(rng, size, skin_tone, length)
        glove = over(glove, forearm, cover_of(size, [bare @ to_frame + centre]))
    roundness = blurred(arm, float(np.linalg.norm(to_frame[0])) * 0.2)
    glove = shaded(glove, 1 - (1 - roundness) * rng.uniform(0, 1))
    room = shaded(surfaces.room(rng, size, length), 1 - roundness * rng.uniform(0, 0.7))
    return over(room, glove, arm), arm


def _framed(rng: Generator, picture: Array, shape: Array, centre: Array, to_frame: Array) -> Array:
    """Plates, magnets and tape around the window, from the outermost in."""
    size = picture.shape[1::-1]
    widths = [spread(rng, 0.03, 0.5) for _ in range(rng.choice(4, p=(0.1, 0.55, 0.27, 0.08)))]
    for width in sorted(widths, reverse=True):
        half = abs(shape).max(axis=0)
        rim = shape * (1 + width / half) if rng.random() < 0.8 else rounded(half + width, spread(rng, 5, 40))
        colour = (neutral(rng, 0.02, 0.25), neutral(rng, 0.3, 1), any_colour(rng))[rng.integers(3)]
        cover = cover_of(size, [rim @ to_frame + centre]) * (
            1 if rng.random() < 0.85 else rng.uniform(0.3, 0.8)
        )
        plate = surfaces.mottled(rng, size, colour, 20)
        picture = over(picture, plate, cover)
    return picture


def _fastened(rng: Generator, picture: Array, outline: Array, radius: float) -> Array:
    """Screws, magnets or clips on the rim. Some reach a little over the netting."""
    count = rng.choice([2, 3, 4, 4, 6, 8, 12])
    along = (np.arange(count) / count + rng.choice([0, 0.5 / count, rng.random()])) * len(outline)
    places = np.stack([np.interp(along, range(len(outline)), c, period=len(outline)) for c in outline.T], 1)
    outward = places - outline.mean(axis=0)
    head = max(2, radius * spread(rng, 0.025, 0.13))
    places += outward / np.linalg.norm(outward, axis=1, keepdims=True) * head * rng.uniform(0.3, 2.5)
    return screwed(rng, picture, places, np.arctan2(outward[:, 1], outward[:, 0]), head)


def screwed(rng: Generator, picture: Array, places: Array, angles: Array, head: float) -> Array:
    """Screws, magnets or clips of radius `head`. A slot is much like a mosquito's body."""
    size, is_round = picture.shape[1::-1], rng.random() < 0.8
    shape = rounded((head, head)) if is_round else rounded((head, head * rng.uniform(1, 3)), 12)
    heads = [shape @ rotation(angle) for angle in angles]
    for scale, darkest in ((1, 0), (rng.uniform(0.5, 0.95), 0.35 * (rng.random() < 0.7))):
        cover = cover_of(size, [one * scale + place for one, place in zip(heads, places, strict=True)])
        shine = 1 + field(rng, size, 1.5 * head) * rng.uniform(0, 0.3)
        picture = over(picture, shaded(filled(size, neutral(rng, darkest, 1)), shine), cover)
    if rng.random() < 0.7:
        turns, reach = (0, np.pi / 2)[: 1 + (rng.random() < 0.35)], head * rng.uniform(0.5, 0.95)
        slots = [
            place + np.outer((-reach, reach), heading(angle + turn))
            for place, angle in zip(places, rng.uniform(0, np.pi, len(places)), strict=True)
            for turn in turns
        ]
        picture = over(picture, neutral(rng, 0, 0.25), stroked(size, slots, head * rng.uniform(0.1, 0.45)))
    return picture
