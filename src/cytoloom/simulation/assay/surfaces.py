"""Skin, netting, rubber and the room behind them. `length` is a mosquito's, in pixels, and sets the scale."""

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array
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
    spread,
    stroked,
    wander,
)


def mottled(rng: Generator, size: Size, colour: Array, length: float) -> Array:
    """A nearly even surface. Some are perfectly even."""
    gain = np.ones(size[::-1], np.float32)
    for grain, most in ((spread(rng, 3, 12) * length, 0.13), (spread(rng, 2, 2 * length), 0.06)):
        if rng.random() < 0.8:
            gain += field(rng, size, grain) * rng.uniform(0, most)
    return shaded(filled(size, colour), gain)


def skin(rng: Generator, size: Size, colour: Array, length: float) -> Array:
    """With veins, creases, hairs and moles, which a detector must learn to pass over."""
    picture = mottled(rng, size, colour, length)
    room = min(12, size[0] * size[1] / (6 * length) ** 2) + 0.5
    if rng.random() < 0.3:
        veins = stroked(size, _strokes(rng, size, room / 2, 8 * length, 0.15), length * rng.uniform(0.1, 0.5))
        picture = over(picture, colour * (0.7, 0.8, 0.9), blurred(veins, length * 0.15) * rng.uniform(0.3, 1))
    if rng.random() < 0.55:
        hairs = _strokes(rng, size, room * spread(rng, 1, 25), length * spread(rng, 0.4, 3.5), 0.12)
        cover = stroked(size, hairs, length * spread(rng, 0.01, 0.05))
        picture = over(picture, colour * rng.uniform(0.05, 0.7), cover * rng.uniform(0.4, 1))
    return spotted(rng, picture, colour * rng.uniform(0.15, 0.8), length) if rng.random() < 0.5 else picture


def spotted(rng: Generator, picture: Array, colour: Array, length: float) -> Array:
    """Moles, dirt, droplets or lint: rounder than a mosquito, or much smaller."""
    size = picture.shape[1::-1]
    spots = []
    for _ in range(rng.integers(1, 25)):
        radius = max(0.6, length * spread(rng, 0.02, 0.3))
        shape = rounded((radius, radius * rng.uniform(0.65, 1)), corners=12) * rng.normal(1, 0.07, (12, 1))
        spots.append(shape @ rotation(rng.uniform(0, np.pi)) + rng.random(2) * size)
    return over(picture, colour, blurred(cover_of(size, spots), spread(rng, 0.2, 2)) * rng.uniform(0.5, 1))


def netted(rng: Generator, picture: Array, period: float) -> Array:
    """Woven or knitted netting over a picture, in one layer or two."""
    colour = (neutral(rng, 0.7, 1), neutral(rng, 0.35, 0.7), neutral(rng, 0.02, 0.3), any_colour(rng))[
        rng.choice(4, p=(0.55, 0.18, 0.2, 0.07))
    ]
    size, dark = picture.shape[1::-1], colour.max() < 0.35
    thread = rng.uniform(0.08, 0.33 if dark or period > 8 else 0.55)
    for _ in range(1 + (rng.random() < 0.25)):
        cover = _threads(rng, size, period, thread) * rng.uniform(0.35, 1)
        if rng.random() < 0.3:
            picture = shaded(picture, 1 - 0.4 * blurred(np.roll(cover, rng.integers(1, 4, 2), (0, 1)), 1))
        sheen = 1 + field(rng, size, period * spread(rng, 1, 30)) * rng.uniform(0, 0.12)
        picture = over(picture, shaded(filled(size, colour), sheen), cover)
    return picture


def _threads(rng: Generator, size: Size, period: float, thread: float) -> Array:
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size))
    if rng.random() < 0.6:
        sag = spread(rng, 0.2, 4)
        x += sag * field(rng, size, 90)
        y += sag * field(rng, size, 90)
    angle = rng.uniform(0, np.pi) if rng.random() < 0.6 else rng.normal(0, 0.05)
    knitted = rng.random() < 0.25
    turns = (0, np.pi / 3, 2 * np.pi / 3) if knitted else (0, rng.normal(np.pi / 2, 0.1))
    waves = [heading(angle + turn) / (period * (1 if knitted else rng.uniform(0.85, 1.2))) for turn in turns]
    phases = [x * float(along_x) + y * float(along_y) for along_x, along_y in waves]
    if knitted:
        holes = sum(np.cos(2 * np.float32(np.pi) * phase) for phase in phases)
        return np.clip((2.5 * thread - 1.2 - holes) * period / 5 + 0.5, 0, 1).astype(np.float32)
    width = thread * period
    weft, warp = (np.clip(width / 2 + 0.5 - abs(p - np.rint(p)) * period, 0, min(1, width)) for p in phases)
    return weft + warp - weft * warp


def rubber(rng: Generator, size: Size, colour: Array, length: float) -> Array:
    """A glove or a sleeve, with wrinkles, shine, grip or print."""
    picture = mottled(rng, size, colour, length)
    if rng.random() < 0.6:
        folds = stroked(size, _strokes(rng, size, 8, length * 7, 0.1), length * spread(rng, 0.05, 0.6))
        folds = blurred(folds, length * spread(rng, 0.03, 0.3))
        lit = np.roll(folds, round(length * 0.2), rng.integers(2))
        picture = shaded(picture, 1 - folds * rng.uniform(0, 0.6)) + (lit * rng.uniform(0, 0.3))[..., None]
    if rng.random() < 0.2:
        grip = _threads(rng, size, spread(rng, 3, 14), 0.4)
        picture = shaded(picture, 1 + grip * rng.uniform(-0.22, 0.15))
    if rng.random() < 0.2:
        ink = np.zeros(size[::-1], np.uint8)
        words = "".join(map(chr, rng.integers(48, 91, 8)))
        corner = (rng.random(2) * size).astype(int).tolist()
        cv2.putText(ink, words, corner, 0, length / 25 * rng.uniform(0.6, 2), (255,), 2, cv2.LINE_AA)
        picture = over(picture, any_colour(rng), ink * np.float32(1 / 255))
    return picture


def room(rng: Generator, size: Size, length: float) -> Array:
    """The cage and whatever lies behind it."""
    picture = mottled(rng, size, neutral(rng, 0.05, 1) if rng.random() < 0.6 else any_colour(rng), length)
    if rng.random() < 0.6:
        picture = cluttered(rng, picture, max(size))
    picture = blurred(picture, spread(rng, 0.2, 8))
    return netted(rng, picture, spread(rng, 2.5, 14)) if rng.random() < 0.35 else picture


def cluttered(rng: Generator, picture: Array, reach: float) -> Array:
    """Bars, tape, labels and cups, up to about `reach` pixels from their middles."""
    size = picture.shape[1::-1]
    for _ in range(rng.integers(1, 6)):
        sides = reach * spread(rng, 0.1, 1.5), reach * spread(rng, 0.015, 0.5)
        thing = rounded(sides, 2 if rng.random() < 0.4 else 40) @ rotation(rng.uniform(0, np.pi))
        colour = any_colour(rng) if rng.random() < 0.5 else neutral(rng, 0, 1)
        picture = over(picture, colour, cover_of(size, [thing + rng.random(2) * size]))
    return picture


def _strokes(rng: Generator, size: Size, count: float, length: float, bend: float) -> list[Array]:
    lie, scatter = rng.uniform(0, 2 * np.pi), spread(rng, 0.2, 3)
    return [
        wander(rng, rng.random(2) * size, rng.normal(lie, scatter), length * rng.uniform(0.5, 1.5), bend)
        for _ in range(1 + rng.poisson(count))
    ]
