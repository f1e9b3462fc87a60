"""Richardson-Lucy deconvolution, accelerated so that four iterations do the work of ten.

Two changes make an iteration go further. The back-projector is H*(2.5 - 1.5 |H|^2), about what two or three
plain iterations amount to for a faint object: it lifts fine detail, but unlike a Wiener filter only by a
bounded factor. And the correction is raised to a power. The last iteration is a plain one, which restores
the total intensity. Nothing is estimated from the data, so every tile is treated alike.
"""

import torch
from torch import Tensor

from cytoloom.deconvolution.convolution import Convolver, empty
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.frames import Array

_LIFT = 2.5
# From 2 on, coarse structure would oscillate instead of settling.
_POWER = 1.8
_LEAST_CORRECTION = 0.05


class Restorer:
    """Restores tiles of one shape, which wrap around smoothly and are nowhere below `floor`."""

    def __init__(
        self, psf: Array, shape: tuple[int, ...], settings: DeconvolveSettings, device: torch.device
    ) -> None:
        self._iterations = settings.iterations
        self._stack = Convolver(psf, shape, device)
        self._estimate = empty(shape, device)

    def __call__(self, observed: Tensor, floor: float) -> Tensor:
        """The result is overwritten by the next call."""
        stack, estimate = self._stack, self._estimate
        # From a flat start, the first iteration is a back-projection alone.
        for slab in stack.slabs:
            stack.put(slab, observed[slab])
        stack.apply(_eager_back)
        for iteration in range(1, self._iterations):
            for slab in stack.slabs:
                if iteration == 1:
                    estimate[slab] = stack.get(slab).clamp_(min=floor)
                else:
                    estimate[slab] *= stack.get(slab).clamp_(min=_LEAST_CORRECTION).log_().mul_(_POWER).exp_()
                stack.put(slab, estimate[slab].clamp_(min=floor * 1e-6))
            stack.apply(_blur)
            for slab in stack.slabs:
                stack.put(slab, observed[slab] / stack.get(slab).clamp_(min=floor / 2))
            stack.apply(_eager_back if iteration < self._iterations - 1 else torch.conj)
        for slab in stack.slabs:
            estimate[slab] *= stack.get(slab).clamp_(min=0)
        return estimate


def _blur(transfer: Tensor) -> Tensor:
    return transfer


def _eager_back(transfer: Tensor) -> Tensor:
    back = transfer.conj_physical()
    return (back * transfer).mul_(1 - _LIFT).add_(_LIFT).mul_(back)
