"""How often a few real mosquitoes from biteOscope footage are counted exactly on rendered 1080p windows.

An argument is the scenes' seed. The insects sit still throughout, so motion cannot help to find them.
"""

import sys
from itertools import islice

import cv2
import numpy as np
from colonies import PUBLIC_DATA

import cytoloom
from cytoloom.simulation.assay.camera import Camera, compressed
from cytoloom.simulation.assay.paint import heading, spread
from cytoloom.simulation.assay.scene import paint_scene

FOOTAGE = PUBLIC_DATA / "mosquito/mockVideo01.mp4"
FILMED_LENGTH = 190
SIZE, SCENES = (1920, 1080), 60


def cutouts():
    """The light that passes each lone, back-lit insect, and the middle of its body."""
    for picture in (one.rgb() for one in islice(cytoloom.read_video(FOOTAGE), 0, None, 4)):
        burnt_in = cv2.dilate(np.uint8(np.ptp(picture, axis=2) > 22), np.ones((7, 7)))
        grey = cv2.inpaint(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), burnt_in, 3, cv2.INPAINT_TELEA)
        passed = np.float32(np.clip(grey / np.median(grey) / 0.9, 0, 1) ** 1.3)
        bodies = cv2.morphologyEx(np.uint8(passed < 0.55), cv2.MORPH_OPEN, np.ones((15, 15)))
        *_, stats, middles = cv2.connectedComponentsWithStats(bodies)
        if len(large := np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > 800)) == 1:
            yield passed, middles[1 + large[0]]


def video(rng, insects, count):
    """Two seconds. A silhouette does not show on black, so the darkest windows are drawn again."""
    length = spread(rng, 25, 80)
    radius, middle = min(480, length * rng.uniform(6, 11)), np.divide(SIZE, 2)
    while (scene := paint_scene(rng, SIZE, middle, radius, length)).tone < 0.25:
        pass
    picture, turn, zoom = scene.picture, rng.uniform(0, 2 * np.pi), length / FILMED_LENGTH
    for number in range(count):
        passed, body = insects[rng.integers(len(insects))]
        warp = cv2.getRotationMatrix2D((body * zoom).tolist(), rng.uniform(0, 360), 1)
        warp[:, 2] += middle + 0.33 * radius * heading(turn + number * np.pi / 2) - body * zoom
        small = cv2.resize(passed, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        picture = picture * cv2.warpAffine(small, warp, SIZE, borderValue=1)[..., None]
    camera = Camera.random(rng, SIZE, length)
    takes = [compressed(rng, camera.film(rng, picture)) for _ in range(2)]
    return [cytoloom.Still(frame / 4, takes[frame % 2]) for frame in range(8)]


def scenes(seed):
    insects = list(cutouts())
    for number in range(SCENES):
        yield number % 5, video(np.random.default_rng([seed, number]), insects, number % 5)


def error(count, pictures):
    try:
        return cytoloom.count_mosquitoes(pictures).counts["count"].dropna().median() - count
    except cytoloom.InputError:
        return np.nan


if __name__ == "__main__":
    errors = np.array([error(*scene) for scene in scenes(int(sys.argv[1]) if sys.argv[1:] else 2027)])
    kinds = {
        "exact": errors == 0,
        "too many": errors > 0,
        "too few": errors < 0,
        "no window": np.isnan(errors),
    }
    print(f"Of {SCENES} videos:", ", ".join(f"{found.sum()} {name}" for name, found in kinds.items()))
