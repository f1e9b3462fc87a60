"""Richardson-Lucy deconvolution, accelerated so that four iterations do the work of ten.

Two changes make each iteration go further. The back-projector is H*(2 - |H|^2), which is what two plain
iterations amount to for a faint object, so it lifts fine detail without lifting noise as a Wiener filter does.
And the correction is raised to a power (Meinel 1986). The last iteration is a plain one, which puts the
light back exactly. Nothing is estimated from the data, so every tile is treated alike.
"""

import torch
from torch import Tensor

from cytoloom.deconvolution.convolution import Spectrum
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.frames import Array

# From 2 on, coarse structure would oscillate instead of settling.
_POWER = 1.85
_LEAST_CORRECTION = 0.05


class Restorer:
    """Restores tiles of one shape, which wrap around smoothly and are nowhere below `floor`."""

    def __init__(
        self, psf: Array, shape: tuple[int, ...], settings: DeconvolveSettings, device: torch.device
    ) -> None:
        self._iterations = settings.iterations
        self._spectrum = Spectrum(shape, device)
        self._estimate = torch.empty(shape, device=device)
        self._blur, self._back, self._eager_back = self._spectrum.filters(psf, _same, torch.conj, _twice_back)

    def __call__(self, observed: Tensor, floor: float) -> Tensor:
        """The result is overwritten by the next call."""
        spectrum, estimate = self._spectrum, self._estimate
        # From a flat start, the first iteration is a back-projection alone.
        for slab in spectrum.slabs:
            spectrum.put(slab, observed[slab])
        spectrum.apply(self._eager_back)
        for iteration in range(1, self._iterations):
            for slab in spectrum.slabs:
                if iteration == 1:
                    estimate[slab] = spectrum.get(slab).clamp_(min=floor)
                else:
                    estimate[slab] *= (
                        spectrum.get(slab).clamp_(min=_LEAST_CORRECTION).log_().mul_(_POWER).exp_()
                    )
                spectrum.put(slab, estimate[slab].clamp_(min=floor * 1e-6))
            spectrum.apply(self._blur)
            for slab in spectrum.slabs:
                spectrum.put(slab, observed[slab] / spectrum.get(slab).clamp_(min=floor / 2))
            spectrum.apply(self._eager_back if iteration < self._iterations - 1 else self._back)
        for slab in spectrum.slabs:
            estimate[slab] *= spectrum.get(slab).clamp_(min=0)
        return estimate


def _same(transfer: Tensor) -> Tensor:
    return transfer


def _twice_back(transfer: Tensor) -> Tensor:
    return transfer.conj() * (2 - transfer.real.square() - transfer.imag.square())
