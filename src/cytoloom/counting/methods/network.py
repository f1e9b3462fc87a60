"""The default detector: each peak of the network's map is the middle of a sitting mosquito."""

from collections.abc import Callable
from functools import partial
from itertools import cycle

import cv2
import numpy as np
from scipy.special import expit, logit

from cytoloom.counting.inference import runner
from cytoloom.counting.network import CELL, LENGTH_UNIT, LOG_LENGTH, MIDDLE
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.zoom import Zooming
from cytoloom.frames import Array

# Doubtful peaks are kept, as they carry a landing through frames in which it is half hidden.
_FAINTEST = 0.15
_NEAREST, _BESIDE = 0.25, 0.5  # body lengths between two middles
_MOST = 1000


def detector(settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from an RGB picture to each mosquito's x, y, length and confidence."""
    return _in_turning_mirrors(Zooming(partial(_detect, runner("detector", settings))))


def _in_turning_mirrors(detect: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """The network errs in other places in a mirror image, so a landing's looks outvote its mistakes."""
    mirrors = cycle(((), (0,), (0, 1), (1,)))

    def mirrored(rgb: Array) -> Array:
        axes = next(mirrors)
        found = detect(np.ascontiguousarray(np.flip(rgb, axes)))
        for axis in axes:
            found[:, 1 - axis] = rgb.shape[axis] - 1 - found[:, 1 - axis]
        return found

    return mirrored


def _detect(run: Callable[[Array], Array], rgb: Array, zoom: float) -> Array:
    size = np.array(rgb.shape[1::-1])
    zoomed = np.maximum(1, size * zoom).round().astype(int)
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    found = _peaks(run(cv2.resize(rgb, zoomed.tolist(), interpolation=way)))
    found[:, :2] = (found[:, :2] + 0.5) * size / zoomed - 0.5
    found[:, 2] /= zoom
    return found


def _peaks(output: Array) -> Array:
    middle = output[MIDDLE]
    rows, columns = np.nonzero((middle == cv2.dilate(middle, np.ones((3, 3)))) & (middle > logit(_FAINTEST)))
    strongest = np.argsort(-middle[rows, columns], kind="stable")[:_MOST]
    rows, columns = rows[strongest], columns[strongest]
    places = np.column_stack([columns, rows]) * CELL + (CELL - 1) / 2
    lengths = LENGTH_UNIT * np.exp(output[LOG_LENGTH, rows, columns])
    confidence = expit(middle[rows, columns])
    apart = np.linalg.norm(places[:, None] - places, axis=2) / lengths
    is_stronger = np.tri(len(places), k=-1, dtype=bool)
    # Two mosquitoes side by side give like peaks. A weak one beside a strong one is mostly the same body.
    rival = np.max(confidence * (is_stronger & (apart < _BESIDE)), axis=1, initial=0)
    confidence *= confidence / np.maximum(confidence, rival)
    kept = (confidence > _FAINTEST) & ~(is_stronger & (apart < _NEAREST)).any(axis=1)
    return np.column_stack([places, lengths, confidence])[kept]
