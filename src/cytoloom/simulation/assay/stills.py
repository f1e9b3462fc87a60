"""Single pictures to train on, each in a style of its own."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array
from cytoloom.simulation.assay.camera import Camera, compressed
from cytoloom.simulation.assay.insect import Species, draw_insect, paste, smeared
from cytoloom.simulation.assay.paint import Size, any_colour, blurred, heading, spread
from cytoloom.simulation.assay.scene import Scene, paint_scene, screwed
from cytoloom.simulation.assay.surfaces import netted, spotted

# Pixels from head to tail. The detector zooms to the usual lengths once it has seen a few mosquitoes.
_USUAL, _ANY = (17, 36), (12, 70)


def marked_still(rng: Generator, size: Size = (256, 256)) -> tuple[Array, Array]:
    """A piece of a frame, and the x, y and length of each mosquito that sits in it, on the glove too."""
    length = spread(rng, *(_USUAL if rng.random() < 0.85 else _ANY))
    if rng.random() > 0.2:
        return _marked(rng, size, length)
    # As the detector sees a close-up: shrunk, and thus sharper than any lens would draw it.
    rgb, places = _marked(rng, (2 * size[0], 2 * size[1]), 2 * length)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), (places - (0.5, 0.5, 0)) / 2


def _marked(rng: Generator, size: Size, length: float) -> tuple[Array, Array]:
    radius = max(90, length * spread(rng, 3.5, 16))
    centre = np.divide(size, 2) + heading(rng.uniform(0, 2 * np.pi)) * radius * 1.05 * rng.random() ** 2
    scene = paint_scene(rng, size, centre, radius, length)
    if rng.random() < 0.2:
        places, head = rng.random((3, 2)) * size, length * spread(rng, 0.2, 1)
        scene = replace(scene, picture=screwed(rng, scene.picture, places, rng.uniform(0, 7, 3), head))
    room = min(24, size[0] * size[1] / (1.1 * length) ** 2 + 1.5)
    count = 0 if rng.random() < 0.1 else 1 + rng.poisson(room * rng.random())
    return _filmed(rng, scene, length, count)


def window_still(rng: Generator) -> tuple[Array, Array]:
    """A whole frame, and the cover of its window. Some have none."""
    wide = int(rng.uniform(480, 800))
    size = (wide, int(wide * rng.choice([9 / 16, 2 / 3, 3 / 4])))[:: rng.choice([1, -1], p=(0.75, 0.25))]
    radius = min(size) * rng.uniform(0.11, 0.55)
    centre = np.multiply(size, 0.5) + np.maximum(np.multiply(size, 0.5) - 0.7 * radius, 20) * rng.uniform(
        -0.8, 0.8, 2
    )
    length = max(8, radius * spread(rng, 0.07, 0.35))
    scene = paint_scene(rng, (size[0], size[1]), centre, radius, length, with_window=rng.random() < 0.88)
    return _filmed(rng, scene, length, int(40 * rng.random() ** 2))[0], scene.window


def _filmed(rng: Generator, scene: Scene, length: float, count: int) -> tuple[Array, Array]:
    picture, size = scene.picture, scene.picture.shape[1::-1]
    species, tone = Species.random(rng, scene.tone), scene.tone
    if rng.random() < 0.25:
        picture = spotted(rng, picture, any_colour(rng) * rng.random(), length)
    brightness, touching = picture.mean(axis=2), rng.uniform(0, 0.4)
    places = np.zeros((0, 3))
    for _ in range(count):
        own = length * rng.uniform(0.8, 1.2)
        place = rng.random(2) * size
        if len(places) and rng.random() < touching:
            place = places[rng.integers(len(places)), :2] + heading(rng.uniform(0, 7)) * own * rng.uniform(
                0.3, 0.9
            )
        x, y = place = np.round(place).astype(int)
        if (
            not (0 <= x < size[0] and 0 <= y < size[1])
            or (np.hypot(*(places[:, :2] - place).T) < 0.3 * own).any()
        ):
            continue
        ground = brightness[max(0, y - 4) : y + 5, max(0, x - 4) : x + 5].mean()
        # Black on a black rim cannot be seen, and would teach the network to guess.
        if (
            abs(ground - species.colour.mean()) > max(0.05, 0.2 * tone)
            and rng.random() < 0.3 + scene.window[y, x]
        ):
            sprite = draw_insect(rng, species, own, rng.uniform(0, 2 * np.pi))
            paste(
                picture,
                smeared(sprite, rng.normal(0, 0.06 * own, 2), 0) if rng.random() < 0.1 else sprite,
                place,
            )
            places = np.vstack([places, (x, y, own)])
    for _ in range(rng.poisson(0.6)):
        own = min(_ANY[1], length * rng.uniform(1, 1.6))
        sprite = draw_insect(rng, species, own, rng.uniform(0, 2 * np.pi), flying=True)
        travel = heading(rng.uniform(0, 7)) * own * spread(rng, 0.3, 1.5)
        paste(picture, smeared(sprite, travel, own * spread(rng, 0.02, 0.15)), rng.random(2) * size)
    if rng.random() < 0.03:
        # Filmed through the cage's wall.
        picture = (picture + blurred(netted(rng, picture, spread(rng, 3, 12)), 0.7)) / 2
    return compressed(rng, Camera.random(rng, size, length).film(rng, picture)), places
