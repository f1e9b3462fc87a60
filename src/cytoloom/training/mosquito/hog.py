"""Train the softmax classifier of Mkrtchyan (2017), 4.3.4.

The shipped one is `safetensors.numpy.save_file(train(rendered_stills())._asdict(), "hog.safetensors")`.

Her loss is kept. It is minimised by L-BFGS, where she uses gradient descent, and each round adds the windows
that the last one mistook. No one marks headings: a mosquito is in whichever of their classes fits it best.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import softmax

from cytoloom.counting.hog_features import CHANNELS, DARK, WINDOW, cell_size, features, windows
from cytoloom.counting.methods.hog import HEADINGS, LENGTHS, Classifier, class_scores, log_odds, scan
from cytoloom.frames import Array
from cytoloom.simulation.assay.stills import marked_still

type Marked = tuple[Array, Array]  # an RGB picture, and each mosquito's x, y and length

_NEAREST_BACKGROUND = 0.3  # body lengths from a mosquito's middle
_FARTHEST_HIT = 0.4
_BACKGROUNDS = 10  # windows from a picture at one size, in one round
_DECAY = 10.0


def rendered_stills(count: int = 1000, seed: int = 0) -> list[Marked]:
    return [marked_still(np.random.default_rng([seed, index])) for index in range(count)]


def train(stills: Sequence[Marked], rounds: int = 3, seed: int = 0) -> Classifier:
    rng = np.random.default_rng(seed)
    classifier = _dark_bars()
    mosquitoes = np.concatenate([each for still in stills for each in _mosquitoes(rng, *still)])
    backgrounds: list[Array] = []
    for _ in range(rounds):
        backgrounds += [each for still in stills for each in _backgrounds(rng, *still, classifier)]
        classifier = _fit(np.concatenate([mosquitoes, *backgrounds]), len(mosquitoes), classifier)
    return _calibrated(classifier, stills)


def _dark_bars() -> Classifier:
    """A start that gives each class its heading."""
    y, x = np.indices((WINDOW, WINDOW)) - WINDOW // 2
    cos, sin = np.cos(HEADINGS)[:, None, None], np.sin(HEADINGS)[:, None, None]
    bars = np.exp(-(((x * cos + y * sin) / 3) ** 2) - ((y * cos - x * sin) / 0.8) ** 2)
    weights = np.zeros((len(HEADINGS), WINDOW, WINDOW, CHANNELS), np.float32)
    weights[..., DARK] = bars - bars.mean(axis=(1, 2), keepdims=True)
    return Classifier(weights, np.full(len(HEADINGS), -6, np.float32))


def _mosquitoes(rng: Generator, rgb: Array, marks: Array) -> Iterator[Array]:
    """The window nearest to each mosquito, in the picture and in its transpose."""
    for picture, places in ((rgb, marks[:, :2]), (rgb.swapaxes(0, 1), marks[:, 1::-1])) * bool(len(marks)):
        cells = features(picture, marks[:, 2].mean() * rng.uniform(0.9, 1.1))
        columns, rows = ((places + 0.5) / cell_size(picture, cells)).astype(int).T
        yield windows(cells)[rows, columns]


def _backgrounds(rng: Generator, rgb: Array, marks: Array, classifier: Classifier) -> Iterator[Array]:
    """The likeliest windows that are on no mosquito of their size, at the right size and at any other."""
    for length in (_length(marks), rng.choice(LENGTHS)):
        cells = features(rgb, length)
        odds = log_odds(class_scores(cells, classifier))
        places = (np.indices(odds.shape)[::-1].reshape(2, -1).T + 0.5) * cell_size(rgb, cells) - 0.5
        alike = marks[np.abs(np.log(marks[:, 2] / length)) < 0.5]
        is_far = np.linalg.norm(places[:, None] - alike[:, :2], axis=2) > _NEAREST_BACKGROUND * alike[:, 2]
        far = np.flatnonzero(is_far.all(axis=1))
        # The noise spreads the choice, which would otherwise crowd around one mistake.
        chosen = far[np.argsort(-odds.flat[far] - rng.gumbel(size=len(far)))[:_BACKGROUNDS]]
        yield windows(cells)[np.unravel_index(chosen, odds.shape)]


def _length(marks: Array) -> float:
    return marks[:, 2].mean() if len(marks) else LENGTHS[3]


def _fit(examples: Array, mosquitoes: int, start: Classifier) -> Classifier:
    """The first `mosquitoes` examples are mosquitoes, and the rest are background."""
    inputs = examples.reshape(len(examples), -1)
    # Centring lets the descent converge in far fewer steps.
    mean = inputs.mean(axis=0)
    inputs -= mean

    def loss(flat: Array) -> tuple[float, Array]:
        table = flat.astype(np.float32).reshape(len(HEADINGS), -1)
        weights, bias = table[:, :-1], table[:, -1:]
        scores = weights @ inputs.T + bias
        odds = log_odds(scores).astype(float)
        everything = np.logaddexp(0, odds)
        errors = np.exp(scores - everything).astype(np.float32)
        errors[:, :mosquitoes] -= softmax(scores[:, :mosquitoes], axis=0)
        slope = np.column_stack([errors @ inputs + _DECAY * weights, errors.sum(axis=1)])
        total = everything.sum() - odds[:mosquitoes].sum() + _DECAY / 2 * np.square(weights).sum()
        return total, slope.ravel().astype(float)

    weights = start.weights.reshape(len(HEADINGS), -1)
    first = np.column_stack([weights, start.bias + weights @ mean]).ravel().astype(float)
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxfun": 60}).x
    table = best.astype(np.float32).reshape(len(HEADINGS), -1)
    weights = table[:, :-1].copy()
    return Classifier(weights.reshape(start.weights.shape), table[:, -1] - weights @ mean)


def _calibrated(classifier: Classifier, stills: Sequence[Marked]) -> Classifier:
    """Shift the bias so that even odds are the threshold with the fewest missed and false mosquitoes."""
    odds, gains = [], []
    for rgb, marks in stills:
        boxes = scan(rgb, _length(marks), classifier)
        hits = np.linalg.norm(boxes[:, None, :2] - marks[:, :2], axis=2) < _FARTHEST_HIT * marks[:, 2]
        is_first_hit = (hits & (hits.cumsum(axis=0) == 1)).any(axis=1)
        odds += boxes[:, 3].tolist()
        gains += np.where(is_first_hit, 1, -1).tolist()
    order = np.argsort(odds)[::-1]
    threshold = odds[order[np.take(gains, order).cumsum().argmax()]]
    return classifier._replace(bias=classifier.bias - np.float32(threshold))
