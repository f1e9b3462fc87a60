"""The rods of one patch, and the least-squares steps that bring their blurred light to the image."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from cytoloom.frames import Array, Voxel
from cytoloom.reconstruction.image_fit.blur import Blur
from cytoloom.reconstruction.image_fit.light import Light
from cytoloom.reconstruction.image_fit.patch import Patch, energy
from cytoloom.reconstruction.models import Models

_ITERATIONS = 3
# A surface moves by at most this many radii in one step, beyond which its light is far from linear.
_TRUSTED = 0.2


def brightness_of(models: Models, image: Array, voxel: Voxel) -> Array:
    """A first guess: the mean over each rod's axis and over points half a radius and a radius from it."""
    around = np.r_[np.eye(3), -np.eye(3), np.eye(3) / 2, -np.eye(3) / 2]
    points = models.axis[:, ::4, None] + around * models.width[:, None, None, None] / 2
    mean = ndimage.map_coordinates(image, (points / voxel).T, np.float32, order=0, mode="nearest").mean(
        axis=(0, 1)
    )
    typical = max(float(np.median(np.abs(mean))), 1e-30)
    return np.maximum(mean / typical, 0.1)


class Scene:
    """Each cell has a `brightness`, a `membrane` share, a `swelling` and a move of its `poles`."""

    def __init__(
        self, patch: Patch, models: Models, brightness: Array, membrane: float, swelling: float
    ) -> None:
        self.patch, self.light, self.brightness = patch, Light(patch, models), brightness
        self.membrane, self.swelling, self.poles = np.outer([membrane, swelling, 0], np.ones(len(brightness)))

    def model(self, extra_swelling: float = 0) -> Array:
        """The spectrum before blur."""
        shine, _ = self.light.shine(
            self.brightness, self.membrane, self.swelling + extra_swelling, self.poles
        )
        return self._spectrum([self.light.rows(shine)], np.ones((1, len(self.brightness))))

    def misfit(self, blur: Blur, model: Array) -> float:
        """The share of the data's energy that is left unexplained."""
        return energy(self.patch.data - blur.transfer(self.patch) * model) / energy(self.patch.data)

    def fit_stains(self, blur: Blur) -> None:
        """Find each cell's brightness and membrane share."""
        stains = [
            self.light.shine(self.brightness, np.full_like(self.poles, share), self.swelling, self.poles)[0]
            for share in (0, 1)
        ]
        start = np.stack([1 - self.membrane, self.membrane])
        inner, outer = np.maximum(self._solve(blur, stains, start, np.full(2, 0.01)), 0.01)
        share = outer / (inner + outer)
        # A cell's own share is too easily traded for its width, so each takes one of two stains.
        self.membrane = np.where(share > 0.5, min(np.quantile(share, 0.85) + 0.1, 1), 0)
        self.brightness = self.brightness * (inner + outer)

    def fit_sizes(self, blur: Blur, caution: float) -> None:
        """One Gauss-Newton step. `caution` holds each cell to the size it had, against noise."""
        shine, change = self.light.shine(self.brightness, self.membrane, self.swelling, self.poles)
        start = np.outer([1, 0, 0], np.ones(len(self.poles)))
        ridge = np.array([1e-3, caution, caution])
        gain, swelling, poles = self._solve(blur, [shine, change, change * self.light.polar], start, ridge)
        gain = np.maximum(gain, 0.3)
        self.brightness = self.brightness * gain
        self.swelling = self.swelling + np.clip(swelling / gain, -_TRUSTED, _TRUSTED)
        self.poles = self.poles + np.clip(poles / gain, -_TRUSTED, _TRUSTED)

    def _spectrum(self, bases: list[csr_array], amounts: Array) -> Array:
        lights = [np.float32(amount) @ basis for amount, basis in zip(amounts, bases, strict=True)]
        return self.patch.spectrum(sum(lights[1:], start=lights[0]))

    def _solve(self, blur: Blur, lights: list[Array], start: Array, ridge: Array) -> Array:
        """The amounts (lights, cells) that explain the data best, held to `start` by a relative ridge."""
        bases, transfer = [self.light.rows(light) for light in lights], blur.transfer(self.patch)
        transfer /= np.sqrt(energy(self.patch.data))

        def gather(spectrum: Array) -> Array:
            spread = self.patch.spread(transfer * spectrum)
            return np.stack([basis @ spread for basis in bases]).astype(float)

        def normal(amounts: Array) -> Array:
            return gather(transfer * self._spectrum(bases, amounts))

        # Cells are alike but for size and brightness, so a probe of mixed signs finds how a cell's
        # own lights interact. That preconditions the solver.
        signs = np.where(np.sin(np.arange(start.shape[1]) ** 2.0) > 0, 1, -1)
        size = bases[0].power(2).sum(axis=1) + 1e-9
        probes = np.stack([normal(np.outer(one, signs)) * signs for one in np.eye(len(bases))])
        block = probes.sum(axis=2) / size.sum()
        block = (block + block.T) / 2
        ridge = ridge * np.quantile(size, 0.75) / np.abs(np.diag(np.linalg.pinv(block)))
        inverse = np.linalg.inv(block * size[:, None, None] + np.diag(ridge))

        def operator(apply: Callable[[Array], Array]) -> LinearOperator:
            return LinearOperator(
                (start.size,) * 2, lambda flat: apply(flat.reshape(start.shape)).ravel(), dtype=float
            )

        miss = self.patch.data / np.sqrt(energy(self.patch.data)) - transfer * self._spectrum(bases, start)
        step, _ = cg(
            operator(lambda amounts: normal(amounts) + ridge[:, None] * amounts),
            gather(miss).ravel(),
            maxiter=_ITERATIONS,
            M=operator(lambda amounts: np.einsum("cij,jc->ic", inverse, amounts)),
        )
        return start + step.reshape(start.shape)
