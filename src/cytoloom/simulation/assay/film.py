"""A whole video: the arm sways, the light changes, and mosquitoes fly in, sit, walk and leave."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import pandas as pd

from cytoloom.frames import Array
from cytoloom.geometry.motions import moved
from cytoloom.picture import Still
from cytoloom.simulation.assay.camera import Camera
from cytoloom.simulation.assay.insect import Species, draw_insect, paste, smeared
from cytoloom.simulation.assay.paint import Size, heading, spread
from cytoloom.simulation.assay.scene import paint_scene

_FLIGHT_S = 0.4  # in view before a landing and after it
_FLIGHT_SPEED = 20  # body lengths a second


@dataclass(frozen=True)
class _Visit:
    start: int
    end: int
    place: Array
    walk: Array  # from the first frame to the last
    length: float
    angle: float
    counts: bool  # false on the glove


class Film:
    """Iterating gives the pictures. Up to `most` mosquitoes, about `length` pixels long, sit at once."""

    def __init__(
        self,
        seed: int = 0,
        size: Size = (720, 480),
        seconds: float = 10,
        rate: float = 30,
        most: int = 35,
        length: float | None = None,
    ) -> None:
        rng = np.random.default_rng([seed, 7])
        self._seed, self._size, self._rate, self._frames = seed, size, rate, max(1, round(seconds * rate))
        radius = min(size) * rng.uniform(0.3, 0.38)
        self._length = length or float(np.clip(radius * spread(rng, 0.11, 0.2), 18, 70))
        self._centre = np.multiply(size, rng.uniform(0.47, 0.53, 2))
        self._scene = paint_scene(rng, size, self._centre, radius, self._length)
        self._species, self._camera = (
            Species.random(rng, self._scene.tone),
            Camera.random(rng, size, self._length),
        )
        # Turn in degrees, x, y and exposure, each the sum of three waves.
        self._sway = rng.random((4, 3)) * np.array([[1.2], [radius / 30], [radius / 30], [0.06]])
        self._pace, self._phase = rng.uniform(0.2, 1.5, (4, 3)), rng.uniform(0, 7, (4, 3))
        self._visits = self._plan_visits(rng, most)
        self._spans = np.array([(visit.start, visit.end) for visit in self._visits]).reshape(-1, 2)
        self._sprite = lru_cache(256)(self._draw)

        spans = np.clip(self._spans[[visit.counts for visit in self._visits]], 0, self._frames - 1)
        start, end, frames = spans[:, 0], spans[:, 1], np.arange(self._frames)
        count = np.sort(start).searchsorted(frames, "right") - np.sort(end).searchsorted(frames)
        self.counts = pd.DataFrame({"frame": frames, "time_s": frames / rate, "count": count})
        self.landings = pd.DataFrame(
            {"landing": np.arange(len(spans)) + 1, "start_frame": start, "end_frame": end}
        ).assign(start_s=start / rate, end_s=(end + 1) / rate)

    def __iter__(self) -> Iterator[Still]:
        return map(self.picture, range(self._frames))

    def outline(self, frame: int) -> Array:
        return moved(self._scene.outline, self._pose(frame)[0])

    def places(self, frame: int) -> Array:
        """x, y and length of the mosquitoes that count."""
        sitting = [visit for visit in self._visits if visit.counts and visit.start <= frame <= visit.end]
        places = np.reshape([self._place(visit, frame) for visit in sitting], (-1, 2))
        return np.column_stack([moved(places, self._pose(frame)[0]), [visit.length for visit in sitting]])

    def picture(self, frame: int) -> Still:
        picture, reach = self._scene.picture.copy(), _FLIGHT_S * self._rate
        for index in np.flatnonzero(
            (self._spans[:, 0] - reach <= frame) & (frame <= self._spans[:, 1] + reach)
        ):
            visit = self._visits[index]
            away = min(0, frame - visit.start) + max(0, frame - visit.end)
            flown = heading(visit.angle) * away / self._rate * _FLIGHT_SPEED * visit.length
            paste(picture, self._sprite(int(index), away != 0), self._place(visit, frame) + flown)
        motion, exposure = self._pose(frame)
        picture = cv2.warpAffine(picture, motion, self._size, borderMode=cv2.BORDER_REPLICATE)
        rng = np.random.default_rng([self._seed, 8, frame])
        return Still(frame / self._rate, self._camera.film(rng, picture, exposure))

    def _plan_visits(self, rng: np.random.Generator, most: int) -> list[_Visit]:
        outline = self._scene.outline.astype(np.float32)
        visits: list[_Visit] = []
        present: list[_Visit] = []
        # One mosquito stays for the whole video, and others are there before it starts.
        mean_stay = rng.uniform(3, 8) * self._rate
        start = -2 * mean_stay
        while start < self._frames - 1 and most:
            present = [visit for visit in present if visit.end >= start]
            place = rng.uniform(
                outline.min(axis=0) - 3 * self._length, outline.max(axis=0) + 3 * self._length
            )
            walk = rng.normal(0, 0.5 * self._length, 2) * (rng.random() < 0.3 and bool(visits))
            depths = [
                cv2.pointPolygonTest(outline, end.tolist(), True) / self._length
                for end in (place, place + walk)
            ]
            counts, on_glove = min(depths) > 0.5, max(depths) < -0.5 and bool(visits) and rng.random() < 0.15
            crowded = any(np.hypot(*(place - other.place)) < 0.6 * self._length for other in present)
            if not (counts or on_glove):
                continue
            end = start + 0.6 * self._rate + rng.exponential(mean_stay) if visits else self._frames
            if not crowded and sum(other.counts for other in present) < most:
                length, angle = self._length * rng.uniform(0.85, 1.15), rng.uniform(0, 7)
                visits.append(_Visit(int(np.ceil(start)), int(end), place, walk, length, angle, counts))
                present.append(visits[-1])
            start += rng.exponential(mean_stay / most)
        return [visit for visit in visits if visit.end >= 0]

    def _place(self, visit: _Visit, frame: int) -> Array:
        return visit.place + visit.walk * np.clip(
            (frame - visit.start) / max(1, visit.end - visit.start), 0, 1
        )

    def _pose(self, frame: int) -> tuple[Array, float]:
        turn, x, y, light = (self._sway * np.sin(self._pace * frame / self._rate + self._phase)).sum(axis=1)
        motion = cv2.getRotationMatrix2D(self._centre.tolist(), turn, 1)
        motion[:, 2] += x, y
        return motion, 1 + light

    def _draw(self, index: int, flying: bool) -> Array:
        visit = self._visits[index]
        rng = np.random.default_rng([self._seed, 9, index])
        sprite = draw_insect(rng, self._species, visit.length, visit.angle, flying)
        return (
            smeared(sprite, heading(visit.angle) * visit.length / 2, visit.length / 25) if flying else sprite
        )
