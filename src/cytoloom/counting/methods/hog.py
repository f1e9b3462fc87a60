"""The detector of Mkrtchyan (2017), 4.3.4 and 4.3.5: a sliding softmax, then non-maxima suppression.

Where this departs from her text:

- She has two classes. One linear template cannot match a body at every angle, so here the softmax has a class
  for each of eight headings beside the background, and a window's confidence is their sum.
- Her boxes are upright. These are turned to the heading, so that neighbours side by side both survive.
- She has one size of mosquito. Here the picture is now and then scanned at every size, and the best is kept.
- Colours are taken against their surroundings. She gives no sizes of cell or window, and no overlap.
- The weights were learnt on rendered pictures, and not on frames of the videos to be counted.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from cytoloom.counting.hog_features import CHANNELS, WINDOW, cell_size, features
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.frames import Array
from cytoloom.weights import shipped_arrays

HEADINGS = np.arange(8) * np.pi / 8
LENGTHS = np.geomspace(15, 80, 8)  # pixels

_FAINTEST = -1.0  # log odds. Doubtful boxes carry a landing through frames in which it is half hidden.
_CAUTION = 1.0  # log odds. Tracking bridges misses, but keeps a false box that stays in its place.
_BOX = (1.3, 0.5)  # body lengths along and across
_OVERLAP = 0.2
_MOST = 2000  # boxes, before suppression
_SURE = 1.0  # log odds, from which a box speaks for its size
_SETTLED = 30.0  # such log odds in all, from which sizes are seldom compared


class Classifier(NamedTuple):
    weights: Array  # heading, window's row, window's column, channel
    bias: Array  # heading


def read_classifier() -> Classifier:
    return Classifier(**shipped_arrays("hog"))


def detector(settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from each RGB picture of one video to its mosquitoes' x, y, length and confidence."""
    classifier = read_classifier()
    support, calls = np.zeros(len(LENGTHS)), count()

    def detect(rgb: Array) -> Array:
        if next(calls) % (60 if support.max() > _SETTLED else 6) == 0:
            scans = [scan(rgb, length, classifier) for length in LENGTHS]
            support[:] = 0.8 * support + _support(scans, rgb)
            boxes = scans[support.argmax()]
        else:
            boxes = scan(rgb, LENGTHS[support.argmax()], classifier)
        return np.column_stack([boxes[:, :3], expit(boxes[:, 3] - _CAUTION)])

    return detect


def _support(scans: list[Array], rgb: Array) -> Array:
    """How much each size's boxes speak for it. Those near the sides may be screws, and count less."""
    half = np.divide(rgb.shape[1::-1], 2)
    votes = []
    for boxes in scans:
        central = np.clip(4 * (1 - np.linalg.norm(boxes[:, :2] / half - 1, axis=1)) - 0.4, 0.05, 1)
        votes.append(np.maximum(0, boxes[:, 3] - _SURE) @ central)
    # Mosquitoes are found at the neighbouring sizes too, and chance marks are not.
    return np.convolve(np.pad(votes, 1, "edge"), (0.25, 0.5, 0.25), "valid")


def scan(rgb: Array, length: float, classifier: Classifier) -> Array:
    """The x, y, length, log odds and heading of each mosquito that is about `length` pixels long."""
    cells = features(rgb, length)
    scores = class_scores(cells, classifier)
    odds = log_odds(scores)
    rows, columns = np.nonzero((odds > _FAINTEST) & (odds == cv2.dilate(odds, np.ones((3, 3)))))
    places = (np.column_stack([columns, rows]) + 0.5) * cell_size(rgb, cells) - 0.5
    headings = HEADINGS[scores[:, rows, columns].argmax(axis=0)]
    return suppress(np.column_stack([places, np.full(len(rows), length), odds[rows, columns], headings]))


def class_scores(cells: Array, classifier: Classifier) -> Array:
    """Her f = Wx + b for every window, as (heading, row, column). The background's score is 0."""
    # One product for all rows of all templates copies a ninth of what whole windows would.
    strips = sliding_window_view(cells.reshape(len(cells), -1), WINDOW * CHANNELS, axis=1)[:, ::CHANNELS]
    templates = classifier.weights.reshape(-1, WINDOW * CHANNELS)
    parts = templates @ strips.reshape(-1, WINDOW * CHANNELS).T
    parts = parts.reshape(len(HEADINGS), WINDOW, *strips.shape[:2])
    height = len(cells) - WINDOW + 1
    return sum((parts[:, row, row : row + height] for row in range(WINDOW)), classifier.bias[:, None, None])


def log_odds(scores: Array) -> Array:
    """Of any heading against the background."""
    best = scores.max(axis=0)
    return best + np.log(np.exp(scores - best).sum(axis=0))


def suppress(boxes: Array) -> Array:
    """Her Algorithm 1: pick the surest box, drop those that it overlaps too much, and repeat."""
    left, picked = boxes[np.argsort(-boxes[:, 3], kind="stable")[:_MOST]], []
    while len(left):
        (x, y, length, _, heading), others = left[0], left[1:]
        picked.append(left[0])
        cos, sin = np.cos(heading), np.sin(heading)
        apart = np.abs((others[:, :2] - (x, y)) @ np.array([[cos, -sin], [sin, cos]])) / length
        left = others[np.maximum(0, 1 - apart / _BOX).prod(axis=1) <= _OVERLAP]
    return np.reshape(picked, (-1, 5))
