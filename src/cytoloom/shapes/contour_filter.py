"""The shape filter for one cell's 2D contours through time (Wang 2021, 5.3.1)."""

from collections.abc import Sequence

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.shapes.alignment import align
from cytoloom.shapes.curves import centre, enclosed_area, points_at, resample, to_curve, to_velocity
from cytoloom.shapes.filtering import Weighting, filter_paths
from cytoloom.shapes.smoothing import Paths


def filter_contours(
    contours: Sequence[Array | None],
    times: Sequence[float] | None = None,
    weighting: Weighting = "biweight",
    rho: float = 0.1,
) -> tuple[Array, Array]:
    """A smooth contour (frames, points, 2) for every frame, and which frames were outliers.

    Contours are closed curves. Give None for a frame that is missing, or for a time between frames, and
    it is estimated. Each contour keeps its place; an estimate lies between its neighbours.
    """
    seen = np.array([contour is not None for contour in contours], bool)
    clock = np.arange(len(seen), dtype=float) if times is None else np.asarray(times, float)
    if not seen.any() or len(clock) != len(seen) or (np.diff(clock) <= 0).any():
        raise InputError("The shape filter needs at least one contour, and one rising time for each frame.")
    if seen.sum() > 1:
        clock = clock / np.median(np.diff(clock[seen]))
    curves = [contour for contour in contours if contour is not None]
    log_area = np.log([abs(enclosed_area(curve)) for curve in curves])
    reference = to_velocity(resample(curves[np.argsort(log_area)[(len(curves) - 1) // 2]], closed=True))
    velocities, rotations = map(
        np.stack, zip(*(align(curve, reference, True) for curve in curves), strict=True)
    )
    features = np.c_[log_area, velocities.reshape(len(curves), -1)]

    def residuals(guess: Array) -> Array:
        cosine = (guess[:, 1:] * features[:, 1:]).sum(axis=1) / np.linalg.norm(guess[:, 1:], axis=1)
        return np.c_[np.arccos(np.clip(cosine, -1, 1)), np.abs(guess[:, 0] - log_area)]

    smooth, rejected = filter_paths(
        Paths(np.zeros(len(seen), int), clock), seen, features, residuals, weighting, rho
    )

    good = np.flatnonzero(~rejected)
    good_times = clock[seen][good]
    places = points_at(np.stack([centre(resample(curves[row], True)) for row in good]), good_times, clock)
    nearest = good[np.abs(clock[:, None] - good_times).argmin(axis=1)]
    filtered = []
    for row, rotation, place in zip(smooth, rotations[nearest], places, strict=True):
        curve = to_curve(row[1:].reshape(-1, 2), closed=True) @ rotation.T
        filtered.append(place + curve * np.sqrt(np.exp(row[0]) / abs(enclosed_area(curve))))
    is_outlier = np.zeros(len(seen), bool)
    is_outlier[seen] = rejected
    return np.stack(filtered), is_outlier
