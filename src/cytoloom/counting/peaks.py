"""The default detector: each peak of the network's map is the middle of a sitting mosquito."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
from scipy.special import expit, logit

from cytoloom.counting.inference import runner
from cytoloom.counting.network import CELL, LENGTH_UNIT, LOG_LENGTH, MIDDLE
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.frames import Array

# Doubtful peaks are kept, as they carry a landing through frames in which it is half hidden.
_FAINTEST = 0.15
_SURE = 0.55
_BEST_LENGTH = 25
_ENLARGED_PIXELS = 150_000  # keeps enlarging from slowing a video down
_NEAREST, _BESIDE = 0.25, 0.5  # body lengths between two middles
_MOST = 1000


def detector(settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from an RGB picture to each mosquito's x, y, length and confidence."""
    return _Detector(runner("detector", settings))


class _Detector:
    """Zooms until the mosquitoes seen so far have the length that the network knows best."""

    def __init__(self, run: Callable[[Array], Array]) -> None:
        self._run, self._zoom = run, 1.0
        self._lengths: deque[float] = deque(maxlen=200)

    def __call__(self, rgb: Array) -> Array:
        found, size = self._detect(rgb), np.array(rgb.shape[1::-1])
        # The picture's edge shows the rim, whose screws should have no say.
        central = abs(found[:, :2] / size - 0.5).max(axis=1) < 0.38
        self._lengths.extend(found[central & (found[:, 3] > _SURE), 2])
        if self._lengths:
            most = np.clip(np.sqrt(_ENLARGED_PIXELS / size.prod()), 1, 1.6)
            zoom = float(np.clip(_BEST_LENGTH / np.median(self._lengths), 0.2, most))
            if abs(np.log(zoom / self._zoom)) > 0.15:
                self._zoom = zoom
                return self._detect(rgb)
        return found

    def _detect(self, rgb: Array) -> Array:
        size = np.array(rgb.shape[1::-1])
        zoomed = np.maximum(1, size * self._zoom).round().astype(int)
        way = cv2.INTER_AREA if self._zoom < 1 else cv2.INTER_CUBIC
        found = _peaks(self._run(cv2.resize(rgb, zoomed.tolist(), interpolation=way)))
        found[:, :2] = (found[:, :2] + 0.5) * size / zoomed - 0.5
        found[:, 2] /= self._zoom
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
