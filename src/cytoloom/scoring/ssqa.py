"""Stochastic synthetic dataset quality assessment (Wang 2021, 4.3): how alike two sets of images are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cytoloom.checks import check_finite
from cytoloom.errors import InputError
from cytoloom.frames import Array

# Edges of the histograms of scores. Scores beyond them count in the end bins.
BINS = np.geomspace(1e-4, 10, 26)

_LEVELS = 100
# SSIM's constants, for the mean and for the deviation.
_STABILISERS = np.array([[0.01**2], [0.03**2]], np.float32)


@dataclass(frozen=True)
class Ssqa:
    """A score a comparison: 0 for like images. `reference` is what the real set scores against itself."""

    scores: Array
    reference: Array

    @property
    def iou(self) -> float:
        """The overlap of the two histograms: near 1 if the synthetic set could pass for the real one."""
        both = np.array([frequencies(self.scores), frequencies(self.reference)])
        return float(both.min(axis=0).sum() / both.max(axis=0).sum())


def ssqa(
    real: Sequence[Array],
    synthetic: Sequence[Array],
    window: int = 4,
    comparisons: int = 600,
    patches: int = 10_000,
    seed: int = 0,
) -> Ssqa:
    """Compare two lists of images, all 2D or all 3D, of any sizes, that need not show the same cells.

    Each comparison draws real images J0 and J and a synthetic one V. Its score is the Bhattacharyya distance
    between the similarities of random patches of J0 to those of J, and of V to those of J (her equations 4.4
    and 4.5). `window`, `comparisons` and `patches` are her W, K and N. W should be a cell's radius in voxels.

    Where her text is silent: every image is stretched as her real ones were, so gain and offset do not
    matter; C1 and C2 are SSIM's; images are drawn with replacement, so one real image suffices; and the
    histograms have five bins a decade, as scores span several. With no overlap at all, a score is infinite.

    >>> rng = np.random.default_rng(0)
    >>> noise = [rng.normal(size=(64, 64)) for _ in range(2)]
    >>> bool(ssqa(noise[:1], noise[1:], comparisons=20).scores.mean() < 0.01)
    True
    """
    if min(window - 1, comparisons, patches) < 1:
        raise InputError(
            "SSQA needs a window of 2 voxels or more, and at least one comparison and one patch."
        )
    if not len(real) or not len(synthetic) or {np.ndim(x) for x in (*real, *synthetic)} not in ({2}, {3}):
        raise InputError("SSQA needs two lists of images, neither empty, that are all 2D or all 3D.")
    reals, fakes = ([patch_statistics(image, window) for image in images] for images in (real, synthetic))
    rng = np.random.default_rng(seed)

    def draw(pool: list[Array]) -> Array:
        statistics = pool[rng.integers(len(pool))]
        return statistics.take(rng.integers(statistics.shape[1], size=patches), axis=1)

    scores = np.empty((2, comparisons))
    for index in range(comparisons):
        anchor = draw(reals)
        usual, *others = (_distribution(similarity(draw(pool), anchor)) for pool in (reals, fakes, reals))
        with np.errstate(divide="ignore"):
            scores[:, index] = -np.log(np.sqrt(usual * others).sum(axis=1))
    return Ssqa(*scores.clip(0))


def stretched(image: Array) -> Array:
    """From 0 to 1, with the darkest and the brightest 1% of the voxels saturated."""
    check_finite(image, "image")
    image = np.asarray(image, np.float32)
    low, high = np.quantile(image, [0.01, 0.99]).tolist()
    return ((image - low) / (high - low or 1)).clip(0, 1)


def patch_statistics(image: Array, window: int) -> Array:
    """The mean and the deviation of every patch of the stretched image, as two rows."""
    if min(image.shape) < window:
        raise InputError(
            f"An image of shape {image.shape} holds no patch {window} wide. Use a smaller window."
        )
    image = stretched(image)
    whole = tuple(slice(window // 2, n - (window - 1) // 2) for n in image.shape)
    mean, square = (ndimage.uniform_filter(x, window)[whole].ravel() for x in (image, image**2))
    return np.stack([mean, np.sqrt((square - mean**2).clip(0))])


def similarity(first: Array, second: Array) -> Array:
    """Her S, from 0 to 1: SSIM's luminance and contrast terms, for pairs of patches' statistics."""
    return ((2 * first * second + _STABILISERS) / (first**2 + second**2 + _STABILISERS)).prod(axis=0)


def frequencies(scores: Array) -> Array:
    """The share of the scores in each of BINS."""
    return np.histogram(scores.clip(BINS[0], BINS[-1]), BINS)[0] / len(scores)


def _distribution(similarities: Array) -> Array:
    levels = (similarities * _LEVELS).astype(int).clip(0, _LEVELS - 1)
    return np.bincount(levels, minlength=_LEVELS) / len(levels)
