"""A heavy-tailed distribution that is learnt as the links are found."""

import math

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpotrf, dtrtri

from cytoloom.frames import Array

_FREEDOM = 5
# The first guess at the spread counts as this many cells, which keeps a small colony from over-fitting.
_PRIOR_CELLS = 3


class Scatter:
    """A multivariate Student distribution. It starts `wide`, and leans towards `usual` where data are few."""

    def __init__(self, wide: ArrayLike, usual: ArrayLike, centred: bool = False) -> None:
        self.mean = np.zeros(np.size(wide))
        self._usual = np.diag(np.square(usual))
        self._centred = centred
        # The inverse of the covariance's upper Cholesky factor.
        self._whiten = np.diag(1 / np.asarray(wide, float))

    def misfit(self, values: Array) -> Array:
        """Squared Mahalanobis distance of each row."""
        return _misfit(np.ascontiguousarray(values), self.mean, self._whiten)

    def log_density(self, values: Array) -> Array:
        size = len(self.mean)
        power = (_FREEDOM + size) / 2
        constant = math.lgamma(power) - math.lgamma(_FREEDOM / 2) - size / 2 * math.log(_FREEDOM * math.pi)
        return (
            constant + np.log(np.diag(self._whiten)).sum() - power * np.log1p(self.misfit(values) / _FREEDOM)
        )

    def trust(self, values: Array) -> Array:
        """The weight of each row in a robust fit: near 1 for a usual row, near 0 for an outlier."""
        return (_FREEDOM + len(self.mean)) / (_FREEDOM + self.misfit(values))

    def learn(self, values: Array, belief: Array) -> None:
        """One step of expectation-maximisation, on rows that each belong here with probability `belief`."""
        weight = belief * self.trust(values)
        total = weight.sum()
        if not self._centred:
            self.mean = weight @ values / (total + 1)
        rest = values - self.mean
        spread = ((rest.T * weight) @ rest + _PRIOR_CELLS * self._usual) / (total + _PRIOR_CELLS)
        self._whiten = np.ascontiguousarray(dtrtri(dpotrf(spread)[0])[0])


@numba.njit(cache=True, nogil=True)
def _misfit(values: Array, mean: Array, whiten: Array) -> Array:
    misfit = np.zeros(len(values))
    for j in range(len(mean)):
        white = np.zeros(len(values))
        for i in range(j + 1):
            for row in range(len(values)):
                white[row] += (values[row, i] - mean[i]) * whiten[i, j]
        for row in range(len(values)):
            misfit[row] += white[row] ** 2
    return misfit
