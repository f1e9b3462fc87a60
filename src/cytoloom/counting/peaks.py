"""The default detector: each peak of the network's map is the middle of a sitting mosquito."""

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
_NEAREST = 0.2  # body lengths between two middles
_MOST = 1000


def detector(settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from an RGB picture to each mosquito's x, y, length and confidence."""
    run = runner("detector", settings)
    return lambda rgb: peaks(run(rgb))


def peaks(output: Array) -> Array:
    middle = output[MIDDLE]
    rows, columns = np.nonzero((middle == cv2.dilate(middle, np.ones((3, 3)))) & (middle > logit(_FAINTEST)))
    strongest = np.argsort(-middle[rows, columns], kind="stable")[:_MOST]
    rows, columns = rows[strongest], columns[strongest]
    places = np.column_stack([columns, rows]) * CELL + (CELL - 1) / 2
    lengths = LENGTH_UNIT * np.exp(output[LOG_LENGTH, rows, columns])
    close = np.linalg.norm(places[:, None] - places, axis=2) < _NEAREST * lengths
    return np.column_stack([places, lengths, expit(middle[rows, columns])])[~np.tril(close, -1).any(axis=1)]
