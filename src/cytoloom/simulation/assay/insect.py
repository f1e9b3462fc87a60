"""A mosquito, posed in 3D and drawn as a sprite. Its body runs from -0.5 (tail) to 0.5 (head) along x."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array
from cytoloom.simulation.assay.paint import SHIFT, blurred, fixed, heading, hsv, rotation, rounded, spread

_REACH = 1.45  # of a sprite from its middle, in body lengths
_CIRCLE = rounded((1, 1), corners=20)


@dataclass(frozen=True)
class Species:
    """What the mosquitoes of one video share, the angle of view and the light included."""

    colour: Array
    pale: Array
    girth: float
    leg_length: float
    leg_width: float
    leg_opacity: float
    wing_opacity: float
    wing_spread: float
    banding: float
    plain: bool  # with straight legs and one body, as when little detail survives
    view: Array  # from x, y, z to the picture's x, y
    shadow: tuple[float, float, float, float]  # darkness; and blur, x and y in body lengths

    @classmethod
    def random(cls, rng: Generator, tone: float) -> Species:
        """One that can be seen against the brightness `tone`."""
        value = min(0.5, tone * rng.uniform(0.04, 0.68))
        if tone < 0.35 and rng.random() < 0.15:
            value = tone * 1.4 + rng.uniform(0.08, 0.25)
        tilt, toward = rng.uniform(0, 1.15) * (rng.random() < 0.4), rng.uniform(0, 2 * np.pi)
        leaning = np.array([[math.cos(tilt), 0], [0, 1], [math.sin(tilt), 0]]) @ rotation(toward)
        darkness = rng.uniform(0.1, 0.55) * (rng.random() < 0.55)
        return cls(
            colour=hsv(
                rng.uniform(0.02, 0.13) if rng.random() < 0.85 else rng.random(), rng.uniform(0, 0.65), value
            ),
            pale=hsv(rng.uniform(0.05, 0.6), rng.uniform(0, 0.2), min(1, rng.uniform(0.8, 2) * tone + 0.1)),
            girth=spread(rng, 0.06, 0.15),
            leg_length=rng.uniform(0.45, 1.25),
            leg_width=spread(rng, 0.013, 0.06),
            leg_opacity=min(1, rng.uniform(0.6, 1.3)) if rng.random() < 0.92 else rng.uniform(0, 0.4),
            wing_opacity=rng.uniform(0, 0.75),
            wing_spread=spread(rng, 0.03, 0.7),
            banding=rng.uniform(0.2, 1) * (rng.random() < 0.5),
            plain=rng.random() < 0.25,
            view=np.vstack([rotation(-toward) @ leaning[:2], leaning[2]]),
            shadow=(darkness, spread(rng, 0.015, 0.15), rng.normal(0, 0.15), rng.normal(0, 0.15)),
        )


class _Canvas:
    """Draws parts of the body, enlarged, in colour that is already multiplied by its opacity."""

    def __init__(self, length: float, view: Array) -> None:
        self.side, zoom = 2 * math.ceil(_REACH * length) + 1, math.ceil(75 / length)
        self.pixels = np.zeros((self.side * zoom, self.side * zoom, 4), np.uint8)
        self._scale, self._view = length * zoom, view

    def _place(self, points: Array) -> Array:
        return np.asarray(points) @ self._view * self._scale + (len(self.pixels) - 1) / 2

    def line(self, points: Array, width: float, colour: Array, opacity: float = 1) -> None:
        # OpenCV's lines are about a pixel wider than asked.
        thickness = max(1, round(width * self._scale - 0.7))
        ink = _ink(colour, opacity)
        cv2.polylines(self.pixels, [fixed(self._place(points))], False, ink, thickness, cv2.LINE_8, SHIFT)

    def spindle(self, start: Array, end: Array, radius: float, colour: Array, opacity: float = 1) -> None:
        a, b = self._place(np.array([start, end]))
        half = max(np.linalg.norm(b - a) / 2, radius * self._scale), radius * self._scale
        outline = (_CIRCLE * half) @ rotation(math.atan2(*(b - a)[::-1])) + (a + b) / 2
        cv2.fillConvexPoly(self.pixels, fixed(outline), _ink(colour, opacity), cv2.LINE_8, SHIFT)


def draw_insect(rng: Generator, species: Species, length: float, angle: float, flying: bool = False) -> Array:
    """A float32 RGBA sprite, with its shadow, whose middle pixel is the middle of the body."""
    pose, pitch = np.eye(3), rng.normal(0.1, 0.25)
    pose[:2, :2] = rotation(angle)
    axis = np.array([math.cos(pitch), 0, -math.sin(pitch)])
    canvas = _Canvas(length, pose @ species.view)
    colour = species.colour * rng.uniform(0.75, 1.2)
    girth, waist = species.girth * rng.uniform(0.85, 1.15), rng.uniform(0.02, 0.2)
    _draw_legs(rng, canvas, species, axis * (waist + 0.08), colour, flying)
    wings = colour + (species.pale - colour) * rng.uniform(0, 0.8)
    for side in (-1, 1):
        for sweep in (0.9, 1.3, 1.7) if flying else (species.wing_spread * rng.uniform(0.5, 1.5),):
            tip = axis * (0.22 - 0.68 * math.cos(sweep)) + (0, side * (0.03 + 0.65 * math.sin(sweep)), 0.03)
            canvas.spindle(axis * 0.22, tip, 0.085, wings, 0.25 if flying else species.wing_opacity)

    fed = rng.random() < 0.12
    belly = (
        hsv(rng.normal(0, 0.02), 0.8, min(0.6, colour.max() * 2 + 0.08))
        if fed
        else colour * rng.uniform(0.9, 1.4)
    )
    tail = axis * -0.5 + (0, rng.normal(0, 0.04), 0)
    canvas.spindle(
        tail, axis * (0.42 if species.plain else waist + 0.08), girth * (1.45 if fed else 1), belly
    )
    for along in np.linspace(0.2, 0.85, 5) if species.banding and not fed else ():
        band = tail + (axis * waist - tail) * along + np.outer((-0.8, 0.8), (0, girth, 0))
        canvas.line(band, 0.028, belly + (species.pale - belly) * species.banding)
    canvas.spindle(axis * waist, axis * 0.41, girth * rng.uniform(0.9, 1.35), colour)
    if rng.random() < 0.4:
        shine = colour + (species.pale - colour) * rng.uniform(0.1, 0.7)
        canvas.spindle(axis * (waist + 0.06), axis * 0.35, girth * rng.uniform(0.2, 0.55), shine)
    canvas.spindle(axis * 0.39, axis * 0.5, girth * rng.uniform(0.5, 0.8), colour * 0.8)
    for turn in (0, 0.55, -0.55)[: rng.integers(4)]:
        tip = np.append(heading(turn + rng.normal(0, 0.12)), -0.4) * rng.uniform(0.12, 0.4)
        canvas.line(axis * 0.48 + np.outer((0, 1), tip), species.leg_width * (0.5 if turn else 1), colour)

    sprite = cv2.resize(canvas.pixels, (canvas.side,) * 2, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    darkness, blur, *shift = species.shadow
    if darkness and not flying:
        move = np.column_stack([np.eye(2), np.multiply(shift, length)])
        shadow = blurred(cv2.warpAffine(sprite[..., 3], move, (canvas.side,) * 2), blur * length)
        sprite[..., 3] += (1 - sprite[..., 3]) * shadow * darkness
    return sprite


def _draw_legs(
    rng: Generator, canvas: _Canvas, species: Species, hip: Array, colour: Array, flying: bool
) -> None:
    for side in (-1, 1):
        for bearing, reach in ((0.7, 0.8), (1.65, 0.9), (2.45, 1.1)):
            bearing += rng.normal(0.3 * flying, 0.2)
            bends = side * (
                bearing + np.cumsum(rng.normal(0, 0.25 if species.plain else 0.4, 3)) * (0.6, 1, 1)
            )
            lifted = reach > 1 and rng.random() < 0.4
            steps = np.column_stack([heading(bends), (0.35, -0.7, 0.9 if lifted else -0.4)])
            steps *= reach * species.leg_length * rng.uniform(0.28, 0.42, (3, 1)) * (0.6 if flying else 1)
            leg = hip + np.vstack([np.zeros(3), np.cumsum(steps, axis=0)])
            if species.plain:
                leg = leg[[0, 2, 3]]
            canvas.line(leg[:2], species.leg_width * 1.2, colour, species.leg_opacity)
            canvas.line(leg[1:], species.leg_width * 0.85, colour, species.leg_opacity * 0.9)
            for along in (0.1, 0.55) if species.banding > 0.5 else ():
                ring = leg[-2] + np.outer((along, along + 0.15), leg[-1] - leg[-2])
                canvas.line(ring, species.leg_width, species.pale, species.leg_opacity)


def smeared(sprite: Array, travel: Array, defocus: float) -> Array:
    """A sprite that moves by `travel` pixels while the shutter is open."""
    side = 2 * math.ceil(abs(travel).max() / 2) + 1
    path = np.zeros((side, side), np.float32)
    cv2.polylines(path, [fixed(side // 2 + np.outer((-0.5, 0.5), travel))], False, (1,), 1, cv2.LINE_8, SHIFT)
    return blurred(cv2.filter2D(sprite, -1, path / path.sum(), borderType=cv2.BORDER_CONSTANT), defocus)


def paste(picture: Array, sprite: Array, place: Array) -> None:
    """Lay the sprite's middle on the pixel nearest to `place`."""
    left, top = np.round(place).astype(int) - len(sprite) // 2
    below = picture[max(0, top) : max(0, top + len(sprite)), max(0, left) : max(0, left + len(sprite))]
    if below.size:
        above = sprite[max(0, -top) :, max(0, -left) :][: below.shape[0], : below.shape[1]]
        below *= cv2.merge([1 - above[..., 3]] * 3)
        below += cv2.cvtColor(above, cv2.COLOR_RGBA2RGB)


def _ink(colour: Array, opacity: float) -> list[float]:
    return [255 * opacity * level for level in (*colour.tolist(), 1)]
