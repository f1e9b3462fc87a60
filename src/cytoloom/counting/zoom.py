"""Choose the zoom at which a video's mosquitoes have the length that the network knows best.

Seen too closely, hairs, mesh and the bands of a leg pass for small mosquitoes, and outnumber the real ones.
So lengths are surveyed at fixed zooms, whatever the present one, and large, sure bodies have the most say.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from cytoloom.frames import Array

_BEST_LENGTH = 25
_SURVEYED = (1.0, 0.55, 0.3)
_SURE = 0.55
_LOOKS_APART, _MOST_LOOKS_APART = 4, 60
_SURVEYS_KEPT = 20
_LENGTHS_ACROSS = 20  # a window, until a mosquito has been seen on it
_ENLARGED_PIXELS = 150_000  # keeps enlarging from slowing a video down


class Zooming:
    """Wraps `detect(rgb, zoom)`, which gives each mosquito's x, y, length and confidence in the picture."""

    def __init__(self, detect: Callable[[Array, float], Array]) -> None:
        self._detect, self._looks_to_wait, self._zoom = detect, 0, 1.0
        self._surveys: deque[Array] = deque(maxlen=_SURVEYS_KEPT)

    def __call__(self, rgb: Array) -> Array:
        seen: dict[float, Array] = {}
        if self._looks_to_wait == 0:
            seen = {zoom: self._detect(rgb, zoom) for zoom in _SURVEYED}
            self._survey(np.vstack(list(seen.values())), np.array(rgb.shape[1::-1]))
            # The more is known, the less another survey can change.
            self._looks_to_wait = min(_LOOKS_APART * (1 + len(self._surveys)), _MOST_LOOKS_APART)
        self._looks_to_wait -= 1
        return seen[self._zoom] if self._zoom in seen else self._detect(rgb, self._zoom)

    def _survey(self, found: Array, size: Array) -> None:
        # The picture's edge shows the rim, whose screws should have no say.
        central = abs(found[:, :2] / size - 0.5).max(axis=1) < 0.38
        if len(sure := found[central & (found[:, 3] > _SURE), 2:]):
            self._surveys.append(sure)
        if self._surveys:
            lengths, confidence = np.vstack(self._surveys).T
            say = (lengths * (confidence - _SURE)) ** 2
            length = np.quantile(lengths, 0.5, weights=say, method="inverted_cdf")
        else:
            length = max(_BEST_LENGTH, np.sqrt(size.prod()) / _LENGTHS_ACROSS)
        most = np.clip(np.sqrt(_ENLARGED_PIXELS / size.prod()), 1, 1.6)
        zoom = float(np.clip(_BEST_LENGTH / length, 0.2, most))
        if abs(np.log(zoom / self._zoom)) > 0.15:
            self._zoom = zoom
