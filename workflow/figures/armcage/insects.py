"""How a mosquito looks from above, and where each one goes."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cytoloom.frames import Array
from figures.armcage.scene import Style, ring, turn

# Knee, ankle and foot of the fore, middle and hind leg, in body lengths, with the head towards +x.
LEGS = np.array(
    [
        [(0.36, 0.2), (0.52, 0.24), (0.72, 0.44)],
        [(0.16, 0.3), (0.1, 0.52), (0.02, 0.78)],
        [(-0.08, 0.24), (-0.42, 0.36), (-0.85, 0.5)],
    ]
)
SPRITE_SPAN = 2.2  # body lengths
SPRITE_ZOOM = 2
SHUTTER_S = 1 / 80


def sprite(seed: int, length: float, stride: int = 0, speed: float = 0.0) -> Array:
    """Premultiplied RGBA. `seed` picks the individual; `stride` shifts its legs; `speed` (px/s) blurs it."""
    rng, flying = np.random.default_rng(seed), speed > 0
    side, scale = 320, 320 / SPRITE_SPAN
    image = np.zeros((side, side, 4), np.uint8)

    def draw(points: ArrayLike, colour: ArrayLike, width: float = 0.0, opacity: float = 1.0) -> None:
        path = [(np.asarray(points) * scale + side / 2).astype(np.int32)]
        ink = (*(opacity * np.asarray(colour)).tolist(), 255 * opacity)
        if width:
            cv2.polylines(image, path, False, ink, round(width * scale))
        else:
            cv2.fillPoly(image, path, ink)

    dark = rng.uniform(14, 42) * np.array([rng.uniform(1, 1.5), 1, 0.8])
    banded, plump, spread = rng.random() < 0.6, rng.uniform(0.065, 0.105), rng.uniform(0.03, 0.3)
    for flank in (1, -1):
        for number, leg in enumerate(LEGS):
            swing = rng.normal(0, 0.2) + 0.2 * stride * flank * (-1) ** number
            joints = (leg + rng.normal(0, 0.035, (3, 2))) @ turn(swing).T * rng.uniform(0.7, 1) * (1, flank)
            draw([(0.2, 0), *joints], dark, 0.018, 0.9)
            for share in (0.1, 0.45, 0.8) * banded:
                draw(ring(6) * 0.016 + joints[1] + share * (joints[2] - joints[1]), (205, 205, 195))
        draw([(0.47, 0), (0.62, flank * rng.uniform(0.06, 0.14))], dark, 0.012, 0.7)
        wing = (ring() * (0.32, 0.16 if flying else 0.075) - (0.32, 0)) @ turn(
            flank * (1.2 if flying else spread)
        )
        draw(np.add(wing, (0.2, 0)), (85, 78, 66), opacity=0.25 if flying else 0.5)
    belly = (70, 18, 14) if plump > 0.098 else dark * 1.25
    draw(ring() * (0.32, plump) - (0.18, 0), belly)
    for x in (-0.36, -0.26, -0.16, -0.06) * banded:
        draw([(x, -0.7 * plump), (x, 0.7 * plump)], (120, 115, 100), 0.012)
    draw(ring() * (0.15, 0.095) + (0.24, 0), dark)
    draw(ring() * (0.06, 0.018) + (0.25, 0.03), dark + rng.uniform(20, 80))
    draw(ring() * 0.058 + (0.44, 0), dark * 0.7)
    draw([(0.5, 0), (rng.uniform(0.58, 0.76), rng.normal(0, 0.02))], dark, 0.018)
    small: Array = cv2.resize(
        image, [round(SPRITE_SPAN * SPRITE_ZOOM * length)] * 2, interpolation=cv2.INTER_AREA
    )
    small = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.7 + length / (12 if flying else 120))
    small = cv2.blur(small, (1 + 2 * round(speed * SHUTTER_S * SPRITE_ZOOM / 2), 1))
    shadow = cv2.GaussianBlur(small[..., 3], (0, 0), length / 7)
    small[..., 3] = small[..., 3] + (255 - small[..., 3]) / 255 * 0.4 * np.roll(
        shadow, int(length / 5), axis=0
    )
    return small


def paste(image: Array, sprite: Array, place: Array, heading: float) -> None:
    reach = len(sprite) // SPRITE_ZOOM // 2
    low = np.maximum(place.astype(int) - reach, 0)
    high = np.minimum(place.astype(int) + reach, image.shape[1::-1])
    if (high <= low).any():
        return
    axes = turn(heading) / SPRITE_ZOOM
    shift = place - low - axes @ np.full(2, (len(sprite) - 1) / 2)
    layer = cv2.warpAffine(sprite, np.column_stack([axes, shift]), (high - low).tolist())
    patch = image[low[1] : high[1], low[0] : high[0]]
    patch[:] = cv2.convertScaleAbs(patch * (1 - layer[..., 3:] / 255) + layer[..., :3])


@dataclass(eq=False)
class Visit:
    """One mosquito's stay, from frame `start` to frame `end` inclusive. It may walk straight ahead, once."""

    seed: int
    length: float
    start: int
    end: int
    origin: Array
    heading: float
    walk: float  # pixels
    walk_frames: tuple[float, float]

    def place(self, frame: float) -> Array:
        walked = self.walk * np.interp(frame, self.walk_frames, (0, 1))
        return self.origin + np.multiply.outer(walked, turn(self.heading)[:, 0])

    def is_walking(self, frame: int) -> bool:
        return self.walk > 0 and self.walk_frames[0] < frame < self.walk_frames[1]

    def spine(self) -> Array:
        """Points along all the ground that its body ever covers."""
        along = np.linspace(-self.length / 2, self.length / 2 + self.walk, 16)
        return self.origin + np.outer(along, turn(self.heading)[:, 0])


