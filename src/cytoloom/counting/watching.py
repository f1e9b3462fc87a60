"""One pass over a video, with a look at the window and its mosquitoes a few times a second."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module

import cv2
import numpy as np
import pandas as pd

from cytoloom.counting.presence import frames_in_place
from cytoloom.counting.records import CORNER, SIGHTING, Watch
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.window import WindowFollower
from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.geometry.motions import moved
from cytoloom.picture import Picture
from cytoloom.section import method_names

METHODS = {name: f"cytoloom.counting.methods.{name}" for name in method_names(MosquitoSettings)}

_MOST_HELD = 15  # frames between two looks, which bounds the memory of high-speed video
_MARGIN, _LEAST_MARGIN = 0.045, 16  # around the window, which the detector also sees: a share, and pixels
_SURE = 0.3  # confidence from which a sighting is timed, and kept out of the steadying
_SHORTEST_VIEW_S = 2.0


@dataclass
class _Look:
    frame: int
    found: Array  # x, y, length, confidence
    spans: Array  # first and last frame of each


def watch(pictures: Iterable[Picture], settings: MosquitoSettings | None = None) -> Watch:
    """Record the window and every sighting. Only the frames between two looks are held in memory."""
    settings = settings or MosquitoSettings()
    detect = import_module(METHODS[settings.method]).detector(settings)
    window = WindowFollower(settings)
    times: list[float] = []
    in_view: list[bool] = []
    corners, sightings, looks = [], [], []
    last, had_window = _Look(0, np.zeros((0, 4)), np.zeros((0, 2))), True
    for held in _stretches(pictures, 1 / settings.looks_per_second):
        fresh = held[1:] or held
        times += [picture.time_s for picture in fresh]
        frame, rgb = len(times) - 1, held[-1].rgb()
        motion = window.look(rgb, held[-1].grey(), times[-1], last.found[last.found[:, 3] > _SURE])
        outline = window.outline
        in_view += [had_window and outline is not None] * (len(fresh) - 1) + [outline is not None]
        found = np.zeros((0, 4))
        if outline is not None:
            margin = max(_MARGIN * np.ptp(outline, axis=0).max(), _LEAST_MARGIN)
            left, top = np.maximum(0, outline.min(axis=0) - margin).astype(int)
            right, bottom = np.maximum(0, outline.max(axis=0) + margin).astype(int)
            if (crop := rgb[top:bottom, left:right]).size:
                found = detect(np.ascontiguousarray(crop)) + np.array([left, top, 0, 0])
            steadied = moved(outline, np.linalg.inv(window.to_frame))
            corners.append(
                np.column_stack([np.full(len(outline), frame), range(len(outline)), outline, steadied])
            )
            sightings.append(_placed(frame, found, outline, window.to_frame))
        now = _Look(frame, found, np.full((len(found), 2), frame))
        if had_window and outline is not None:
            _time_changes(last, now, held, motion)
        looks.append(now.spans)
        last, had_window = now, outline is not None

    frames = pd.DataFrame({"frame": range(len(times)), "time_s": times, "has_window": in_view})
    _refuse_without_window(frames)
    seen = pd.DataFrame(np.hstack([np.vstack(sightings), np.vstack(looks)]), columns=SIGHTING)
    return Watch(
        frames,
        pd.DataFrame(np.vstack(corners), columns=CORNER).astype({"frame": int, "corner": int}).round(2),
        seen.astype(dict.fromkeys(("frame", "first_frame", "last_frame"), int)).round(3),
        {"window": " ".join(f"{x:.0f},{y:.0f}" for x, y in corners[0][:, 2:4])}
        if not settings.window
        else {},
        _flags(frames, window.looks_lost / len(looks)),
    )


def _stretches(pictures: Iterable[Picture], interval_s: float) -> Iterator[list[Picture]]:
    """The frames from one look to the next, both included. The first and the last frame are looked at."""
    held: list[Picture] = []
    for picture in pictures:
        held.append(picture)
        if len(held) in (1, _MOST_HELD + 1) or picture.time_s - held[0].time_s >= 0.95 * interval_s:
            yield held
            held = [picture]
    if len(held) > 1:
        yield held


def _placed(frame: int, found: Array, outline: Array, to_frame: Array) -> Array:
    steady, corners = (moved(points, np.linalg.inv(to_frame)) for points in (found[:, :2], outline))
    contour = outline.astype(np.float32)
    depth = [cv2.pointPolygonTest(contour, place, True) for place in found[:, :2].tolist()]
    across = (steady - corners.min(axis=0)) / np.ptp(corners, axis=0)
    return np.column_stack([np.full(len(found), frame), found, steady, across, depth])


def _time_changes(before: _Look, after: _Look, held: list[Picture], motion: Array) -> None:
    """Extend each sighting's span toward the other look: all the way, if it is seen there too."""
    greys: list[Array] = []
    for look, other, way, forward in ((before, after, motion, 1), (after, before, np.linalg.inv(motion), -1)):
        places, lengths = look.found[:, :2], look.found[:, 2]
        there = moved(places, way)
        distances = np.linalg.norm(there[:, None] - other.found[other.found[:, 3] > _SURE, :2], axis=2)
        staying = np.full(len(places), len(held) - 1)
        lone = distances.min(axis=1, initial=np.inf) > 0.25 * lengths
        staying[lone] = 0
        for index in np.flatnonzero(lone & (look.found[:, 3] > _SURE) & (len(held) > 2)):
            greys = greys or [picture.grey() for picture in held]
            drift = there[index] - places[index]
            staying[index] = frames_in_place(greys[::forward], places[index], drift, lengths[index])
        # Whoever is seen at the other look has a sighting of their own there.
        look.spans[:, max(0, forward)] += forward * np.minimum(staying, max(0, len(held) - 2))


def _refuse_without_window(frames: pd.DataFrame) -> None:
    if frames.empty:
        raise InputError("The video has no frames.")
    share, seconds = frames.has_window.mean(), np.ptp(frames.time_s.to_numpy())
    if share < 0.5 and share * seconds < _SHORTEST_VIEW_S:
        raise InputError(
            "No netted window was found. If there is one, give its corners in the first frame, in pixels: "
            '--window "x,y x,y x,y x,y", or a `window` column in the sample sheet. '
            "`cytoloom frames VIDEO --at 0 --out DIR` saves that frame."
        )


def _flags(frames: pd.DataFrame, share_lost: float) -> list[str]:
    flags = []
    if hidden := int((~frames.has_window).sum()):
        flags.append(f"No window was found in {hidden} of {len(frames)} frames, so their counts are empty.")
    if share_lost > 0.05:
        flags.append(
            f"The window given could not be followed for {share_lost:.0%} of the time, and stood still."
        )
    return flags
