"""Frames and their truth."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cytoloom.frames import Array
from figures.armcage import scene
from figures.armcage.insects import Visit, paste, plan, sprite, stays

FLIGHT_S = 0.3  # how long an arrival or a departure is in view


class Footage:
    """Iterating gives RGB frames. A mosquito counts from touchdown to the last frame before take-off."""

    def __init__(self, style: scene.Style, seconds: float = 10, rate: int = 30) -> None:
        self.style, self.rate, self.frames = style, rate, round(seconds * rate)
        rng = np.random.default_rng(style.seed)
        self._cage = scene.cage(rng, style)
        self._arm, self._mask, self._outline = scene.arm(rng, style)
        self._sway = rng.uniform(0.3, 2.2, (4, 3)), rng.uniform(0, 7, (4, 3)), rng.uniform(0.3, 1)
        self._light = rng.uniform(0, 7, (4, 5, 1)), rng.uniform(0.92, 1.08, (2, 3)), rng.uniform(2, 8)
        noise = rng.standard_normal((style.size[1] + 64, style.size[0] + 64, 3), np.float32)
        self._noise = (noise * rng.uniform(1.5, 4)).round().astype(np.int8)
        self._focus = rng.uniform(0.4, 0.6 + style.length / 80)
        self._sprite = lru_cache(128)(sprite)

        def depth(point: Array) -> float:
            return cv2.pointPolygonTest(self._outline.astype(np.float32), point.tolist(), True) / style.length

        def seat(most: int, allowed: Callable[[Array], bool], touching: float) -> list[Visit]:
            spans = stays(rng, most, self.frames, rate)
            return plan(rng, spans, rate, style, allowed, touching)

        def on_glove(point: Array) -> bool:
            x, y = np.clip(point.astype(int), 0, np.array(style.size) - 1)
            return depth(point) < -0.8 and self._mask[y, x]

        self.visits = seat(style.most, lambda point: depth(point) > 0.3, 0.2 * (style.most > 5))
        self._everyone = self.visits + seat(3 + style.most // 8, on_glove, 0)
        # Who flies, through which frame and place, at what velocity, and from when to when around that frame.
        self._flights: list[tuple[Visit, float, Array, Array, float, float]] = []
        span = FLIGHT_S * rate
        for visit in self._everyone:
            for frame, first, last in ((visit.start, -span, -1), (visit.end, 1, span)):
                velocity = scene.turn(rng.uniform(0, 7))[:, 0] * style.length * rng.uniform(14, 35) / rate
                self._flights.append((visit, frame, visit.place(frame), velocity, first, last))
        for moment in rng.uniform(0, self.frames, round(seconds)):
            velocity = scene.turn(rng.uniform(0, 7))[:, 0] * style.length * rng.uniform(10, 35) / rate
            place = rng.uniform(0.2, 0.8, 2) * style.size
            double = self._everyone[rng.integers(len(self._everyone))]
            self._flights.append((double, moment, place, velocity, -3 * rate, 3 * rate))

    def _pose(self, frame: int) -> Array:
        """The affine map from the arm at rest to this frame: a slow sway, and a tremor."""
        speeds, phases, vigour = self._sway
        waves = np.sin(speeds * (0.6, 1, 9) * frame / self.rate + phases) @ (0.65, 0.3, 0.02) * vigour
        axes, centre = scene.turn(0.06 * waves[2]) * (1 + 0.03 * waves[3]), np.array(self.style.size) / 2
        return np.column_stack([axes, centre - axes @ centre + 0.045 * min(self.style.size) * waves[:2]])

    def _moved(self, points: ArrayLike, frame: int) -> Array:
        pose = self._pose(frame)
        return np.reshape(points, (-1, 2)) @ pose[:, :2].T + pose[:, 2]

    def outline(self, frame: int) -> Array:
        return self._moved(self._outline, frame)

    def places(self, frame: int) -> pd.DataFrame:
        """Those that count in this frame."""
        here = {n: visit for n, visit in enumerate(self.visits) if visit.start <= frame <= visit.end}
        x, y = self._moved([visit.place(frame) for visit in here.values()], frame).T
        lengths = [visit.length for visit in here.values()]
        return pd.DataFrame(
            {"frame": frame, "landing": list(here), "x_px": x, "y_px": y, "length_px": lengths}
        )

    @property
    def landings(self) -> pd.DataFrame:
        table = pd.DataFrame([(v.start, v.end) for v in self.visits], columns=["start_frame", "end_frame"])
        table = table.assign(start_s=table.start_frame / self.rate, end_s=table.end_frame / self.rate)
        return table.rename_axis("landing").reset_index()

    @property
    def counts(self) -> pd.DataFrame:
        frame = np.arange(self.frames)
        count = sum(((visit.start <= frame) & (frame <= visit.end) for visit in self.visits), 0 * frame)
        return pd.DataFrame({"frame": frame, "time_s": frame / self.rate, "count": count})

    def __iter__(self) -> Iterator[Array]:
        rng, size = np.random.default_rng(self.style.seed), self.style.size
        phases, casts, switch_s = self._light
        drawn = None
        for frame in range(self.frames):
            here = [visit for visit in self._everyone if visit.start <= frame <= visit.end]
            walking = [visit for visit in here if visit.is_walking(frame)]
            resting = [visit for visit in here if visit not in walking]
            if resting != drawn:
                settled, drawn = self._arm.copy(), resting
                for visit in resting:
                    paste(settled, self._sprite(visit.seed, visit.length), visit.place(frame), visit.heading)
            arm = settled.copy()
            for visit in walking:
                legs = self._sprite(visit.seed, visit.length, (-1) ** (frame // 3))
                paste(arm, legs, visit.place(frame), visit.heading)
            pose, edge = self._pose(frame), cv2.BORDER_REFLECT
            mask = cv2.warpAffine(self._mask, pose, size, flags=cv2.INTER_NEAREST, borderMode=edge)
            image = cv2.copyTo(cv2.warpAffine(arm, pose, size, borderMode=edge), mask, self._cage.copy())
            for visit, anchor, place, velocity, first, last in self._flights:
                if first <= frame - anchor <= last:
                    wings = self._sprite(visit.seed, 1.15 * visit.length, 0, np.hypot(*velocity) * self.rate)
                    place = self._moved(place + (frame - anchor) * velocity, frame)[0]
                    paste(image, wings, place, np.arctan2(*velocity[::-1]))
            # Shadows drift over the scene, and every few seconds the exposure and white balance jump.
            time = frame / self.rate
            is_dim = int(time / switch_s) % 2
            gain = (1 + 0.1 * np.sin(phases + 0.7 * time)) * casts[is_dim] * (1 - 0.18 * is_dim)
            image = cv2.multiply(image, cv2.resize((gain * 180).astype(np.uint8), size), scale=1 / 180)
            x, y = rng.integers(0, 64, 2)
            noise = self._noise[y : y + size[1], x : x + size[0]]
            yield cv2.add(cv2.GaussianBlur(image, (5, 5), self._focus), noise, dtype=cv2.CV_8U)

    def save(self, path: Path) -> None:
        """Write the frames as H.264."""
        with av.open(path, "w") as file:
            options = {"crf": str(self.style.crf), "preset": "superfast", "threads": "1"}
            width, height = self.style.size
            stream = file.add_stream("libx264", self.rate, options, width=width, height=height)
            for image in self:
                planes: Array = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            file.mux(stream.encode())
