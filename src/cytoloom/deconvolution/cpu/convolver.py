"""A convolver that works a plane at a time, which fits the cache and needs no temporary stacks."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from cytoloom.deconvolution.cpu.fourier import HALF, plan
from cytoloom.deconvolution.cpu.spectra import GROUP, along_z, to_plane, to_spectrum
from cytoloom.frames import Array
from cytoloom.threads import in_threads, thread_count
from cytoloom.vectors import LANES, aligned


class CpuConvolver:
    """As `TorchConvolver`. Sides have no prime factor above 5, and the width is a multiple of LANES."""

    arrays = np

    def __init__(self, kernel: Array) -> None:
        depth, height, width = self._shape = kernel.shape
        self._z, self._y, self._x = map(plan, self._shape)
        size = (height // 2 // HALF + 1) * width * LANES
        self._spectra, self._transfer = aligned((depth, size)), aligned((depth * size,))
        self.visit(lambda z, _: kernel[z] / 2, read=False)
        self._along_z(0, 0.0, 0.0)

    def tensor(self, array: Array) -> Array:
        return array

    def visit(self, change: Callable[[Any, Any], Any], read: bool = True) -> None:
        def work(planes: range) -> None:
            plane, column = aligned(self._shape[1:]), aligned((self._shape[1] * LANES,))
            for z in planes:
                if read:
                    to_plane(plane.ravel(), self._spectra[z], column, self._y, self._x)
                if (changed := change(z, plane)) is not None:
                    to_spectrum(changed.ravel(), self._spectra[z], column, self._y, self._x)

        in_threads(work, _shares(self._shape[0]))

    def filter(self, back: bool = False, lift: float = 1) -> None:
        scale = 0.5 / math.prod(self._shape)
        self._along_z(-1 if back else 1, scale * lift, scale * (1 - lift))

    def _along_z(self, *design: Any) -> None:
        def work(groups: range) -> None:
            room = aligned((self._shape[0] * GROUP * LANES,))
            along_z(self._spectra.ravel(), self._transfer, (groups.start, groups.stop), room, self._z, design)

        in_threads(work, _shares(self._spectra.shape[1] // (GROUP * LANES)))


def _shares(count: int) -> list[range]:
    parts = thread_count()
    return [range(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]