def stays(rng: Generator, most: int, frames: int, rate: int) -> list[tuple[int, int]]:
    """First and last frames. Interest in the arm waxes and wanes, and a tenth of the insects never leave."""
    phase, period = rng.uniform(0, 2), rng.uniform(30, 70) * rate
    spans = [(0, frames - 1)] * int(np.ceil(most / 10))
    for seat in range(len(spans), most):
        start = -int(rng.uniform(0, 4) * rate)
        while start < frames:
            end = start + int((0.6 + rng.exponential(6)) * rate)
            if end >= 0 and seat / most < 0.75 + 0.4 * np.sin(phase + 2 * np.pi * start / period):
                spans.append((max(start, 0), min(end, frames - 1)))
            start = end + int((0.4 + rng.exponential(0.6)) * rate)
    return sorted(spans)


def plan(
    rng: Generator,
    spans: list[tuple[int, int]],
    rate: int,
    style: Style,
    allowed: Callable[[Array], bool],
    touching: float,
) -> list[Visit]:
    """Seat each visit where `allowed(point)`. Bodies touch but never cross, so that all can be counted."""
    visits: list[Visit] = []
    length = style.length
    for start, end in spans:
        # A seat stays empty for a moment, or no one could tell two landings from one.
        company = [other for other in visits if other.end + rate / 2 >= start]
        taken = np.concatenate([np.empty((0, 2)), *(other.spine() for other in company)])
        is_close, walks = rng.random() < touching, rng.random() < 0.35 and end - start > rate
        for attempt in range(400):
            origin, heading = rng.uniform(0, style.size), rng.uniform(0, 2 * np.pi)
            if beside := is_close and bool(company) and attempt < 100:
                other = company[rng.integers(len(company))]
                origin = other.origin + turn(rng.uniform(0, 7))[:, 0] * length * rng.uniform(0.45, 1)
            walk = rng.uniform(0.5, 2.5) * (walks and not beside and attempt < 250)
            sets_off = rng.uniform(start, end)
            walk_frames = (sets_off, sets_off + 1 + walk * rate / rng.uniform(0.5, 2))
            own = float(np.clip(length * rng.uniform(0.88, 1.12), 15, 80))
            visit = Visit(
                int(rng.integers(2**31)), own, start, end, origin, heading, walk * length, walk_frames
            )
            spine = visit.spine()
            gap = np.linalg.norm(spine[:, None] - taken, axis=2).min(initial=np.inf) / length
            if gap > (0.28 if beside else 0.45 if touching else 1.5) and all(map(allowed, spine[[0, -1]])):
                visits.append(visit)
                break
    return visits
