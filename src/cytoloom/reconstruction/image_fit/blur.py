"""The microscope's blur, estimated from the cells themselves.

Blur and size can be told apart. A rod's spectrum changes sign at a frequency that its radius sets, and no
smooth blur moves that frequency.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import least_squares

from cytoloom.frames import Array
from cytoloom.reconstruction.image_fit.patch import Patch

_SCALES = np.array([0.5, 1, 2, 5])
_ROW, _COLUMN = np.triu_indices(3)
_MOST_FREQUENCIES = 4000


@dataclass(frozen=True)
class Blur:
    """Gaussians of one shape and tilt at four scales. `form` holds the shape's quadratic form, in radii."""

    form: Array = field(default_factory=lambda: np.array([0.5, 0, 0, 0.12, 0, 0.12]))
    weights: Array = field(default_factory=lambda: np.ones(len(_SCALES)))

    def transfer(self, patch: Patch) -> Array:
        return (_gaussians(_products(patch.frequency), self.form) @ self.weights).astype(np.float32)

    def refitted(self, patch: Patch, model: Array) -> Blur:
        """The blur that best turns the spectrum `model` into the patch's."""
        some = slice(None, None, len(model) // _MOST_FREQUENCIES + 1)
        size, products = np.abs(model[some]) + 1e-30, _products(patch.frequency[some])
        in_phase = (patch.data[some] * model[some].conj()).real / size

        def weights_and_misses(form: Array) -> tuple[Array, Array]:
            design = _gaussians(products, form) * size[:, None]
            weights = np.linalg.lstsq(design.T @ design, design.T @ in_phase)[0]
            return weights, design @ weights - in_phase

        form = least_squares(
            lambda form: weights_and_misses(form)[1], self.form, method="lm", ftol=1e-4, max_nfev=50
        ).x
        return Blur(form, weights_and_misses(form)[0])


def _products(frequency: Array) -> Array:
    return frequency[:, _ROW] * frequency[:, _COLUMN]


def _gaussians(products: Array, form: Array) -> Array:
    return np.exp(-np.clip(products @ form, 0, 100)[:, None] * _SCALES / 2)
